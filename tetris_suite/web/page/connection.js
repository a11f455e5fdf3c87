// The WebSocket to the gateway. It connects again by itself, unless it was refused.

import { askForPassword, showProblem } from "./problems.js";
import { recall, remember } from "./store.js";

/** @import { Problem } from "./types.js" */

const SILENT_SECONDS = 5;
const [FIRST_RETRY, LONGEST_RETRY] = [200, 3000];
const LOST = "No connection to the host. Check your network, and that the game is still running.";

/**
 * @typedef {object} Handlers
 * @property {() => object} opening The first message, which says what the page wants.
 * @property {(message: any, isFirst: boolean) => void} onMessage
 * @property {() => void} [onLost]
 * @property {(problem: Problem) => boolean} [triesAgain] Whether it has a way round a refusal.
 * @property {(problem: Problem) => boolean} [onRefused] Whether it has told the visitor itself.
 */

export class Connection {
  /** @type {WebSocket | null} */
  #socket = null;
  #handlers;
  #wait = FIRST_RETRY;
  #silence = 0;
  #retry = 0;

  /** @param {Handlers} handlers */
  constructor(handlers) {
    this.#handlers = handlers;
    // The gateway pings every second. Ticks are counted, as a sleeping phone has none.
    setInterval(() => {
      if (this.#socket && ++this.#silence > SILENT_SECONDS) this.#lose(LOST);
    }, 1000);
    const hurry = () => this.#retry && this.open();
    addEventListener("online", hurry);
    document.addEventListener("visibilitychange", hurry);
  }

  open() {
    this.close();
    const url = new URL("ws", location.href);
    const socket = new WebSocket(url.href.replace(/^http/, "ws"));
    let isFirst = true;
    [this.#socket, this.#silence] = [socket, 0];
    socket.onopen = () => {
      this.send({ password: recall("sessionStorage", "password"), ...this.#handlers.opening() });
    };
    socket.onclose = () => this.#lose(LOST);
    socket.onmessage = (event) => {
      const message = JSON.parse(event.data);
      this.#silence = 0;
      if (message.ping) this.send({ type: "pong", ping: message.ping });
      else if (message.error) this.#refused(message.error);
      else {
        if (isFirst) showProblem(null);
        this.#wait = FIRST_RETRY;
        this.#handlers.onMessage(message, isFirst);
        isFirst = false;
      }
    };
  }

  /** @param {object} message */
  send(message) {
    if (this.#socket?.readyState === WebSocket.OPEN) this.#socket.send(JSON.stringify(message));
  }

  close() {
    clearTimeout(this.#retry);
    this.#retry = 0;
    if (!this.#socket) return;
    this.#socket.onclose = this.#socket.onmessage = null;
    this.#socket.close();
    this.#socket = null;
    this.#handlers.onLost?.();
  }

  /** @param {string} text */
  #lose(text) {
    this.close();
    showProblem({ code: "lost", text: `${text} Trying again…` });
    this.#retry = setTimeout(() => this.open(), this.#wait);
    this.#wait = Math.min(LONGEST_RETRY, this.#wait * 2);
  }

  /** @param {Problem} problem */
  #refused(problem) {
    this.close();
    if (problem.code === "unreachable") this.#lose(problem.text);
    else if (this.#handlers.triesAgain?.(problem)) this.open();
    else if (problem.code === "bad-password") this.#askForPassword(problem.text);
    else if (!this.#handlers.onRefused?.(problem)) showProblem(problem, this);
  }

  /** It is kept for this tab alone, as the next person may use the same browser. @param {string} why */
  #askForPassword(why) {
    remember("sessionStorage", "password", null);
    askForPassword("Password", why, (password) => {
      remember("sessionStorage", "password", password);
      this.open();
    });
  }
}
