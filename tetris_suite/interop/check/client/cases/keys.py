"""The words that a client sends."""

from functools import partial

from tetris_suite.core.protocol.dialect import LINE_ENDINGS
from tetris_suite.core.protocol.enums import Word
from tetris_suite.core.protocol.messages import PICKS, QUIZ_MOVES, QUIZ_WORDS
from tetris_suite.interop.check.case import (
    BlockedError,
    BrokenRuleError,
    Case,
    Cases,
    Finding,
    NotOfferedError,
    SkipError,
)
from tetris_suite.interop.check.client.harness import KEYS, ClientHarness
from tetris_suite.interop.check.evidence import quoted

CASES = Cases[ClientHarness]()

_PAUSE_BETWEEN_PRESSES = 0.1
_OTHER_KEYS_FOR_LEFT = ("a", "h", "j", "\x1bOD", "\x1b[D")
"""The last two are the left arrow, with curses and without."""


@CASES.add("A key sends a word", tries=2)
def speaks(harness: ClientHarness) -> None:
    """The client sends a word at each key press, whether or not the engine has sent anything since
    the last. So it must wait for the keyboard and the socket together, with select or a thread.
    """
    client = harness.typing(needs_keys=True)
    if client.terminal is None or harness.live_word in PICKS:  # A chooser may pick only once.
        return
    for _ in range(2):
        client.wait(_PAUSE_BETWEEN_PRESSES)
        if not harness.press(client, harness.live_word):
            key = KEYS[harness.live_word].upper()
            raise BrokenRuleError(
                f"The key {key} sent a word, but then nothing when pressed again."
            )


@CASES.add("It sends nothing before the first key", needs=["speaks"])
def greeting(harness: ClientHarness) -> Finding:
    """The quiz has no greeting."""
    harness.typing()
    if harness.needs_dialect_file:
        advice = "Our engine needs --dialect FILE for that, and --write-dialect FILE saves it."
        return Finding.dialect(f"It greets with {quoted(harness.greeting)}. {advice}")
    if harness.greeting:
        return Finding.dialect(f"It greets with {quoted(harness.greeting)}.")
    return Finding()


@CASES.add("Words end in LF", needs=["speaks"])
def line_ending(harness: ClientHarness) -> Finding:
    """The quiz names no line ending. Ours is LF."""
    harness.typing()
    if harness.adopts_ending:
        return Finding("It adopts the engine's line ending.")
    if harness.word_ending == "lf":
        return Finding()
    ending = "end in CRLF" if harness.word_ending == "crlf" else "have no ending"
    return Finding.dialect(f"Its words {ending}.")


@CASES.add("A key needs no Enter", needs=["speaks"], tries=2)
def key_no_enter(harness: ClientHarness) -> None:
    """The client sends a word at each key press. A terminal holds keys back until Enter, unless it
    is put in cbreak mode, as by curses or by Python's tty.setcbreak.
    """
    client = harness.typing()
    if client.terminal is None:
        raise NotOfferedError("With --listen, it has no terminal that the checker can see.")
    if not client.terminal.waits_for_enter:
        return
    # It may leave that mode only while it reads a key.
    client.is_spoilt = True
    client.heard.clear()
    key = KEYS[harness.live_word]
    client.terminal.type((key + key.upper()).encode())
    if not client.wait(harness.target.timeout, until=lambda: client.heard):
        raise BrokenRuleError(f"The key {key.upper()} sends its word only after Enter.")


def _player_key(word: str, harness: ClientHarness) -> None:
    client = harness.typing(needs_keys=True)
    if harness.live_word in PICKS and not _moves_by_other_keys(harness):
        raise NotOfferedError("As started, it is a chooser. Check its player's command too.")
    if client.terminal:
        client = harness.typing()
        _require_word(harness, _id_for_key(word), word, harness.press(client, word))
        return
    # A person may press a key early, or press the wrong one, and is then asked once more.
    said = harness.unasked + client.heard
    for _ in range(2):
        if word.encode() in said:
            return
        said = harness.press(client, word)
        if not said and not client.has_quit:
            raise SkipError("No key was pressed in time.")
    _require_word(harness, _id_for_key(word), word, said)


def _moves_by_other_keys(harness: ClientHarness) -> bool:
    """Tell a player that has the wrong keys from a chooser. Neither sends a word for Z or X."""
    if harness.has_other_keys is None:
        client = harness.typing()
        for key in _OTHER_KEYS_FOR_LEFT:
            harness.target.press(client, key, Word.LEFT)
            client.await_idle()
        harness.has_other_keys = client.wait(0.5, until=lambda: Word.LEFT.encode() in client.heard)
        harness.close()
    return harness.has_other_keys


def _id_for_key(word: str) -> str:
    return f"key-{word.lower()}"


def _case_for_key(word: str) -> Case[ClientHarness]:
    title = f"{KEYS[word].upper()} sends {word}"
    return Case(
        id=_id_for_key(word),
        title=title,
        rule=f"The key {title}: just that word, in capitals, once for each press.",
        run=partial(_player_key, word),
        needs=["speaks"],
        tries=2,
    )


CASES.extend(_case_for_key(word) for word in QUIZ_MOVES)


@CASES.add("1, 2 and 3 send ONE, TWO and THREE", needs=["speaks"], tries=2)
def key_picks(harness: ClientHarness) -> None:
    """The second player selects with the 1, 2 and 3 keys, and sends ONE, TWO or THREE."""
    client = harness.typing(needs_keys=True)
    if client.terminal is None:
        raise SkipError("With --listen, only the player's keys are asked for. Use --cmd.")
    for word in PICKS:
        client.is_spoilt = True  # It may now be a chooser, and the next case needs it as it starts.
        said = harness.press(client, word, seconds=0.5)
        if not said and not client.has_crashed:
            # A client may allow only one pick for each offer, so a fresh one is tried too.
            client = harness.choosing()
            client.is_spoilt = True
            said = harness.press(client, word, seconds=1)
            if not said and word == PICKS[0]:
                harness.close()
                advice = "Check its chooser's command too."
                raise NotOfferedError(f"As started, it takes no picks. {advice}")
        _require_word(harness, "key-picks", word, said)


def _require_word(harness: ClientHarness, case_id: str, word: str, said: bytes) -> None:
    """Fail the case unless the key sent its word, or block it if another key was wrong alike."""
    if said.strip() == word.encode():
        return
    client = harness.client
    if not (client and client.has_quit):
        cause = harness.causes.setdefault(kind_of_mistake(word, said), case_id)
        if cause != case_id:
            raise BlockedError(cause)
    sent = quoted(said) if said else "nothing"
    wanted = quoted(word.encode() + LINE_ENDINGS[harness.word_ending or "lf"])
    raise BrokenRuleError(f"The key {KEYS[word].upper()} sent {sent}, not {wanted}.")


def kind_of_mistake(word: str, said: bytes) -> str:
    """Say how `said` differs from the word. One slip makes each key's word differ alike."""
    text = said.decode("latin-1").strip().upper()
    if not text:
        return "no word"
    if word in text:
        return "the word, badly written"
    if text in QUIZ_WORDS:
        return "another key's word"
    if text == KEYS[word].upper():
        return "the key itself"
    return "an unknown word"
