// The quiz's keys and the arrows, by their places on the keyboard, whatever its layout.

/** @import { Repeater } from "./repeat.js" */

/** @type {Record<string, string>} */
const ACTIONS = {
  KeyZ: "left",
  ArrowLeft: "left",
  KeyX: "right",
  ArrowRight: "right",
  Slash: "down",
  ArrowDown: "down",
  Quote: "rotate",
  ArrowUp: "rotate",
  Semicolon: "ccw",
  KeyL: "flip",
  Space: "drop",
  KeyC: "hold",
  Digit1: "one",
  Digit2: "two",
  Digit3: "three",
  Numpad1: "one",
  Numpad2: "two",
  Numpad3: "three",
  KeyP: "pause",
  Escape: "menu",
  KeyR: "restart",
  KeyQ: "quit",
};

/** @param {Repeater} repeater @param {(action: string) => boolean} takes Or leaves to the browser. */
export function listenToKeyboard(repeater, takes) {
  addEventListener("keydown", (event) => {
    const action = event.key === "?" ? "help" : ACTIONS[event.code];
    const isShortcut = event.ctrlKey || event.metaKey || event.altKey;
    if (!action || isShortcut || !takes(action)) return;
    event.preventDefault();
    if (!event.repeat) repeater.press(event.code, action);
  });
  addEventListener("keyup", (event) => {
    // While Command is down, macOS reports no other key's release.
    if (event.key === "Meta") repeater.releaseAll();
    repeater.release(event.code);
  });
}
