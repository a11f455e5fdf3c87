"""The words that a client sends."""

from tetris_suite.check.case import BrokenRuleError, Cases, Finding, SkipError
from tetris_suite.check.client.harness import KEYS, ClientHarness
from tetris_suite.check.evidence import quoted
from tetris_suite.protocol.messages import PICKS

CASES = Cases[ClientHarness]()

_TIMES_TO_ASK = 2


@CASES.add("A key sends a word")
def speaks(harness: ClientHarness) -> Finding:
    """The client will send the server commands on each keypress."""
    terminal = harness.playing().terminal
    if terminal and terminal.waits_for_enter:
        return Finding.dialect("It reads a key only after Enter.")
    return Finding()


@CASES.add("It sends nothing before the first key", needs=["speaks"])
def greeting(harness: ClientHarness) -> Finding:
    """The quiz has no greeting."""
    harness.playing()
    greeting = harness.greeting
    return Finding.dialect(f"It greets with {quoted(greeting)}.") if greeting else Finding()


@CASES.add("Words end in LF", needs=["speaks"])
def line_ending(harness: ClientHarness) -> Finding:
    """The quiz names no line ending. Ours is LF."""
    harness.playing()
    if harness.eol == "lf":
        return Finding("It adopts the engine's line ending." * harness.adapts)
    if harness.eol == "crlf":
        return Finding.dialect("Its words end in CRLF.")
    quits = " It quits at one." * harness.quits_at_line_ending
    return Finding.dialect(f"Its words have no ending.{quits}")


@CASES.add("Z sends LEFT", needs=["speaks"], tries=2)
def key_left(harness: ClientHarness) -> Finding:
    """The default key for left is Z, and its command is LEFT."""
    return _player_key(harness, "LEFT")


@CASES.add("X sends RIGHT", needs=["speaks"], tries=2)
def key_right(harness: ClientHarness) -> Finding:
    """The default key for right is X, and its command is RIGHT."""
    return _player_key(harness, "RIGHT")


@CASES.add("/ sends DOWN", needs=["speaks"], tries=2)
def key_down(harness: ClientHarness) -> Finding:
    """The default key for down is /, and its command is DOWN."""
    return _player_key(harness, "DOWN")


@CASES.add("' sends ROTATE", needs=["speaks"], tries=2)
def key_rotate(harness: ClientHarness) -> Finding:
    """The default key for rotate is ', and its command is ROTATE."""
    return _player_key(harness, "ROTATE")


@CASES.add("1, 2 and 3 send ONE, TWO and THREE", needs=["speaks"], tries=2)
def key_picks(harness: ClientHarness) -> None:
    """The second player selects with the 1, 2 and 3 keys, and sends ONE, TWO or THREE."""
    client = harness.playing()
    if not client.terminal:
        raise SkipError("With --listen, only the player's keys are asked for.")
    for word in PICKS:
        # A client may allow only one pick for each offer, so a fresh one is tried too.
        said = harness.press(client, word, 0.5) or harness.press(
            client := harness.choosing(), word, 1
        )
        if not said and word == PICKS[0]:
            harness.disconnect()
            raise SkipError("As started, it takes no picks. Check its chooser's command too.")
        _require_word(harness, word, said)
    harness.disconnect()


def _player_key(harness: ClientHarness, word: str) -> Finding:
    client = harness.playing()
    if harness.live_word in PICKS:
        raise SkipError("As started, it is a chooser. Check its player's command too.")
    if client.terminal:
        _require_word(harness, word, harness.press(client, word))
        return Finding()
    # A person may press a key early, or press the wrong one.
    said = harness.unasked + client.heard
    for _ in range(_TIMES_TO_ASK):
        if word.encode() in said:
            return Finding()
        if not (said := harness.press(client, word)) and not client.has_quit:
            raise SkipError("No key was pressed in time.")
    _require_word(harness, word, said)
    return Finding()


def _require_word(harness: ClientHarness, word: str, said: bytes) -> None:
    if said.strip() != word.encode():
        sent = quoted(said) if said else "nothing"
        wanted = quoted(harness.line(word.encode()))
        raise BrokenRuleError(f"The key {KEYS[word].upper()} sent {sent}, not {wanted}.")
