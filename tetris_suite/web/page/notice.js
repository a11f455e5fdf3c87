// The box over a game, for a countdown, a pause, a wait or a result; and the invitation.

import { figure } from "./board.js";
import { drawQrCode } from "./canvas.js";
import { button, element, hasChanged, image } from "./dom.js";
import { openReplay } from "./replay_dialog.js";

/** @import { ButtonAction, Frame, Invitation, Notice } from "../messages.js" */

const STRAY_TAP_MS = 600;

export class NoticeBox {
  /** @type {Invitation | null} */
  invitation = null;
  #root = element("div", "notice");
  /** The buttons outlast a change of the text, which could otherwise swallow a click. */
  #buttons = element("div", "buttons");
  #shownAt = 0;
  #onButton;

  /** @param {(action: ButtonAction) => void} onButton */
  constructor(onButton) {
    this.#onButton = onButton;
    this.#root.role = "status";
    this.#root.append(this.#buttons);
  }

  hide() {
    this.#root.remove();
  }

  /** @param {HTMLElement} place @param {Notice} notice @param {Frame} frame */
  showIn(place, notice, frame) {
    if (!this.#root.isConnected) this.#shownAt = performance.now();
    if (this.#root.parentElement !== place) place.append(this.#root);
    this.#root.dataset.kind = notice.kind;
    if (hasChanged(this.#root, [notice, this.invitation])) {
      const parts = textOf(notice);
      if (notice.kind === "waiting" && this.invitation)
        parts.push(invitationFigure(this.invitation));
      while (this.#buttons.previousSibling) this.#buttons.previousSibling.remove();
      this.#root.prepend(...parts.filter((part) => part.textContent));
    }
    this.#drawButtons(notice, frame);
  }

  /** @param {Notice} notice @param {Frame} frame */
  #drawButtons({ buttons }, { actions, game, replay, state }) {
    const pause = actions.includes("pause") && buttons.pause;
    const mayJoinAgain = state.link === "closed" && actions.includes("quit");
    const restart = mayJoinAgain ? "join again" : actions.includes("restart") && buttons.restart;
    const leave = actions.includes("quit") && buttons.quit && leaveLabel(state);
    if (hasChanged(this.#buttons, [pause, restart, replay, leave])) {
      const row = [
        pause && button(pause, () => this.#onButton("pause"), "primary"),
        restart && button(restart, () => this.#onButton("restart"), "primary"),
        replay && button("Watch replay", () => openReplay(replay, game.own)),
        leave && button(leave, () => this.#leave(state.leavingForfeits)),
      ].filter((each) => each instanceof HTMLElement);
      this.#buttons.replaceChildren(...row);
      this.#buttons.hidden = !row.length;
    }
    for (const each of this.#buttons.querySelectorAll("button")) each.disabled = state.isNewResult;
  }

  /** A rival's pause can put Leave under a finger that taps the board. @param {boolean} forfeits */
  #leave(forfeits) {
    const isStray = forfeits && performance.now() < this.#shownAt + STRAY_TAP_MS;
    if (!isStray) this.#onButton("quit");
  }
}

/** @param {Frame["state"]} state */
export function leaveLabel({ leavingForfeits }) {
  return leavingForfeits ? "Leave the match" : "Leave";
}

/** @param {Notice} notice @returns {HTMLElement[]} */
function textOf(notice) {
  const columns = notice.figures.map((column) => element("dl", "", ...column.map(figure)));
  return [
    element("p", "caption", notice.caption),
    element("h2", "", notice.title),
    element("p", "banner", notice.banner),
    element("p", "headline", notice.headline || `${notice.number ?? ""}`),
    ...notice.lines.map((line) => element("p", "", line)),
    element("div", "figures", ...columns),
    element("table", "", ...notice.table.map(tableRow)),
  ];
}

/** @param {string[]} texts @param {number} index */
function tableRow(texts, index) {
  // A heading such as `Keys/piece` may be broken in two.
  const heading = (text = "") => element("th", "", text.replace("/", "\u200b/"));
  if (index === 0) return element("tr", "", ...texts.map(heading));
  const [first, ...figures] = texts;
  const name = element("span", "name", first);
  return element("tr", "", ...[name, ...figures].map((cell) => element("td", "", cell)));
}

/** @param {Invitation} invitation */
export function invitationFigure({ url, code }) {
  const canvas = image("A QR code for that address");
  drawQrCode(canvas, code);
  return element("figure", "invitation", canvas, element("figcaption", "", url));
}
