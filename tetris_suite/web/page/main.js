// The lobby; or a game, if the address names a room or a role.

import { Game } from "./game.js";
import { Lobby } from "./lobby.js";
import { recall, remember, takeFragment } from "./store.js";

takeFragment();
const query = new URLSearchParams(location.search);
if (query.has("room") || query.has("role")) {
  /** @type {Record<string, string | number>} */
  const wanted = { role: "player", name: recall("localStorage", "name") ?? "" };
  for (const field of ["room", "role", "name", "duel", "rules", "mode"]) {
    const value = query.get(field)?.trim();
    if (value) wanted[field] = field === "room" || field === "name" ? value : value.toLowerCase();
  }
  for (const field of ["board", "boards", "first-to"]) {
    const value = query.get(field)?.trim();
    if (value) wanted[field] = /^\d+$/.test(value) ? Number(value) : value;
  }
  if (wanted.name) remember("localStorage", "name", `${wanted.name}`);
  new Game(wanted);
} else {
  new Lobby();
}
