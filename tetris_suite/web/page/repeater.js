// Repeats a held key or button, after the visitor's delay (DAS) and at their rate (ARR).

import { DEFAULTS, settings } from "./settings.js";

/** @import { Action } from "../messages.js" */
/** @import { Act, Room } from "./controls.js" */

/** Faster repeats are made several at a time. */
const SHORTEST_WAIT_MS = 8;

/** A repeater repeats the latest of its held keys. On release, the one before takes over. */
export class Repeater {
  /** @type {Map<string, Action>} */
  held = new Map();
  #timer = 0;
  #dueAt = 0;
  #act;
  #room;

  /** @param {Act} act @param {Room} room */
  constructor(act, room) {
    this.#act = act;
    this.#room = room;
  }

  /** @param {string} source @param {Action} action */
  hold(source, action) {
    this.held.delete(source); // A map keeps its keys in the order in which they were added.
    this.held.set(source, action);
    this.#startDelay();
  }

  /** @param {string} source */
  release(source) {
    const wasLatest = [...this.held.keys()].pop() === source;
    this.held.delete(source);
    if (wasLatest) this.#startDelay();
  }

  #startDelay() {
    clearTimeout(this.#timer);
    const action = [...this.held.values()].pop();
    if (!action) return;
    const { delay, interval } = this.#timingOf(action);
    this.#dueAt = performance.now() + delay;
    if (delay) this.#timer = setTimeout(() => this.#repeat(action, interval), delay);
    else this.#repeat(action, interval);
  }

  /** @param {Action} action @param {number} interval */
  #repeat(action, interval) {
    if (!this.held.size) return;
    const now = performance.now();
    let count = Infinity;
    if (interval) {
      // A busy browser must not make up for lost time with a jump.
      this.#dueAt = Math.max(this.#dueAt, now - SHORTEST_WAIT_MS);
      count = 1 + Math.floor(Math.max(0, now - this.#dueAt) / interval);
      this.#dueAt += count * interval;
    }
    // The gateway limits messages, so none is spent on a move that is blocked.
    count = Math.min(count, this.#room(action) ?? 1);
    for (let step = 0; step < count; step++) this.#act(action, true);
    const wait = Math.max(SHORTEST_WAIT_MS, this.#dueAt - now);
    this.#timer = setTimeout(() => this.#repeat(action, interval), wait);
  }

  /** @param {Action} action */
  #timingOf(action) {
    const { das, arr, softDrop } = settings;
    let timing = { delay: das, interval: arr };
    if (action === "down" && softDrop !== "normal") {
      const interval = softDrop === "instant" ? 0 : 1000 / Number(softDrop);
      timing = { delay: interval, interval };
    }
    if (this.#room(action) !== null) return timing;
    // Without prediction, fast repeats would pile up and spill into the next piece.
    return { delay: das, interval: Math.max(timing.interval, DEFAULTS.arr) };
  }
}
