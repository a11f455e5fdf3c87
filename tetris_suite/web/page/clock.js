// A race's clock shows tenths of a second. The gateway sends the time once a second, or with news.

/** @import { Board, Clock } from "../messages.js" */

const TENTH_MS = 100;
/** After this long without news the game may have been paused, so the clock stops. */
const LONGEST_RUN_MS = 1500;

export class RaceClock {
  /** @type {Clock | null} */
  #clock = null;
  #setAt = 0;
  #timer = 0;
  #redraw;

  /** @param {() => void} redraw */
  constructor(redraw) {
    this.#redraw = redraw;
  }

  /** @param {Clock | null} clock */
  set(clock) {
    this.#clock = clock;
    this.#setAt = performance.now();
  }

  /** Return the board with the present time among its figures. @param {Board} board */
  shownOn(board) {
    clearTimeout(this.#timer);
    if (!this.#clock) return board;
    const run = Math.min(performance.now() - this.#setAt, LONGEST_RUN_MS);
    if (run < LONGEST_RUN_MS) this.#timer = setTimeout(this.#redraw, TENTH_MS - (run % TENTH_MS));
    const tenths = Math.floor((this.#clock.ms + run) / TENTH_MS);
    const seconds = ((tenths % 600) / 10).toFixed(1).padStart(4, "0");
    const time = `${Math.floor(tenths / 600)}:${seconds}`;
    return { ...board, stats: { ...board.stats, [this.#clock.label]: time } };
  }
}
