// What takes a seat back after a reload, or after the tab was closed.

import { folded, recall, remember } from "./store.js";

/** @import { Area } from "./store.js" */
/** @typedef {{ticket?: string, token?: string | null}} Proof */
/** @typedef {{place: string, proof: Proof}} Saved */

const SEATS_KEPT = 8;

/** A seat is one person's, though several may share this browser. @param {unknown[]} parts */
const placeOf = (...parts) => JSON.stringify(parts.map((part) => folded(part ?? "main")));
/** @param {Area} area @returns {Saved[]} */
const savedIn = (area) => JSON.parse(recall(area, "seats") ?? "[]");

/** @param {string} room @param {string} role @param {string} name */
export function hasSavedSeat(room, role, name) {
  return savedIn("localStorage").some(({ place }) => place === placeOf(room, role, name));
}

export class SavedSeat {
  #place;
  /** @type {Proof} */
  proof;

  /** @param {Record<string, string | number>} wanted */
  constructor({ room, role, name }) {
    this.#place = placeOf(room, role, name);
    this.proof = this.#find("sessionStorage")?.proof ?? {};
  }

  /** Returns false if it is not the seat that was asked for again. @param {Proof} proof */
  save(proof) {
    const isSame = !this.proof.token || this.proof.token === proof.token;
    this.proof = proof;
    this.#write([{ place: this.#place, proof }]);
    return isSame;
  }

  /** Only for a seat that is taken, so that a second tab can have a free one of its own. */
  takeFromOtherTab() {
    const saved = this.#find("localStorage");
    if (!saved?.proof.token || saved.proof.token === this.proof.token) return false;
    this.proof = saved.proof;
    return true;
  }

  forget() {
    this.proof = {};
    this.#write([]);
  }

  /** @param {Area} area */
  #find(area) {
    return savedIn(area).find(({ place }) => place === this.#place);
  }

  /** @param {Saved[]} own */
  #write(own) {
    for (const area of /** @type {Area[]} */ (["sessionStorage", "localStorage"])) {
      const others = savedIn(area).filter(({ place }) => place !== this.#place);
      remember(area, "seats", JSON.stringify([...own, ...others].slice(0, SEATS_KEPT)));
    }
  }
}
