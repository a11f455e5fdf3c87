// Says what went wrong: in a banner while it may pass, and in a dialog when it will not.

import { button, element, setText } from "./dom.js";

/** @import { Refusal, RefusalCode } from "../messages.js" */

/** @type {Partial<Record<RefusalCode, string>>} */
const TITLES = { removed: "Removed from the game", replaced: "Open in another tab" };
const ANSWERED = "answered";

const banner = element("p", "problem");
banner.role = "alert";
const dialog = element("dialog");
dialog.addEventListener("close", () => {
  // Escape closes any dialog, which would leave a page that does nothing.
  if (dialog.returnValue !== ANSWERED && !dialog.open) dialog.showModal();
});
document.body.append(banner, dialog);
// Each page makes this much room at its top, so that the banner covers nothing.
new ResizeObserver(() => {
  const height = `${banner.offsetHeight}px`;
  requestAnimationFrame(() => document.documentElement.style.setProperty("--banner", height));
}).observe(banner);

/** @param {string} text Empty text hides the banner. */
export function showBanner(text) {
  setText(banner, text);
}

/** Turn off all that has the class `needs-host`, or on again. @param {boolean} isLost */
export function showHostLost(isLost) {
  for (const each of document.querySelectorAll(".needs-host")) {
    each.toggleAttribute("inert", isLost);
    each.toggleAttribute("disabled", isLost); // Enter in a form presses even an inert button.
  }
}

/** @param {Refusal} refusal @param {() => void} tryAgain */
export function showRefusal({ code, text }, tryAgain) {
  const again = button("Try again", () => {
    dialog.close(ANSWERED);
    tryAgain();
  });
  const buttons = element("div", "buttons", again);
  if (location.search) buttons.prepend(button("Back to the rooms", goToLobby, "primary"));
  showDialog(TITLES[code] ?? "Cannot join", text, buttons);
}

/** @param {string} title @param {string} why @param {(password: string) => void} onGiven */
export function askForPassword(title, why, onGiven) {
  const input = element("input");
  input.type = "password";
  input.ariaLabel = title;
  const form = element("form", "buttons", input, element("button", "primary", "Go on"));
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    dialog.close(ANSWERED);
    onGiven(input.value);
  });
  showDialog(title, why, form);
}

export function goToLobby() {
  location.replace(".");
}

/** @param {string} title @param {string} text @param {HTMLElement} controls */
function showDialog(title, text, controls) {
  showBanner("");
  for (const each of document.querySelectorAll("dialog")) each.close();
  dialog.ariaLabel = title;
  dialog.returnValue = "";
  dialog.replaceChildren(element("h2", "", title), element("p", "", text), controls);
  dialog.showModal();
}
