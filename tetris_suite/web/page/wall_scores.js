// The wall's tables. A part of the leaderboard shows one page of one table at a time.

import { manageButton } from "./admin.js";
import { byId, element, hasChanged, setText } from "./dom.js";
import { fitCells, holdsItsContent, pagesOf } from "./fitting.js";

/** @import { ScoreRow, ScoreTable } from "../wall_messages.js" */

const COLUMN_COUNTS = [1, 2, 3, 4];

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
  #item(row) {
    const item = scoreItem(row);
    item.append(manageButton("", row.label, () => this.#onManage(row.label)));
    return item;
  }
}

/** A tournament's final standings fill the wall, in as many columns as give the largest text. */
export class FinalStandings {
  #root = byId("final");

  /** @param {ScoreTable} table */
  draw(table) {
    const root = this.#root;
    if (!hasChanged(root, [table, root.clientWidth, root.clientHeight])) return;
    const list = element("ol", "", ...table.rows.map(scoreItem));
    root.replaceChildren(element("h2", "", table.title), list);

    const fits = () => holdsItsContent(root) && holdsItsContent(list);
    /** @param {number} columns */
    const sizeIn = (columns) => {
      list.style.setProperty("--rows", `${Math.ceil(table.rows.length / columns)}`);
      return fitCells(root, root.clientHeight / 12, fits);
    };
    const sizes = COLUMN_COUNTS.map(sizeIn);
    sizeIn(COLUMN_COUNTS[sizes.indexOf(Math.max(...sizes))]);
  }
}

/** @param {ScoreRow} row */
function scoreItem({ rank, label, isBot, figure }) {
  return element(
    "li",
    "",
    element("span", "rank", `${rank}`),
    element("span", "name", isBot ? `${label} (bot)` : label),
    element("b", "", figure),
  );
}
