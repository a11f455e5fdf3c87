// Turns keys, on-screen buttons and swipes into actions.

import { actionOf, button, byId, element } from "./dom.js";
import { listKeys } from "./key_list.js";
import { actionOfKey } from "./keys.js";
import { Repeater } from "./repeater.js";
import { changeSettings, settings } from "./settings.js";
import { settingsButton } from "./settings_dialog.js";
import { prepareSound } from "./sound.js";

/** @import { Action } from "../messages.js" */
/** @typedef {(action: Action, isRepeat?: boolean) => void} Act */
/** @typedef {(action: Action) => number | null} Room The piece can go this far, if that is known. */

const SHORTEST_STEP_PX = 18;
const TAP = { mostPx: 10, mostMs: 300 };
const FLICK = { leastPx: 50, mostMs: 250 };

/** The controls repeat a held key or button at the visitor's rate, and not at the system's. */
export class Controls {
  #act;
  #sideways;
  #downwards;

  /**
   * @param {Act} act
   * @param {(action: Action) => boolean} takesKey A key that is not taken goes to the browser.
   * @param {Room} room
   */
  constructor(act, takesKey, room) {
    this.#act = act;
    this.#sideways = new Repeater(act, room);
    this.#downwards = new Repeater(act, room);
    this.#listenToKeyboard(takesKey);
    this.#listenToButtons();
    this.#offerSettings();
    prepareSound();
    addEventListener("blur", () => this.releaseAll());
    document.addEventListener("visibilitychange", () => this.releaseAll());
  }

  releaseAll() {
    this.#sideways.held.clear();
    this.#downwards.held.clear();
  }

  #offerSettings() {
    const mute = button("", toggleSound);
    byId("menu-quit").before(element("div", "buttons", settingsButton(), mute));
    const draw = () => {
      mute.textContent = settings.sound ? "Mute" : "Unmute";
      listKeys();
    };
    addEventListener("lookchange", draw);
    draw();
  }

  /** @param {string} source A source is a key or a button. @param {Action} action */
  #press(source, action) {
    this.#act(action);
    if (action === "left" || action === "right") this.#sideways.hold(source, action);
    if (action === "down") this.#downwards.hold(source, action);
  }

  /** @param {string} source */
  #release(source) {
    this.#sideways.release(source);
    this.#downwards.release(source);
  }

  /** @param {(action: Action) => boolean} takesKey */
  #listenToKeyboard(takesKey) {
    addEventListener("keydown", (event) => {
      const isShortcut = event.ctrlKey || event.metaKey || event.altKey;
      if (isShortcut || event.target instanceof HTMLInputElement) return;
      // Firefox would open Quick Find, even where these keys have no action.
      if (event.key === "/" || event.key === "'") event.preventDefault();
      const name = actionOfKey(event);
      if (name === "mute") {
        if (!event.repeat) toggleSound();
        return;
      }
      const action = /** @type {Action | undefined} */ (name);
      if (!action || !takesKey(action)) return;
      event.preventDefault();
      if (!event.repeat) this.#press(event.code, action);
    });
    addEventListener("keyup", (event) => {
      // While Command is down, macOS reports no other key's release.
      if (event.key === "Meta") this.releaseAll();
      this.#release(event.code);
    });
  }

  #listenToButtons() {
    const root = byId("game");
    root.classList.toggle("touch", matchMedia("(pointer: coarse)").matches);
    root.addEventListener("pointerdown", (event) => {
      if (event.pointerType === "touch") root.classList.add("touch");
    });
    // Safari zooms on a pinch, whatever the style sheet says.
    root.addEventListener("gesturestart", (event) => event.preventDefault());
    for (const each of root.querySelectorAll(".pad button, .aid")) {
      const action = actionOf(each);
      // After a tap, iOS would take a long press as the start of a selection.
      each.addEventListener("touchend", (event) => event.cancelable && event.preventDefault());
      onPress(each, (isHeld) => {
        if (isHeld) this.#press(action, action);
        else this.#act(action);
      });
      for (const type of ["pointerup", "pointercancel", "pointerleave"]) {
        each.addEventListener(type, () => this.#release(action));
      }
    }
  }
}

function toggleSound() {
  changeSettings({ sound: !settings.sound });
}

/**
 * Act as soon as a button is touched. A click comes too late for a game, and not at all while
 * another finger is down, so it counts only from a keyboard or a screen reader.
 * @param {Element} button @param {(isHeld: boolean) => void} press
 */
export function onPress(button, press) {
  button.addEventListener("contextmenu", (event) => event.preventDefault());
  button.addEventListener("pointerdown", () => press(true));
  button.addEventListener("click", (event) => {
    const isFromPointer = event instanceof MouseEvent && event.detail > 0;
    if (!isFromPointer) press(false);
  });
}

/** @param {Act} act @param {() => number} cellSize */
export function listenToSwipes(act, cellSize) {
  const stage = byId("stage");
  /** @type {Swipe | null} */
  let swipe = null;
  stage.addEventListener("pointerdown", (event) => {
    const isOnNotice = event.target instanceof Element && event.target.closest(".notice");
    if (event.pointerType !== "mouse" && !isOnNotice) swipe = new Swipe(event, act);
  });
  stage.addEventListener("pointermove", (event) => {
    const step = Math.max(SHORTEST_STEP_PX, cellSize());
    if (event.pointerId === swipe?.start.pointerId) swipe.drag(event, step);
  });
  stage.addEventListener("pointerup", (event) => {
    if (event.pointerId !== swipe?.start.pointerId) return;
    swipe.end(event);
    swipe = null;
  });
}

/** A drag moves the piece, a tap rotates it, a flick down drops it, and a flick up holds it. */
class Swipe {
  #act;
  /** A drag counts as one held key, until it turns round. @type {Set<Action>} */
  #held = new Set();

  /** @param {PointerEvent} start @param {Act} act */
  constructor(start, act) {
    this.start = start;
    this.#act = act;
    // The piece has followed the finger as far as this point.
    this.x = start.clientX;
    this.y = start.clientY;
  }

  /** @param {PointerEvent} event @param {number} step A drag this long is one move. */
  drag({ clientX, clientY }, step) {
    const dx = clientX - this.x;
    const dy = clientY - this.y;
    if (Math.abs(dx) >= step && Math.abs(dx) > Math.abs(dy)) {
      const action = dx < 0 ? "left" : "right";
      this.#held.delete(dx < 0 ? "right" : "left");
      while (Math.abs(clientX - this.x) >= step) {
        this.#move(action);
        this.x += Math.sign(dx) * step;
      }
      this.y = clientY;
    } else if (dy >= step) {
      while (clientY - this.y >= step) {
        this.#move("down");
        this.y += step;
      }
      this.x = clientX;
    }
  }

  /** @param {Action} action */
  #move(action) {
    this.#act(action, this.#held.has(action));
    this.#held.add(action);
  }

  /** @param {PointerEvent} event */
  end({ clientX, clientY, timeStamp }) {
    const dx = clientX - this.start.clientX;
    const dy = clientY - this.start.clientY;
    const ms = timeStamp - this.start.timeStamp;
    const isFlick = ms < FLICK.mostMs && Math.abs(dy) > Math.max(FLICK.leastPx, 2 * Math.abs(dx));
    const isTap = ms < TAP.mostMs && Math.hypot(dx, dy) < TAP.mostPx && !this.#held.size;
    if (isFlick && dy > 0) this.#act("drop");
    else if (isFlick) this.#act("hold");
    else if (isTap) this.#act("rotate");
  }
}
