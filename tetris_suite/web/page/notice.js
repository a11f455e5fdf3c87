// The box over a game: a countdown, a pause, a wait or a result.

import { figures } from "./board.js";
import { drawCode } from "./canvas.js";
import { button, element } from "./dom.js";

/** @import { Invitation, Notice } from "./types.js" */

/**
 * @param {Notice} notice @param {Invitation | null} invitation
 * @param {Record<string, string>} labels Of its buttons. @param {(action: string) => void} act
 */
export function noticeParts(notice, invitation, labels, act) {
  const large = notice.headline || `${notice.number ?? ""}`;
  const buttons = Object.entries(labels).map(([action, label]) =>
    button(label, () => act(action), action === "quit" ? "" : "primary"),
  );
  const parts = [
    element("p", "caption", notice.caption),
    element("h2", "", notice.title),
    element("p", "banner", notice.banner),
    element("p", "headline", large),
    ...notice.lines.map((line) => element("p", "", line)),
    element("div", "figures", ...notice.figures.map((each) => element("dl", "", ...figures(each)))),
    table(notice.table),
    element("div", "", ...(notice.invites && invitation ? [invitationOf(invitation)] : [])),
    element("div", "buttons", ...buttons),
  ];
  return parts.filter((part) => part.textContent);
}

/** @param {Invitation} invitation */
export function invitationOf({ url, code }) {
  const canvas = element("canvas");
  canvas.role = "img";
  canvas.ariaLabel = "A QR code for that address";
  drawCode(canvas, code);
  return element("figure", "invitation", canvas, element("figcaption", "", url));
}

/** @param {string[][]} rows The first has the headings. */
function table(rows) {
  const made = rows.map((row, index) =>
    element("tr", "", ...row.map((text) => element(index ? "td" : "th", "", text))),
  );
  return element("table", "", ...made);
}
