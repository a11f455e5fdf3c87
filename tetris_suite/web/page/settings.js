// The visitor's settings, which all their tabs share. A `lookchange` event follows each change.

import { PRESETS, THEMES } from "../presets.js";
import { allTabs } from "./store.js";

const NO_COLOUR = "#b4b9c9";
export const LONGEST_MS = 1000;
/** @type {Record<string, string[]>} */
export const CHOICES = {
  preset: ["automatic", ...Object.keys(PRESETS)],
  softDrop: ["normal", "10", "20", "40", "80", "instant"],
  theme: ["automatic", ...Object.keys(THEMES)],
};
export const DEFAULTS = {
  preset: "automatic",
  das: 170,
  arr: 35,
  softDrop: "normal",
  theme: "automatic",
  ghost: true,
  grid: true,
  leftHanded: false,
  sound: true,
  vibration: true,
  /** The visitor has given each key to this action. @type {Record<string, string>} */
  addedKeys: {},
  /** They have taken each of a preset's keys from this action. @type {Record<string, string>} */
  removedKeys: {},
  /** `keys.js` learns these two. */
  layout: "",
  /** @type {Record<string, string>} */
  typed: {},
};
export const settings = { ...DEFAULTS };

/** Values that are not valid are left out. @param {Partial<typeof DEFAULTS>} changes */
export function changeSettings(changes) {
  take(changes);
  allTabs.set("settings", JSON.stringify(settings));
}

function load() {
  let stored = {};
  try {
    stored = JSON.parse(allTabs.get("settings") ?? "{}");
  } catch {
    // Damaged settings are as good as none.
  }
  take({ ...stored });
}

/** @param {Record<string, unknown>} values */
function take(values) {
  for (const [name, usual] of Object.entries(DEFAULTS)) {
    const value = values[name];
    if (typeof value === typeof usual && isValid(name, value)) {
      Object.assign(settings, { [name]: value });
    }
  }
  const root = document.documentElement;
  root.dataset.theme = settings.theme;
  root.classList.toggle("no-ghost", !settings.ghost);
  root.classList.toggle("no-grid", !settings.grid);
  root.classList.toggle("left-handed", settings.leftHanded);
  const theme = THEMES[settings.theme];
  for (const shape in THEMES.default) {
    root.style.setProperty(`--${shape}`, theme ? theme[shape] || NO_COLOUR : "");
  }
  dispatchEvent(new Event("lookchange"));
}

/** @param {string} name @param {any} value */
function isValid(name, value) {
  if (typeof value === "number") return value >= 0 && value <= LONGEST_MS;
  if (typeof value !== "object") return CHOICES[name]?.includes(value) ?? true;
  return value !== null && Object.values(value).every((each) => typeof each === "string");
}

load();
addEventListener("storage", load);
addEventListener("pageshow", load); // A page that Back brings back has missed any changes.
