import io

import pytest
from prompt_toolkit.output import ColorDepth
from prompt_toolkit.output.vt100 import Vt100_Output
from prompt_toolkit.styles import Style as ToolkitStyle

from tetris_suite.base.text import printable
from tetris_suite.core.protocol.enums import GLYPHS
from tetris_suite.terminal.console.canvas import columns
from tetris_suite.terminal.console.preferences import Preferences
from tetris_suite.terminal.console.style import Style
from tetris_suite.terminal.console.themes import THEMES


@pytest.mark.parametrize("theme", THEMES)
@pytest.mark.parametrize("bits", [1, 4, 8, 24])
def test_the_seven_shapes_look_different(theme, bits):
    def look(shape):
        colour, text, *_ = style.block(shape, GLYPHS)
        stream = io.StringIO()
        attributes = ToolkitStyle([]).get_attrs_for_style_str(colour)
        output = Vt100_Output(stream, lambda: None)
        output.set_attributes(attributes, ColorDepth(f"DEPTH_{bits}_BIT"))
        output.flush()
        return stream.getvalue(), text

    style = Style(Preferences.of({"theme": theme}), True, bits)
    assert len({look(shape) for shape in GLYPHS}) == 7


@pytest.mark.parametrize("name", ["👩\u200d💻 ann", "❤\ufe0f\u200d🔥", "می\u200cرود", "राधा"])
def test_a_name_with_joined_characters_is_shown_as_typed(name):
    assert "".join(text for _, text in columns([("", name)])) == name


def test_a_joiner_that_joins_nothing_and_other_format_characters_are_not_hidden():
    assert printable("a\u200db\u202ec") == "a?b?c"
