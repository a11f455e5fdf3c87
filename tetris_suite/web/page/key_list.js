// The list of keys under a game.

import { byId, element } from "./dom.js";
import { ACTION_NAMES, keysOf, labelOf } from "./keys.js";
import { settings } from "./settings.js";

const LISTED_APART = ["one", "two", "three", "quit", "mute"];

/** Each entry is shown only while its action is allowed. */
export function listKeys() {
  /** @type {[meaning: string, keys: string[], needs?: string][]} */
  const entries = [];
  for (const [action, name] of Object.entries(ACTION_NAMES)) {
    if (!LISTED_APART.includes(action)) entries.push([name, keysOf(action), action]);
  }
  entries.push(
    ["pick", ["one", "two", "three"].flatMap((action) => keysOf(action).slice(0, 1)), "one"],
    ["next board", ["left", "right"].flatMap((action) => keysOf(action).slice(-1)), "board"],
    [settings.sound ? "mute" : "unmute", keysOf("mute")],
    ["menu", keysOf("menu")],
  );
  const list = byId("keys");
  const allowed = [...list.querySelectorAll("[data-needs]:not([hidden])")].map((each) =>
    each.getAttribute("data-needs"),
  );
  list.replaceChildren();
  for (const [meaning, keys, needs] of entries) {
    const caps = keys.map((key) => element("kbd", "", labelOf(key)));
    const entry = element("span", "", ...caps, keys.length ? ` ${meaning}` : "");
    if (needs) entry.dataset.needs = needs;
    entry.hidden = Boolean(needs && !allowed.includes(needs));
    list.append(entry);
  }
}
