import pytest
from hypothesis import given
from hypothesis import strategies as st

from tetris_suite.terminal.console.keyboard import Key, Keyboard

KITTY = "\x1b[?31u"


def keys(text):
    """The same, whole and byte by byte."""
    data, keyboard = text.encode(), Keyboard()
    whole = Keyboard().feed(data, 0)
    assert [key for byte in data for key in keyboard.feed(bytes([byte]), 0)] == whole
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
    assert keyboard.feed(b"\x1b", 0) == []
    assert keyboard.deadline == 0.05
    assert keyboard.wake(0.05) == [Key("escape")]
    assert keyboard.deadline is None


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
        ("\x1b[1103::122u", Key("я", "press", "1103u", "z")),
        ("\x1b[97::113u", Key("a", "press", "97u")),
    ],
)
def test_kitty_keys(sequence, key):
    assert keys(KITTY + sequence) == [key]


def test_kitty_modifiers_and_their_chords_are_no_keys():
    assert keys(KITTY + "\x1b[57441;2u\x1b[113;3u\x1b[105;5u") == []


@pytest.mark.parametrize("flags", [0, 1, 29])
def test_a_terminal_without_releases_is_not_trusted_to_send_them(flags):
    assert keys(f"\x1b[?{flags}u\x1b[122u\x1b[D") == [Key("z"), Key("left")]


def test_a_press_of_a_key_that_is_down_is_a_repeat():
    read = keys(KITTY + "\x1b[32;;32u" * 3 + "\x1b[32;1:3u\x1b[32;;32u")
    assert [key.kind for key in read] == ["press", "repeat", "repeat", "release", "press"]


@pytest.mark.parametrize("ending", ["\x1b[63;2:3u", "\x1b[47;5:3u", "\x1b[O"])
def test_a_key_is_released_whatever_the_modifiers_or_the_focus(ending):
    released = [key.physical for key in keys(f"{KITTY}\x1b[47u{ending}") if key.kind == "release"]
    assert "47u" in released


def test_a_key_whose_release_is_lost_does_not_stick():
    keyboard = Keyboard()
    keyboard.feed(f"{KITTY}\x1b[122u".encode(), 0)
    keyboard.feed(b"\x1b[122;1:2u", 2)
    assert keyboard.wake(4.9) == []
    assert keyboard.wake(keyboard.deadline) == [Key("", "release", "122u")]


@pytest.mark.parametrize("chord", "X]P^_[O(q1")
@pytest.mark.parametrize("gap", [0.01, 0.2, 5])
def test_an_alt_chord_costs_one_key_at_most(chord, gap):
    keyboard = Keyboard()
    assert keyboard.feed(f"\x1b{chord}".encode(), 0) == []
    read = [key.name for n, c in enumerate("zx/z", 1) for key in keyboard.feed(c.encode(), n * gap)]
    read += [key.name for key in keyboard.wake(60)]
    assert read[-3:] == ["x", "/", "z"]


@pytest.mark.parametrize(
    "sequence", ["\x1b[123;1z", "\x1b[?1;2c", "\x1b]11;rgb:1/2/3\x07", "\x1b[200~q 1\x1b[201~"]
)
@pytest.mark.parametrize("gap", [0.02, 0.3, 1.5])
def test_no_part_of_a_sequence_is_a_key_however_the_link_splits_it(sequence, gap):
    for cut in range(1, len(sequence)):
        keyboard, data = Keyboard(), sequence.encode()
        read = (
            keyboard.feed(data[:cut], 0)
            + keyboard.wake(gap)
            + keyboard.feed(data[cut:] + b"z", gap)
        )
        assert [key.name for key in read if key.name != "escape"] == ["z"], cut


@pytest.mark.slow
@given(
    st.lists(st.sampled_from([*"\x1b[O]P;:?123u~DM$\\ z\x07", "200~", "201~", KITTY, "9999999"]))
)
def test_any_input_is_read_without_fault(parts):
    keyboard = Keyboard()
    read = [key for part in parts for key in keyboard.feed(part.encode(), 0)] + keyboard.wake(60)
    assert all(key.name.isprintable() for key in read)
    assert [key.name for key in keyboard.feed(b"x", 60) + keyboard.wake(61)] == ["x"]


@pytest.mark.parametrize("kitty", ["", KITTY])
@pytest.mark.parametrize(
    "sequence", ["\x1b[1;5D", "\x1bOP", "\x1b[57441;1:3u", "\x1b]1;2\x07", "\x1b[200~a zq\x1b[201~"]
)
@pytest.mark.parametrize("stall", [0.6, 2.2, 60])
def test_a_sequence_that_comes_byte_by_byte_with_a_stall_gives_no_other_key(kitty, sequence, stall):
    whole = [key.name for key in keys(kitty + sequence)]
    for stalled in range(1, len(sequence)):
        keyboard, now, read = Keyboard(), 0, []
        keyboard.feed(kitty.encode(), 0)
        for index, byte in enumerate(sequence.encode()):
            now += stall if index == stalled else 0.01
            read += keyboard.wake(now) + keyboard.feed(bytes([byte]), now)
        read += keyboard.wake(now + 1)
        assert [key.name for key in read if key.name != "escape"] == whole, stalled


def test_a_held_key_stays_down_while_another_is_tapped():
    keyboard = Keyboard()
    keyboard.feed(f"{KITTY}\x1b[122u".encode(), 0)
    for second in range(1, 9):
        keyboard.feed(b"\x1b[A\x1b[1;1:3A", second)
        assert keyboard.wake(second + 0.9) == []
