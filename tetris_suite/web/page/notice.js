// The box over a game, for a countdown, a pause, a wait or a result; and the invitation.

import { figure } from "./board.js";
import { drawQrCode } from "./canvas.js";
import { button, element, hasChanged, image, setLabel } from "./dom.js";

/** @import { ButtonAction, Invitation, Notice, State } from "../messages.js" */

export class NoticeBox {
  /** @type {Invitation | null} */
  invitation = null;
  #root = element("div", "notice");
  #onButton;

  /** @param {(action: ButtonAction) => void} onButton */
  constructor(onButton) {
    this.#onButton = onButton;
    this.#root.role = "status";
  }

  hide() {
    this.#root.remove();
  }

  /** @param {HTMLElement} place @param {Notice} notice @param {State} state */
  showIn(place, notice, state) {
    if (this.#root.parentElement !== place) place.append(this.#root);
    this.#root.classList.toggle("countdown", notice.kind === "countdown");
    const isClosed = state.link === "closed";
    if (hasChanged(this.#root, [notice, this.invitation, isClosed])) {
      const parts = textOf(notice);
      if (notice.kind === "waiting" && this.invitation)
        parts.push(invitationFigure(this.invitation));
      parts.push(this.#buttons(notice, isClosed));
      this.#root.replaceChildren(...parts.filter((part) => part.textContent));
    }
    for (const each of this.#root.querySelectorAll("button")) each.disabled = state.isNewResult;
  }

  /** @param {Notice} notice @param {boolean} isClosed */
  #buttons({ buttons }, isClosed) {
    const row = element("div", "buttons");
    const restart = isClosed ? "join again" : buttons.restart;
    if (buttons.pause) row.append(button(buttons.pause, () => this.#onButton("pause"), "primary"));
    if (restart) row.append(button(restart, () => this.#onButton("restart"), "primary"));
    if (buttons.quit) row.append(button("leave", () => this.#onButton("quit")));
    return row;
  }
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
  const name = element("span", "name");
  setLabel(name, first);
  return element("tr", "", ...[name, ...figures].map((cell) => element("td", "", cell)));
}

/** @param {Invitation} invitation */
export function invitationFigure({ url, code }) {
  const canvas = image("A QR code for that address");
  drawQrCode(canvas, code);
  return element("figure", "invitation", canvas, element("figcaption", "", url));
}
