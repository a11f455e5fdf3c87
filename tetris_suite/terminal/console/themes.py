"""Define the themes, and turn colours into prompt_toolkit's styles.

No theme sets a background, so that the game sits on the terminal's own.
"""

import re
from collections.abc import Mapping
from colorsys import rgb_to_hsv
from functools import cache
from typing import NamedTuple

from tetris_suite.base.setting_types import did_you_mean, plain_name
from tetris_suite.screens.themes import SHAPE_COLOURS


class Theme(NamedTuple):
    """A theme has a colour for each thing on the screen. An empty one is the terminal's own."""

    shapes: Mapping[str, str]
    frame: str = "#808080"
    grid: str = "#6c6c6c"
    accent: str = "#0087d7"
    alert: str = "#d75f00"
    patterned: bool = False
    """Whether S and J are hatched, to tell them from Z and L without their colours."""


THEMES = {
    "default": Theme(SHAPE_COLOURS["default"]),
    "modern": Theme(SHAPE_COLOURS["modern"]),
    "colour-blind": Theme(SHAPE_COLOURS["colour-blind"], patterned=True),
    "light": Theme(
        SHAPE_COLOURS["light"], frame="#585858", grid="#b2b2b2", accent="#005faf", alert="#af0000"
    ),
    "mono": Theme(SHAPE_COLOURS["mono"], frame="", grid="", accent="", alert="", patterned=True),
}

_HUES = ("red", "yellow", "green", "cyan", "blue", "magenta")
"""A terminal with few colours has these hues, which are in their order round the colour wheel."""
_GREY_SATURATION = 0.2
_SHADE_PERCENT = 70
_NAMED = {
    "black": "ansiblack",
    "red": "ansired",
    "green": "ansigreen",
    "yellow": "ansiyellow",
    "blue": "ansiblue",
    "magenta": "ansimagenta",
    "cyan": "ansicyan",
    "white": "ansiwhite",
    "grey": "#808080",
    "gray": "#808080",
    "orange": "#ff8700",
    "purple": "#875fff",
    "pink": "#ff5faf",
    "brown": "#af5f00",
}


class Colour:
    """A setting of this kind holds a colour."""

    allowed = "a colour such as #ff8700, or one of " + ", ".join(_NAMED)

    def parse(self, value: object) -> str:
        """Return a colour's name or its hexadecimal form. Raise ValueError for anything else."""
        name = plain_name(str(value))
        if name in _NAMED or re.fullmatch("#([0-9a-f]{3}){1,2}", name):
            return name
        raise ValueError(f"{value!r} is not {self.allowed}{did_you_mean(name, _NAMED)}")


def style_of(colour: str, colour_bits: int) -> str:
    """Return the style that shows this colour on a terminal with this many bits of colour."""
    if colour_bits == 1:
        return ""
    colour = _NAMED.get(colour, colour)
    if colour_bits > 4 or not colour.startswith("#"):
        return colour
    # The bright eight are left out, as many such terminals show them like the other eight.
    hue, saturation, _ = rgb_to_hsv(*_channels(colour))
    if saturation <= _GREY_SATURATION:
        return ""
    nearest = round(hue * len(_HUES)) % len(_HUES)
    return f"ansi{_HUES[nearest]}"


@cache
def shade_of(colour: str) -> str:
    """Return a darker tone of a colour. The terminal's own named colours have none."""
    if not colour.startswith("#"):
        return colour
    darker = bytes(channel * _SHADE_PERCENT // 100 for channel in _channels(colour))
    return f"#{darker.hex()}"


def _channels(colour: str) -> bytes:
    """Return the red, green and blue of `#rrggbb` or `#rgb`."""
    digits = colour.removeprefix("#")
    if len(digits) == 3:
        digits = "".join(digit * 2 for digit in digits)
    return bytes.fromhex(digits)
