// Lays out all the boards of a game, as large as they fit.

import { LargeBoard, SmallBoard } from "./board.js";
import { byId, element, fitCells } from "./dom.js";

/** @import { Board, Frame, Game } from "../messages.js" */

// These two are ratios of the stage's width to its height.
const TWO_LARGE_FROM = 1.5;
const NARROW_BELOW = 1.25;
const SMALLEST_NOTICE = { width: 150, height: 225 };
const MOST_DOTS = 4;

export class Stage {
  /** A large board's cells are this many pixels wide. */
  cell = 1;
  #smallCell = 1;
  #root;
  /** @type {Map<number, SmallBoard>} */
  #boards = new Map();
  #laidOutFor = "";
  /** A spectator has asked to see this board large. */
  #followed = 0;
  #redraw;

  /** @param {() => void} redraw */
  constructor(redraw, root = byId("stage")) {
    this.#root = root;
    root.classList.add("stage");
    this.#redraw = redraw;
    new ResizeObserver(() => {
      this.#laidOutFor = "";
      redraw();
    }).observe(this.#root);
  }

  /** @param {Frame} frame @param {Board} ownBoard */
  draw(frame, ownBoard) {
    const { game } = frame;
    const main = this.#mainBoard(frame);
    const layout = JSON.stringify([game, main]);
    if (layout !== this.#laidOutFor) this.#layOut(game, main);
    this.#laidOutFor = layout;

    for (const [number, view] of this.#boards) {
      const board = number === game.own ? ownBoard : frame[`board${number}`];
      if (view instanceof LargeBoard) {
        view.draw(board, this.cell, winsInFull(board.wins, game));
        view.drawPanels(board, frame);
      } else {
        view.draw(board, this.#smallCell, board.standing);
      }
    }
  }

  /** Return a board's well, if a notice fits in it. @param {number} number */
  wellForNotice(number) {
    const view = this.#boards.get(number);
    if (!(view instanceof LargeBoard)) return null;
    const isWideEnough = view.grid.width * this.cell >= SMALLEST_NOTICE.width;
    const isHighEnough = view.grid.height * this.cell >= SMALLEST_NOTICE.height;
    return isWideEnough && isHighEnough ? view.well : null;
  }

  /** Enlarge the next board, or the one before. @param {Game} game @param {1 | -1} step */
  followNeighbour({ own, boards }, step) {
    const index = (this.#followed || own) - 1;
    this.#followed = ((index + step + boards) % boards) + 1;
  }

  /** @param {Frame} frame */
  #mainBoard({ game, state }) {
    if (this.#followed) return this.#followed;
    if (state.isRivalsTurn) return game.own === 1 ? 2 : 1;
    return game.own;
  }

  /** @param {Game} game @param {number} main This board is large, even if no other can be. */
  #layOut(game, main) {
    const ratio = this.#root.clientWidth / this.#root.clientHeight;
    const allAreLarge = game.boards === 1 || (game.boards === 2 && ratio >= TWO_LARGE_FROM);
    this.#root.classList.toggle("narrow", !allAreLarge && ratio < NARROW_BELOW);
    this.#root.replaceChildren();
    this.#boards.clear();

    const numbers = new Set([game.own]); // The visitor's own board comes first.
    for (let number = 1; number <= game.boards; number++) numbers.add(number);
    const small = [];
    for (const number of numbers) {
      if (allAreLarge || number === main) this.#root.append(this.#addLarge(game, number));
      else small.push(this.#addSmall(game, number));
    }

    // The large boards are sized first, and the small ones then get the space that is left.
    const rivals = element("div", "rivals");
    if (small.length) this.#root.append(rivals);
    this.cell = fitCells(this.#root);
    rivals.append(...small);
    if (small.length) this.#smallCell = fitCells(rivals, this.cell);
  }

  /** @param {Game} game @param {number} number */
  #addLarge(game, number) {
    const view = new LargeBoard(game);
    this.#boards.set(number, view);
    return view.root;
  }

  /** @param {Game} game @param {number} number */
  #addSmall(game, number) {
    const view = new SmallBoard(game);
    this.#boards.set(number, view);
    view.root.addEventListener("click", () => {
      if (game.role === "spectator") this.#followed = number;
      this.#redraw();
    });
    return view.root;
  }
}

/** @param {number} wins @param {Game} game */
function winsInFull(wins, { boards, firstTo }) {
  if (boards === 1) return "";
  if (firstTo === null) return wins ? `${wins}●` : "";
  if (firstTo > MOST_DOTS || wins > firstTo) return `${wins} won`;
  return "●".repeat(wins) + "○".repeat(firstTo - wins);
}
