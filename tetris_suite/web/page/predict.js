// Shows the effect of moves that the engine has yet to answer.
//
// Each frame is the truth as of some move, and the later moves are applied to it afresh, so a wrong
// guess lasts only until the next frame. Gravity is not predicted. The shapes, kicks and spawns all
// come from the gateway.

/** @import { Board, Box, Cell, Move, Moves, Piece } from "../messages.js" */

export const EMPTY = ".";
/** @type {Record<string, Cell>} */
const STEPS = { left: [-1, 0], right: [1, 0], down: [0, -1] };

export class Prediction {
  #rules;
  #isLost = false;

  /** @param {Board} board @param {Moves} rules */
  constructor(board, rules) {
    this.#rules = rules;
    this.board = { ...board };
    /** A further move would be for the piece of this number, even if its shape is not known. */
    this.pieceNumber = board.piece?.n ?? null;
  }

  /** @param {Move} move */
  apply({ action, n }) {
    if (action === "undo") {
      // Only the engine knows what comes back, so nothing more is shown until it has answered.
      this.#isLost = true;
      this.pieceNumber = null;
    }
    if (this.#isLost || (n !== null && n !== this.pieceNumber)) return;
    const { piece, held } = this.board;
    const takesNextPiece = action === "drop" || (action === "hold" && held?.ready && !held.shape);
    if (takesNextPiece && this.pieceNumber !== null) this.pieceNumber += 1;
    if (!piece?.box) return;

    const { shape, box } = piece;
    if (action === "drop") {
      this.#hardDrop(piece);
    } else if (action === "hold") {
      this.#hold(shape);
    } else if (action in STEPS) {
      const [dx, dy] = STEPS[action];
      this.board.piece = this.#placed(shape, { ...box, x: box.x + dx, y: box.y + dy }) ?? piece;
    } else {
      this.board.piece = this.#rotated(shape, box, action) ?? piece;
    }
  }

  /** Return how many steps the piece can take to the left, right or down. @param {string} action */
  room(action) {
    const { piece } = this.board;
    if (!piece || this.#isLost) return 0;
    if (!piece.box) return 1;
    const [dx, dy] = STEPS[action];
    const { x, y, turn } = piece.box;
    let steps = 1;
    while (this.#placed(piece.shape, { x: x + steps * dx, y: y + steps * dy, turn })) steps += 1;
    return steps - 1;
  }

  /** @param {Piece} piece */
  #hardDrop({ shape, cells }) {
    const rows = [...this.board.rows];
    for (const [x, y] of landed(rows, cells)) {
      while (rows.length <= y) rows.push(EMPTY.repeat(this.#rules.width));
      rows[y] = rows[y].slice(0, x) + shape + rows[y].slice(x + 1);
    }
    this.board.rows = rows.filter((row) => row.includes(EMPTY));
    this.board.suggestion = [];
    if (this.board.held) this.board.held = { ...this.board.held, ready: true };
    this.#spawnNext();
  }

  /** @param {string} shape */
  #hold(shape) {
    const { held } = this.board;
    if (!held?.ready) return;
    this.board.held = { shape, ready: false };
    if (held.shape) this.#spawn(held.shape);
    else this.#spawnNext();
  }

  #spawnNext() {
    const { next } = this.board;
    this.#spawn(next?.[0] ?? "");
    if (next) this.board.next = next.slice(1);
  }

  /** @param {string} shape */
  #spawn(shape) {
    const box = this.#rules.spawns[shape];
    this.board.piece = box ? this.#placed(shape, box) : null;
  }

  /** @param {string} shape @param {Box} box @param {string} action */
  #rotated(shape, box, action) {
    const rules = this.#rules;
    const turn = (box.turn + rules.turns[action] + 4) % 4;
    const top = box.y + Math.max(...rules.rotations[shape][turn].map(([, y]) => y));
    // A piece that would stick out of the top is moved down.
    const headroom = rules.rows - 1 - top;
    const kicks = rules.kicks?.[shape][box.turn][action] ?? [];
    for (const [dx, dy] of [[0, 0], ...kicks]) {
      const piece = this.#placed(shape, { x: box.x + dx, y: box.y + Math.min(dy, headroom), turn });
      if (piece) return piece;
    }
    return null;
  }

  /** Return the piece in that box, if it fits. @param {string} shape @param {Box} box */
  #placed(shape, box) {
    const { rotations, width, rows } = this.#rules;
    const cells = moved(rotations[shape][box.turn], box.x, box.y);
    const isInside = cells.every(([x, y]) => x >= 0 && x < width && y < rows);
    if (!isInside || !isFree(this.board.rows, cells)) return null;
    return { n: this.pieceNumber ?? 0, shape, cells, box };
  }
}

/** Return where these cells would come to rest. @param {string[]} rows @param {Cell[]} cells */
export function landed(rows, cells) {
  let fall = 0;
  while (isFree(rows, moved(cells, 0, -fall - 1))) fall += 1;
  return moved(cells, 0, -fall);
}

/** @param {Cell[]} cells @param {number} dx @param {number} dy @returns {Cell[]} */
function moved(cells, dx, dy) {
  return cells.map(([x, y]) => [x + dx, y + dy]);
}

/** @param {string[]} rows @param {Cell[]} cells */
function isFree(rows, cells) {
  return cells.every(([x, y]) => y >= 0 && (rows[y]?.[x] ?? EMPTY) === EMPTY);
}
