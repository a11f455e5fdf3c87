// Fits things into a box by measuring them there, as no style sheet knows how long a name is.

import { hasChanged, joined } from "./dom.js";

/** @param {HTMLElement} box */
export function holdsItsContent(box) {
  return box.scrollWidth <= box.clientWidth && box.scrollHeight <= box.clientHeight;
}

/**
 * Find the largest `--cell` at which `fits` holds. Set it on `box`, and return it in CSS pixels.
 * The binary search is in the screen's own pixels, so that cells have sharp edges.
 * @param {HTMLElement} box
 */
export function fitCells(box, largest = 64, fits = () => holdsItsContent(box)) {
  let low = 1;
  let high = Math.ceil(largest * devicePixelRatio);
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    box.style.setProperty("--cell", `${middle / devicePixelRatio}px`);
    if (fits()) low = middle;
    else high = middle - 1;
  }
  const cell = low / devicePixelRatio;
  box.style.setProperty("--cell", `${cell}px`);
  return cell;
}

/**
 * Show these parts as one text, without the last ones if it would be cut short.
 * @param {HTMLElement} box @param {string[]} parts
 * @param {string[]} besides These texts of a neighbour take room from the box.
 */
export function showWhatFits(box, parts, besides = []) {
  if (!hasChanged(box, [parts, besides, innerWidth, innerHeight])) return;
  const shown = parts.filter(Boolean);
  box.textContent = joined(shown);
  while (shown.length > 1 && !holdsItsContent(box)) {
    shown.pop();
    box.textContent = joined(shown);
  }
}

/**
 * Split a box's items, which must all be showing from its top down, into pages that it can hold.
 * @template {HTMLElement} Item
 * @param {HTMLElement} box @param {Item[]} items
 */
export function pagesOf(box, items) {
  /** @type {Item[][]} */
  const pages = [];
  if (!items.length) return pages;
  const room = box.getBoundingClientRect().bottom - items[0].getBoundingClientRect().top;
  let pageTop = -Infinity;
  for (const item of items) {
    const { top, bottom } = item.getBoundingClientRect();
    if (top > pageTop && bottom - pageTop > room) {
      pages.push([]);
      pageTop = top;
    }
    pages[pages.length - 1].push(item);
  }
  return pages;
}
