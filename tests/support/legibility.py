"""Finds the texts of a page that are clipped, covered, off the screen or too small to read."""

from pathlib import Path

SIZES = ((320, 480), (640, 280), (960, 1000), (1280, 720))
_FIND_FAULTS = Path(__file__).with_suffix(".js").read_text()


def unreadable(tab, *, smallest=12):
    """Describe each such text. A whole page or a dialog may be scrolled up and down to find it."""
    return tab.page.evaluate(_FIND_FAULTS, smallest)


def unreadable_at_each_size(tab, sizes=SIZES, **rules):
    """Do the same in a window of each of these sizes."""
    faults = []
    for width, height in sizes:
        tab.page.set_viewport_size({"width": width, "height": height})
        faults += [f"{width}x{height}: {fault}" for fault in unreadable(tab, **rules)]
    return faults
