// The wall, for a projector: every room's boards, the best scores and the QR code.

import { Admin } from "./admin.js";
import { SmallBoard } from "./board.js";
import { Connection } from "./connection.js";
import {
  button,
  byId,
  element,
  fitCells,
  hasChanged,
  oncePerFrame,
  setLabel,
  setText,
} from "./dom.js";
import { invitationFigure } from "./notice.js";
import { tidyAddress } from "./store.js";

/** @import { ScoreRow, ScoreTable, WallNews, WallRoom } from "../messages.js" */

const LEADERS_SHOWN = 5;

class Wall {
  /** @type {Map<string, WallRoom>} */
  #rooms = new Map();
  /** @type {Map<string, RoomCard>} */
  #cards = new Map();
  /** @type {ScoreTable[]} */
  #tables = [];
  #cell = 1;
  #redraw = oncePerFrame(() => this.#draw());
  /** @type {Connection} */
  #connection = new Connection({
    opening: () => ({ type: "wall", ...this.#admin.proof }),
    onNews: (news, isFirst) => this.#onNews(news, isFirst),
    onRefused: ({ code, text }) => {
      if (code !== "bad-admin") return false;
      this.#admin.onRefused(text);
      return true;
    },
  });
  #admin;

  constructor() {
    const ticket = tidyAddress().get("admin");
    this.#admin = new Admin(this.#connection, ticket);
    addEventListener("resize", this.#redraw);
    addEventListener("pointerup", this.#redraw);
    // An address that ends in a bare `#admin` asks for the password.
    if (ticket === "") this.#admin.askForPassword();
    else this.#connection.open();
  }

  /** @param {WallNews} news @param {boolean} isFirst */
  #onNews(news, isFirst) {
    if (isFirst) {
      this.#rooms.clear();
      this.#admin.setVisit(news.visit ?? null);
      this.#connection.askForInvitation();
    }
    for (const [name, room] of news.rooms ?? []) {
      if (room) this.#rooms.set(name, room);
      else this.#rooms.delete(name);
    }
    if (news.tables) this.#tables = news.tables;
    if (news.invitation) byId("invite").replaceChildren(invitationFigure(news.invitation));
    if (news.who) this.#admin.manageRoom(news.who);
    if (news.done) setText(byId("done"), news.done);
    this.#redraw();
  }

  #draw() {
    // A click is lost if its button is replaced between the press and the release.
    if (document.querySelector(".manage:active")) return;
    this.#layOutRooms();
    for (const [name, room] of this.#rooms) this.#cards.get(name)?.draw(room, this.#cell);
    this.#drawScores();
  }

  #layOutRooms() {
    const root = byId("wall");
    const rooms = [...this.#rooms].sort(([a], [b]) => a.localeCompare(b, "en", { numeric: true }));
    const sizes = rooms.map(([name, room]) => [name, room.width, room.height, room.boards.length]);
    if (!hasChanged(root, [sizes, innerWidth, innerHeight])) return;

    const mostAcross = rooms.length === 1 ? 4 : 8;
    this.#cards.clear();
    root.replaceChildren();
    for (const [name, room] of rooms) {
      const card = new RoomCard(name, room, mostAcross);
      const askWho = () => this.#connection.send({ type: "who", room: name });
      card.root.append(manageButton("Manage", `room ${name}`, askWho));
      this.#cards.set(name, card);
      root.append(card.root);
    }
    this.#cell = fitCells(root);
  }

  #drawScores() {
    const root = byId("scores");
    const tables = [{ title: "On the boards now", rows: leaders([...this.#rooms.values()]) }];
    for (const { title, rows } of this.#tables) tables.push({ title: `Today: ${title}`, rows });
    if (!hasChanged(root, tables)) return;

    root.replaceChildren();
    for (const { title, rows } of tables) {
      const items = rows.map((row) => this.#scoreItem(row));
      if (items.length) root.append(element("h2", "", title), element("ol", "", ...items));
    }
  }

  /** @param {ScoreRow} row */
  #scoreItem({ label, isBot, figure }) {
    const name = element("span", "name");
    const shown = isBot ? `${label} (bot)` : label;
    setLabel(name, shown);
    const manage = manageButton("", label, () => this.#admin.managePerson(label));
    return element("li", "", name, element("b", "", figure), manage);
  }
}

class RoomCard {
  #notice = element("p", "notice");
  #boards;

  /** @param {string} name @param {WallRoom} room @param {number} mostAcross */
  constructor(name, room, mostAcross) {
    this.#boards = room.boards.map(() => new SmallBoard(room));
    const boards = element("div", "boards", ...this.#boards.map((board) => board.root));
    boards.style.setProperty("--across", `${Math.min(room.boards.length, mostAcross)}`);
    this.root = element("article", "room", element("h2", "", name), boards, this.#notice);
  }

  /** @param {WallRoom} room @param {number} cell */
  draw({ notice, boards }, cell) {
    setText(this.#notice, notice ?? "");
    for (const [index, board] of boards.entries()) {
      this.#boards[index].draw(board, cell, board.standing);
    }
  }
}

/** @param {WallRoom[]} rooms @returns {ScoreRow[]} */
function leaders(rooms) {
  return rooms
    .filter((room) => !room.isPractice)
    .flatMap((room) => room.boards)
    .filter((board) => board.name && Number(board.score) > 0)
    .sort((a, b) => Number(b.score) - Number(a.score))
    .slice(0, LEADERS_SHOWN)
    .map((board) => ({ label: board.name, isBot: false, figure: `${board.score}` }));
}

/** @param {string} text @param {string} whom @param {() => void} onClick */
function manageButton(text, whom, onClick) {
  const made = button(text, onClick, "manage");
  made.ariaLabel = `Manage ${whom}`;
  return made;
}

new Wall();
