// For a projector: every room's boards, the best scores and the QR code.

import { Admin } from "./admin.js";
import { SmallBoard } from "./board.js";
import { Connection } from "./connection.js";
import { button, byId, element, fitCells, isNew, onceAFrame, setLabel, setText } from "./dom.js";
import { invitationOf } from "./notice.js";
import { tidyAddress } from "./store.js";

/** @import { WallRoom } from "./types.js" */
/** @typedef {{label: string, isBot: boolean, figure: string}} Row */
/** @typedef {{title: string, rows: Row[]}} Table */

const LEADERS = 5;

class RoomCard {
  #notice = element("p", "notice");
  #boards;

  /** @param {string} name @param {WallRoom} room @param {number} across Boards in a row. */
  constructor(name, room, across) {
    this.#boards = room.boards.map(() => new SmallBoard(room));
    const boards = element("div", "boards", ...this.#boards.map((board) => board.root));
    boards.style.setProperty("--across", `${Math.min(room.boards.length, across)}`);
    const moderate = button("Manage", () => admin.askWhoIsIn(name), "manage");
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

/** @type {Connection} */
const connection = new Connection({
  opening: () => ({ type: "wall", ...admin.proof }),
  onRefused({ code, text }) {
    if (code === "bad-admin") admin.onRefused(text);
    return code === "bad-admin";
  },
  onMessage(message, isFirst) {
    if (isFirst) {
      rooms.clear();
      admin.noteVisit(message.visit ?? null);
      connection.send({ type: "invite", url: new URL(".", location.href).href });
    }
    for (const [name, room] of message.rooms ?? []) {
      if (room) rooms.set(name, room);
      else rooms.delete(name);
    }
    tables = message.tables ?? tables;
    if (message.invitation) byId("invite").replaceChildren(invitationOf(message.invitation));
    if (message.who) admin.offerRoom(message.who);
    if (message.done) setText(byId("done"), message.done);
    redraw();
  },
});
const ticket = tidyAddress().get("admin");
const admin = new Admin(connection, ticket);

function draw() {
  // A click is lost if its button is replaced between the press and the release.
  if (document.querySelector(".manage:active")) return;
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
  return {
    title: "",
    rows: rows.map((board) => ({ label: board.name, isBot: false, figure: board.stats.Score })),
  };
}

/** @param {Table} table */
function tableOf({ title, rows }) {
  const items = rows.map(({ label, isBot, figure }) => {
    const name = element("span", "name");
    setLabel(name, isBot ? `${label} (bot)` : label);
    const moderate = button("", () => admin.offerPerson(label), "manage");
    moderate.ariaLabel = `Manage ${label}`;
    return element("li", "", name, element("b", "", figure), moderate);
  });
  const heading = title ? `Today: ${title}` : "On the boards now";
  return [element("h2", "", heading), element("ol", "", ...items)];
}

addEventListener("resize", redraw);
addEventListener("pointerup", redraw);
if (ticket === "") admin.askForPassword("");
else connection.open();
