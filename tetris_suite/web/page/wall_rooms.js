// The wall's boards: a card for each room, as many at a time as can be read from afar.

import { manageButton } from "./admin.js";
import { SmallBoard } from "./board.js";
import { byId, element, hasChanged, setText } from "./dom.js";
import { fitCells, holdsItsContent, pagesOf } from "./fitting.js";

/** @import { WallRoom } from "../wall_messages.js" */

/** Rather than make a well less than this share of the window's height, the wall turns pages. */
const SMALLEST_WELL = 0.17;

export class RoomCards {
  #root = byId("wall");
  /** @type {Map<string, RoomCard>} */
  #cards = new Map();
  /** @type {HTMLElement[][]} */
  #pages = [];
  #cell = 1;
  #onManage;

  /** @param {(room: string) => void} onManage */
  constructor(onManage) {
    this.#onManage = onManage;
  }

  /** @param {Map<string, WallRoom>} rooms @param {number} turn This many pages have been turned. */
  draw(rooms, turn) {
    const sorted = [...rooms].sort(([a], [b]) => a.localeCompare(b, "en", { numeric: true }));
    const people = sorted.map(([name, { width, height, boards }]) => {
      return [name, width, height, boards.map((board) => [board.name, board.chooser])];
    });
    const { clientWidth, clientHeight } = document.body;
    if (hasChanged(this.#root, [people, clientWidth, clientHeight])) this.#layOut(sorted);

    const count = this.#pages.length;
    const page = this.#pages.at(turn % count) ?? [];
    setText(byId("page"), count > 1 ? `Page ${this.#pages.indexOf(page) + 1} of ${count}` : "");
    for (const [name, room] of rooms) {
      const card = this.#cards.get(name);
      const isShown = card && page.includes(card.root);
      card?.root.toggleAttribute("hidden", !isShown);
      if (isShown) card.draw(room, this.#cell);
    }
  }

  /** @param {[string, WallRoom][]} rooms */
  #layOut(rooms) {
    const root = this.#root;
    this.#cards.clear();
    for (const [name, room] of rooms) {
      const card = new RoomCard(name, room);
      card.root.append(manageButton("Manage", `room ${name}`, () => this.#onManage(name)));
      this.#cards.set(name, card);
    }
    const cards = [...this.#cards.values()].map((card) => card.root);
    root.replaceChildren(...cards);
    setText(byId("page"), "");
    this.#cell = fitCells(root);
    this.#pages = [cards];

    const mostRows = Math.max(...rooms.map(([, room]) => room.height));
    const smallest = Math.floor((SMALLEST_WELL * Math.max(innerHeight, 720)) / mostRows);
    if (this.#cell >= smallest && holdsItsContent(root)) return;
    setText(byId("page"), "Page"); // The line takes up room.
    const eachFits = () => cards.every((card) => card.offsetHeight <= root.clientHeight);
    fitCells(root, smallest, eachFits);
    const fewest = pagesOf(root, cards).length;
    const fits = () => eachFits() && pagesOf(root, cards).length <= fewest;
    this.#cell = fitCells(root, 2 * smallest, fits);
    this.#pages = pagesOf(root, cards);
  }
}

class RoomCard {
  #notice = element("p", "notice");
  #boards;

  /** @param {string} name @param {WallRoom} room */
  constructor(name, room) {
    this.#boards = room.boards.map((board) => {
      const view = new SmallBoard(room, board.name);
      if (board.chooser) view.heading.append(element("small", "name", `${board.chooser} picks`));
      return view;
    });
    const boards = element("div", "boards", ...this.#boards.map((board) => board.root));
    this.root = element("article", "room", element("h2", "name", name), boards, this.#notice);
  }

  /** @param {WallRoom} room @param {number} cell */
  draw({ notice, boards }, cell) {
    setText(this.#notice, notice ?? "");
    for (const [index, board] of boards.entries()) this.#boards[index].draw(board, cell);
  }
}
