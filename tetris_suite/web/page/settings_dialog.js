// The dialog in which the visitor changes their settings. Each change counts at once.

import { button, element, showUntilBack } from "./dom.js";
import { ACTION_NAMES, actionOfKey, keysOf, labelOf, rebind } from "./keys.js";
import { CHOICES, changeSettings, DEFAULTS, LONGEST_MS, settings } from "./settings.js";

const LABELS = {
  sound: "Sound",
  vibration: "Vibration",
  leftHanded: "Left-handed buttons",
  ghost: "Ghost piece",
  grid: "Grid",
  theme: "Theme",
  das: "Repeat delay (DAS), ms",
  arr: "Repeat rate (ARR), ms",
  softDrop: "Soft drop, rows a second",
  preset: "Keys",
};
const ABOUT_KEYS = "Automatic is quiz, or arrows under modern rules. Click a key to change it.";

export function settingsButton() {
  return button("Settings", () => new SettingsDialog());
}

class SettingsDialog {
  #root = element("dialog", "settings");
  #keys = element("div");
  #advice = element("p");
  /** The next key is for this action. @type {{action: string, oldKey: string} | null} */
  #asked = null;

  constructor() {
    const root = this.#root;
    root.ariaLabel = "Settings";
    this.#advice.role = "status";
    root.addEventListener("keydown", (event) => this.#onKey(event));
    root.addEventListener("close", () => root.remove());
    document.body.append(root);
    this.#draw();
    showUntilBack(root);
  }

  #draw() {
    const done = button("Done", () => this.#root.close(), "primary");
    const reset = button("Reset all", () => {
      changeSettings({ ...DEFAULTS, layout: settings.layout, typed: settings.typed });
      this.#draw();
    });
    const names = /** @type {(keyof typeof LABELS)[]} */ (Object.keys(LABELS));
    const rows = names.map((name) => element("label", "", LABELS[name], this.#field(name)));
    rows[names.indexOf("vibration")].hidden = !navigator.vibrate;
    const header = element("header", "", element("h2", "", "Settings"), done);
    this.#root.replaceChildren(
      header,
      ...rows,
      element("small", "", ABOUT_KEYS),
      this.#keys,
      reset,
      this.#advice,
    );
    this.#drawKeys();
    done.focus();
  }

  /** @param {keyof typeof LABELS} name */
  #field(name) {
    const value = settings[name];
    const field = element(typeof value === "string" ? "select" : "input");
    /** @type {() => unknown} */
    let read = () => field.value;
    if (field instanceof HTMLSelectElement) {
      field.append(...CHOICES[name].map((choice) => new Option(choice)));
    } else if (typeof value === "boolean") {
      Object.assign(field, { type: "checkbox", checked: value });
      read = () => field.checked;
    } else {
      Object.assign(field, { type: "number", min: 0, max: LONGEST_MS, step: "any" });
      read = () => field.valueAsNumber;
    }
    field.value = `${value}`;
    field.addEventListener("change", () => {
      changeSettings({ [name]: read() });
      if (field.reportValidity()) field.value = `${settings[name]}`;
      if (name === "preset") this.#drawKeys();
    });
    return field;
  }

  /** @param {string} [focused] This action's first key gets the focus. */
  #drawKeys(advice = "", focused) {
    this.#asked = null;
    this.#advice.textContent = advice;
    this.#keys.replaceChildren();
    for (const [action, name] of Object.entries(ACTION_NAMES)) {
      const buttons = [...keysOf(action), ""].map((key) => this.#keyButton(action, key));
      this.#keys.append(element("div", "", element("span", "", name), ...buttons));
      if (action === focused) buttons[0].focus();
    }
  }

  /** @param {string} action @param {string} oldKey */
  #keyButton(action, oldKey) {
    const name = ACTION_NAMES[action];
    const made = button(labelOf(oldKey) || "+", () => {
      made.focus(); // Safari does not, on a click.
      made.className = "primary";
      this.#asked = { action, oldKey };
      this.#advice.textContent = `Press a key for ${name}. Backspace is for none, and Esc cancels.`;
    });
    made.ariaLabel = `${name}: ${labelOf(oldKey) || "add a key"}`;
    made.addEventListener("blur", () => {
      made.className = "";
      this.#asked = null;
    });
    return made;
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    event.stopPropagation(); // No key here is for the game.
    if (!this.#asked || event.key === "Tab") return;
    event.preventDefault();
    if (event.repeat) return;
    const { action, oldKey } = this.#asked;
    let advice = "";
    if (event.ctrlKey || event.altKey || event.metaKey) {
      advice = "Ctrl, Alt and Command are the browser's. Choose another key.";
    } else if (event.key === "Backspace") {
      rebind(action, oldKey);
    } else if (event.key !== "Escape") {
      const loser = ACTION_NAMES[actionOfKey(event) ?? ""];
      if (loser && loser !== ACTION_NAMES[action]) {
        advice = `${labelOf(event.code)} is no longer for ${loser}.`;
      }
      rebind(action, oldKey, event.code);
    }
    this.#drawKeys(advice, action);
  }
}
