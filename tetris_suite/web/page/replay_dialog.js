// Shows a replay over a game. It is a page within the page, so the seat's connection stays open.

import { element, showUntilBack } from "./dom.js";

const dialog = element("dialog");
dialog.ariaLabel = "Replay";
dialog.style.cssText = "top:0;width:100%;height:100%;max-width:none;max-height:none;padding:0";
dialog.addEventListener("close", () => dialog.remove());

/** @param {string} name */
export function openReplay(name, board = 1) {
  const page = element("iframe");
  page.style.cssText = "width:100%;height:100%;border:0";
  page.src = `scores?replay=${encodeURIComponent(name)}&board=${board}`;
  page.onload = () => page.contentWindow?.focus();
  dialog.replaceChildren(page);
  document.body.append(dialog);
  showUntilBack(dialog);
}

export function closeReplay() {
  dialog.close();
}
