// What takes a seat back after a reload, or after the tab was closed.

import { recall, remember } from "./store.js";

/** @typedef {{ticket?: string, token?: string | null}} Proof */

/** @param {string} room @param {string} role */
export function hasSavedSeat(room, role) {
  const saved = JSON.parse(recall("localStorage", "seat") ?? "{}");
  return saved.room === room && saved.role === role;
}

export class SavedSeat {
  #which;
  /** @type {Proof} */
  proof;

  /** @param {Record<string, string | number>} wanted */
  constructor({ room, role, name }) {
    this.#which = { room: room ?? "main", role, name };
    this.proof = this.#read("sessionStorage");
  }

  /** Returns false if it is not the seat that was asked for again. @param {Proof} proof */
  save(proof) {
    const isSame = !this.proof.token || this.proof.token === proof.token;
    this.proof = proof;
    this.#write(JSON.stringify({ ...this.#which, proof }));
    return isSame;
  }

  /** Only for a seat that is taken, so that a second tab can have a free one of its own. */
  takeFromClosedTab() {
    const proof = this.#read("localStorage");
    if (!proof.token || proof.token === this.proof.token) return false;
    this.proof = proof;
    return true;
  }

  forget() {
    this.#write(null);
  }

  /** @param {"sessionStorage" | "localStorage"} area @returns {Proof} */
  #read(area) {
    const saved = JSON.parse(recall(area, "seat") ?? "{}");
    const isSame = Object.entries(this.#which).every(([key, value]) => saved[key] === value);
    return isSame ? saved.proof : {};
  }

  /** @param {string | null} text */
  #write(text) {
    remember("sessionStorage", "seat", text);
    remember("localStorage", "seat", text);
  }
}
