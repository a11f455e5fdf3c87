// Draws wells, shapes and QR codes. The style sheet gives each canvas its size and colours.

import { EMPTY, landed } from "./predict.js";

/** @import { Cell, Grid } from "../messages.js" */
/** @import { BareBoard } from "../wall_messages.js" */

// These are SVG paths, in a cell of 20 by 20.
const TILE_UNITS = 20;
const TILE_FACE = "M3 .6h14l2.4 2.4v14L17 19.4H3L.6 17V3z";
const TILE_TOP = "M3 .6h14l2.4 2.4H.6z";
const TILE_BOTTOM = "M3 19.4h14l2.4-2.4H.6z";
/** Each shape has a mark, so that none is known by colour alone. @type {Record<string, string>} */
const MARKS = {
  I: "M6 10h8",
  O: "M7 7h6v6H7z",
  T: "M6 10h8M10 6v8",
  S: "M7 13l6-6",
  Z: "M7 7l6 6",
  J: "M13.2 10a3.2 3.2 0 1 0 0 .01",
  L: "M10.8 10a.8 .8 0 1 0 0 .01",
  G: "M7 7l6 6M7 13l6-6",
};
const SMALLEST_MARKED_PX = 7;
const PREVIEW = { width: 4, height: 2, size: 40 };
const GHOST_ALPHA = 0.28;

const reducesMotion = matchMedia("(prefers-reduced-motion: reduce)");
/** @type {Map<string, HTMLCanvasElement>} */
const tiles = new Map();
addEventListener("lookchange", () => tiles.clear());

/**
 * Draw a board, with one row above its grid, where pieces spawn under modern rules.
 * @param {HTMLCanvasElement} canvas @param {BareBoard} board
 * @param {Grid & {cell: number, showsGhost: boolean}} look
 */
export function drawWell(canvas, board, { width, height, cell, showsGhost }) {
  const { rows, piece, flash, suggestion } = board;
  const size = Math.max(1, Math.round(cell * devicePixelRatio));
  const pen = clearedPen(canvas, width * size, (height + 1) * size);
  /** @param {string} shape @param {Cell} cell */
  const drawCell = (shape, [x, y]) =>
    pen.drawImage(tile(shape, size), x * size, (height - y) * size);

  for (const [y, row] of rows.entries()) {
    for (let x = 0; x < row.length; x++) {
      if (row[x] !== EMPTY) drawCell(row[x], [x, y]);
    }
  }
  if (piece && showsGhost && !document.documentElement.classList.contains("no-ghost")) {
    pen.globalAlpha = GHOST_ALPHA;
    for (const each of landed(rows, piece.cells)) drawCell(piece.shape, each);
    pen.globalAlpha = 1;
  }
  if (piece) {
    for (const each of piece.cells) drawCell(piece.shape, each);
  }
  if (suggestion.length) {
    const line = Math.max(1, size / 8);
    pen.lineWidth = line;
    pen.strokeStyle = getComputedStyle(canvas).getPropertyValue("--text");
    for (const [x, y] of suggestion) {
      pen.strokeRect(x * size + line, (height - y) * size + line, size - 2 * line, size - 2 * line);
    }
  }
  if (reducesMotion.matches) return;
  pen.fillStyle = "#ffffffb0";
  for (const row of flash) pen.fillRect(0, (height + 1 - row) * size, width * size, size);
}

/**
 * Draw a shape in the middle of a preview.
 * @param {HTMLCanvasElement} canvas @param {string} shape @param {Cell[]} cells
 */
export function drawShape(canvas, shape, cells) {
  const { width, height, size } = PREVIEW;
  const pen = clearedPen(canvas, width * size, height * size);
  const right = Math.max(...cells.map(([x]) => x));
  const top = Math.max(...cells.map(([, y]) => y));
  const leftMargin = (width - 1 - right) / 2;
  const topMargin = (height - 1 - top) / 2;
  for (const [x, y] of cells) {
    pen.drawImage(tile(shape, size), (leftMargin + x) * size, (topMargin + top - y) * size);
  }
}

/** @param {HTMLCanvasElement} canvas @param {string[]} rows */
export function drawQrCode(canvas, rows) {
  const pen = clearedPen(canvas, rows.length, rows.length);
  for (const [y, row] of rows.entries()) {
    for (let x = 0; x < row.length; x++) {
      if (row[x] === "1") pen.fillRect(x, y, 1, 1);
    }
  }
}

/** @param {HTMLCanvasElement} canvas @param {number} width @param {number} height */
function clearedPen(canvas, width, height) {
  if (canvas.width !== width) canvas.width = width;
  if (canvas.height !== height) canvas.height = height;
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  pen.clearRect(0, 0, width, height);
  return pen;
}

/** Return a picture of one cell, which is drawn once. @param {string} shape @param {number} size */
function tile(shape, size) {
  const drawn = tiles.get(shape + size);
  if (drawn) return drawn;
  const canvas = document.createElement("canvas");
  tiles.set(shape + size, canvas);
  const pen = clearedPen(canvas, size, size);
  pen.scale(size / TILE_UNITS, size / TILE_UNITS);
  pen.fillStyle = getComputedStyle(document.body).getPropertyValue(`--${shape}`);
  pen.fill(new Path2D(TILE_FACE));
  pen.fillStyle = "#ffffff48";
  pen.fill(new Path2D(TILE_TOP));
  pen.fillStyle = "#00000030";
  pen.fill(new Path2D(TILE_BOTTOM));
  if (size >= SMALLEST_MARKED_PX) {
    pen.strokeStyle = "#00000060";
    pen.lineWidth = 1.8;
    pen.lineCap = "round";
    pen.stroke(new Path2D(MARKS[shape]));
  }
  return canvas;
}
