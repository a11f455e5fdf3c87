// One seat in one room: keys go to the gateway, and its frames go to the screen.

import { Connection } from "./connection.js";
import { byId, element, isNew, onceAFrame, setText } from "./dom.js";
import { DropGuard } from "./drop_guard.js";
import { listenToKeyboard } from "./keyboard.js";
import { Menu } from "./menu.js";
import { invitationOf, noticeParts } from "./notice.js";
import { Offers, PICKS } from "./offers.js";
import { predict } from "./predict.js";
import { goToLobby } from "./problems.js";
import { Repeater } from "./repeat.js";
import { SavedSeat } from "./saved_seat.js";
import { Stage } from "./stage.js";
import { showRoomInAddress } from "./store.js";
import { listenToButtons, listenToSwipes } from "./touch.js";

/** @import { Frame, Invitation, Key } from "./types.js" */

const MOVES = ["left", "right", "down", "rotate", "ccw", "flip", "drop", "hold"];
const OPEN_MENU = ["pause", "menu", "help", "restart", "quit"];
const [NOTE_TIME, LEAST_ROUND_TRIP_SHOWN] = [6000, 100];

export class Game {
  /** @type {Frame | null} */
  #frame = null;
  /** Those that the engine has yet to answer. @type {(Key & {at: number})[]} */
  #keys = [];
  #seq = 0;
  #roundTrip = 0;
  /** @type {number | null} */
  #softDropped = null;
  /** @type {Invitation | null} */
  #invitation = null;
  #note = "";
  #isConnected = false;
  #notice = element("div", "notice");
  #redraw = onceAFrame(() => this.#draw());
  #stage = new Stage(this.#redraw);
  #offers = new Offers((action) => this.#act(action));
  #menu = new Menu((action) => (action === "quit" ? this.#leave() : this.#send(action)));
  #repeater = new Repeater((action, isRepeat) => this.#act(action, isRepeat));
  #dropGuard = new DropGuard();
  #connection;
  #seat;

  /** @param {Record<string, string | number>} wanted The fields of a join message. */
  constructor(wanted) {
    this.#seat = new SavedSeat(wanted);
    this.#connection = new Connection({
      opening: () => ({ type: "join", ...wanted, ...this.#seat.proof }),
      onMessage: (message, isFirst) => this.#receive(message, isFirst),
      onLost: () => {
        this.#isConnected = false;
      },
      triesAgain: ({ code }) => {
        if (code === "removed") this.#seat.forget();
        return code === "seat-taken" && this.#seat.takeFromOtherTab();
      },
    });
    this.#notice.role = "status";
    byId("game").hidden = false;
    byId("open-menu").addEventListener("click", () => this.#act("menu"));
    listenToKeyboard(this.#repeater, (action) => this.#takesKey(action));
    listenToButtons(this.#repeater);
    listenToSwipes(
      (action, isRepeat) => this.#frame?.game.role === "player" && this.#act(action, isRepeat),
      () => this.#stage.cell,
    );
    // After a delay, so that a reload does not use up one of a match's pauses.
    document.addEventListener("visibilitychange", () => setTimeout(() => this.#pauseIfHidden()));
    this.#connection.open();
  }

  /** @param {Partial<Frame> & {invitation?: Invitation}} message @param {boolean} isFirst */
  #receive(message, isFirst) {
    if (message.invitation) {
      this.#invitation = message.invitation;
      byId("invite").replaceChildren(invitationOf(message.invitation));
    } else {
      const frame = /** @type {Frame} */ ({ ...(isFirst ? {} : this.#frame), ...message });
      this.#frame = frame;
      this.#dropGuard.follow(frame);
      if (message.game?.room) showRoomInAddress(message.game.room);
      const answered = this.#keys.find((key) => key.seq === frame.ack);
      if (answered) this.#roundTrip = performance.now() - answered.at;
      this.#keys = isFirst ? [] : this.#keys.filter((key) => key.seq > frame.ack);
      const isNewSeat = message.seat && !this.#seat.save(message.seat);
      if (isNewSeat && isFirst && frame.game.role === "player") {
        this.#say("Your earlier game here has ended, or its seat was given up.");
      }
    }
    if (isFirst && !this.#invitation) {
      this.#connection.send({ type: "invite", url: new URL(".", location.href).href });
    }
    this.#isConnected = true;
    this.#pauseIfHidden();
    this.#redraw();
  }

  #pauseIfHidden() {
    const frame = this.#frame;
    const isPlaying = frame?.game.role === "player" && frame.state.phase === "playing";
    const mayPause = frame?.actions.includes("pause") && frame.state.pauses !== 0;
    if (document.hidden && isPlaying && mayPause) this.#send("pause");
  }

  /** @param {string} action */
  #takesKey(action) {
    if (this.#menu.isOpen) return ["pause", "menu", "help"].includes(action);
    if (!this.#frame || document.querySelector("dialog[open]")) return false;
    if (this.#frame.state.isNewResult) return true;
    // Space presses a button that has the focus, unless a piece is falling.
    const isOnButton = document.activeElement instanceof HTMLButtonElement;
    const isPlaying = this.#frame.game.role === "player" && this.#frame.state.phase !== "over";
    return !(action === "drop" && isOnButton && !(isPlaying && !this.#frame.notice));
  }

  /** @param {string} action */
  #act(action, isRepeat = false) {
    const frame = this.#frame;
    if (!frame) return;
    const { actions, state, game } = frame;
    if (this.#menu.isOpen) {
      if (OPEN_MENU.includes(action)) this.#menu.close();
    } else if (state.isNewResult) {
      return;
    } else if (MOVES.includes(action) && actions.includes(action)) {
      this.#move(frame, action, isRepeat);
    } else if (PICKS.includes(action) && actions.includes(action)) {
      this.#connection.send({ type: "key", action, offer: frame.offer?.id ?? null });
    } else if (actions.includes("board") && ["left", "right"].includes(action)) {
      const from = (this.#stage.followed || game.own) - 1 + game.boards;
      this.#stage.follow(((from + (action === "left" ? -1 : 1)) % game.boards) + 1);
    } else if (action === "pause" && state.phase === "paused" && state.mayResume) {
      this.#send("resume");
    } else if (action === "restart" && state.link === "closed") {
      location.reload();
    } else if (action === "restart" && state.phase === "over") {
      if (actions.includes(action)) this.#send(action);
    } else if (action === "quit" && (state.phase === "over" || state.link === "closed")) {
      this.#leave();
    } else if (OPEN_MENU.includes(action)) {
      this.#repeater.releaseAll();
      this.#menu.open(frame, action);
    }
    this.#redraw();
  }

  /**
   * A move names its piece, so that a late one cannot spoil the next. Left and right, if held,
   * carry over to that.
   * @param {Frame} frame @param {string} action @param {boolean} isRepeat
   */
  #move(frame, action, isRepeat) {
    if (!this.#isConnected || (action === "drop" && !this.#dropGuard.allowsDrop)) return;
    const before = this.#predicted(frame).n;
    let n = before;
    if (action === "down" && !isRepeat) this.#softDropped = n;
    if (isRepeat) n = action === "down" ? this.#softDropped : null;
    const key = { action, n, seq: ++this.#seq };
    this.#keys.push({ ...key, at: performance.now() });
    if (before !== null && this.#predicted(frame).n !== before) this.#dropGuard.noteEnded(before);
    this.#connection.send({ type: "key", ...key, repeat: Number(isRepeat) });
  }

  /** @param {string} action */
  #send(action) {
    this.#connection.send({ type: "key", action });
  }

  #leave() {
    this.#send("quit");
    this.#seat.forget();
    this.#connection.close();
    goToLobby();
  }

  /** @param {string} note */
  #say(note) {
    this.#note = note;
    setTimeout(() => {
      this.#note = "";
      this.#redraw();
    }, NOTE_TIME);
  }

  /** @param {Frame} frame */
  #predicted(frame) {
    const board = { ...frame[`board${frame.game.own}`], piece: frame.piece };
    const predicts = this.#keys.length && frame.state.phase === "playing";
    if (predicts && frame.moves) return predict(board, this.#keys, frame.moves);
    return { board, n: board.piece?.n ?? null };
  }

  #draw() {
    const frame = this.#frame;
    if (!frame) return;
    const { game, seats, actions } = frame;
    const root = byId("game");
    root.classList.toggle("plays", game.role === "player");
    for (const each of document.querySelectorAll("[data-needs]")) {
      if (each instanceof HTMLElement) each.hidden = !actions.includes(each.dataset.needs ?? "");
    }
    const who = [
      seats?.chooser && game.boards === 1 ? `${seats.chooser} chooses` : "",
      seats?.spectators ? `${seats.spectators} watching` : "",
      this.#roundTrip >= LEAST_ROUND_TRIP_SHOWN ? `${Math.round(this.#roundTrip / 10)}0 ms` : "",
    ];
    const room = game.room && game.room !== "main" ? `Room ${game.room}` : "";
    setText(byId("title"), [room, frame.heading || game.name].filter(Boolean).join(" · "));
    setText(byId("who"), who.filter(Boolean).join(" · "));
    this.#offers.draw(frame);
    this.#stage.draw(frame, this.#predicted(frame).board);
    this.#menu.draw(frame);
    // The most important note is the last, and must not be the one that is cut off.
    const notes = [this.#note, ...this.#drawNotice(frame), ...[...frame.notes].reverse()];
    setText(byId("notes"), notes.filter(Boolean).join(" · "));
  }

  /** Returns its text if there is no place for it. @param {Frame} frame */
  #drawNotice({ notice, game, state }) {
    const isWide = notice?.invites || notice?.table.length || notice?.figures.length;
    const well = isWide ? null : this.#stage.roomyWell(game.own);
    const place = well ?? (state.isRivalsTurn && !isWide ? null : byId("stage"));
    if (!(notice && place) || this.#menu.isOpen) {
      this.#notice.remove();
      return notice && !place ? [notice.title, ...notice.lines] : [];
    }
    if (this.#notice.parentElement !== place) place.append(this.#notice);
    const { pause, restart, quit } = notice.buttons;
    const again = state.link === "closed" ? "join again" : restart;
    const all = Object.entries({ pause, restart: again, quit: quit && "leave" });
    const labels = Object.fromEntries(all.filter(([, label]) => label));
    if (isNew(this.#notice, [notice, this.#invitation, labels])) {
      /** @param {string} action */
      const act = (action) =>
        action === "quit" && notice.invites ? this.#leave() : this.#act(action);
      this.#notice.replaceChildren(...noticeParts(notice, this.#invitation, labels, act));
    }
    for (const each of this.#notice.querySelectorAll("button")) each.disabled = state.isNewResult;
    return [];
  }
}
