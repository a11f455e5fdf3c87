// Keeps the proof that takes a seat back after a reload, or after the tab was closed.

import { allTabs, folded, thisTab } from "./store.js";

/** @import { SeatProof, WantedSeat } from "../messages.js" */
/** @import { Store } from "./store.js" */

const SEATS_KEPT = 8;

export class SavedSeat {
  #place;

  /** @param {WantedSeat} wanted */
  constructor({ room = "main", role, name }) {
    // The name is part of the place, as several people may share this browser.
    this.#place = JSON.stringify([room, role, name].map((part) => folded(`${part}`)));
    this.proof = this.#proofIn(thisTab) ?? {};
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
      if (proof) seats.unshift({ place: this.#place, proof });
      store.set("seats", JSON.stringify(seats.slice(0, SEATS_KEPT)));
    }
  }

  /** @param {Store} store */
  #proofIn(store) {
    return seatsIn(store).find(({ place }) => place === this.#place)?.proof;
  }
}

/** @param {Store} store @returns {{place: string, proof: SeatProof}[]} */
function seatsIn(store) {
  return JSON.parse(store.get("seats") ?? "[]");
}
