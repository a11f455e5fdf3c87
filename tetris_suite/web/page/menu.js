// The menu over a game. It pauses the visitor's own game while it is open.

import { actionOf, byId, ignoreSecondTap, setText } from "./dom.js";
import { leaveLabel } from "./notice.js";

/** @import { Action, Frame } from "../messages.js" */

/** @type {Action[]} */
const CHOOSER_SEAT_ACTIONS = ["remove-chooser", "close-chooser", "open-chooser"];

export class Menu {
  #dialog = byId("menu", HTMLDialogElement);
  #buttons = [...this.#dialog.querySelectorAll("button")].filter((each) => actionOf(each));
  #send;
  #resumesOnClose = false;
  #stage = "";

  /** @param {(action: Action) => void} send */
  constructor(send) {
    this.#send = send;
    this.#dialog.addEventListener("cancel", () => this.close());
    for (const button of this.#buttons) {
      button.addEventListener("click", () => this.#choose(actionOf(button)));
    }
  }

  get isOpen() {
    return this.#dialog.open;
  }

  /** @param {Frame} frame @param {Action} asked The key for this action was pressed. */
  open(frame, asked) {
    this.#resumesOnClose = shouldPause(frame, asked);
    if (this.#resumesOnClose) this.#send("pause");
    this.#dialog.showModal();
    this.#buttons.find((button) => actionOf(button) === asked && !button.hidden)?.focus();
  }

  close() {
    if (this.#resumesOnClose) this.#send("resume");
    this.#resumesOnClose = false;
    this.#dialog.close();
    byId("stage").focus();
  }

  /** Close whatever covers the game if that has moved on, as to a countdown. @param {Frame} frame */
  follow({ state, game }) {
    const stage = `${state.phase} ${state.isStarting} ${state.isStopped}`;
    const hasMovedOn = stage !== this.#stage && (state.isStopped || !state.isPaused);
    this.#stage = stage;
    if (!hasMovedOn) return;
    this.#resumesOnClose = false;
    if (this.isOpen) this.close();
    if (game.role === "spectator" || state.phase === "over") return;
    for (const each of document.querySelectorAll("dialog")) each.close();
  }

  /** @param {Frame} frame */
  draw({ state }) {
    let title = "Menu";
    if (state.isPaused) title = "Paused";
    else if (state.phase === "playing" && !this.#resumesOnClose) title = "The game goes on!";
    setText(byId("menu-title"), state.isStopped ? "Menu" : title);
    setText(byId("menu-back"), this.#resumesOnClose ? "Resume" : "Back");
    setText(byId("menu-quit"), leaveLabel(state));
  }

  /** @param {Action} action */
  #choose(action) {
    if (action !== "menu") this.#send(action);
    if (action === "restart") this.#resumesOnClose = false;
    if (!CHOOSER_SEAT_ACTIONS.includes(action)) {
      this.close();
      return;
    }
    // The button for the opposite action is about to take this one's place.
    byId("menu-back").focus();
    ignoreSecondTap(this.#buttons.filter((each) => CHOOSER_SEAT_ACTIONS.includes(actionOf(each))));
  }
}

/** @param {Frame} frame @param {Action} asked */
function shouldPause({ state, actions, game }, asked) {
  if (!actions.includes("pause") || state.phase !== "playing") return false;
  if (game.role !== "player") return asked === "pause";
  if (state.pauses === null) return true;
  // Against other people pauses are few, and a glance at the keys must not use one up.
  return state.pauses > 0 && (asked === "pause" || asked === "menu");
}
