// What the browser remembers: for this tab, or for good. It may refuse to, in private browsing.

/** @typedef {"sessionStorage" | "localStorage"} Area */

/** @type {Map<string, string | null>} */
const unsaved = new Map();

/** Two games may share a host, under different paths. @param {string} name */
const keyOf = (name) => `tetris ${new URL(".", location.href).pathname} ${name}`;

/** @param {Area} area @param {string} name */
export function recall(area, name) {
  try {
    return window[area].getItem(keyOf(name));
  } catch {
    return unsaved.get(area + name) ?? null;
  }
}

/** @param {Area} area @param {string} name @param {string | null} value */
export function remember(area, name, value) {
  try {
    if (value === null) window[area].removeItem(keyOf(name));
    else window[area].setItem(keyOf(name), value);
  } catch {
    unsaved.set(area + name, value);
  }
}

/** This tab's own name comes first, as two people may have a tab each. */
export function ownName() {
  return recall("sessionStorage", "name") ?? recall("localStorage", "name") ?? "";
}

/** @param {string} name */
export function rememberName(name) {
  remember("sessionStorage", "name", name);
  remember("localStorage", "name", name);
}

/** A form that is the same however a device spelled a name. The engine has the last word. @param {unknown} name */
export function folded(name) {
  const plain = `${name}`
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[\u2018\u2019]/g, "'");
  return plain.replace(/\s+/g, " ").trim();
}

/**
 * Takes all that is personal or secret out of the address, which may be on a projector or be sent
 * to a friend. The name and the password are remembered. Returns the fields of the fragment.
 */
export function tidyAddress() {
  const fragment = new URLSearchParams(location.hash.slice(1).replaceAll("+", "%2B"));
  const password = fragment.get("password");
  if (password) remember("sessionStorage", "password", password);
  remember("localStorage", "password", null); // The browser may have one from a release that kept it.
  const url = new URL(location.href);
  const name = url.searchParams.get("name")?.trim();
  if (name) rememberName(name);
  url.searchParams.delete("name");
  url.hash = "";
  history.replaceState(null, "", url);
  addEventListener("hashchange", () => location.reload());
  return fragment;
}

/** The host may have renamed the room, to hide a name. @param {string} room */
export function showRoomInAddress(room) {
  const url = new URL(location.href);
  const shown = url.searchParams.get("room");
  if (!shown || folded(shown) === folded(room)) return;
  url.searchParams.set("room", room);
  history.replaceState(null, "", url);
}
