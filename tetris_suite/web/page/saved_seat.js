// What takes a seat back after a reload, or after the tab was closed.

import { recall, remember } from "./store.js";

/** @import { Area } from "./store.js" */
/** @typedef {{ticket?: string, token?: string | null}} Proof */
/** @typedef {{place: string, name: unknown, proof: Proof}} Saved */

const SEATS_KEPT = 8;

/** @param {unknown} room @param {unknown} role */
const placeOf = (room, role) => `${role} ${room ?? "main"}`;
/** @param {Area} area @returns {Saved[]} */
const savedIn = (area) => JSON.parse(recall(area, "seats") ?? "[]");

/** @param {string} room @param {string} role */
export function hasSavedSeat(room, role) {
  return savedIn("localStorage").some(({ place }) => place === placeOf(room, role));
}

export class SavedSeat {
  #place;
  #name;
  /** @type {Proof} */
  proof;

  /** @param {Record<string, string | number>} wanted */
  constructor({ room, role, name }) {
    this.#place = placeOf(room, role);
    this.#name = name;
    this.proof = this.#find("sessionStorage")?.proof ?? {};
  }

  /** Returns false if it is not the seat that was asked for again. @param {Proof} proof */
  save(proof) {
    const isSame = !this.proof.token || this.proof.token === proof.token;
    this.proof = proof;
    this.#write([{ place: this.#place, name: this.#name, proof }]);
    return isSame;
  }

  /**
   * Only for a seat that is taken, so that a second tab can have a free one of its own.
   * @param {boolean} isReserved Nobody is in it, so it may be ours under another name.
   */
  takeFromOtherTab(isReserved) {
    const saved = this.#find("localStorage");
    const isOurs = saved?.proof.token && (isReserved || saved.name === this.#name);
    if (!isOurs || saved.proof.token === this.proof.token) return false;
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
