// Draws wells, shapes and QR codes. The style sheet gives each canvas its size and colours.

import { landed } from "./predict.js";

/** @import { Board, Cell } from "./types.js" */

// Each shape has its own mark, in a cell of 20 by 20, so that none is known by colour alone.
/** @type {Record<string, string>} */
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
const SMALLEST_MARKED = 7;
const GHOST_ALPHA = 0.28;

const reducesMotion = matchMedia("(prefers-reduced-motion: reduce)");
/** @type {Map<string, HTMLCanvasElement>} */
const tiles = new Map();

/**
 * @param {HTMLCanvasElement} canvas @param {Board} board
 * @param {{width: number, height: number}} grid @param {number} cell In CSS pixels.
 */
export function drawWell(canvas, board, { width, height }, cell, showsGhost = true) {
  const size = Math.max(1, Math.round(cell * devicePixelRatio));
  const pen = cleared(canvas, width * size, (height + 1) * size);
  /** @param {string} shape @param {Cell[]} cells */
  const put = (shape, cells) => {
    for (const [x, y] of cells) pen.drawImage(tile(shape, size), x * size, (height - y) * size);
  };
  board.rows.forEach((row, y) => {
    for (let x = 0; x < row.length; x++) if (row[x] !== ".") put(row[x], [[x, y]]);
  });
  if (board.piece && showsGhost) {
    pen.globalAlpha = GHOST_ALPHA;
    put(board.piece.shape, landed(board.rows, board.piece.cells));
    pen.globalAlpha = 1;
  }
  if (board.piece) put(board.piece.shape, board.piece.cells);
  pen.fillStyle = "#ffffffb0";
  for (const row of reducesMotion.matches ? [] : board.flash) {
    pen.fillRect(0, (height + 1 - row) * size, width * size, size);
  }
}

/** Centred in four cells by two. @param {HTMLCanvasElement} canvas @param {string} shape @param {Cell[]} cells */
export function drawShape(canvas, shape, cells) {
  const size = 40;
  const pen = cleared(canvas, 4 * size, 2 * size);
  const [right, top] = [0, 1].map((axis) => Math.max(...cells.map((cell) => cell[axis])));
  for (const [x, y] of cells) {
    pen.drawImage(tile(shape, size), (x + (3 - right) / 2) * size, ((1 + top) / 2 - y) * size);
  }
}

/** @param {HTMLCanvasElement} canvas @param {string[]} rows */
export function drawCode(canvas, rows) {
  const pen = cleared(canvas, rows.length, rows.length);
  rows.forEach((row, y) => {
    for (let x = 0; x < row.length; x++) if (row[x] === "1") pen.fillRect(x, y, 1, 1);
  });
}

/** @param {HTMLCanvasElement} canvas @param {number} width @param {number} height */
function cleared(canvas, width, height) {
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  pen.clearRect(0, 0, width, height);
  return pen;
}

/** @param {string} shape @param {number} size */
function tile(shape, size) {
  let canvas = tiles.get(shape + size);
  if (canvas) return canvas;
  canvas = document.createElement("canvas");
  tiles.set(shape + size, canvas);
  const pen = cleared(canvas, size, size);
  pen.scale(size / 20, size / 20);
  pen.fillStyle = getComputedStyle(document.body).getPropertyValue(`--${shape}`);
  pen.fill(new Path2D("M3 .6h14l2.4 2.4v14L17 19.4H3L.6 17V3z"));
  pen.fillStyle = "#ffffff48";
  pen.fill(new Path2D("M3 .6h14l2.4 2.4H.6z"));
  pen.fillStyle = "#00000030";
  pen.fill(new Path2D("M3 19.4h14l2.4-2.4H.6z"));
  Object.assign(pen, { strokeStyle: "#00000060", lineWidth: 1.8, lineCap: "round" });
  if (size >= SMALLEST_MARKED) pen.stroke(new Path2D(MARKS[shape]));
  return canvas;
}
