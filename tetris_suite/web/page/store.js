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

/** @type {Record<"password" | "admin", Area>} */
export const AREA_OF = { password: "localStorage", admin: "sessionStorage" };

/** Moves passwords out of the address bar, which may be on a projector. Returns the fragment. */
export function takeFragment() {
  const fields = new URLSearchParams(location.hash.slice(1).replaceAll("+", "%2B"));
  for (const [name, area] of Object.entries(AREA_OF)) {
    if (fields.get(name)) remember(area, name, fields.get(name));
  }
  if (location.hash) history.replaceState(null, "", location.pathname + location.search);
  addEventListener("hashchange", () => location.reload());
  return fields;
}
