// What the browser remembers: in its storage, and in the address bar.

export class Store {
  #area;
  /** A browser may refuse storage, as in private browsing. @type {Map<string, string | null>} */
  #unsaved = new Map();

  /** @param {"sessionStorage" | "localStorage"} area */
  constructor(area) {
    this.#area = area;
  }

  /** @param {string} name */
  get(name) {
    try {
      return window[this.#area].getItem(keyOf(name));
    } catch {
      return this.#unsaved.get(name) ?? null;
    }
  }

  /** @param {string} name @param {string | null} value Null forgets it. */
  set(name, value) {
    try {
      if (value === null) window[this.#area].removeItem(keyOf(name));
      else window[this.#area].setItem(keyOf(name), value);
    } catch {
      this.#unsaved.set(name, value);
    }
  }
}

/** Secrets are kept only here, as the next person may use the same browser. */
export const thisTab = new Store("sessionStorage");
export const allTabs = new Store("localStorage");

export const lobbyUrl = new URL(".", location.href);

/** A key has the path in it, as two gateways may share a host. @param {string} name */
function keyOf(name) {
  return `tetris ${lobbyUrl.pathname} ${name}`;
}

/** Return the visitor's name. This tab's comes first, as two people may have a tab each. */
export function ownName() {
  return thisTab.get("name") ?? allTabs.get("name") ?? "";
}

/** @param {string} name */
export function rememberName(name) {
  thisTab.set("name", name);
  allTabs.set("name", name);
}

/** Spell a name in one way, however a device has typed it. @param {string} name */
export function folded(name) {
  return name
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[\u2018\u2019]/g, "'")
    .replace(/\s+/g, " ")
    .trim();
}

/**
 * Move the name and the password from the address into storage, as the address may be on a
 * projector or be sent to a friend. Return the fields that followed its `#`.
 */
export function tidyAddress() {
  const url = new URL(location.href);
  // URLSearchParams would read a plus sign as a space.
  const fragment = new URLSearchParams(url.hash.slice(1).replaceAll("+", "%2B"));
  const password = fragment.get("password");
  if (password) thisTab.set("password", password);
  allTabs.set("password", null); // No password may outlast its tab, however it got there.
  const name = url.searchParams.get("name")?.trim();
  if (name) rememberName(name);

  url.searchParams.delete("name");
  url.hash = "";
  history.replaceState(null, "", url);
  addEventListener("hashchange", () => location.reload());
  return fragment;
}

/** Correct the address, as the host may rename a room to hide its name. @param {string} room */
export function showRoomInAddress(room) {
  const url = new URL(location.href);
  const shown = url.searchParams.get("room");
  if (!shown || folded(shown) === folded(room)) return;
  url.searchParams.set("room", room);
  history.replaceState(null, "", url);
}
