// What went wrong, and what to do: a line while it may pass, and a dialog when it will not.

import { button, element, setText } from "./dom.js";
import { remember } from "./store.js";

/** @import { Problem } from "./types.js" */
/** @typedef {{open(): void}} Reopens */

const line = element("p", "problem");
const dialog = element("dialog");
line.role = "alert";
dialog.addEventListener("cancel", (event) => event.preventDefault());
document.body.append(line, dialog);

/** @type {Record<string, string>} */
const TITLES = { removed: "Removed from the game", replaced: "Open in another tab" };

/** @param {Problem | null} problem @param {Reopens} [connection] Given if it will not pass. */
export function showProblem(problem, connection) {
  setText(line, problem && !connection ? problem.text : "");
  if (!(problem && connection)) return;
  const again = button("Try again", () => {
    dialog.close();
    connection.open();
  });
  const buttons = element("div", "buttons", again);
  if (location.search) buttons.prepend(button("Back to the rooms", goToLobby, "primary"));
  show(TITLES[problem.code] ?? "Cannot join", problem.text, buttons);
}

/** @param {"password" | "admin"} name @param {string} why @param {Reopens} connection */
export function askForPassword(name, why, connection) {
  remember("sessionStorage", name, null);
  const title = name === "admin" ? "Admin password" : "Password";
  const input = element("input");
  Object.assign(input, { type: "password", ariaLabel: title, required: name !== "admin" });
  const form = element("form", "buttons", input, element("button", "primary", "Go on"));
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    remember("sessionStorage", name, input.value);
    dialog.close();
    connection.open();
  });
  show(title, why, form);
}

export function goToLobby() {
  location.assign(".");
}

/** @param {string} title @param {string} text @param {HTMLElement} controls */
function show(title, text, controls) {
  setText(line, "");
  for (const open of document.querySelectorAll("dialog")) open.close();
  dialog.ariaLabel = title;
  dialog.replaceChildren(element("h2", "", title), element("p", "", text), controls);
  dialog.showModal();
}
