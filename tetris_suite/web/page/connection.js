// The WebSocket to the gateway. It connects again by itself, unless it was refused.

import { askForPassword, showBanner, showHostLost, showRefusal } from "./problems.js";
import { lobbyUrl, thisTab } from "./store.js";

/** @import { Opening, PageMessage, Refusal } from "../messages.js" */

const MOST_SILENT_SECONDS = 5;
const FIRST_RETRY_MS = 200;
const LONGEST_RETRY_MS = 3000;
const LOST = "No connection to the host. Check your network, and ask if there is a new link.";

/**
 * @typedef {object} Handlers
 * @property {() => Opening} opening
 * @property {(news: any, isFirst: boolean) => void} onNews
 * @property {(refusal: Refusal) => boolean} [onRefused] True means: dealt with.
 * @property {() => boolean} [onLost] True means that the page says why, and needs no banner.
 */

export class Connection {
  /** The gateway has sent news on the present socket. */
  isConnected = false;
  /** @type {WebSocket | null} */
  #socket = null;
  #handlers;
  /** A gateway that says that it is stopping has explained every failure until it is back. */
  #whyLost = LOST;
  #silentSeconds = 0;
  #retryTimer = 0;
  #retryMs = FIRST_RETRY_MS;

  /** @param {Handlers} handlers */
  constructor(handlers) {
    this.#handlers = handlers;
    setInterval(() => this.#countSilence(), 1000);
    const retryNow = () => {
      if (this.#retryTimer) this.open();
    };
    addEventListener("online", retryNow);
    document.addEventListener("visibilitychange", retryNow);
  }

  open() {
    this.close();
    const socket = new WebSocket(`${lobbyUrl}ws`.replace(/^http/, "ws"));
    socket.onopen = () => {
      this.send({ password: thisTab.get("password"), ...this.#handlers.opening() });
    };
    socket.onmessage = (event) => this.#receive(JSON.parse(event.data));
    socket.onclose = () => this.#retryLater(this.#whyLost);
    this.#socket = socket;
    this.#silentSeconds = 0;
  }

  /** @param {PageMessage} message */
  send(message) {
    if (this.#socket?.readyState === WebSocket.OPEN) this.#socket.send(JSON.stringify(message));
  }

  askForInvitation() {
    this.send({ type: "invite", url: lobbyUrl.href });
  }

  close() {
    clearTimeout(this.#retryTimer);
    this.#retryTimer = 0;
    this.isConnected = false;
    if (!this.#socket) return;
    this.#socket.onclose = null;
    this.#socket.onmessage = null;
    this.#socket.close();
    this.#socket = null;
  }

  /** @param {{ping?: string, error?: Refusal}} message */
  #receive(message) {
    this.#silentSeconds = 0;
    if (message.ping) {
      this.send({ type: "pong", ping: message.ping });
    } else if (message.error) {
      this.#onRefused(message.error);
    } else {
      const isFirst = !this.isConnected;
      if (isFirst) {
        showBanner("");
        showHostLost(false);
      }
      this.isConnected = true;
      this.#whyLost = LOST;
      this.#retryMs = FIRST_RETRY_MS;
      this.#handlers.onNews(message, isFirst);
    }
  }

  /** The gateway pings every second. Counting ticks leaves out the time that a phone sleeps. */
  #countSilence() {
    this.#silentSeconds += 1;
    if (this.#socket && this.#silentSeconds > MOST_SILENT_SECONDS) this.#retryLater(this.#whyLost);
  }

  /** @param {string} why */
  #retryLater(why) {
    this.close();
    showHostLost(true);
    showBanner(this.#handlers.onLost?.() ? "" : `${why} Trying again…`);
    this.#retryTimer = setTimeout(() => this.open(), this.#retryMs);
    this.#retryMs = Math.min(LONGEST_RETRY_MS, this.#retryMs * 2);
  }

  /** @param {Refusal} refusal */
  #onRefused(refusal) {
    this.close();
    if (refusal.code === "stopped") this.#whyLost = refusal.text;
    if (refusal.code === "stopped" || refusal.code === "unreachable") {
      this.#retryLater(refusal.text);
    } else if (refusal.code === "bad-password") {
      thisTab.set("password", null);
      askForPassword("Password", refusal.text, (password) => {
        thisTab.set("password", password);
        this.open();
      });
    } else if (!this.#handlers.onRefused?.(refusal)) {
      showRefusal(refusal, () => this.open());
    }
  }
}
