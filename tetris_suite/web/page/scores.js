// The hosting's scores or, if the address names one, a replay.

import { Connection } from "./connection.js";
import { button, byId, element, setText } from "./dom.js";
import { download, showReplay } from "./replay.js";
import { openReplay } from "./replay_dialog.js";
import { tidyAddress } from "./store.js";

/** @import { ScoresNews, ScoresTable } from "../replays.js" */

function showScores() {
  byId("scores").hidden = false;
  new Connection({
    opening: () => ({ type: "scores" }),
    /** @param {ScoresNews} news */
    onNews({ table, note }, isFirst) {
      if (isFirst) byId("tables").replaceChildren();
      if (table) byId("tables").append(element("h2", "", table.title), tableOf(table));
      setText(byId("note"), note ?? "");
    },
    onRefused({ text }) {
      setText(byId("note"), text);
      return true;
    },
  }).open();
}

/** @param {ScoresTable} table */
function tableOf({ headings, rows }) {
  const head = element("tr", "", ...headings.map((text) => element("th", "", text)));
  const table = element("table", "", head);
  for (const { cells, replay } of rows) {
    const row = element("tr", "", ...cells.map((text) => element("td", "", text)));
    if (replay) {
      const watch = button("Watch", () => openReplay(replay));
      const save = button("↓", () => download(replay));
      save.title = save.ariaLabel = "Download";
      row.append(element("td", "needs-host", watch, " ", save));
    }
    table.append(row);
  }
  return table;
}

tidyAddress();
const query = new URLSearchParams(location.search);
const name = query.get("replay");
if (name) showReplay(name, Number(query.get("board")));
else showScores();
