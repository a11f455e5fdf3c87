// One seat in one room: actions go to the gateway, and its frames go to the screen.
//
// Nothing is drawn as it happens. A message is merged into the frame, a move joins the unanswered
// ones, and `#draw` then shows the result, once in the browser's next frame.

import { BotButtons } from "./bots.js";
import { RaceClock } from "./clock.js";
import { Connection } from "./connection.js";
import { Controls, listenToSwipes } from "./controls.js";
import { actionOf, byId, oncePerFrame } from "./dom.js";
import { showWhatFits } from "./fitting.js";
import { followRules } from "./keys.js";
import { Menu } from "./menu.js";
import { MoveSender } from "./moves.js";
import { invitationFigure, NoticeBox } from "./notice.js";
import { Offers, PICKS } from "./offers.js";
import { goToLobby } from "./problems.js";
import { closeReplay } from "./replay_dialog.js";
import { SavedSeat } from "./saved_seat.js";
import { playNews } from "./sound.js";
import { Stage } from "./stage.js";
import { showRoomInAddress } from "./store.js";

/** @import { Action, Frame, MoveAction, Refusal, SeatNews, WantedSeat } from "../messages.js" */

/** @type {Action[]} */
const MOVES = ["left", "right", "down", "rotate", "ccw", "flip", "drop", "hold", "undo"];
/** @type {Action[]} */
const MENU_TOGGLES = ["pause", "menu", "help"];
/** In mid-game these open the menu, so that no stray key ends a game. @type {Action[]} */
const CONFIRMED_IN_MENU = ["restart", "quit"];
const NOTE_MS = 6000;
const SLOW_ROUND_TRIP_MS = 100;

export class GamePage {
  /** @type {Frame | null} */
  #frame = null;
  #ownNote = "";
  #redraw = oncePerFrame(() => this.#draw());
  #stage = new Stage(this.#redraw);
  #clock = new RaceClock(this.#redraw);
  #offers = new Offers((action) => this.#act(action));
  #menu = new Menu((action) => this.#send(action));
  #notice = new NoticeBox((action) => {
    if (action === "quit") this.#send(action);
    else this.#act(action);
  });
  #controls = new Controls(
    (action, isRepeat) => this.#act(action, isRepeat),
    (action) => this.#takesKey(action),
    (action) => this.#moves.room(this.#frame, action),
  );
  #seat;
  #connection;
  #moves;
  #bots;

  /** @param {WantedSeat} wanted */
  constructor(wanted) {
    this.#seat = new SavedSeat(wanted);
    this.#connection = new Connection({
      opening: () => ({ ...this.#seat.request, type: "join" }),
      onNews: (news, isFirst) => this.#onNews(news, isFirst),
      onRefused: (refusal) => this.#onRefused(refusal),
      onLost: () => this.#onLost(),
    });
    this.#moves = new MoveSender(this.#connection);
    this.#bots = new BotButtons(this.#connection);

    byId("game").hidden = false;
    byId("open-menu").addEventListener("click", () => this.#act("menu"));
    listenToSwipes(
      (action, isRepeat) => {
        if (this.#frame?.game.role === "player") this.#act(action, isRepeat);
      },
      () => this.#stage.cell,
    );
    // A reload hides the page too. The timer never fires then, so no pause is used up.
    document.addEventListener("visibilitychange", () => setTimeout(() => this.#pauseIfHidden()));
    this.#connection.open();
  }

  // From the gateway

  /** @param {SeatNews} news @param {boolean} isFirst */
  #onNews(news, isFirst) {
    if (news.invitation) {
      this.#notice.invitation = news.invitation;
      byId("invite").replaceChildren(invitationFigure(news.invitation));
    } else {
      this.#onFrame(news, isFirst);
    }
    if (news.note) this.#say(news.note);
    if (isFirst) this.#connection.askForInvitation();
    this.#pauseIfHidden();
    this.#redraw();
  }

  /** @param {Partial<Frame>} changes @param {boolean} isFirst */
  #onFrame(changes, isFirst) {
    const before = isFirst ? null : this.#frame;
    const frame = /** @type {Frame} */ ({ ...before, ...changes });
    this.#frame = frame;
    this.#moves.follow(frame, isFirst);
    this.#menu.follow(frame);
    followRules(frame.game.rules);
    playNews(before, frame);
    if (changes.clock !== undefined) this.#clock.set(changes.clock);
    if (changes.game?.room) showRoomInAddress(changes.game.room);
    if (!changes.seat) return;
    const { token } = this.#seat.proof;
    const isNewSeat = isFirst && token && token !== (changes.seat.token ?? token);
    const isSaidAlready = frame.notice?.kind === "awaits-key" && frame.game.boards === 1;
    if (isNewSeat && frame.game.role === "player" && !isSaidAlready) {
      this.#say("Your earlier game here has ended, or its seat was given up.");
    }
    // An engine that is slow to speak has given no token yet, and will want the old one.
    this.#seat.save({ ...this.#seat.proof, ...changes.seat });
  }

  /** @param {Refusal} refusal */
  #onRefused({ code }) {
    if (code === "removed") this.#seat.save(null);
    // Another tab's proof is tried only now, so that a second tab can have a free seat of its own.
    if (code !== "seat-taken" || !this.#seat.takeFromOtherTab()) return false;
    this.#connection.open();
    return true;
  }

  /** Offer nothing that needs the gateway. The moves stay, or the layout would jump. */
  #onLost() {
    const frame = this.#frame;
    if (!frame) return false;
    const actions = frame.actions.filter((each) => MOVES.includes(each) || each === "board");
    // What would pass with time must go now, as no frame will come to end it.
    const state = { ...frame.state, isNewResult: false };
    const notes = state.isStopped ? ["This page will go on if the host starts again."] : [];
    this.#frame = { ...frame, actions, state, notes, seats: null, replay: null, bots: null };
    this.#redraw();
    return frame.state.isStopped;
  }

  // From the visitor

  /** @param {Action} action */
  #takesKey(action) {
    if (this.#menu.isOpen) return MENU_TOGGLES.includes(action);
    if (!this.#frame || document.querySelector("dialog[open]")) return false;
    const { game, state, notice } = this.#frame;
    const isSpaceOnButton =
      action === "drop" && document.activeElement instanceof HTMLButtonElement;
    if (!isSpaceOnButton || state.isNewResult) return true;
    // Space presses the button that has the focus, unless a piece is falling.
    return game.role === "player" && state.phase !== "over" && !notice;
  }

  /** @param {Action} action */
  #act(action, isRepeat = false) {
    const frame = this.#frame;
    if (!frame) return;
    const isForMenu = MENU_TOGGLES.includes(action) || CONFIRMED_IN_MENU.includes(action);
    if (this.#menu.isOpen) {
      if (isForMenu) this.#menu.close();
    } else if (!frame.state.isNewResult || (action === "restart" && frame.state.restartsAtOnce)) {
      if (isForMenu) this.#actOrOpenMenu(frame, action);
      else this.#play(frame, action, isRepeat);
    }
    this.#redraw();
  }

  /** @param {Frame} frame @param {Action} action @param {boolean} isRepeat */
  #play(frame, action, isRepeat) {
    const isAllowed = frame.actions.includes(action);
    if (isAllowed && MOVES.includes(action)) {
      this.#moves.send(frame, /** @type {MoveAction} */ (action), isRepeat);
    } else if (isAllowed && PICKS.includes(action)) {
      this.#connection.send({ type: "key", action, offer: frame.offer?.id });
    } else if (isAllowed && action === "hint") {
      this.#send(action);
    } else if (frame.actions.includes("board") && !isRepeat) {
      if (action === "left") this.#stage.followNeighbour(frame.game, -1);
      if (action === "right") this.#stage.followNeighbour(frame.game, 1);
    }
  }

  /** @param {Frame} frame @param {Action} action */
  #actOrOpenMenu(frame, action) {
    const { phase, link, mayResume, restartsAtOnce } = frame.state;
    const isHeldUp = phase === "paused" || frame.notice?.kind === "awaits-key";
    if (action === "pause" && isHeldUp && mayResume) {
      this.#send("resume");
    } else if (action === "restart" && link === "closed") {
      location.reload();
    } else if (action === "restart" && (phase === "over" || restartsAtOnce)) {
      if (frame.actions.includes(action)) this.#send(action);
    } else if (action === "quit" && (phase === "over" || link === "closed")) {
      if (frame.actions.includes(action)) this.#send(action);
    } else {
      this.#controls.releaseAll();
      this.#menu.open(frame, action);
    }
  }

  /** @param {Action} action */
  #send(action) {
    this.#connection.send({ type: "key", action });
    if (action === "quit") {
      this.#seat.save(null);
      this.#connection.close();
      goToLobby();
    }
  }

  #pauseIfHidden() {
    if (!document.hidden || !this.#frame) return;
    const { game, state, actions } = this.#frame;
    const isPlaying = game.role === "player" && state.phase === "playing";
    if (isPlaying && actions.includes("pause") && state.pauses !== 0) this.#send("pause");
  }

  // To the screen

  /** @param {string} note */
  #say(note) {
    this.#ownNote = note;
    setTimeout(() => {
      this.#ownNote = "";
      this.#redraw();
    }, NOTE_MS);
  }

  #draw() {
    const frame = this.#frame;
    if (!frame) return;
    byId("game").classList.toggle("plays", frame.game.role === "player");
    for (const each of document.querySelectorAll("[data-needs]")) {
      each.toggleAttribute("hidden", !frame.actions.includes(actionOf(each, "data-needs")));
    }
    this.#drawHeader(frame);
    this.#offers.draw(frame);
    this.#stage.draw(frame, this.#clock.shownOn(this.#moves.predict(frame).board));
    this.#menu.draw(frame);
    this.#drawNoticeAndNotes(frame);
    this.#bots.draw(frame);
    if (!frame.replay) closeReplay();
  }

  /** @param {Frame} frame */
  #drawHeader({ game, heading, seats }) {
    const facts = [];
    if (seats?.chooser && game.boards === 1) facts.push(`${seats.chooser} chooses`);
    if (seats?.spectators) facts.push(`${seats.spectators} watching`);
    const ms = this.#moves.roundTripMs;
    if (ms >= SLOW_ROUND_TRIP_MS) facts.push(`${Math.round(ms / 10) * 10} ms`);
    showWhatFits(byId("who"), facts);

    const title = (heading || game.name).split(". ");
    if (game.room && game.room !== "main") title.unshift(`Room ${game.room}`);
    showWhatFits(byId("title"), title, facts);
  }

  /** @param {Frame} frame */
  #drawNoticeAndNotes(frame) {
    const { notice } = frame;
    const place = this.#placeForNotice(frame);
    if (notice && place && !this.#menu.isOpen) this.#notice.showIn(place, notice, frame);
    else this.#notice.hide();

    // The line may be cut short, so the most important notes go first.
    const notes = [this.#ownNote];
    if (notice && !place) notes.push(notice.title, ...notice.lines);
    notes.push(...[...frame.notes].reverse());
    const isOut = frame.actions.includes("board") && frame.game.role !== "spectator";
    if (isOut && !notice) notes.push("Tap or click a board to watch it.");
    showWhatFits(byId("notes"), notes);
  }

  /** @param {Frame} frame */
  #placeForNotice({ notice, game }) {
    // Where the visitor's own board is small they are picking for the other, which must show.
    if (notice?.board) return this.#stage.wellForNotice(notice.board);
    if (notice?.kind === "countdown") return this.#stage.largeWell;
    const isForWell = !notice?.isWide && game.boards === 1;
    return (isForWell && this.#stage.wellForNotice(game.own)) || byId("stage");
  }
}
