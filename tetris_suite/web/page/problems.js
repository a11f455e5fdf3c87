// What went wrong, and what to do: a line while it may pass, and a dialog when it will not.

import { button, element, setText } from "./dom.js";

/** @import { Problem } from "./types.js" */
/** @typedef {{open(): void}} Reopens */

const line = element("p", "problem");
const dialog = element("dialog");
line.role = "alert";
// Escape must not leave a page that does nothing.
dialog.addEventListener("close", () => dialog.returnValue || dialog.open || dialog.showModal());
document.body.append(line, dialog);

/** @type {Record<string, string>} */
const TITLES = { removed: "Removed from the game", replaced: "Open in another tab" };

/** @param {Problem | null} problem @param {Reopens} [connection] Given if it will not pass. */
export function showProblem(problem, connection) {
  setText(line, problem && !connection ? problem.text : "");
  if (!(problem && connection)) return;
  const again = button("Try again", () => {
    dialog.close("again");
    connection.open();
  });
  const buttons = element("div", "buttons", again);
  if (location.search) buttons.prepend(button("Back to the rooms", goToLobby, "primary"));
  show(TITLES[problem.code] ?? "Cannot join", problem.text, buttons);
}

/** @param {string} title @param {string} why @param {(password: string) => void} onGiven */
export function askForPassword(title, why, onGiven) {
  const input = element("input");
  Object.assign(input, { type: "password", ariaLabel: title });
  const form = element("form", "buttons", input, element("button", "primary", "Go on"));
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    dialog.close("again");
    onGiven(input.value);
  });
  show(title, why, form);
}

export function goToLobby() {
  location.replace(".");
}

/** @param {string} title @param {string} text @param {HTMLElement} controls */
function show(title, text, controls) {
  setText(line, "");
  for (const open of document.querySelectorAll("dialog")) open.close();
  Object.assign(dialog, { ariaLabel: title, returnValue: "" });
  dialog.replaceChildren(element("h2", "", title), element("p", "", text), controls);
  dialog.showModal();
}
