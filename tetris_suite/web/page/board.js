// One board on the screen: small, on the wall or as a rival's, or large, with panels beside it.

import { drawShape, drawWell } from "./canvas.js";
import { element, hasChanged, image, setText } from "./dom.js";

/** @import { Board, Figure, Frame, Grid } from "../messages.js" */
/** @import { BareBoard } from "../wall_messages.js" */

const MOST_PREVIEWS = 6;
const OFFERED = [1, 2, 3];

/** A small board has a name, a well, and one figure: its standing. */
export class SmallBoard {
  #name = element("span", "name");
  #canvas = image();
  #incoming = element("div", "incoming");
  #place = element("b");
  #notice = element("span");
  #detail = element("small");
  #fate = element("p", "fate", this.#place, this.#notice, this.#detail);
  #offer = element("div", "offered");
  standing = element("p", "standing");
  heading = element("h2", "", this.#name);
  well = element("div", "well", this.#canvas, this.#incoming, this.#fate);
  root = element("section", "board", this.heading, this.well, this.standing);
  showsGhost = false;
  /** @type {{board?: BareBoard, cell?: number}} */
  #drawn = {};

  /** @param {Grid} grid @param {string} name This is given early, as it takes up room. */
  constructor({ width, height }, name) {
    this.grid = { width, height };
    this.#name.textContent = name;
    this.root.style.setProperty("--columns", `${width}`);
    this.root.style.setProperty("--rows", `${height}`);
  }

  /** @param {BareBoard} board @param {number} cell */
  draw(board, cell, standing = board.standing) {
    setText(this.standing, standing);
    if (this.#drawn.board === board && this.#drawn.cell === cell) return;
    this.#drawn = { board, cell };
    this.#canvas.ariaLabel = `${board.name || "The player"}'s board, ${board.rows.length} rows high`;
    this.root.classList.toggle("hit", board.isHit);
    this.root.classList.toggle("out", board.isOut);
    this.#fate.hidden = !(board.place || board.notice);
    setText(this.#place, board.place);
    setText(this.#notice, board.notice?.title ?? "");
    setText(this.#detail, board.notice?.line ?? "");
    this.#incoming.style.setProperty("--count", `${Math.min(board.incoming, this.grid.height)}`);
    setText(this.#incoming, `${board.incoming || ""}`);
    drawWell(this.#canvas, board, { ...this.grid, cell, showsGhost: this.showsGhost });
  }

  /** Keep a row under the well for what this board's chooser is offered. */
  addOffer() {
    this.root.append(this.#offer);
  }

  /** @param {Board} board @param {Frame} frame */
  drawOffer({ offer }, frame) {
    if (!hasChanged(this.#offer, offer)) return;
    const pictures = OFFERED.map((number) => {
      const picture = shapePicture(offer?.shapes[number - 1], frame);
      picture.classList.toggle("picked", offer?.pick === number);
      return picture;
    });
    this.#offer.replaceChildren(...pictures);
  }
}

/** A large board also has the ghost piece, the held piece, the preview and all its figures. */
export class LargeBoard extends SmallBoard {
  showsGhost = true;
  #held = element("div", "panel held");
  #next = element("div", "panel next");
  #stats = element("dl", "panel stats");

  /** @param {Grid} grid @param {string} name */
  constructor(grid, name) {
    super(grid, name);
    this.root.classList.add("large");
    this.heading.append(this.standing);
    this.root.append(this.#held, this.#next, this.#stats);
  }

  /** @param {Board} board @param {Frame} frame */
  drawPanels({ held, next, stats, decides }, frame) {
    if (hasChanged(this.#held, held)) {
      this.#held.hidden = !held;
      this.#held.ariaDisabled = `${!held?.ready}`;
      this.#held.replaceChildren(element("h3", "", "Hold"), shapePicture(held?.shape, frame));
    }
    if (hasChanged(this.#next, [next, frame.guessed])) {
      this.#next.hidden = !frame.game.hasPreview;
      this.#next.replaceChildren(element("h3", "", "Next"), ...preview(next, frame));
    }
    if (hasChanged(this.#stats, [Object.keys(stats), decides, next?.length, Boolean(held)])) {
      this.#layOutStats(stats, decides);
    }
    const values = Object.values(stats);
    for (const [index, node] of this.#stats.querySelectorAll("dd").entries()) {
      setText(node, values[index]);
    }
  }

  /** The last figures are left out if they do not fit. @param {Board["stats"]} stats */
  #layOutStats(stats, decides = "") {
    const rows = Object.entries(stats).map(figure);
    const deciding = rows[Object.keys(stats).indexOf(decides)];
    deciding?.classList.add("decides");
    this.#stats.replaceChildren(...rows);
    const floor = (this.root.parentElement ?? this.root).getBoundingClientRect().bottom;
    for (const row of rows.reverse()) {
      row.hidden = row !== deciding && this.#stats.getBoundingClientRect().bottom > floor;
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
