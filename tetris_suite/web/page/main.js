// The page starts here. It shows a game if the address names a room or a role, or else the lobby.
// `../messages.d.ts` describes all that it exchanges with the gateway.

import { GamePage } from "./game.js";
import { Lobby } from "./lobby.js";
import { randomCode } from "./room_form.js";
import { ownName, rememberName, tidyAddress } from "./store.js";

/** @import { WantedSeat } from "../messages.js" */

/** @param {URLSearchParams} query */
function wantedSeat(query) {
  /** @type {WantedSeat} */
  const wanted = { role: "player", name: ownName() };
  for (const [field, text] of query) {
    const value = text.trim();
    if (!value) continue;
    if (field === "room") {
      wanted.room = value;
    } else if (["role", "duel", "rules", "mode"].includes(field)) {
      wanted[field] = value.toLowerCase();
    } else if (["board", "boards", "dig", "first-to"].includes(field)) {
      // What is not a number is sent as it is, so that the gateway says what is wrong.
      wanted[field] = /^\d+$/.test(value) ? Number(value) : value;
    }
  }
  if ("dig" in wanted) wanted.mode ??= "dig";
  return wanted;
}

tidyAddress();
const query = new URLSearchParams(location.search);
// `/?mode=practice` asks for a game of one's own.
if (!query.has("room") && !query.has("role") && (query.has("mode") || query.has("dig"))) {
  query.set("room", randomCode());
  history.replaceState(null, "", `?${query}`);
}
if (query.has("room") || query.has("role")) {
  if (ownName()) rememberName(ownName()); // This tab keeps it, even if another tab takes a new one.
  new GamePage(wantedSeat(query));
} else {
  new Lobby();
}
