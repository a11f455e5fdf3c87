// A name, the live rooms, and a form for a new one. Each way in is a link that joins directly.

import { Connection } from "./connection.js";
import { button, byId, element, setText } from "./dom.js";
import { hasSavedSeat } from "./saved_seat.js";
import { folded, ownName, rememberName } from "./store.js";

/** @import { ListedRoom } from "./types.js" */

const VERBS = { player: "Play", chooser: "Choose", spectator: "Watch" };
// Without vowels, no code is a word.
const CODE_LETTERS = "BCDFGHJKLMNPQRSTVWXZ";
/** @type {ListedRoom} */
const ONLY_GAME = {
  name: "main",
  about:
    "This engine seats by order of arrival. Play if you are first, choose if second, else watch.",
  freeBoards: 1,
  needsChooser: true,
  role: "player",
  settings: {},
};

export class Lobby {
  #name = byId("name", HTMLInputElement);
  #form = byId("new-room", HTMLFormElement);
  /** @type {ListedRoom[]} */
  #rooms = [];
  /** Kept between lists, so that a button stays under a finger. @type {Map<string, RoomRow>} */
  #rows = new Map();

  constructor() {
    this.#name.value = ownName();
    this.#name.addEventListener("input", () => this.#showRooms());
    this.#name.placeholder = `guest${100 + Math.floor(Math.random() * 900)}`;
    byId("lobby").hidden = false;
    byId("make-room").addEventListener("click", () => this.#openForm());
    byId("cancel-room").addEventListener("click", () =>
      byId("room-dialog", HTMLDialogElement).close(),
    );
    this.#form.addEventListener("input", () => this.#showFieldsThatApply());
    this.#form.addEventListener("submit", (event) => {
      event.preventDefault();
      this.#makeRoom();
    });
    new Connection({
      opening: () => ({ type: "lobby" }),
      onMessage: ({ rooms, kind }) => this.#show(kind === "quiz" ? [ONLY_GAME] : rooms, kind),
    }).open();
  }

  get #ownName() {
    return this.#name.value.trim() || this.#name.placeholder;
  }

  /** @param {ListedRoom[]} rooms @param {string} kind */
  #show(rooms, kind) {
    this.#rooms = rooms;
    byId("make-room").hidden = kind !== "rooms";
    byId("looking").hidden = true;
    const names = new Set(rooms.map((room) => room.name));
    for (const [name, row] of this.#rows) {
      if (!names.has(name) && this.#rows.delete(name)) row.root.remove();
    }
    this.#showRooms();
  }

  #showRooms() {
    for (const room of this.#rooms) {
      const row = this.#rows.get(room.name) ?? this.#addRow(room.name);
      row.show(room, this.#ownName);
    }
  }

  /** @param {string} room */
  #isTaken(room) {
    return this.#rooms.some(({ name }) => folded(name) === folded(room));
  }

  /** @param {string} room */
  #addRow(room) {
    const row = new RoomRow(room, (role) => this.#join({ room, role }));
    this.#rows.set(room, row);
    byId("rooms").append(row.root);
    return row;
  }

  /** @param {Record<string, string>} fields */
  #join(fields) {
    rememberName(this.#ownName);
    location.assign(`?${new URLSearchParams(fields)}`);
  }

  /** @param {string} name */
  #field(name) {
    return /** @type {HTMLInputElement} */ (this.#form.elements.namedItem(name));
  }

  /** It starts with the host's own settings, which are those of the first room. */
  #openForm() {
    const { boards, duel, rules, mode } = this.#rooms[0]?.settings ?? {};
    let room = randomCode();
    while (this.#isTaken(room)) room = randomCode();
    const game = duel ?? (Number(boards) > 1 ? "none" : "solo");
    const values = { room, game, rules, mode, boards: Number(boards) > 1 ? boards : null };
    for (const [name, value] of Object.entries(values)) {
      if (value) this.#field(name).value = `${value}`;
    }
    this.#showFieldsThatApply();
    byId("room-dialog", HTMLDialogElement).showModal();
  }

  #showFieldsThatApply() {
    const game = this.#field("game").value;
    this.#field("boards").disabled = game !== "none";
    this.#field("first-to").disabled = game === "solo";
    /** @type {[string, string, boolean][]} */
    const options = [
      ["mode", "sprint", game === "turns"],
      ["role", "chooser", game !== "solo"],
    ];
    for (const [name, value, isOff] of options) {
      const select = this.#field(name);
      select.querySelector(`[value="${value}"]`)?.toggleAttribute("disabled", isOff);
      if (isOff && select.value === value) select.value = name === "mode" ? "marathon" : "player";
    }
    const isTaken = this.#isTaken(this.#field("room").value);
    this.#field("room").setCustomValidity(
      isTaken ? "There is such a room. Give another name." : "",
    );
  }

  #makeRoom() {
    const entries = [...new FormData(this.#form)].map(([name, value]) => [name, `${value}`.trim()]);
    const { game, ...fields } = Object.fromEntries(entries.filter(([, value]) => value));
    this.#join({ ...fields, ...(game === "solo" ? { boards: "1" } : { duel: game }) });
  }
}

/** A room's name is in its address, so it is not the visitor's own unless they type that. */
function randomCode() {
  const letter = () => CODE_LETTERS[Math.floor(Math.random() * CODE_LETTERS.length)];
  return Array.from({ length: 5 }, letter).join("");
}

class RoomRow {
  #about = element("p");
  #buttons;

  /** @param {string} name @param {(role: string) => void} join */
  constructor(name, join) {
    this.#buttons = Object.entries(VERBS).map(([role, verb]) => {
      const made = button(verb, () => join(role));
      made.ariaLabel = `${verb} in room ${name}`;
      return { role, made };
    });
    const buttons = element("div", "buttons", ...this.#buttons.map(({ made }) => made));
    this.root = element(
      "li",
      "",
      element("div", "", element("h3", "", name), this.#about),
      buttons,
    );
  }

  /** A seat that looks taken may be kept for this very visitor. @param {ListedRoom} room @param {string} name */
  show(room, name) {
    setText(this.#about, room.about);
    for (const { role, made } of this.#buttons) {
      const isFree = role === "player" ? room.freeBoards > 0 : room.needsChooser;
      made.hidden = !(role === "spectator" || isFree || hasSavedSeat(room.name, role, name));
      made.classList.toggle("primary", role === room.role && role !== "spectator");
    }
  }
}
