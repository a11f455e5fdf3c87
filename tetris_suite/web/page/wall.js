// The wall, for a projector: every room's boards, the best scores and the QR code.

import { Admin } from "./admin.js";
import { Connection } from "./connection.js";
import { byId, oncePerFrame, setText } from "./dom.js";
import { invitationFigure } from "./notice.js";
import { tidyAddress } from "./store.js";
import { RoomCards } from "./wall_rooms.js";
import { FinalStandings, ScorePages } from "./wall_scores.js";

/** @import { ScoreTable, WallNews, WallRoom } from "../wall_messages.js" */

const PAGE_MS = 8000;
/** @type {Record<string, number>} */
const TURNING_KEYS = { ArrowLeft: -1, PageUp: -1, ArrowRight: 1, PageDown: 1 };

class Wall {
  /** @type {Map<string, WallRoom>} */
  #rooms = new Map();
  /** @type {ScoreTable[]} */
  #tables = [];
  #cards = new RoomCards((room) => this.#connection.send({ type: "who", room }));
  #firstTable = new ScorePages((label) => this.#admin.managePerson(label));
  #otherTables = new ScorePages((label) => this.#admin.managePerson(label));
  #finalStandings = new FinalStandings();
  /** Nobody scrolls a projector, so all that does not fit is shown page by page. */
  #turn = 0;
  #turnTimer = 0;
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
    onLost: () => this.#tournament === "final",
  });
  #admin;

  constructor() {
    const ticket = tidyAddress().get("admin");
    this.#admin = new Admin(this.#connection, ticket);
    byId("scores").append(this.#firstTable.root, this.#otherTables.root);
    new ResizeObserver(this.#redraw).observe(byId("scores"));
    addEventListener("resize", this.#redraw);
    addEventListener("keydown", ({ key }) => {
      if (key in TURNING_KEYS) this.#turnPage(TURNING_KEYS[key]);
    });
    this.#turnPage(0);
    addEventListener("pointerup", this.#redraw);
    // An address that ends in a bare `#admin` asks for the password.
    if (ticket === "") this.#admin.askForPassword();
    else this.#connection.open();
  }

  get #tournament() {
    return this.#tables.at(0)?.tournament;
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

  /** @param {number} step */
  #turnPage(step) {
    this.#turn += step;
    clearTimeout(this.#turnTimer);
    this.#turnTimer = setTimeout(() => this.#turnPage(1), PAGE_MS);
    this.#redraw();
  }

  #draw() {
    // A click is lost if its button is replaced between the press and the release.
    if (document.querySelector(".manage:active")) return;
    document.body.dataset.tournament = this.#tournament ?? "";
    if (this.#tournament === "final") {
      this.#finalStandings.draw(this.#tables[0]);
      return;
    }
    this.#cards.draw(this.#rooms, this.#turn);
    this.#otherTables.root.hidden = this.#tables.length < 2;
    this.#firstTable.draw(this.#tables.slice(0, 1), this.#turn);
    this.#otherTables.draw(this.#tables.slice(1), this.#turn);
  }
}

new Wall();
