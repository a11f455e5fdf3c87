"""This module has each theme's colours for the shapes, for the console and the page alike."""

_SHAPES = "IOTSZLJ"


def _shapes(colours: str) -> dict[str, str]:
    return dict(zip(_SHAPES, colours.split(), strict=True))


SHAPE_COLOURS = {
    # Middle tones of the 256-colour palette, which stand out on both black and white.
    "default": _shapes("#d70000 #005fff #00afd7 #00af00 #ff5faf #ff8700 #875fff"),
    "modern": _shapes("#00d7d7 #d7d700 #af00d7 #00d700 #ff0000 #ff8700 #005fff"),
    # Okabe and Ito's palette.
    "colour-blind": _shapes("#d55e00 #0072b2 #cc79a7 #009e73 #f0e442 #e69f00 #56b4e9"),
    "light": _shapes("#af0000 #0000d7 #008787 #008700 #d70087 #af5f00 #5f00af"),
    "mono": dict.fromkeys(_SHAPES, ""),
}
"""An empty colour leaves the choice to the screen."""
