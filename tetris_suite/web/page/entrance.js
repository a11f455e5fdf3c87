// Reads the address, and shows what it leads to: a seat, the door of one room, or the lobby.

import { GamePage } from "./game.js";
import { Lobby } from "./lobby.js";
import { randomCode } from "./room_form.js";
import { SavedSeat } from "./saved_seat.js";
import { ownName, rememberName, thisTab, tidyAddress } from "./store.js";

/** @import { WantedSeat } from "../messages.js" */

export function enter() {
  const givesName = new URLSearchParams(location.search).has("name");
  tidyAddress();
  const query = new URLSearchParams(location.search);
  const namesPlace = () => query.has("room") || query.has("role");
  // `/?mode=practice` asks for a game of one's own.
  if (!namesPlace() && ["mode", "dig", "bots"].some((field) => query.has(field))) {
    query.set("room", randomCode());
    thisTab.set("new room", query.get("room"));
    history.replaceState(null, "", `?${query}`);
  }
  const wanted = wantedSeat(query);
  const sit = () => {
    if (ownName()) rememberName(ownName()); // This tab keeps it, even if another takes a new one.
    new GamePage(wanted);
  };
  const link = Object.fromEntries(query);
  const isSettled = givesName || wanted.new || wanted.bots || new SavedSeat(wanted).proof.ticket;
  const isInvitation = wanted.room && Object.keys(link).length === 1;
  if (!namesPlace()) new Lobby();
  else if (isSettled) sit();
  else if (isInvitation) new Lobby(link);
  else if (wanted.name || wanted.role === "spectator") sit();
  else new Lobby(link, sit);
}

/** @param {URLSearchParams} query */
function wantedSeat(query) {
  /** @type {WantedSeat} */
  const wanted = { role: "player", name: ownName() };
  for (const [field, text] of query) {
    const value = text.trim();
    if (!value) continue;
    if (field === "room" || field === "replay") {
      wanted[field] = value;
    } else if (["role", "duel", "rules", "mode", "bots"].includes(field)) {
      wanted[field] = value.toLowerCase();
    } else if (["board", "boards", "dig", "first-to", "at", "replay-board"].includes(field)) {
      // What is not a number is sent as it is, so that the gateway says what is wrong.
      wanted[field] = /^\d+$/.test(value) ? Number(value) : value;
    }
  }
  if ("dig" in wanted) wanted.mode ??= "dig";
  // This is not in the address, which may be sent to a friend.
  if (wanted.room === thisTab.get("new room")) wanted.new = 1;
  return wanted;
}
