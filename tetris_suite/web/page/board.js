// One board: its name, its well, and the panels beside it.

import { drawShape, drawWell } from "./canvas.js";
import { element, isNew, setLabel, setText } from "./dom.js";

/** @import { Board, Game } from "./types.js" */

/** The name, the well and one figure. The wall and small rivals need no more. */
export class SmallBoard {
  #name = element("span", "name");
  #standing = element("span", "standing");
  #canvas = element("canvas");
  #incoming = element("div", "incoming");
  well = element("div", "well", this.#canvas, this.#incoming);
  root = element("section", "board", element("h2", "", this.#name, this.#standing), this.well);
  /** @type {[Board, number] | null} */
  #drawn = null;

  /** @param {{width: number, height: number}} grid */
  constructor(grid) {
    this.grid = grid;
    this.#canvas.role = "img";
    this.root.style.setProperty("--columns", `${grid.width}`);
    this.root.style.setProperty("--rows", `${grid.height}`);
  }

  /** @param {Board} board @param {number} cell @param {string} standing */
  draw(board, cell, standing, showsGhost = false) {
    setText(this.#standing, standing);
    if (this.#drawn?.[0] === board && this.#drawn[1] === cell) return;
    this.#drawn = [board, cell];
    setLabel(this.#name, board.name);
    this.#canvas.ariaLabel = `${board.name || "The player"}'s board, ${board.rows.length} rows high`;
    this.root.classList.toggle("hit", board.isHit);
    this.root.classList.toggle("out", board.isOut);
    this.#incoming.style.setProperty("--count", `${Math.min(board.incoming, this.grid.height)}`);
    setText(this.#incoming, board.incoming ? `${board.incoming}` : "");
    drawWell(this.#canvas, board, this.grid, cell, showsGhost);
  }
}

/** The held piece, the figures and the preview, beside a SmallBoard's well. */
export class Panels {
  #held = element("div", "panel held");
  #stats = element("dl", "panel stats");
  #next = element("div", "panel next");

  /** @param {SmallBoard} board */
  constructor(board) {
    board.root.classList.add("large");
    board.root.append(this.#held, this.#next, this.#stats);
  }

  /** @param {Board} board @param {Game} game @param {string[]} guessed */
  draw({ held, next, stats }, game, guessed) {
    if (isNew(this.#held, held)) {
      this.#held.hidden = !held;
      this.#held.classList.toggle("used", !held?.ready);
      const title = element("h3", "", held?.ready ? "Hold" : "Hold (used)");
      this.#held.replaceChildren(title, picture(held?.shape, game, guessed));
    }
    if (isNew(this.#next, [next, guessed])) {
      this.#next.hidden = !game.hasPreview;
      const shapes = (next ?? []).slice(0, 6).map((shape) => picture(shape, game, guessed));
      const none = element("p", "", next ? "?" : "unknown");
      this.#next.replaceChildren(element("h3", "", "Next"), ...(shapes.length ? shapes : [none]));
    }
    if (isNew(this.#stats, stats)) {
      this.#stats.replaceChildren(...figures(Object.entries(stats)));
    }
  }
}

/** @param {[string, string][]} pairs */
export function figures(pairs) {
  return pairs.map(([label, value]) =>
    element("div", "", element("dt", "", label), element("dd", "", value)),
  );
}

/** @param {string | null | undefined} shape @param {Game} game @param {string[]} guessed */
export function picture(shape, game, guessed) {
  const canvas = element("canvas");
  canvas.role = "img";
  canvas.ariaLabel = shape ?? "Nothing";
  if (shape) drawShape(canvas, shape, game.pictures[shape]);
  return element("div", guessed.includes(shape ?? "") ? "shape guessed" : "shape", canvas);
}
