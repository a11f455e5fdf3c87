// The buttons by which a player seats a bot. The gateway says which there are.

import { button, byId, element, hasChanged } from "./dom.js";

/** @import { BotOffer } from "../bots.js" */
/** @import { Frame } from "../messages.js" */
/** @import { Connection } from "./connection.js" */

export class BotButtons {
  #inNotice = element("div", "bots");
  #inMenu = element("div", "bots");
  #connection;

  /** @param {Connection} connection */
  constructor(connection) {
    this.#connection = connection;
    byId("invite").before(this.#inMenu);
  }

  /** @param {Frame} frame */
  draw({ bots, game, notice, state }) {
    // A game on one board lacks nobody, so its result is no place to offer a chooser.
    const kinds = game.boards > 1 ? ["waiting", "awaits-key", "result"] : ["waiting"];
    const offer = (state.link === "connected" && bots) || null;
    this.#fill(this.#inMenu, offer);
    this.#fill(this.#inNotice, kinds.includes(notice?.kind ?? "") ? offer : null);
    for (const each of this.#inNotice.querySelectorAll("button")) each.disabled = state.isNewResult;
    const box = document.querySelector(".notice");
    if (box && !box.contains(this.#inNotice)) {
      box.insertBefore(this.#inNotice, box.querySelector(":scope > :is(.invitation, .buttons)"));
    }
  }

  /** @param {HTMLElement} root @param {BotOffer | null} offer */
  #fill(root, offer) {
    if (!hasChanged(root, offer)) return;
    root.hidden = !offer;
    if (!offer) return;
    const buttons = offer.skills.map(({ value, label, about }) => {
      const made = button(value, () => this.#connection.send({ type: "add-bot", skill: value }));
      made.ariaLabel = `Add ${label}`;
      made.title = about;
      return made;
    });
    const remove = button(offer.remove, () => this.#connection.send({ type: "remove-bots" }));
    const parts = [
      element("p", "", offer.title),
      element("div", "buttons", ...buttons),
      element("p", "", offer.status),
      remove,
    ];
    root.replaceChildren(...parts.filter((part) => part.textContent));
  }
}
