// A part of the wall's leaderboard. It shows one page of one table at a time.

import { manageButton } from "./admin.js";
import { element, hasChanged, setText } from "./dom.js";
import { pagesOf } from "./fitting.js";

/** @import { ScoreRow, ScoreTable } from "../wall_messages.js" */

export class ScorePages {
  #title = element("span");
  #number = element("span", "number");
  #list = element("ol");
  root = element("div", "", element("h2", "", this.#title, this.#number), this.#list);
  /** @type {{title: string, number: string, items: HTMLElement[]}[]} */
  #pages = [];
  #onManage;

  /** @param {(label: string) => void} onManage */
  constructor(onManage) {
    this.#onManage = onManage;
  }

  /** @param {ScoreTable[]} tables @param {number} turn This many pages have been turned. */
  draw(tables, turn) {
    if (hasChanged(this.root, [tables, this.root.clientWidth, this.root.clientHeight])) {
      this.#pages = tables.flatMap((table) => this.#pagesOf(table));
    }
    const page = this.#pages.at(turn % this.#pages.length);
    setText(this.#title, page?.title ?? "");
    setText(this.#number, page?.number ?? "");
    const items = page?.items ?? [];
    const isShown = this.#list.firstChild === items[0] && this.#list.lastChild === items.at(-1);
    if (!isShown) this.#list.replaceChildren(...items);
  }

  /** @param {ScoreTable} table */
  #pagesOf({ title, rows }) {
    const all = rows.map((row) => this.#item(row));
    this.#title.textContent = title;
    this.#list.replaceChildren(...all);
    const pages = pagesOf(this.root, all);
    return pages.map((items, index) => {
      return { title, items, number: pages.length > 1 ? `${index + 1}/${pages.length}` : "" };
    });
  }

  /** @param {ScoreRow} row */
  #item({ rank, label, isBot, figure }) {
    return element(
      "li",
      "",
      element("span", "rank", `${rank}`),
      element("span", "name", isBot ? `${label} (bot)` : label),
      element("b", "", figure),
      manageButton("", label, () => this.#onManage(label)),
    );
  }
}
