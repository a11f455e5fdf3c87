"""Define the themes, and turn colours into prompt_toolkit's styles.

No theme sets a background, so that the game sits on the terminal's own.
"""

import re
from collections.abc import Mapping
from colorsys import rgb_to_hsv
from functools import cache
from typing import NamedTuple

from tetris_suite.base.setting_types import did_you_mean, plain_name


class Theme(NamedTuple):
    """A theme has a colour for each thing on the screen. An empty one is the terminal's own."""

    shapes: Mapping[str, str]
    frame: str = "#808080"
    grid: str = "#6c6c6c"
    accent: str = "#0087d7"
    alert: str = "#d75f00"
    patterned: bool = False
    """Whether S and J are hatched, to tell them from Z and L without their colours."""


_SHAPES = "IOTSZLJ"


def _shapes(colours: str) -> dict[str, str]:
    return dict(zip(_SHAPES, colours.split(), strict=True))


THEMES = {
    # Middle tones of the 256-colour palette, which stand out on both black and white.
    "default": Theme(_shapes("#d70000 #005fff #00afd7 #00af00 #ff5faf #ff8700 #875fff")),
    "modern": Theme(_shapes("#00d7d7 #d7d700 #af00d7 #00d700 #ff0000 #ff8700 #005fff")),
    # Okabe and Ito's palette.
    "colour-blind": Theme(
        _shapes("#d55e00 #0072b2 #cc79a7 #009e73 #f0e442 #e69f00 #56b4e9"), patterned=True
    ),
    "light": Theme(
        _shapes("#af0000 #0000d7 #008787 #008700 #d70087 #af5f00 #5f00af"),
        frame="#585858",
        grid="#b2b2b2",
        accent="#005faf",
        alert="#af0000",
    ),
    "mono": Theme(
        dict.fromkeys(_SHAPES, ""), frame="", grid="", accent="", alert="", patterned=True
    ),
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
