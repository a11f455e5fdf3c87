// Keeps the proof that takes a seat back after a reload, or after the tab was closed.

import { allTabs, folded, thisTab } from "./store.js";

/** @import { SeatProof, WantedSeat } from "../messages.js" */
/** @import { Store } from "./store.js" */

const SEATS_KEPT = 8;

export class SavedSeat {
  #place;
  #wanted;

  /** @param {WantedSeat} wanted */
  constructor(wanted) {
    const { room = "main", role, name } = wanted;
    this.#wanted = wanted;
    // The name is part of the place, as several people may share this browser.
    this.#place = JSON.stringify([room, role, name].map((part) => folded(`${part}`)));
    this.proof = this.#proofIn(thisTab) ?? {};
  }

  get request() {
    const { settings, ...proof } = this.proof;
    return { ...this.#wanted, ...settings, ...proof };
  }

  get isSavedInAnyTab() {
    return Boolean(this.#proofIn(allTabs));
  }

  /** Switch to another tab's proof, and return whether there was one. */
  takeFromOtherTab() {
    const other = this.#proofIn(allTabs);
    if (!other?.token || other.token === this.proof.token) return false;
    this.proof = other;
    return true;
  }

  /** @param {SeatProof | null} proof Null forgets the seat. */
  save(proof) {
    this.proof = proof ?? {};
    for (const store of [thisTab, allTabs]) {
      const seats = seatsIn(store).filter(({ place }) => place !== this.#place);
      if (proof) seats.unshift({ place: this.#place, proof, wanted: this.#wanted });
      store.set("seats", JSON.stringify(seats.slice(0, SEATS_KEPT)));
    }
  }

  /** @param {Store} store */
  #proofIn(store) {
    const saved = seatsIn(store).find(({ place }) => place === this.#place);
    // Another address may well ask for another kind of room under the old name.
    const isSameAddress = JSON.stringify(saved?.wanted) === JSON.stringify(this.#wanted);
    if (saved && !isSameAddress) delete saved.proof.settings;
    return saved?.proof;
  }
}

/** @param {Store} store @returns {{place: string, proof: SeatProof, wanted: WantedSeat}[]} */
function seatsIn(store) {
  return JSON.parse(store.get("seats") ?? "[]");
}
