// Which key does what, and what is printed on it.

import { DEFAULT_KEYS, LAYOUTS, PRESET_FOR_RULES, PRESETS } from "../presets.js";
import { changeSettings, settings } from "./settings.js";

/** @type {Record<string, string>} */
export const ACTION_NAMES = {
  left: "left",
  right: "right",
  rotate: "rotate",
  ccw: "counter-clockwise",
  flip: "half turn",
  down: "soft drop",
  drop: "hard drop",
  hold: "hold",
  undo: "undo",
  hint: "hint",
  one: "pick 1",
  two: "pick 2",
  three: "pick 3",
  pause: "pause",
  restart: "restart",
  quit: "leave",
  mute: "mute",
};
/** @type {Record<string, string>} */
const US_KEYS = {
  Slash: "/",
  Quote: "'",
  Semicolon: ";",
  ArrowLeft: "←",
  ArrowRight: "→",
  ArrowUp: "↑",
  ArrowDown: "↓",
  Escape: "Esc",
  ShiftLeft: "Shift",
  ShiftRight: "Right Shift",
};

let presetForRules = "quiz";
/** Each key has one action. @type {Map<string, string>} */
const actions = new Map();

/** @param {string | null} rules */
export function followRules(rules) {
  const preset = PRESET_FOR_RULES[rules ?? ""] ?? "quiz";
  if (preset === presetForRules) return;
  presetForRules = preset;
  dispatchEvent(new Event("lookchange"));
}

/** @param {KeyboardEvent} event */
export function actionOfKey({ code, key, shiftKey }) {
  const byPlace = actions.get(code) ?? actions.get(code.replace("Numpad", "Digit"));
  // To someone who plays with Shift, Shift and / is not a question mark.
  if (byPlace && shiftKey && (actions.has("ShiftLeft") || actions.has("ShiftRight")))
    return byPlace;
  return actions.get(key.toLowerCase()) ?? byPlace;
}

/** @param {string} action */
export function keysOf(action) {
  return [...actions.keys()].filter((key) => actions.get(key) === action);
}

/** Give an action one key in place of another. @param {string} action */
export function rebind(action, oldKey = "", newKey = "") {
  const addedKeys = { ...settings.addedKeys };
  const removedKeys = { ...settings.removedKeys };
  delete addedKeys[oldKey];
  if (oldKey) removedKeys[oldKey] = action;
  if (newKey) addedKeys[newKey] = action;
  changeSettings({ addedKeys, removedKeys });
}

/** @param {string} key */
export function labelOf(key) {
  if (key.startsWith("Digit")) return key.slice(-1); // Every layout prints the digits.
  const text = typedBy(key);
  return text.length === 1 && text !== "ß" ? text.toUpperCase() : text;
}

function bind() {
  const preset = PRESETS[settings.preset] ?? PRESETS[presetForRules];
  const pairs = Object.entries(settings.addedKeys);
  for (const [action, keys] of Object.entries({ ...DEFAULT_KEYS, ...preset, mute: ["KeyM"] })) {
    for (const key of keys) {
      if (settings.removedKeys[key] !== action) pairs.push([key, action]);
    }
  }
  actions.clear();
  for (const [key, action] of pairs) {
    if (![...actions.keys()].some((taken) => isSameKey(key, taken))) actions.set(key, action);
  }
}

/** @param {string} one @param {string} other */
function isSameKey(one, other) {
  const hasCharacter = one.length === 1 || other.length === 1;
  return hasCharacter ? labelOf(one) === labelOf(other) : one === other;
}

/** @param {string} code */
function typedBy(code) {
  return settings.typed[code] ?? typedOn(presentLayout(), code);
}

/** @param {string} layout @param {string} code */
function typedOn(layout, code) {
  return LAYOUTS[layout]?.[code] ?? US_KEYS[code] ?? code.replace(/^Key./, code[3]?.toLowerCase());
}

/** Until a key shows otherwise, the layout is guessed from the browser's language. */
function presentLayout() {
  if (settings.layout) return settings.layout;
  if (/^(de|cs|sk|hu|sl|hr)\b|-CH/.test(navigator.language)) return "qwertz";
  return /^fr\b(?!-CA)|-BE/.test(navigator.language) ? "azerty" : "qwerty";
}

/** Note what a key types. An unexpected letter often gives the whole layout away. */
function learnFrom(/** @type {KeyboardEvent} */ event) {
  const { code, key = "", target } = event;
  if (key.length !== 1 || !code || /^(Digit|Numpad|Space)/.test(code)) return;
  if (event.shiftKey || event.altKey || event.getModifierState("AltGraph")) return;
  if (target instanceof HTMLInputElement && target.type === "password") return;
  const text = key.toLowerCase();
  if (text === typedBy(code)) return;
  const layout = ["qwerty", ...Object.keys(LAYOUTS)].find((each) => typedOn(each, code) === text);
  if (layout && code.startsWith("Key")) changeSettings({ layout, typed: {} });
  else changeSettings({ typed: { ...settings.typed, [code]: text } });
}

/** Only Chromium tells the layout, and only over https or on loopback. */
async function askForLayout() {
  const typed = await /** @type {any} */ (navigator).keyboard?.getLayoutMap();
  if (typed?.size) changeSettings({ typed: Object.fromEntries(typed) });
}

bind();
addEventListener("lookchange", bind);
addEventListener("keydown", learnFrom, { capture: true });
askForLayout().catch(() => {});
