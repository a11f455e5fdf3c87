// Held keys and buttons repeat at our own rate, which is the console's.

const [DELAY, INTERVAL] = [170, 35];
/** @type {Record<string, string>} */
const AXES = { left: "across", right: "across", down: "down" };

export class Repeater {
  /** What each key or finger is holding, the latest last. @type {Map<string, string>} */
  #held = new Map();
  /** @type {Record<string, number>} */
  #timers = {};
  #act;

  /** @param {(action: string, isRepeat: boolean) => void} act */
  constructor(act) {
    this.#act = act;
    addEventListener("blur", () => this.releaseAll());
    document.addEventListener("visibilitychange", () => this.releaseAll());
  }

  /** @param {string} source @param {string} action */
  press(source, action) {
    this.#act(action, false);
    if (!(action in AXES)) return;
    this.#held.delete(source);
    this.#held.set(source, action);
    this.#schedule(AXES[action], DELAY);
  }

  /** The opposite key, if it is still down, takes over. @param {string} source */
  release(source) {
    const axis = AXES[this.#held.get(source) ?? ""];
    const wasActive = this.#latest(axis)?.[0] === source;
    this.#held.delete(source);
    if (wasActive) this.#schedule(axis, DELAY);
  }

  releaseAll() {
    this.#held.clear();
  }

  /** @param {string} axis */
  #latest(axis) {
    return [...this.#held].filter(([, action]) => AXES[action] === axis).pop();
  }

  /** @param {string} axis @param {number} wait */
  #schedule(axis, wait) {
    clearTimeout(this.#timers[axis]);
    this.#timers[axis] = setTimeout(() => {
      const held = this.#latest(axis);
      if (!held) return;
      this.#act(held[1], true);
      this.#schedule(axis, INTERVAL);
    }, wait);
  }
}
