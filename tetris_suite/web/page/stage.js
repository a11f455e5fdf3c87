// Lays out all the boards of a game, as large as they fit.

import { LargeBoard, SmallBoard } from "./board.js";
import { byId, element } from "./dom.js";
import { fitCells, holdsItsContent } from "./fitting.js";

/** @import { Board, Frame, Game } from "../messages.js" */

/** Two boards are both large on a stage that is this many times as wide as it is high. */
const TWO_LARGE_FROM = 1.5;
const SMALLEST_NOTICE = { width: 150, height: 225 };
/** A narrower well has no room for words, so its place is shown as its standing. */
const SMALLEST_WORDED_WELL = 72;
const MOST_DOTS = 4;

export class Stage {
  /** A large board's cells are this many pixels wide. */
  cell = 1;
  /** The board of this number is large, even if no other can be. */
  main = 1;
  #smallCell = 1;
  #isTiny = false;
  #root;
  /** @type {Map<number, SmallBoard>} */
  #boards = new Map();
  #laidOutFor = "";
  /** The visitor has asked to see this board large. */
  #followed = 0;
  #redraw;

  /** @param {() => void} redraw */
  constructor(redraw, root = byId("stage")) {
    this.#root = root;
    this.#redraw = redraw;
    root.classList.add("stage");
    const layOutAgain = () => {
      this.#laidOutFor = "";
      redraw();
    };
    new ResizeObserver(layOutAgain).observe(root);
    addEventListener("lookchange", layOutAgain);
  }

  /** @param {Frame} frame @param {Board} ownBoard */
  draw(frame, ownBoard) {
    const { game } = frame;
    const mayFollow = frame.actions.includes("board");
    if (!mayFollow) this.#followed = 0;
    this.#root.classList.toggle("follows", mayFollow);
    this.main = this.#followed || frame.state.focus;

    const boards = new Map([[game.own, ownBoard]]); // The visitor's own board comes first.
    for (let number = 1; number <= game.boards; number++) {
      if (number !== game.own) boards.set(number, frame[`board${number}`]);
    }
    const people = [...boards.values()].map(({ name, chooser }) => [name, chooser]);
    const layout = JSON.stringify([game, this.main, people, Boolean(frame.offer)]);
    if (layout !== this.#laidOutFor) this.#layOut(game, boards);
    this.#laidOutFor = layout;

    for (const [number, view] of this.#boards) {
      const board = boards.get(number) ?? ownBoard;
      view.drawOffer(board, frame);
      if (view instanceof LargeBoard) {
        view.draw(board, this.cell, winsInFull(board.wins, game));
        view.drawPanels(board, frame);
      } else {
        const fate = this.#isTiny && (board.place || board.notice?.title);
        view.draw(board, this.#smallCell, fate || board.standing);
      }
    }
  }

  get largeWell() {
    return this.#boards.get(this.main)?.well ?? this.#root;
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
  followNeighbour({ boards }, step) {
    const index = (this.#followed || this.main) - 1;
    this.#followed = ((index + step + boards) % boards) + 1;
  }

  /** @param {Game} game @param {Map<number, Board>} boards */
  #layOut(game, boards) {
    const root = this.#root;
    const bothAreLarge =
      game.boards === 2 && root.clientWidth / root.clientHeight >= TWO_LARGE_FROM;
    root.replaceChildren();
    this.#boards.clear();

    const small = [];
    for (const [number, { name, chooser }] of boards) {
      const isLarge = bothAreLarge || number === this.main;
      const view = isLarge ? new LargeBoard(game, name) : new SmallBoard(game, name);
      this.#boards.set(number, view);
      if (game.role === "spectator" && game.boards > 1 && (game.isDuel || chooser)) view.addOffer();
      if (isLarge) {
        view.standing.textContent = winsInFull(0, game);
        root.append(view.root);
      } else {
        view.root.addEventListener("click", () => {
          this.#followed = number;
          this.#redraw();
        });
        small.push(view.root);
      }
    }

    // The large boards are sized first, and the small ones then get the space that is left.
    const rivals = element("div", small.length > 2 ? "rivals many" : "rivals");
    if (small.length) root.append(rivals);
    this.cell = fitEitherWay(root, "narrow");
    if (!small.length) return;
    rivals.append(...small);
    this.#smallCell = fitEitherWay(rivals, "listed", this.cell);
    this.#isTiny = this.#smallCell * game.width < SMALLEST_WORDED_WELL;
    rivals.classList.toggle("tiny", this.#isTiny);
  }
}

/**
 * Fit a box's cells, and give it this class only if they can then be larger.
 * @param {HTMLElement} box @param {string} className @param {number} [largest]
 */
function fitEitherWay(box, className, largest) {
  box.classList.add(className);
  const withClass = fitCells(box, largest);
  box.classList.remove(className);
  const without = fitCells(box, largest);
  if (without >= withClass && holdsItsContent(box)) return without;
  box.classList.add(className);
  box.style.setProperty("--cell", `${withClass}px`);
  return withClass;
}

/** @param {number} wins @param {Game} game */
function winsInFull(wins, { boards, firstTo }) {
  if (boards === 1) return "";
  if (firstTo === null) return wins ? `${wins}●` : "";
  if (firstTo > MOST_DOTS || wins > firstTo) return `${wins} won`;
  return "●".repeat(wins) + "○".repeat(firstTo - wins);
}
