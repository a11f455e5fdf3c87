// The lobby: the visitor's name, and the live rooms. Each way in goes to the address of a seat.
// For someone who has been invited, it is the door of just that room.

import { Connection } from "./connection.js";
import { button, byId, element, setText } from "./dom.js";
import { RoomDialog } from "./room_form.js";
import { SavedSeat } from "./saved_seat.js";
import { folded, ownName, rememberName, thisTab } from "./store.js";

/** @import { ListedRoom, LobbyNews } from "../lobby.js" */
/** @typedef {Record<string, string>} Fields */

const VERBS = { player: "Play", chooser: "Choose", spectator: "Watch" };
/** @type {ListedRoom} */
const EMPTY_ROOM = {
  name: "",
  about: "Nobody is here at the moment.",
  keptFor: [],
  freeRoles: ["player"],
  role: "player",
  boards: [],
};

export class Lobby {
  #nameBox = byId("name", HTMLInputElement);
  /** @type {ListedRoom[]} */
  #rooms = [];
  /** @type {string[]} */
  #emptyRooms = [];
  /** Rows outlast a list, so that a button stays under a finger. @type {Map<string, RoomRow>} */
  #rows = new Map();
  #dialog = new RoomDialog(
    (name) => this.#isTaken(name),
    (fields) => this.#make(fields),
  );
  #link;

  /**
   * @param {Fields} [link] The visitor has come by a link to a room, which has these fields.
   * @param {() => void} [sit] The link names a seat, which this takes. Only a match needs a name.
   */
  constructor(link, sit) {
    this.#link = link;
    this.#nameBox.value = ownName();
    this.#nameBox.placeholder = `guest${100 + Math.floor(Math.random() * 900)}`;
    this.#nameBox.addEventListener("input", () => this.#drawRooms());
    if (!sit) this.#show();

    let look = 0;
    const connection = new Connection({
      opening: () => ({ type: "lobby", look }),
      onNews: (news) => {
        this.#onNews(news);
        if (!(news.rooms && sit && byId("lobby").hidden)) return;
        if (this.#leadsIntoMatch()) {
          this.#show();
        } else {
          connection.close();
          sit();
        }
      },
      onLost: () => {
        this.#rooms = [];
        this.#drawRooms();
        byId("whose", HTMLDialogElement).close();
        return false;
      },
    });
    byId("look").onclick = () => {
      look = 1;
      connection.open();
    };
    connection.open();
  }

  get #name() {
    return this.#nameBox.value.trim() || this.#nameBox.placeholder;
  }

  /** A seat that is not free may be kept for this visitor, whom the gateway may recognise. */
  #leadsIntoMatch() {
    const { role = "player", boards, duel = "none" } = this.#link ?? {};
    const [room] = this.#rooms;
    const isMatch = room.isMatch ?? (Number(boards) > 1 || duel !== "none");
    return isMatch && room.freeRoles.includes(role);
  }

  #show() {
    byId("lobby").hidden = false;
    if (!this.#link) return;
    setText(byId("rooms-title"), "You are invited");
    byId("all-rooms").hidden = false;
    if (!ownName()) this.#nameBox.focus();
    this.#nameBox.addEventListener("keydown", ({ key }) => {
      const usual = document.querySelector("#rooms .primary:not([hidden])");
      if (key === "Enter" && usual instanceof HTMLElement) usual.click();
    });
  }

  /** @param {LobbyNews} news */
  #onNews({ rooms, emptyRooms, form, mayLook }) {
    if (form !== undefined) {
      byId("make-room").hidden = !form || Boolean(this.#link);
      byId("look").hidden = !mayLook;
      // These pages connect to the engine, which could take the player's seat.
      document.querySelector("[href=wall]")?.toggleAttribute("hidden", Boolean(mayLook));
      document.querySelector("[href=scores]")?.toggleAttribute("hidden", !form);
    }
    if (form) byId("make-room").onclick = () => this.#dialog.open(form);
    if (emptyRooms) this.#emptyRooms = emptyRooms;
    if (rooms) {
      this.#rooms = rooms;
      if (this.#link) {
        const { room = "main" } = this.#link;
        const listed = rooms.find(({ name }) => folded(name) === folded(room));
        const invitedTo = listed ?? { ...EMPTY_ROOM, name: room };
        this.#rooms = [{ ...invitedTo, role: this.#link.role ?? invitedTo.role }];
      }
      byId("looking").hidden = true;
      this.#drawRooms();
    }
  }

  /** @param {string} name */
  #isTaken(name) {
    const names = [...this.#rooms.map((room) => room.name), ...this.#emptyRooms];
    return names.some((each) => folded(each) === folded(name));
  }

  #drawRooms() {
    const gone = new Map(this.#rows);
    for (const room of this.#rooms) {
      const row = this.#rows.get(room.name) ?? this.#addRow(room.name);
      row.draw(room, this.#name);
      gone.delete(room.name);
    }
    for (const [name, row] of gone) {
      row.root.remove();
      this.#rows.delete(name);
    }
  }

  /** @param {string} room */
  #addRow(room) {
    const row = new RoomRow(room, (role) => {
      const boards = this.#rooms.find(({ name }) => name === room)?.boards ?? [];
      if (role !== "chooser" || !boards.length) this.#join({ room, role });
      else askWhose(boards, (board) => this.#join({ room, role, board }));
    });
    this.#rows.set(room, row);
    byId("rooms").append(row.root);
    return row;
  }

  /** @param {Fields} fields */
  #make(fields) {
    // A seat in an old room of that name must not lead back there.
    new SavedSeat({ ...fields, name: this.#name }).save(null);
    this.#join(fields, fields.room);
  }

  /** @param {Fields} fields @param {string | null} newRoom */
  #join(fields, newRoom = null) {
    rememberName(this.#name);
    thisTab.set("new room", newRoom);
    // A browser that refuses storage would otherwise be asked for the name again.
    const link = this.#link && { ...this.#link, name: this.#name };
    location.assign(`?${new URLSearchParams({ ...link, ...fields })}`);
  }
}

/** @param {ListedRoom["boards"]} boards @param {(board: string) => void} onChosen */
function askWhose(boards, onChosen) {
  const dialog = byId("whose", HTMLDialogElement);
  const buttons = boards.map(([board, player]) =>
    button(player, () => {
      dialog.close();
      onChosen(`${board}`);
    }),
  );
  const cancel = button("Cancel", () => dialog.close());
  dialog.replaceChildren(element("h2", "", "Whose pieces will you pick?"), ...buttons, cancel);
  dialog.showModal();
}

class RoomRow {
  #about = element("p");
  /** @type {Map<string, HTMLButtonElement>} */
  #buttonsByRole = new Map();

  /** @param {string} name @param {(role: string) => void} join */
  constructor(name, join) {
    for (const [role, verb] of Object.entries(VERBS)) {
      const made = button(verb, () => join(role));
      made.ariaLabel = `${verb} in room ${name}`;
      this.#buttonsByRole.set(role, made);
    }
    const text = element("div", "", element("h3", "", name), this.#about);
    const buttons = element("div", "buttons", ...this.#buttonsByRole.values());
    this.root = element("li", "", text, buttons);
  }

  /** @param {ListedRoom} room @param {string} visitor */
  draw(room, visitor) {
    setText(this.#about, room.about);
    const isAwaited = room.keptFor.some((name) => folded(name) === folded(visitor));
    for (const [role, each] of this.#buttonsByRole) {
      const isFree = room.freeRoles.includes(role) || (isAwaited && role === "player");
      // A seat that looks taken may be kept for this very visitor.
      each.hidden = !(
        isFree || new SavedSeat({ room: room.name, role, name: visitor }).isSavedInAnyTab
      );
      each.classList.toggle("primary", role === room.role && role !== "spectator");
    }
  }
}
