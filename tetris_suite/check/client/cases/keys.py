"""The words that a client sends."""

from tetris_suite.check.case import (
    DIALECT,
    PASS,
    PASSED,
    BrokenRuleError,
    Cases,
    Finding,
    SkipError,
)
from tetris_suite.check.client.harness import KEYS, ClientBench
from tetris_suite.check.evidence import quoted
from tetris_suite.protocol.messages import PICKS

CASES = Cases[ClientBench]()

_TIMES_TO_ASK = 2


@CASES.add("A key sends a word")
def speaks(bench: ClientBench) -> Finding:
    """The client will send the server commands on each keypress."""
    terminal = bench.playing().terminal
    if terminal and terminal.waits_for_enter:
        return Finding(DIALECT, "It reads a key only after Enter.")
    return PASSED


@CASES.add("It sends nothing before the first key", needs=["speaks"])
def greeting(bench: ClientBench) -> Finding:
    """The quiz has no greeting."""
    bench.playing()
    return (
        Finding(DIALECT, f"It greets with {quoted(bench.greeting)}.") if bench.greeting else PASSED
    )


@CASES.add("Words end in LF", needs=["speaks"])
def line_ending(bench: ClientBench) -> Finding:
    """The quiz names no line ending. Ours is LF."""
    bench.playing()
    if bench.eol == "lf":
        return Finding(PASS, "It takes up the engine's ending." * bench.adapts)
    if bench.eol == "crlf":
        return Finding(DIALECT, "Its words end in CRLF.")
    return Finding(
        DIALECT, "Its words have no ending." + " It quits at one." * bench.quits_at_line_ending
    )


@CASES.add("Z sends LEFT", needs=["speaks"], sightings=2)
def key_left(bench: ClientBench) -> Finding:
    """The default key for left is Z, and its command is LEFT."""
    return _player_key(bench, "LEFT")


@CASES.add("X sends RIGHT", needs=["speaks"], sightings=2)
def key_right(bench: ClientBench) -> Finding:
    """The default key for right is X, and its command is RIGHT."""
    return _player_key(bench, "RIGHT")


@CASES.add("/ sends DOWN", needs=["speaks"], sightings=2)
def key_down(bench: ClientBench) -> Finding:
    """The default key for down is /, and its command is DOWN."""
    return _player_key(bench, "DOWN")


@CASES.add("' sends ROTATE", needs=["speaks"], sightings=2)
def key_rotate(bench: ClientBench) -> Finding:
    """The default key for rotate is ', and its command is ROTATE."""
    return _player_key(bench, "ROTATE")


@CASES.add("1, 2 and 3 send ONE, TWO and THREE", needs=["speaks"], sightings=2)
def key_picks(bench: ClientBench) -> Finding:
    """The second player selects with the 1, 2 and 3 keys, and sends ONE, TWO or THREE."""
    visit = bench.playing()
    if not visit.terminal:
        raise SkipError("With --listen, only the player's keys are asked for.")
    for word in PICKS:
        # A client may allow only one pick for each offer, so a fresh one is tried too.
        said = bench.press(visit, word, 0.5) or bench.press(visit := bench.choosing(), word, 1)
        if not said and word == PICKS[0]:
            bench.dismiss()
            raise SkipError("As started, it takes no picks. Check its chooser's command too.")
        _require_word(bench, word, said)
    bench.dismiss()
    return PASSED


def _player_key(bench: ClientBench, word: str) -> Finding:
    visit = bench.playing()
    if bench.live_word in PICKS:
        raise SkipError("As started, it is a chooser. Check its player's command too.")
    if visit.terminal:
        _require_word(bench, word, bench.press(visit, word))
        return PASSED
    # A person may press a key early, or press the wrong one.
    said = bench.unasked + visit.heard
    for _ in range(_TIMES_TO_ASK):
        if word.encode() in said:
            return PASSED
        if not (said := bench.press(visit, word)) and not visit.has_quit:
            raise SkipError("No key was pressed in time.")
    _require_word(bench, word, said)
    return PASSED


def _require_word(bench: ClientBench, word: str, said: bytes) -> None:
    if said.strip() != word.encode():
        sent = quoted(said) if said else "nothing"
        wanted = quoted(bench.line(word.encode()))
        raise BrokenRuleError(f"The key {KEYS[word].upper()} sent {sent}, not {wanted}.")
