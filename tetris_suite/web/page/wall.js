// For a projector: every room's boards, the best scores and the QR code.

import { SmallBoard } from "./board.js";
import { Connection } from "./connection.js";
import { button, byId, element, fitCells, isNew, onceAFrame, setText } from "./dom.js";
import { invitationOf } from "./notice.js";
import { askForPassword } from "./problems.js";
import { AREA_OF, recall, takeFragment } from "./store.js";

/** @import { WallRoom } from "./types.js" */
/** @typedef {{title: string, rows: [string, string][]}} Table */

const LEADERS = 5;

class RoomCard {
  #notice = element("p", "notice");
  #boards;

  /** @param {string} name @param {WallRoom} room @param {number} across Boards in a row. */
  constructor(name, room, across) {
    this.#boards = room.boards.map(() => new SmallBoard(room));
    const boards = element("div", "boards", ...this.#boards.map((board) => board.root));
    boards.style.setProperty("--across", `${Math.min(room.boards.length, across)}`);
    const moderate = button("Manage", () => manage(name), "manage");
    moderate.ariaLabel = `Manage room ${name}`;
    this.root = element("article", "room", element("h2", "", name), boards);
    this.root.append(this.#notice, moderate);
  }

  /** @param {WallRoom} room @param {number} cell */
  draw(room, cell) {
    setText(this.#notice, room.notice ?? "");
    room.boards.forEach((board, index) => {
      const wins = room.boards.length > 1 ? `${board.wins} won` : board.stats.Score;
      this.#boards[index].draw(board, cell, wins);
    });
  }
}

/** @type {Map<string, WallRoom>} */
const rooms = new Map();
/** @type {Map<string, RoomCard>} */
const cards = new Map();
/** @type {Table[]} */
let tables = [];
let cell = 1;
const redraw = onceAFrame(draw);

const connection = new Connection({
  opening: () => ({ type: "wall", admin: recall(AREA_OF.admin, "admin") }),
  onMessage(message, isFirst) {
    if (isFirst) {
      rooms.clear();
      document.body.classList.toggle("admin", message.isAdmin);
      connection.send({ type: "invite", url: new URL(".", location.href).href });
    }
    for (const [name, room] of message.rooms ?? []) {
      if (room) rooms.set(name, room);
      else rooms.delete(name);
    }
    tables = message.tables ?? tables;
    if (message.invitation) byId("invite").replaceChildren(invitationOf(message.invitation));
    if (message.done) setText(byId("done"), message.done);
    redraw();
  },
});

function draw() {
  const all = byId("wall");
  const inOrder = [...rooms].sort(([a], [b]) => a.localeCompare(b, "en", { numeric: true }));
  const shapes = inOrder.map(([name, room]) => [name, room.width, room.height, room.boards.length]);
  if (isNew(all, [shapes, innerWidth, innerHeight])) {
    const across = rooms.size === 1 ? 4 : 8;
    cards.clear();
    for (const [name, room] of inOrder) cards.set(name, new RoomCard(name, room, across));
    all.replaceChildren(...[...cards.values()].map((card) => card.root));
    cell = fitCells(all);
  }
  for (const [name, room] of rooms) cards.get(name)?.draw(room, cell);
  const shown = [leaders(), ...tables].filter((table) => table.rows.length);
  if (isNew(byId("scores"), shown)) byId("scores").replaceChildren(...shown.flatMap(tableOf));
}

/** @returns {Table} */
function leaders() {
  const boards = [...rooms.values()].flatMap((room) => room.boards);
  const scoring = boards.filter((board) => board.name && Number(board.stats.Score) > 0);
  scoring.sort((a, b) => Number(b.stats.Score) - Number(a.stats.Score));
  const rows = scoring.slice(0, LEADERS);
  return { title: "", rows: rows.map((board) => [board.name, board.stats.Score]) };
}

/** @param {Table} table */
function tableOf({ title, rows }) {
  const items = rows.map(([name, figure]) =>
    element("li", "", element("span", "name", name), element("b", "", figure)),
  );
  const heading = title ? `Today: ${title}` : "On the boards now";
  return [element("h2", "", heading), element("ol", "", ...items)];
}

/** @param {string} room */
function manage(room) {
  const dialog = byId("manage", HTMLDialogElement);
  /** @param {string} label @param {object | null} request */
  const choice = (label, request) =>
    button(label, () => {
      if (request) connection.send({ ...request, room });
      dialog.close();
    });
  const people = rooms.get(room)?.people ?? [];
  dialog.replaceChildren(
    element("h2", "", `Room ${room}`),
    choice("Cancel", null),
    ...people.map((name) => choice(`Remove ${name}`, { type: "kick", name })),
    choice("Close the room", { type: "close" }),
  );
  dialog.showModal();
}

addEventListener("resize", redraw);
if (takeFragment().get("admin") === "")
  askForPassword("admin", "Leave it empty to watch.", connection);
else connection.open();
