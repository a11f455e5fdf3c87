// Helpers for building the page. Text only ever becomes a text node, so a name cannot be markup.

/** @import { Action } from "../messages.js" */

const DOUBLE_TAP_MS = 600;

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {(Node | string)[]} children
 */
export function element(tag, className = "", ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

/** @param {string} label @param {() => void} onClick */
export function button(label, onClick, className = "") {
  const made = element("button", className, label);
  made.type = "button";
  made.addEventListener("click", onClick);
  return made;
}

/** Make a canvas that a screen reader describes by this label. */
export function image(label = "") {
  const canvas = element("canvas");
  canvas.role = "img";
  canvas.ariaLabel = label;
  return canvas;
}

/**
 * @template {HTMLElement} [Kind=HTMLElement]
 * @param {string} id
 * @param {new () => Kind} [kind]
 */
export function byId(id, kind) {
  const found = document.getElementById(id);
  if (!(found instanceof (kind ?? HTMLElement))) throw new Error(`the page has no #${id}`);
  return /** @type {Kind} */ (found);
}

/** Read an attribute that names an action. @param {Element} node */
export function actionOf(node, attribute = "data-action") {
  return /** @type {Action} */ (node.getAttribute(attribute));
}

/**
 * Disable, for a moment, buttons that have just appeared under a finger.
 * @param {HTMLButtonElement[]} buttons
 */
export function ignoreSecondTap(buttons) {
  for (const each of buttons) each.disabled = true;
  setTimeout(() => {
    for (const each of buttons) each.disabled = false;
  }, DOUBLE_TAP_MS);
}

/**
 * Show a dialog that the browser's Back closes, where Back would otherwise leave the page.
 * @param {HTMLDialogElement} dialog
 */
export function showUntilBack(dialog) {
  const shown = new AbortController();
  /** @param {() => void} followSuit */
  const once = (followSuit) => () => {
    shown.abort();
    followSuit();
  };
  const onBack = once(() => dialog.close());
  const onClose = once(() => history.back());
  history.pushState(null, "");
  addEventListener("popstate", onBack, { signal: shown.signal });
  dialog.addEventListener("close", onClose, { signal: shown.signal });
  dialog.showModal();
}

/**
 * Set text only if it differs, as a screen reader would repeat it.
 * @param {Node} node @param {string} text
 */
export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

/** Join the parts that are not empty into one line. @param {string[]} parts */
export function joined(parts) {
  return parts.filter(Boolean).join(" · ");
}

/** @type {WeakMap<Element, string>} */
const lastShown = new WeakMap();

/**
 * Tell whether `data` differs from what this was last given for `node`.
 * @param {Element} node @param {unknown} data
 */
export function hasChanged(node, data) {
  const before = lastShown.get(node);
  lastShown.set(node, JSON.stringify(data));
  return lastShown.get(node) !== before;
}

/**
 * Return a function that has `draw` called once in the next frame, however often it is called.
 * @param {() => void} draw
 */
export function oncePerFrame(draw) {
  let isDue = false;
  return () => {
    if (isDue) return;
    isDue = true;
    requestAnimationFrame(() => {
      isDue = false;
      draw();
    });
  };
}
