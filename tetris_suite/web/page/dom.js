// Text only ever becomes a text node, so names cannot be markup.

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {string} className
 * @param {(Node | string)[]} children
 */
export function element(tag, className = "", ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

/**
 * @template {HTMLElement} [T=HTMLElement]
 * @param {string} id
 * @param {new () => T} [kind]
 */
export function byId(id, kind) {
  const found = document.getElementById(id);
  if (!(found instanceof (kind ?? HTMLElement))) throw new Error(`the page has no #${id}`);
  return /** @type {T} */ (found);
}

/** @param {string} label @param {() => void} onClick */
export function button(label, onClick, className = "") {
  const made = element("button", className, label);
  made.type = "button";
  made.addEventListener("click", onClick);
  return made;
}

const DOUBLE_TAP_TIME = 600;

/** For buttons that have just come under a finger. @param {Iterable<HTMLButtonElement>} buttons */
export function ignoreSecondTap(buttons) {
  for (const each of buttons) {
    each.disabled = true;
    setTimeout(() => {
      each.disabled = false;
    }, DOUBLE_TAP_TIME);
  }
}

/** A screen reader would repeat text that is set again. @param {Node} node @param {string} text */
export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

/**
 * A name that is too long is cut, but not the number that tells `Sam (2)` from `Sam`.
 * @param {HTMLElement} node @param {string} label
 */
export function setLabel(node, label) {
  if (node.textContent === label) return;
  const [, name, number] = /^(.*?)( \(\d+\))?$/s.exec(label) ?? [];
  node.replaceChildren(element("span", "", name), number ?? "");
}

/** @type {WeakMap<Element, string>} */
const shown = new WeakMap();

/** Whether `node` has yet to show these data. @param {Element} node @param {unknown} data */
export function isNew(node, data) {
  const text = JSON.stringify(data);
  const was = shown.get(node);
  shown.set(node, text);
  return text !== was;
}

/** Sets --cell to the most pixels at which `box` holds its content. @param {HTMLElement} box */
export function fitCells(box, largest = 64) {
  /** @param {number} devicePixels */
  const set = (devicePixels) => {
    box.style.setProperty("--cell", `${devicePixels / devicePixelRatio}px`);
  };
  let [low, high] = [1, Math.ceil(largest * devicePixelRatio)];
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    set(middle);
    const fits = box.scrollWidth <= box.clientWidth && box.scrollHeight <= box.clientHeight;
    [low, high] = fits ? [middle, high] : [low, middle - 1];
  }
  set(low);
  return low / devicePixelRatio;
}

/** Calls `draw` once in the next frame, however often it is asked. @param {() => void} draw */
export function onceAFrame(draw) {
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
