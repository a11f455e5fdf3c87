// The player's moves, from the key until the engine has answered.

import { Prediction } from "./predict.js";
import { playLock, playMove } from "./sound.js";

/** @import { Action, Frame, Move, MoveAction } from "../messages.js" */
/** @import { Connection } from "./connection.js" */

const DROP_GUARD_MS = 150;

export class MoveSender {
  roundTripMs = 0;
  /** @type {{move: Move, sentAt: number}[]} */
  #unanswered = [];
  #lastSeq = 0;
  /** @type {number | null} */
  #softDroppedPiece = null;
  #dropGuard = new DropGuard();
  #connection;

  /** @param {Connection} connection */
  constructor(connection) {
    this.#connection = connection;
  }

  /** @param {Frame} frame @param {MoveAction} action @param {boolean} isRepeat */
  send(frame, action, isRepeat) {
    if (!this.#connection.isConnected) return;
    if (action === "drop" && !this.#dropGuard.allowsDrop) return;

    // A move names its piece, so that a late one cannot spoil the next. A held soft drop ends with
    // the piece on which it began, but a held left or right carries over.
    const piece = this.predict(frame).pieceNumber;
    if (action === "down" && !isRepeat) this.#softDroppedPiece = piece;
    let n = piece;
    if (action === "down") n = this.#softDroppedPiece;
    else if (isRepeat || action === "undo") n = null;

    this.#lastSeq += 1;
    const move = { action, n, seq: this.#lastSeq };
    this.#unanswered.push({ move, sentAt: performance.now() });
    this.#connection.send({ type: "key", ...move, repeat: Number(isRepeat) });
    if (frame.state.phase === "playing") playMove(action);
    if (action === "undo") {
      this.#dropGuard.lastEndedByKeys = Infinity;
    } else if (piece !== null && this.predict(frame).pieceNumber !== piece) {
      this.#dropGuard.lastEndedByKeys = piece;
    }
  }

  /** @param {Frame} frame @param {boolean} isFirst A new socket answers no earlier move. */
  follow(frame, isFirst) {
    this.#dropGuard.follow(frame);
    const answered = this.#unanswered.find(({ move }) => move.seq === frame.ack);
    if (answered) this.roundTripMs = performance.now() - answered.sentAt;
    this.#unanswered = this.#unanswered.filter(({ move }) => move.seq > frame.ack && !isFirst);
    if (!this.#unanswered.length) this.#dropGuard.endUndo();
  }

  /**
   * Return how many cells a held key can move the piece, or null if moves are not predicted.
   * @param {Frame | null} frame @param {Action} action
   */
  room(frame, action) {
    if (!frame?.moves || !frame.actions.includes(action)) return null;
    const prediction = this.predict(frame);
    if (!(prediction instanceof Prediction)) return 0;
    if (action === "down" && prediction.pieceNumber !== this.#softDroppedPiece) return 0;
    return prediction.room(action);
  }

  /** Return the visitor's own board after the unanswered moves. @param {Frame} frame */
  predict(frame) {
    const board = { ...frame[`board${frame.game.own}`], piece: frame.piece };
    if (!frame.moves || frame.state.phase !== "playing") {
      return { board, pieceNumber: frame.piece?.n ?? null };
    }
    const prediction = new Prediction(board, frame.moves);
    for (const { move } of this.#unanswered) prediction.apply(move);
    return prediction;
  }
}

/**
 * The guard stops a hard drop that was meant for a piece which the timer has just locked. It does
 * nothing after a piece that the player ended, so quick play is not slowed.
 */
class DropGuard {
  /** The player's keys have ended the piece of this number, or soon will. An undo may end any. */
  lastEndedByKeys = 0;
  /** @type {number | null} */
  #game = null;
  /** This is the falling piece's number, or 0 between pieces. */
  #falling = 0;
  #timerLockedAt = -Infinity;

  get allowsDrop() {
    return performance.now() >= this.#timerLockedAt + DROP_GUARD_MS;
  }

  endUndo() {
    if (this.lastEndedByKeys === Infinity) this.lastEndedByKeys = Math.max(0, this.#falling - 1);
  }

  /** @param {Frame} frame */
  follow({ piece, state }) {
    const before = this.#falling;
    const falling = piece?.n ?? 0;
    this.#falling = falling;
    if (state.game !== this.#game || state.phase !== "playing") {
      this.#game = state.game;
      this.lastEndedByKeys = 0;
    } else if (before && falling !== before) {
      const lastGone = falling ? falling - 1 : before;
      if (lastGone > this.lastEndedByKeys) {
        this.#timerLockedAt = performance.now();
        playLock();
      }
      // The engine ignores keys for a piece that is still to come.
      if (falling < before) this.lastEndedByKeys = lastGone;
    }
  }
}
