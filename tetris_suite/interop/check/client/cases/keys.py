"""The words that a client sends."""

from functools import partial

from tetris_suite.core.protocol.messages import PICKS, QUIZ_MOVES
from tetris_suite.interop.check.case import BrokenRuleError, Case, Cases, Finding, SkipError
from tetris_suite.interop.check.client.harness import KEYS, ClientHarness
from tetris_suite.interop.check.evidence import quoted

CASES = Cases[ClientHarness]()


@CASES.add("A key sends a word")
def speaks(harness: ClientHarness) -> Finding:
    """The client will send the server commands on each keypress."""
    if (terminal := harness.playing(needs_keys=True).terminal) and terminal.waits_for_enter:
        return Finding.dialect("It reads a key only after Enter.")
    return Finding()


@CASES.add("It sends nothing before the first key", needs=["speaks"])
def greeting(harness: ClientHarness) -> Finding:
    """The quiz has no greeting."""
    harness.playing()
    said = harness.greeting
    return Finding.dialect(f"It greets with {quoted(said)}.") if said else Finding()


@CASES.add("Words end in LF", needs=["speaks"])
def line_ending(harness: ClientHarness) -> Finding:
    """The quiz names no line ending. Ours is LF."""
    harness.playing()
    if harness.eol == "lf":
        return Finding(harness.about_eol)
    ending = "end in CRLF" if harness.eol == "crlf" else "have no ending"
    return Finding.dialect(f"Its words {ending}. {harness.about_eol}".strip())


def _player_key(word: str, harness: ClientHarness) -> None:
    client = harness.playing(needs_keys=True)
    if harness.live_word in PICKS:
        raise SkipError("As started, it is a chooser. Check its player's command too.")
    if client.terminal:
        return _require_word(harness, word, harness.press(client, word))
    # A person may press a key early, or press the wrong one, and is then asked once more.
    said = harness.unasked + client.heard
    for _ in range(2):
        if word.encode() in said:
            return None
        if not (said := harness.press(client, word)) and not client.has_quit:
            raise SkipError("No key was pressed in time.")
    return _require_word(harness, word, said)


for _word in QUIZ_MOVES:
    _id, _title = f"key-{_word.lower()}", f"{KEYS[_word].upper()} sends {_word}"
    _rule = f"With the default keys, {_title}."
    CASES.append(Case(_id, _title, _rule, partial(_player_key, _word), ["speaks"], tries=2))


@CASES.add("1, 2 and 3 send ONE, TWO and THREE", needs=["speaks"], tries=2)
def key_picks(harness: ClientHarness) -> None:
    """The second player selects with the 1, 2 and 3 keys, and sends ONE, TWO or THREE."""
    if not (client := harness.playing(needs_keys=True)).terminal:
        raise SkipError("With --listen, only the player's keys are asked for. Use --cmd.")
    try:
        for word in PICKS:
            # A client may allow only one pick for each offer, so a fresh one is tried too.
            if not (said := harness.press(client, word, 0.5)):
                said = harness.press(client := harness.choosing(), word, 1)
            if not said and word == PICKS[0]:
                raise SkipError("As started, it takes no picks. Check its chooser's command too.")
            _require_word(harness, word, said)
    finally:
        client.wire.close()  # It may now be a chooser, and the next case needs it as it starts.


def _require_word(harness: ClientHarness, word: str, said: bytes) -> None:
    if said.strip() != word.encode():
        sent, wanted = quoted(said) if said else "nothing", quoted(harness.line(word.encode()))
        raise BrokenRuleError(f"The key {KEYS[word].upper()} sent {sent}, not {wanted}.")
