// Lists each text on the page that cannot be read, with the reason. `legibility.py` runs this.
async (smallest) => {
  document.documentElement.style.opacity = 0; // Painting would take most of the time.
  // A resize is observed in one frame, and drawn in the next, which may resize something else.
  for (let frame = 0; frame < 3; frame++) await new Promise(requestAnimationFrame);

  const isTransparent = (colour) => colour === "rgba(0, 0, 0, 0)";
  const hasBackground = (element) => !isTransparent(getComputedStyle(element).backgroundColor);
  const holds = (outer, inner) =>
    inner.left >= outer.left - 1 && inner.right <= outer.right + 1 &&
    inner.top >= outer.top - 1 && inner.bottom <= outer.bottom + 1;
  const overlap = (a, b) =>
    a.left < b.right - 1 && b.left < a.right - 1 && a.top < b.bottom - 1 && b.top < a.bottom - 1;

  /** An element and those around it, up to one that the window places. */
  function* boxesAround(element) {
    for (let box = element; box; box = box.parentElement) {
      yield box;
      if (getComputedStyle(box).position === "fixed") return;
    }
  }

  /** The rectangles of a text's letters, without the font's room above and below them. */
  function linesOf(text) {
    const range = new Range();
    range.selectNodeContents(text);
    const lines = [...range.getClientRects()].filter(({ width }) => width > 1);
    return lines.map(({ x, y, width, height }) => new DOMRect(x, y + height / 5, width, height * 0.6));
  }

  /** Scroll up or down to a text, as far as a visitor could. */
  function scrollTo(text) {
    const scroller = [...boxesAround(text.parentElement)].find(
      (box) => box === document.scrollingElement || /auto|scroll/.test(getComputedStyle(box).overflowY),
    );
    if (!scroller?.matches("html, dialog")) return;
    const top = scroller === document.scrollingElement ? 0 : scroller.getBoundingClientRect().top;
    scroller.scrollTop += linesOf(text)[0].top - top - scroller.clientHeight / 3;
  }

  /** A notice is meant to cover the boards, unless it is a countdown. */
  const mayCover = (cover, element) => {
    const notice = cover.closest(".stage .notice:not([data-kind=countdown])");
    return Boolean(notice && !notice.contains(element) && element.closest(".stage"));
  };

  function isCovered(element, line) {
    const y = line.top + line.height / 2;
    return [line.left + 2, line.left + line.width / 2, line.right - 2].some((x) => {
      for (const above of document.elementsFromPoint(x, y)) {
        if (above.contains(element) || mayCover(above, element)) return false;
        if (hasBackground(above)) return true;
      }
      return false;
    });
  }

  function faultOf(text) {
    const element = text.parentElement;
    const size = parseFloat(getComputedStyle(element).fontSize);
    if (size < smallest) return `is only ${size} px`;
    scrollTo(text);
    const boxes = [...boxesAround(element)].filter((box) => !box.matches("html, body"));
    const clippers = boxes.filter((box) => getComputedStyle(box).overflow !== "visible");
    const panel = boxes.find(hasBackground);
    for (const line of linesOf(text)) {
      if (!holds(new DOMRect(0, 0, innerWidth, innerHeight), line)) return "is off the screen";
      if (clippers.some((box) => !holds(box.getBoundingClientRect(), line))) return "is clipped";
      if (panel && !holds(panel.getBoundingClientRect(), line)) return "spills out of its box";
      if (isCovered(element, line)) return "is covered";
    }
    return null;
  }

  /** A notice or a sticky heading hides what is under it, which `isCovered` judges. */
  const layerOf = (text) =>
    [...boxesAround(text.parentElement)].find(
      (box) => box.matches(".notice") || getComputedStyle(box).position === "sticky",
    );

  function cross(one, other) {
    if (!one.lines.some((line) => other.lines.some((each) => overlap(each, line)))) return false;
    return layerOf(one.text) === layerOf(other.text);
  }

  const root = [...document.querySelectorAll("dialog:modal")].at(-1) ?? document.body;
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  const texts = [];
  while (walker.nextNode()) {
    const text = walker.currentNode;
    const { color, visibility } = getComputedStyle(text.parentElement);
    const isShown = visibility === "visible" && !isTransparent(color) && linesOf(text).length;
    if (text.data.trim() && isShown) texts.push(text);
  }
  if (!texts.length) return ["There is no text"];
  const placed = texts.map((text) => ({ text, lines: linesOf(text) }));
  return placed.flatMap((one) => {
    const { text } = one;
    const crossed = placed.find((other) => other !== one && cross(one, other));
    const fault = faultOf(text) ?? (crossed && `runs into "${crossed.text.data}"`);
    return fault ? [`"${text.data.trim()}" ${fault}`] : [];
  });
}
