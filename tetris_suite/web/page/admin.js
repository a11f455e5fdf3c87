// What the admin can do on the wall. `../admin.py` explains tickets and visits.

import { button, byId, element, ignoreSecondTap } from "./dom.js";
import { askForPassword } from "./problems.js";
import { thisTab } from "./store.js";

/** @import { AdminProof, AdminRequest } from "../messages.js" */
/** @import { Occupants } from "../wall_messages.js" */
/** @import { Connection } from "./connection.js" */

const DOING = { player: "playing", chooser: "choosing", spectator: "watching" };

/** @param {string} text @param {string} whom @param {() => void} onClick */
export function manageButton(text, whom, onClick) {
  const made = button(text, onClick, "manage");
  made.ariaLabel = `Manage ${whom}`;
  return made;
}

export class Admin {
  #dialog = byId("manage", HTMLDialogElement);
  #connection;
  /** A ticket or a password is held only until the gateway gives a visit. @type {AdminProof} */
  #claim;

  /** @param {Connection} connection @param {string | null} ticket */
  constructor(connection, ticket) {
    this.#connection = connection;
    this.#claim = { ticket };
    byId("end-visit").addEventListener("click", () => {
      connection.send({ type: "end-visit" });
      this.setVisit(null);
    });
  }

  get proof() {
    return { ...this.#claim, visit: thisTab.get("visit") };
  }

  /** @param {string | null} visit */
  setVisit(visit) {
    this.#claim = {};
    thisTab.set("visit", visit);
    document.body.classList.toggle("admin", Boolean(visit));
    this.#dialog.close();
  }

  /** @param {string} why */
  onRefused(why) {
    if (this.#claim.ticket && thisTab.get("visit")) {
      // The link has been used, but this tab still has its visit.
      this.#claim = {};
      this.#connection.open();
    } else {
      this.askForPassword(why);
    }
  }

  askForPassword(why = "") {
    this.setVisit(null);
    askForPassword("Admin password", `${why} Leave it empty to watch.`.trim(), (password) => {
      this.#claim = { admin: password };
      this.#connection.open();
    });
  }

  /** @param {Occupants} occupants */
  manageRoom({ room, people }) {
    const buttons = people.map(({ id, role, label, away }) => {
      const doing = away ? "away" : DOING[role];
      return this.#requestButton(`Remove ${label}, ${doing}`, { type: "kick", id });
    });
    buttons.push(this.#requestButton("Close the room", { type: "close", room }));
    this.#showDialog(`Room ${room}`, buttons);
  }

  /** @param {string} label */
  managePerson(label) {
    this.#showDialog(label, [this.#requestButton(`Remove ${label}`, { type: "kick", label })]);
  }

  /** @param {string} label @param {AdminRequest} request */
  #requestButton(label, request) {
    return button(label, () => {
      this.#connection.send(request);
      this.#dialog.close();
    });
  }

  /** @param {string} title @param {HTMLButtonElement[]} buttons */
  #showDialog(title, buttons) {
    ignoreSecondTap(buttons);
    this.#dialog.replaceChildren(
      element("h2", "", title),
      element("p", "", "Whoever you remove is kept out, and leaves the leaderboard."),
      button("Cancel", () => this.#dialog.close()),
      ...buttons,
    );
    this.#dialog.showModal();
  }
}
