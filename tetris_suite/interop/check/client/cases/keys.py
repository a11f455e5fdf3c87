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
    terminal = harness.playing(needs_keys=True).terminal
    if terminal and terminal.waits_for_enter:
        return Finding.dialect("It reads a key only after Enter.")
    return Finding()


@CASES.add("It sends nothing before the first key", needs=["speaks"])
def greeting(harness: ClientHarness) -> Finding:
    """The quiz has no greeting."""
    harness.playing()
    if harness.greeting:
        return Finding.dialect(f"It greets with {quoted(harness.greeting)}.")
    return Finding()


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
        _require_word(harness, word, harness.press(client, word))
        return
    # A person may press a key early, or press the wrong one, and is then asked once more.
    said = harness.unasked + client.heard
    for _ in range(2):
        if word.encode() in said:
            return
        said = harness.press(client, word)
        if not said and not client.has_quit:
            raise SkipError("No key was pressed in time.")
    _require_word(harness, word, said)


def _case_for_key(word: str) -> Case[ClientHarness]:
    title = f"{KEYS[word].upper()} sends {word}"
    return Case(
        id=f"key-{word.lower()}",
        title=title,
        rule=f"With the default keys, {title}.",
        run=partial(_player_key, word),
        needs=["speaks"],
        tries=2,
    )


CASES.extend(_case_for_key(word) for word in QUIZ_MOVES)


@CASES.add("1, 2 and 3 send ONE, TWO and THREE", needs=["speaks"], tries=2)
def key_picks(harness: ClientHarness) -> None:
    """The second player selects with the 1, 2 and 3 keys, and sends ONE, TWO or THREE."""
    client = harness.playing(needs_keys=True)
    if client.terminal is None:
        raise SkipError("With --listen, only the player's keys are asked for. Use --cmd.")
    try:
        for word in PICKS:
            said = harness.press(client, word, seconds=0.5)
            if not said:
                # A client may allow only one pick for each offer, so a fresh one is tried too.
                client = harness.choosing()
                said = harness.press(client, word, seconds=1)
            if not said and word == PICKS[0]:
                raise SkipError("As started, it takes no picks. Check its chooser's command too.")
            _require_word(harness, word, said)
    finally:
        client.wire.close()  # It may now be a chooser, and the next case needs it as it starts.


def _require_word(harness: ClientHarness, word: str, said: bytes) -> None:
    if said.strip() != word.encode():
        sent = quoted(said) if said else "nothing"
        wanted = quoted(harness.line(word.encode()))
        raise BrokenRuleError(f"The key {KEYS[word].upper()} sent {sent}, not {wanted}.")
