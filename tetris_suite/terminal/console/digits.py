"""Draws numbers large."""

from tetris_suite.terminal.console.canvas import Line
from tetris_suite.terminal.console.style import Style
from tetris_suite.terminal.console.tiles import SMALL, USUAL, half_blocks

_CHARACTERS = "0123456789:."
_FONT = (
    "### .#. ### ### #.# ### ### ### ### ### . .",
    "#.# ##. ..# ..# #.# #.. #.. ..# #.# #.# # .",
    "#.# .#. ### ### ### ### ### ..# ### ### . .",
    "#.# .#. #.. ..# ..# ..# #.# ..# #.# ..# # .",
    "### ### ### ### ..# ### ### ..# ### ### . #",
)


def large_number(style: Style, text: str, width: int, size: int = USUAL) -> list[Line]:
    """Five lines high, or three if `size` is small. Empty if it cannot be drawn in this width."""
    if not (text and set(text) <= set(_CHARACTERS)) or (size == SMALL and style.ascii):
        return []
    rows = [".".join(row.split()[_CHARACTERS.index(c)] for c in text) for row in _FONT]
    if len(rows[0]) * size > width:
        return []
    if size == SMALL:
        pixels = [["" if c == "#" else None for c in row] for row in ("." * len(rows[0]), *rows)]
        halves = (map(half_blocks, *pixels[y : y + 2]) for y in (0, 2, 4))
        rows = ["".join(character for _, character in line) for line in halves]
    else:
        rows = [row.replace(".", "  ").replace("#", "HH" if style.ascii else "██") for row in rows]
    return [[(style.accent, row)] for row in rows]
