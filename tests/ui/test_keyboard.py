import pytest
from hypothesis import given
from hypothesis import strategies as st

from tetris_suite.ui.keyboard import FOCUS_LOST, Key, Keyboard

KITTY = "\x1b[?0u"


def keys(text):
    """The same, whole and byte by byte."""
    data, keyboard = text.encode(), Keyboard()
    whole = Keyboard().feed(data)
    assert [key for byte in data for key in keyboard.feed(bytes([byte]))] == whole
    return whole


@pytest.mark.parametrize(
    ("typed", "names"),
    [
        ("zX/' ", "z x / ' space"),
        ("\x1b[D\x1bOC\x1b[A\x1b[B", "left right up down"),
        ("Яä\r\x03\x1a", "я ä enter c-c c-z"),
        ("\x1b[15~\x1b[H", "f5 home"),
        ("z\x1b[200~q 123\x1b[A\x1b[201~x", "z x"),
    ],
)
def test_keys(typed, names):
    assert [key.name for key in keys(typed)] == names.split()


@pytest.mark.parametrize(
    "sequence",
    [
        *("\x1b[123;1z", "\x1b[?1;2c", "\x1b[<0;12;3M", "\x1b[M 12", "\x1b[1;5D", "\x1b[?2026;2$y"),
        *("\x1b]11;rgb:1/2/3\x07", "\x1bP1$r2 q\x1b\\", "\x1b_Gi=1\x1b\\", "\x1bq", "\x1b(1"),
        *("\x1bO2q", "\x1b[49;1u", "\x1b\x1b[3;9~", "\x1b[12\x1b[321x"),
    ],
)
def test_unknown_sequences_do_nothing(sequence):
    assert keys(sequence + "z") == [Key("z")]


def test_a_lone_escape_is_a_key_once_nothing_follows():
    keyboard = Keyboard()
    assert keyboard.feed(b"\x1b") == []
    assert keyboard.timeout == 0.05
    assert keyboard.flush_partial() == [Key("escape")]
    assert keyboard.timeout is None


@pytest.mark.parametrize(
    ("sequence", "key"),
    [
        ("\x1b[122u", Key("z", "press", "122u")),
        ("\x1b[122;1:2u", Key("z", "repeat", "122u")),
        ("\x1b[122;65:3u", Key("z", "release", "122u")),
        ("\x1b[47:63;2;63u", Key("?", "press", "47u")),
        ("\x1b[1;129:3D", Key("left", "release", "1D")),
        ("\x1b[D", Key("left", "press", "1D")),
        ("\x1b[32;;32u", Key("space", "press", "32u")),
        ("\x1b[99;5u", Key("c-c", "press", "99u")),
        ("\x1b[1089::99;5u", Key("c-c", "press", "1089u")),
        ("\x1b[57400;129u", Key("1", "press", "57400u")),
        ("\x1b[O", Key(FOCUS_LOST)),
    ],
)
def test_kitty_keys(sequence, key):
    assert keys(KITTY + sequence) == [key]


def test_kitty_modifiers_and_their_chords_are_no_keys():
    assert keys(KITTY + "\x1b[57441;2u\x1b[113;3u\x1b[105;5u") == []


def test_a_terminal_without_releases_is_not_trusted_to_send_them():
    assert keys("\x1b[?1u\x1b[122u") == [Key("z")]


@given(
    st.lists(st.sampled_from([*"\x1b[O]P;:?123u~DM$\\ z\x07", "200~", "201~", KITTY, "9999999"]))
)
def test_any_input_is_read_without_fault(parts):
    keyboard = Keyboard()
    read = [
        key for part in parts for key in keyboard.feed(part.encode())
    ] + keyboard.flush_partial()
    assert all(key.name.isprintable() for key in read)
    assert [key.name for key in keyboard.feed(b"x")] == ["x"]
