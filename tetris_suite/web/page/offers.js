// The chooser's three shapes, as buttons, and the time that is left to pick one.

import { picture } from "./board.js";
import { byId, element, isNew, setText } from "./dom.js";
import { onPress } from "./touch.js";

/** @import { Frame } from "./types.js" */

export const PICKS = ["one", "two", "three"];

export class Offers {
  #root = byId("offers");
  #time = byId("pick-time");
  #buttons;

  /** @param {(action: string) => void} act */
  constructor(act) {
    this.#buttons = PICKS.map((action) => {
      const made = element("button", "offer");
      onPress(made, () => act(action));
      return made;
    });
    this.#root.prepend(...this.#buttons);
  }

  /** @param {Frame} frame */
  draw({ offer, game, guessed, actions }) {
    this.#root.hidden = !offer;
    if (!offer) return;
    const mayPick = actions.includes("one");
    this.#buttons.forEach((each, index) => {
      const [shape, number] = [offer.shapes?.[index], index + 1];
      each.disabled = !mayPick;
      each.ariaPressed = `${offer.pick === number}`;
      if (!isNew(each, [shape, guessed])) return;
      each.ariaLabel = `Pick ${number}${shape ? `: ${shape}` : ""}`;
      each.replaceChildren(element("kbd", "", `${number}`), picture(shape, game, guessed));
    });
    this.#time.style.setProperty("--share", `${offer.time?.share ?? 0}`);
    this.#time.classList.toggle("short", Boolean(offer.time?.isShort));
    const isBlind = mayPick && !offer.shapes && !game.name;
    const idle = isBlind
      ? "This engine hides its offers"
      : game.isDuel
        ? "Picks for your rival"
        : "";
    setText(this.#time, offer.time?.text || idle);
  }
}
