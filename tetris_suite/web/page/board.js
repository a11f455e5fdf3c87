// One board on the screen: small, on the wall or as a rival's, or large, with panels beside it.

import { drawShape, drawWell } from "./canvas.js";
import { element, hasChanged, image, setLabel, setText } from "./dom.js";

/** @import { Board, Figure, Frame, Grid } from "../messages.js" */

const MOST_PREVIEWS = 6;

/** A small board has a name, a well, and one figure: its standing. */
export class SmallBoard {
  #name = element("span", "name");
  #standing = element("span", "standing");
  #canvas = image();
  #incoming = element("div", "incoming");
  well = element("div", "well", this.#canvas, this.#incoming);
  root = element("section", "board", element("h2", "", this.#name, this.#standing), this.well);
  showsGhost = false;
  /** @type {{board?: Board, cell?: number}} */
  #drawn = {};

  /** @param {Grid} grid */
  constructor({ width, height }) {
    this.grid = { width, height };
    this.root.style.setProperty("--columns", `${width}`);
    this.root.style.setProperty("--rows", `${height}`);
  }

  /** @param {Board} board @param {number} cell @param {string} standing */
  draw(board, cell, standing) {
    setText(this.#standing, standing);
    if (this.#drawn.board === board && this.#drawn.cell === cell) return;
    this.#drawn = { board, cell };
    setLabel(this.#name, board.name);
    this.#canvas.ariaLabel = `${board.name || "The player"}'s board, ${board.rows.length} rows high`;
    this.root.classList.toggle("hit", board.isHit);
    this.root.classList.toggle("out", board.isOut);
    this.#incoming.style.setProperty("--count", `${Math.min(board.incoming, this.grid.height)}`);
    setText(this.#incoming, `${board.incoming || ""}`);
    drawWell(this.#canvas, board, { ...this.grid, cell, showsGhost: this.showsGhost });
  }
}

/** A large board also has the ghost piece, the held piece, the preview and all its figures. */
export class LargeBoard extends SmallBoard {
  showsGhost = true;
  #held = element("div", "panel held");
  #next = element("div", "panel next");
  #stats = element("dl", "panel stats");

  /** @param {Grid} grid */
  constructor(grid) {
    super(grid);
    this.root.classList.add("large");
    this.root.append(this.#held, this.#next, this.#stats);
  }

  /** @param {Board} board @param {Frame} frame */
  drawPanels({ held, next, stats }, frame) {
    if (hasChanged(this.#held, held)) {
      const title = held?.ready ? "Hold" : "Hold (used)";
      this.#held.hidden = !held;
      this.#held.classList.toggle("used", !held?.ready);
      this.#held.replaceChildren(element("h3", "", title), shapePicture(held?.shape, frame));
    }
    if (hasChanged(this.#next, [next, frame.guessed])) {
      this.#next.hidden = !frame.game.hasPreview;
      this.#next.replaceChildren(element("h3", "", "Next"), ...preview(next, frame));
    }
    if (hasChanged(this.#stats, stats)) {
      this.#stats.replaceChildren(...Object.entries(stats).map(figure));
    }
  }
}

/** @param {string[] | null} next @param {Frame} frame */
function preview(next, frame) {
  if (!next) return [element("p", "", "unknown")];
  if (!next.length) return [element("p", "", "?")];
  return next.slice(0, MOST_PREVIEWS).map((shape) => shapePicture(shape, frame));
}

/** @param {Figure} figure */
export function figure([label, value]) {
  return element("div", "", element("dt", "", label), element("dd", "", value));
}

/** @param {string | null | undefined} shape @param {Frame} frame */
export function shapePicture(shape, { game, guessed }) {
  const canvas = image(shape ?? "Nothing");
  const picture = element("div", "shape", canvas);
  if (shape) {
    drawShape(canvas, shape, game.pictures[shape]);
    picture.classList.toggle("guessed", guessed.includes(shape));
  }
  return picture;
}
