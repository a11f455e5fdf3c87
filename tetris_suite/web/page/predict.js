// Applies keys that the engine has yet to answer. The shapes, kicks and spawns are the gateway's.

/** @import { Board, Box, Cell, Key, Moves, Piece } from "./types.js" */

/** @type {Record<string, Cell>} */
const STEPS = { left: [-1, 0], right: [1, 0], down: [0, -1] };

/**
 * The board after these keys, and the number of the piece that a further key is for.
 * @param {Board} start @param {Key[]} keys @param {Moves} moves
 */
export function predict(start, keys, moves) {
  const board = { ...start };
  let n = start.piece?.n ?? null;

  /** @param {string} shape @param {Box} box @returns {Piece | null} */
  function fitted(shape, box) {
    const cells = moved(moves.rotations[shape][box.turn], box.x, box.y);
    const inside = cells.every(([x, y]) => x >= 0 && x < moves.width && y < moves.rows);
    return inside && isFree(board.rows, cells) ? { n: n ?? 0, shape, cells, box } : null;
  }

  /** @param {string | null | undefined} shape */
  function spawn(shape) {
    board.piece = shape && moves.spawns[shape] ? fitted(shape, moves.spawns[shape]) : null;
  }

  function spawnNext() {
    spawn(board.next?.[0]);
    board.next &&= board.next.slice(1);
  }

  /** @param {string} shape @param {Box} box @param {string} action */
  function rotated(shape, box, action) {
    const turn = (box.turn + moves.turns[action] + 4) % 4;
    const top = box.y + Math.max(...moves.rotations[shape][turn].map(([, y]) => y));
    for (const [dx, dy] of [[0, 0], ...moves.kicks[shape][box.turn][action]]) {
      const y = box.y + Math.min(dy, moves.rows - 1 - top);
      const piece = fitted(shape, { x: box.x + dx, y, turn });
      if (piece) return piece;
    }
    return null;
  }

  for (const { action, n: keyN } of keys) {
    if (keyN !== null && keyN !== n) continue;
    const { piece, held } = board;
    const isNewPiece = action === "drop" || (action === "hold" && held?.ready && !held.shape);
    if (isNewPiece && n !== null) n += 1;
    if (!piece?.box) continue;
    const { shape, box } = piece;
    if (action in STEPS) {
      const [dx, dy] = STEPS[action];
      board.piece = fitted(shape, { ...box, x: box.x + dx, y: box.y + dy }) ?? piece;
    } else if (action in moves.turns) {
      board.piece = rotated(shape, box, action) ?? piece;
    } else if (action === "drop") {
      board.rows = locked(board.rows, landed(board.rows, piece.cells), shape, moves.width);
      board.held &&= { ...board.held, ready: true };
      spawnNext();
    } else if (held?.ready) {
      board.held = { shape, ready: false };
      if (held.shape) spawn(held.shape);
      else spawnNext();
    }
  }
  return { board, n };
}

/** Where these cells would come to rest. @param {string[]} rows @param {Cell[]} cells */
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
  return cells.every(([x, y]) => y >= 0 && (rows[y]?.[x] ?? ".") === ".");
}

/** @param {string[]} rows @param {Cell[]} cells @param {string} shape @param {number} width */
function locked(rows, cells, shape, width) {
  const after = [...rows];
  for (const [x, y] of cells) {
    while (after.length <= y) after.push(".".repeat(width));
    after[y] = after[y].slice(0, x) + shape + after[y].slice(x + 1);
  }
  return after.filter((row) => row.includes("."));
}
