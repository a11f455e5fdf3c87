// The form for a new room. The gateway describes it, so no mode, rule set or duel is named here.

import { byId, element, setText } from "./dom.js";

/** @import { FormField, RoomForm } from "../lobby.js" */

// Without vowels, no code is a word.
const CODE_LETTERS = "BCDFGHJKLMNPQRSTVWXZ";
const CODE_LENGTH = 5;

export class RoomDialog {
  #dialog = byId("room-dialog", HTMLDialogElement);
  #form = byId("new-room", HTMLFormElement);
  #room = byId("room-name", HTMLInputElement);
  #isTaken;
  #join;

  /**
   * @param {(room: string) => boolean} isTaken
   * @param {(fields: Record<string, string>) => void} join
   */
  constructor(isTaken, join) {
    this.#isTaken = isTaken;
    this.#join = join;
    byId("cancel-room").addEventListener("click", () => this.#dialog.close());
    this.#form.addEventListener("input", () => this.#checkName());
  }

  /** @param {RoomForm} description */
  open({ game, kinds }) {
    // The name is in the room's address, so it is not the visitor's own unless they type that.
    do {
      this.#room.value = randomCode();
    } while (this.#isTaken(this.#room.value));
    this.#checkName();

    const gameControl = controlFor(game);
    const showFields = () => {
      const answers = this.#answers();
      const { fields } = kinds[gameControl.value];
      const rows = fields.map((field) => labelled(field, controlFor(field, answers[field.name])));
      byId("room-fields").replaceChildren(...rows);
      this.#form.oninput = () => showThoseThatApply(fields, rows, this.#answers());
      showThoseThatApply(fields, rows, this.#answers());
    };
    gameControl.removeAttribute("name"); // Its kind's settings are sent in its place.
    gameControl.addEventListener("input", showFields);
    byId("room-game").replaceChildren(labelled(game, gameControl));
    showFields();
    explain(game, gameControl.value);

    this.#form.onsubmit = (event) => {
      event.preventDefault();
      this.#dialog.close();
      this.#join({ ...this.#answers(), ...kinds[gameControl.value].settings });
    };
    this.#dialog.showModal();
    gameControl.focus(); // In the room's name, the focus would bring up a phone's keyboard.
  }

  #answers() {
    /** @type {Record<string, string>} */
    const answers = {};
    for (const [name, value] of new FormData(this.#form)) {
      const text = `${value}`.trim();
      if (text) answers[name] = text;
    }
    return answers;
  }

  #checkName() {
    const why = this.#isTaken(this.#room.value) ? "There is such a room. Give another name." : "";
    this.#room.setCustomValidity(why);
  }
}

/**
 * @param {FormField[]} fields @param {HTMLLabelElement[]} rows
 * @param {Record<string, string>} answers
 */
function showThoseThatApply(fields, rows, answers) {
  for (const [index, row] of rows.entries()) {
    const { onlyIf } = fields[index];
    row.hidden = onlyIf ? answers[onlyIf[0]] !== onlyIf[1] : false;
    row.control?.toggleAttribute("disabled", row.hidden); // It is then neither checked nor sent.
  }
}

/** @param {FormField} field @param {string} [earlier] This answer is kept, if it is allowed. */
function controlFor(field, earlier) {
  if ("choices" in field) {
    const options = field.choices.map(({ value, label }) => new Option(capitalised(label), value));
    const select = element("select", "", ...options);
    select.name = field.name;
    select.value = field.choices.find(({ value }) => value === earlier)?.value ?? field.default;
    return select;
  }
  const input = element("input");
  Object.assign(input, { type: "number", name: field.name, min: field.min, max: field.max });
  input.required = !field.isOptional;
  if (field.isOptional) input.placeholder = "As usual";
  else input.value = field.default;
  if (earlier) input.value = earlier;
  return input;
}

/** @param {FormField} field @param {HTMLInputElement | HTMLSelectElement} control */
function labelled(field, control) {
  control.addEventListener("input", () => explain(field, control.value));
  return element("label", "", field.label, control);
}

/** @param {FormField} field @param {string} answer */
function explain(field, answer) {
  const subject = "choices" in field ? field.choices.find(({ value }) => value === answer) : field;
  setText(byId("room-about"), subject?.about ?? "");
}

/** @param {string} text */
function capitalised(text) {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

export function randomCode() {
  const letter = () => CODE_LETTERS[Math.floor(Math.random() * CODE_LETTERS.length)];
  return Array.from({ length: CODE_LENGTH }, letter).join("");
}
