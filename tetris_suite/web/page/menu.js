// The menu over a game. It pauses the game while it is open, if that is this visitor's own.

import { byId, ignoreSecondTap, setText } from "./dom.js";

/** @import { Frame } from "./types.js" */

export class Menu {
  #dialog = byId("menu", HTMLDialogElement);
  #send;
  #resumes = false;
  #wasPaused = false;

  /** @param {(action: string) => void} send To the gateway. */
  constructor(send) {
    this.#send = send;
    this.#dialog.addEventListener("cancel", () => this.close());
    this.#dialog.addEventListener("click", ({ target }) => {
      const action = target instanceof HTMLButtonElement && target.dataset.action;
      if (!action) return;
      if (action !== "back") send(action);
      if (action === "restart") this.#resumes = false;
      if (!action.endsWith("-chooser")) return this.close();
      // The button for the opposite is about to take this one's place.
      byId("menu-back").focus();
      const all = [...this.#dialog.querySelectorAll("button")];
      ignoreSecondTap(all.filter((each) => each.dataset.action?.endsWith("-chooser")));
    });
  }

  get isOpen() {
    return this.#dialog.open;
  }

  /** @param {Frame} frame @param {string} asked The action whose key was pressed. */
  open({ state, actions, game }, asked) {
    // Against other people pauses are few, and a glance at the keys must not use one up.
    const isMeant = state.pauses === null || (state.pauses > 0 && /pause|menu/.test(asked));
    const isAllowed = game.role === "player" ? isMeant : asked === "pause";
    this.#resumes = actions.includes("pause") && state.phase === "playing" && isAllowed;
    this.#wasPaused = false;
    if (this.#resumes) this.#send("pause");
    this.#dialog.showModal();
    const first = this.#dialog.querySelector(`button[data-action="${asked}"]:not([hidden])`);
    if (first instanceof HTMLElement) first.focus();
  }

  close() {
    if (this.#resumes) this.#send("resume");
    this.#resumes = false;
    this.#dialog.close();
    byId("stage").focus();
  }

  /** @param {Frame} frame */
  draw({ state, game }) {
    const isPaused = state.phase === "paused";
    if (this.isOpen && this.#wasPaused && !isPaused) {
      this.#resumes = false;
      this.close();
    }
    this.#wasPaused = isPaused;
    const goesOn = state.phase === "playing" && !this.#resumes;
    setText(byId("menu-title"), isPaused ? "Paused" : goesOn ? "The game goes on!" : "Menu");
    setText(byId("menu-back"), this.#resumes ? "Resume" : "Back");
    const forfeits = game.role === "player" && game.boards > 1 && state.phase !== "over";
    setText(byId("menu-quit"), forfeits ? "Leave the match" : "Leave");
  }
}
