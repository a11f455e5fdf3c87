// Stops a hard drop that was meant for a piece which the timer has just locked. A piece that the
// player ended guards nothing, so quick play is not slowed. scene/guards.py is the console's.

/** @import { Frame } from "./types.js" */

const GUARD_TIME = 150;

export class DropGuard {
  /** @type {number | null} */
  #game = null;
  #falling = 0;
  /** The number of the last piece that the player's keys have ended, or soon will. */
  #endedByKeys = 0;
  #lockedAt = -Infinity;

  /** @param {Frame} frame */
  follow({ piece, state }) {
    const [before, falling] = [this.#falling, piece?.n ?? 0];
    if (state.game !== this.#game || state.phase !== "playing") {
      [this.#game, this.#endedByKeys] = [state.game, 0];
    } else if (before && falling !== before) {
      const lastGone = falling ? falling - 1 : before;
      if (lastGone > this.#endedByKeys) this.#lockedAt = performance.now();
      if (falling < before) this.#endedByKeys = lastGone;
    }
    this.#falling = falling;
  }

  get allowsDrop() {
    return performance.now() >= this.#lockedAt + GUARD_TIME;
  }

  /** A key has been sent that ends this piece. @param {number} n */
  noteEnded(n) {
    this.#endedByKeys = n;
  }
}
