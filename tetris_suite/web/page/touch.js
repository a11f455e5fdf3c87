// Buttons that can be held, and swipes on the boards.

import { byId } from "./dom.js";

/** @import { Repeater } from "./repeat.js" */

const [LEAST_STEP, TAP_DISTANCE, TAP_TIME] = [18, 10, 300];
/** In pixels and milliseconds. */
const [FLICK_DISTANCE, FLICK_TIME] = [50, 250];

/**
 * A click comes too late for a game, and not at all while another finger is down. It counts only
 * from a keyboard or a screen reader.
 * @param {HTMLElement} button @param {(isHeld: boolean) => void} press
 */
export function onPress(button, press) {
  button.addEventListener("contextmenu", (event) => event.preventDefault());
  button.addEventListener("pointerdown", () => press(true));
  button.addEventListener("click", (event) => event.detail || press(false));
}

/** @param {Repeater} repeater */
export function listenToButtons(repeater) {
  const root = byId("game");
  root.classList.toggle("touch", matchMedia("(pointer: coarse)").matches);
  root.addEventListener("pointerdown", (event) => {
    if (event.pointerType === "touch") root.classList.add("touch");
  });
  // Safari zooms on a pinch whatever the style sheet says.
  root.addEventListener("gesturestart", (event) => event.preventDefault());
  for (const button of root.querySelectorAll(".pad button")) {
    if (!(button instanceof HTMLElement)) continue;
    const action = button.dataset.action ?? "";
    onPress(button, (isHeld) => {
      repeater.press(action, action);
      if (!isHeld) repeater.release(action);
    });
    for (const type of ["pointerup", "pointercancel", "pointerleave"]) {
      button.addEventListener(type, () => repeater.release(action));
    }
  }
}

/**
 * Dragging moves the piece, a tap rotates it, a flick down drops it, and one up holds it.
 * @param {(action: string, isRepeat: boolean) => void} act @param {() => number} cell
 */
export function listenToSwipes(act, cell) {
  const stage = byId("stage");
  /** @type {{start: PointerEvent, x: number, y: number, rows: number} | null} */
  let swipe = null;
  stage.addEventListener("pointerdown", (start) => {
    const isOnNotice = start.target instanceof Element && start.target.closest(".notice");
    if (start.pointerType === "mouse" || isOnNotice) return;
    swipe = { start, x: start.clientX, y: start.clientY, rows: 0 };
  });
  stage.addEventListener("pointermove", (event) => {
    if (event.pointerId !== swipe?.start.pointerId) return;
    const step = Math.max(LEAST_STEP, cell());
    const [dx, dy] = [event.clientX - swipe.x, event.clientY - swipe.y];
    if (Math.abs(dx) >= step && Math.abs(dx) > Math.abs(dy)) {
      const steps = Math.trunc(dx / step);
      for (let left = Math.abs(steps); left; left--) act(dx < 0 ? "left" : "right", false);
      [swipe.x, swipe.y] = [swipe.x + steps * step, event.clientY];
    } else if (dy >= step) {
      for (; event.clientY - swipe.y >= step; swipe.y += step) act("down", swipe.rows++ > 0);
      swipe.x = event.clientX;
    }
  });
  stage.addEventListener("pointerup", (event) => {
    if (event.pointerId !== swipe?.start.pointerId) return;
    const { start } = swipe;
    const [dx, dy] = [event.clientX - start.clientX, event.clientY - start.clientY];
    const time = event.timeStamp - start.timeStamp;
    const isFlick = time < FLICK_TIME && Math.abs(dy) > Math.max(FLICK_DISTANCE, 2 * Math.abs(dx));
    const hasDragged = swipe.x !== start.clientX || swipe.y !== start.clientY;
    swipe = null;
    if (isFlick) act(dy > 0 ? "drop" : "hold", false);
    else if (!hasDragged && Math.hypot(dx, dy) < TAP_DISTANCE && time < TAP_TIME) {
      act("rotate", false);
    }
  });
}
