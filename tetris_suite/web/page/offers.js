// The chooser's three shapes, as buttons, and the time that is left to pick one.

import { shapePicture } from "./board.js";
import { onPress } from "./controls.js";
import { byId, element, hasChanged, setText } from "./dom.js";

/** @import { Action, Frame } from "../messages.js" */

/** @type {Action[]} */
export const PICKS = ["one", "two", "three"];

export class Offers {
  #root = byId("offers");
  #caption = byId("pick-time");
  #buttons = PICKS.map(() => element("button", "offer"));

  /** @param {(action: Action) => void} act */
  constructor(act) {
    for (const [index, button] of this.#buttons.entries()) onPress(button, () => act(PICKS[index]));
    this.#root.prepend(...this.#buttons);
  }

  /** @param {Frame} frame */
  draw(frame) {
    const { offer } = frame;
    this.#root.hidden = !offer;
    if (!offer) return;
    for (const [index, button] of this.#buttons.entries()) {
      const number = index + 1;
      const shape = offer.shapes?.[index];
      const isBlind = offer.isHiddenByEngine;
      button.disabled = !frame.actions.includes(PICKS[index]) || !(shape || isBlind);
      button.ariaPressed = `${offer.pick === number}`;
      if (hasChanged(button, [shape, isBlind, frame.guessed])) {
        button.ariaLabel = shape ? `Pick ${number}: ${shape}` : `Pick ${number}`;
        const picture = isBlind ? element("b", "", `Pick ${number}`) : shapePicture(shape, frame);
        button.replaceChildren(element("kbd", "", `${number}`), picture);
      }
    }
    this.#caption.style.setProperty("--share", `${offer.time?.share ?? 0}`);
    this.#caption.classList.toggle("short", Boolean(offer.time?.isShort));
    setText(this.#caption, caption(frame));
  }
}

/** @param {Frame} frame */
function caption({ offer, actions, game }) {
  if (offer?.time?.text) return offer.time.text;
  if (offer?.isHiddenByEngine && actions.includes("one"))
    return "This engine hides its offers: pick blind";
  return game.isDuel ? "Picks for your rival" : "";
}
