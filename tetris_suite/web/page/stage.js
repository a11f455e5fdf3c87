// All the boards of a game, as large as they fit.

import { Panels, SmallBoard } from "./board.js";
import { byId, element, fitCells } from "./dom.js";

/** @import { Board, Frame } from "./types.js" */

// By the stage's width over its height.
const TWO_LARGE_FROM = 1.5;
const NARROW_BELOW = 1.25;
const NOTICE_WIDTH = 150;

export class Stage {
  #root = byId("stage");
  #rivals = element("div", "rivals");
  /** @type {Map<number, {board: SmallBoard, panels: Panels | null}>} */
  #boards = new Map();
  #laidOutFor = "";
  #smallCell = 1;
  cell = 1;
  /** The board that a spectator has asked to see large. */
  followed = 0;

  /** @param {() => void} redraw */
  constructor(redraw) {
    this.redraw = redraw;
    new ResizeObserver(() => {
      this.#laidOutFor = "";
      redraw();
    }).observe(this.#root);
  }

  /** @param {Frame} frame @param {Board} own With the keys that are on their way. */
  draw(frame, own) {
    const { game } = frame;
    const main = this.followed || (frame.state.isRivalsTurn ? 3 - game.own : game.own);
    const layout = JSON.stringify([game, main]);
    if (layout !== this.#laidOutFor) this.#layOut(frame, main);
    this.#laidOutFor = layout;
    for (const [number, { board, panels }] of this.#boards) {
      const data = number === game.own ? own : frame[`board${number}`];
      const wins = game.boards > 1 ? winsText(data.wins, panels ? game.firstTo : null) : "";
      board.draw(data, panels ? this.cell : this.#smallCell, wins, Boolean(panels));
      panels?.draw(data, game, frame.guessed);
    }
  }

  /** The well of that board, if a notice fits in it. @param {number} number */
  roomyWell(number) {
    const found = this.#boards.get(number);
    if (!found?.panels) return null;
    const { width, height } = found.board.grid;
    return Math.min(width, height / 1.5) * this.cell >= NOTICE_WIDTH ? found.board.well : null;
  }

  /** @param {Frame} frame @param {number} main */
  #layOut({ game }, main) {
    const ratio = this.#root.clientWidth / this.#root.clientHeight;
    const allLarge = game.boards === 1 || (game.boards === 2 && ratio >= TWO_LARGE_FROM);
    this.#root.classList.toggle("narrow", !allLarge && ratio < NARROW_BELOW);
    this.#root.replaceChildren();
    this.#rivals.replaceChildren();
    this.#boards.clear();
    const numbers = Array.from({ length: game.boards }, (_, index) => index + 1);
    const small = [];
    for (const number of [game.own, ...numbers.filter((other) => other !== game.own)]) {
      const board = new SmallBoard(game);
      const panels = allLarge || number === main ? new Panels(board) : null;
      this.#boards.set(number, { board, panels });
      if (panels) this.#root.append(board.root);
      else small.push(board.root);
      if (!panels && game.role === "spectator") {
        board.root.addEventListener("click", () => this.follow(number));
      }
    }
    if (!allLarge) this.#root.append(this.#rivals);
    this.cell = fitCells(this.#root);
    this.#rivals.append(...small);
    this.#smallCell = allLarge ? 1 : fitCells(this.#rivals, this.cell);
  }

  /** @param {number} number */
  follow(number) {
    this.followed = number;
    this.redraw();
  }
}

/** @param {number} wins @param {number | null} firstTo Null where there is little room. */
function winsText(wins, firstTo) {
  if (firstTo === null) return wins ? `${wins}●` : "";
  if (firstTo > 4 || wins > firstTo) return `${wins} won`;
  return "●".repeat(wins) + "○".repeat(firstTo - wins);
}
