// The lobby; or a game, if the address names a room or a role.

import { Game } from "./game.js";
import { Lobby } from "./lobby.js";
import { ownName, rememberName, tidyAddress } from "./store.js";

tidyAddress();
const query = new URLSearchParams(location.search);
if (query.has("room") || query.has("role")) {
  /** @type {Record<string, string | number>} */
  const wanted = { role: "player", name: ownName() };
  for (const field of ["room", "role", "duel", "rules", "mode"]) {
    const value = query.get(field)?.trim();
    if (value) wanted[field] = field === "room" ? value : value.toLowerCase();
  }
  for (const field of ["board", "boards", "first-to"]) {
    const value = query.get(field)?.trim();
    if (value) wanted[field] = /^\d+$/.test(value) ? Number(value) : value;
  }
  if (wanted.name) rememberName(`${wanted.name}`);
  new Game(wanted);
} else {
  new Lobby();
}
