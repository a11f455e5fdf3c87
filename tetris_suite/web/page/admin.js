// What the admin can do on the wall, and how this tab proves that it is theirs.

import { button, byId, element, ignoreSecondTap } from "./dom.js";
import { askForPassword } from "./problems.js";
import { recall, remember } from "./store.js";

/** @import { Connection } from "./connection.js" */
/** @import { Occupant } from "./types.js" */

/** @type {Record<string, string>} */
const DOING = { player: "playing", chooser: "choosing", spectator: "watching" };

export class Admin {
  #dialog = byId("manage", HTMLDialogElement);
  #connection;
  /**
   * A ticket or a password is only held until the gateway has given a visit for it.
   * @type {{ticket?: string | null, admin?: string}}
   */
  #claim;

  /** @param {Connection} connection @param {string | null} ticket From the link. */
  constructor(connection, ticket) {
    this.#connection = connection;
    this.#claim = { ticket };
    byId("end-visit").addEventListener("click", () => {
      connection.send({ type: "end-visit" });
      this.noteVisit(null);
    });
  }

  /** The fields for the wall's first message. */
  get proof() {
    return { ...this.#claim, visit: recall("sessionStorage", "visit") };
  }

  /** @param {string | null} visit */
  noteVisit(visit) {
    this.#claim = {};
    remember("sessionStorage", "visit", visit);
    document.body.classList.toggle("admin", Boolean(visit));
    this.#dialog.close();
  }

  /** A used link does not end a visit that this tab has already. @param {string} why */
  onRefused(why) {
    if (this.#claim.ticket && recall("sessionStorage", "visit")) {
      this.#claim = {};
      this.#connection.open();
    } else {
      this.askForPassword(why);
    }
  }

  /** @param {string} why */
  askForPassword(why) {
    this.noteVisit(null);
    askForPassword("Admin password", `${why} Leave it empty to watch.`.trim(), (admin) => {
      this.#claim = { admin };
      this.#connection.open();
    });
  }

  /** @param {string} room */
  askWhoIsIn(room) {
    this.#connection.send({ type: "who", room });
  }

  /** @param {{room: string, people: Occupant[]}} who */
  offerRoom({ room, people }) {
    /** @type {[string, object][]} */
    const removals = people.map(({ id, role, label, away }) => [
      `Remove ${label}, ${away ? "away" : DOING[role]}`,
      { type: "kick", id },
    ]);
    this.#offer(`Room ${room}`, [...removals, ["Close the room", { type: "close", room }]]);
  }

  /** For a line of the leaderboard. @param {string} label */
  offerPerson(label) {
    this.#offer(label, [[`Remove ${label}`, { type: "kick", label }]]);
  }

  /** @param {string} title @param {[string, object][]} choices Each has a label and a request. */
  #offer(title, choices) {
    const buttons = choices.map(([label, request]) =>
      button(label, () => {
        this.#connection.send(request);
        this.#dialog.close();
      }),
    );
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
