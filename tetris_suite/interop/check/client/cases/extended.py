"""A client that answers the capability marker, and what any other must do about it."""

import re
from itertools import count
from typing import NamedTuple

from tetris_suite.core.protocol.diffs import MARKER, cell_name
from tetris_suite.core.protocol.enums import Role
from tetris_suite.interop.check.case import (
    BlockedError,
    BrokenRuleError,
    Cases,
    NotOfferedError,
    SkipError,
)
from tetris_suite.interop.check.client import screen_compare as compare
from tetris_suite.interop.check.client.cases.keys import kind_of_mistake
from tetris_suite.interop.check.client.connection import ClientConnection
from tetris_suite.interop.check.client.harness import SQUARE, ClientHarness
from tetris_suite.interop.check.client.screen import lines_of
from tetris_suite.interop.check.client.screen_compare import LOW, TIMEOUT, changes_board, draw, tell
from tetris_suite.interop.check.evidence import quoted
from tetris_suite.interop.check.logged_socket import changes

CASES = Cases[ClientHarness]()

_FIELDS = rb"( [a-z0-9-]+=([!-$&-~]|%[0-9A-Fa-f]{2})*)*\r?\n"
_HELLO = re.compile(rb"HELLO [1-9]\d*(?=.* role=(player|chooser|spectator)\s)" + _FIELDS)
_LONGEST_HELLO = 1024
_OFFER_IDS = count(902)


class _Counts(NamedTuple):
    score: int
    rows: int
    level: int

    def status(self, phase: str = "playing") -> str:
        counts = f"score={self.score} rows={self.rows} level={self.level}"
        return f"STATUS phase={phase} {counts} pieces=900 period=1000"


# No screen has these numbers for any other reason.
_OLD = _Counts(score=517, rows=263, level=27)
_NEW = _Counts(score=948, rows=384, level=39)
_LABELS = {"score": "score", "lines": "lines|rows", "level": "level"}
"""For each count, in order, this has our name for it and the words that a screen may have."""


@CASES.add("It sends no HELLO without the marker", needs=["speaks"])
def ext_no_hello(harness: ClientHarness) -> None:
    """Send HELLO only after the capability marker."""
    said = harness.press(harness.playing(), harness.live_word)
    hello = re.search(rb"HELLO \d.*role=.*", harness.unasked + said)
    if hello:
        raise BrokenRuleError(f"It sent {quoted(hello.group())} unasked.", certain=True)


@CASES.add("It tolerates the marker", needs=["speaks"], tries=2)
def ext_marker(harness: ClientHarness) -> None:
    """A diff may erase a cell that is empty already. Our engine starts with such a diff, the
    capability marker: C10 A10 F10 E10, each with a blank.
    """
    client = harness.fresh()
    client.wire.send(client.line(MARKER))
    if not _hello(client):
        harness.ignores_marker = True
        draw(client, SQUARE, timeout=0)
        harness.require_alive(client, "the marker")


@CASES.add("HELLO has a version and a role", needs=["speaks"], tries=2)
def ext_hello(harness: ClientHarness) -> None:
    """The answer to the marker is a line such as HELLO 1 role=player, of 1,024 bytes at most."""
    hello = _hello(_greeted(harness))
    if not _HELLO.fullmatch(hello) or len(hello.rstrip()) > _LONGEST_HELLO:
        raise BrokenRuleError(f"It sent {quoted(hello)}.")


@CASES.add("The marker may come in parts", needs=["ext-hello", "diff-split"], tries=2)
def ext_split_marker(harness: ClientHarness) -> None:
    """Send HELLO if the first 16 bytes, in however many reads, are the marker."""
    _greeted(harness)  # This skips a client that does not answer even a whole marker.
    client = harness.fresh()
    client.send(client.line(MARKER) + client.line(client.diff_to(SQUARE)), in_parts=True)
    if not _hello(client):
        raise BrokenRuleError("It sent no HELLO after a marker that came in parts.")


@CASES.add(
    "At WELCOME it clears its board, and plays on",
    needs=["ext-hello", "diff-joined"],
    tries=2,
)
def ext_welcome(harness: ClientHarness) -> None:
    """At WELCOME, clear your board. From then on, each command is a line that ends in LF."""
    client = _welcome(harness)
    said = harness.press(client, harness.live_word)
    if not re.search(b"(?m)^" + harness.live_word.encode() + _FIELDS, said):
        if said and (cause := harness.causes.get(kind_of_mistake(harness.live_word, said))):
            raise BlockedError(cause)
        raise BrokenRuleError(f"After WELCOME, the key {harness.pressed[-1]} sent {quoted(said)}.")
    erase_old_cells = "".join(f"{cell_name(cell)} " for cell in LOW)
    if changes_board(client, erase_old_cells):
        raise BrokenRuleError("Cells from before WELCOME stayed on its screen until erased.")


@CASES.add("What it shows of STATUS is right", needs=["ext-welcome"], tries=2)
def ext_status(harness: ClientHarness) -> None:
    """STATUS has the score, the cleared lines as rows, and the level, whenever one changes."""
    if not _shows_new_counts(harness, _welcomed(harness), _NEW.status()):
        raise SkipError("It shows no score, lines or level. Have it show one in plain digits.")


@CASES.add("What it does not know is ignored", needs=["ext-status"], tries=2)
def ext_unknown(harness: ClientHarness) -> None:
    """Ignore unknown verbs and fields, and malformed values. Search no such line for records."""
    client = _welcomed(harness)
    draw(client, LOW)
    hints = [f"HINT cells={cell_name(cell)} turn=2" for cell in LOW]
    if changes_board(client, *hints):
        raise BrokenRuleError("It did not ignore such lines as HINT cells=D02 turn=2.")
    reordered = (
        f"STATUS x-score=1 level={_NEW.level} rows={_NEW.rows} score={_NEW.score} "
        "pieces=901 period=1000 phase=playing\r"
    )
    unknown_verb = "STATUSES score=1 rows=2 level=3 x=" + "x" * 16_000
    malformed = "STATUS phase=playing score=x rows=2 level=3 pieces=900 period=1000"
    _shows_new_counts(harness, client, reordered, unknown_verb, malformed)


@CASES.add("It shows the next piece", needs=["ext-welcome"], tries=2)
def ext_next(harness: ClientHarness) -> None:
    """The interface shows the next piece, which NEXT names."""
    _require_difference(harness, "NEXT", "I", "S")


@CASES.add("A chooser is shown the offer", needs=["ext-welcome"], tries=2)
def ext_offer(harness: ClientHarness) -> None:
    """The chooser's interface shows the three shapes, which OFFER names."""
    if _welcomed(harness).role != Role.CHOOSER:
        raise NotOfferedError("As started, it is the player. Check its chooser's command too.")
    for other in ("Z,O,T", "I,L,T", "I,O,J"):
        _require_difference(harness, "OFFER id={}", "I,O,T", other)


@CASES.add("It does not wait for RANK", needs=["ext-welcome"], tries=2)
def ext_no_rank(harness: ClientHarness) -> None:
    """An engine need not send RANK at game over, and a client must not wait for it."""
    client = _welcomed(harness)
    has_changed = changes(client.screen)
    draws_on = tell(client, "PIECE n=901", _NEW.status(phase="over reason=top-out"))
    if not (draws_on or has_changed() or client.has_quit):
        raise BrokenRuleError("At game over with no RANK, it showed nothing and drew no more.")


def _hello(client: ClientConnection) -> bytes:
    """Wait for the client's HELLO. It is empty if none comes, or only such as `hello there`."""
    client.wait(TIMEOUT, lambda: client.has_quit or re.search(rb"(?i)hello.*\n", client.heard))
    hello = re.search(rb"(?i)hello(?! +[a-z]+\s).*\n?", bytes(client.heard))
    return hello.group() if hello else b""


def _greeted(harness: ClientHarness) -> ClientConnection:
    """Return a fresh client that has answered the marker."""
    if not harness.ignores_marker:
        client = harness.fresh()
        client.wire.send(client.line(MARKER))
        if _hello(client):
            return client
    raise NotOfferedError("It does not answer the capability marker with HELLO.")


def _welcome(harness: ClientHarness) -> ClientConnection:
    """Return a fresh client in a game. Before WELCOME it was sent cells, which it must clear."""
    client = _greeted(harness)
    client.wire.send(client.line(client.diff_to(LOW)))
    client.role = Role.CHOOSER if b"=chooser" in _hello(client) else Role.PLAYER
    client.board = {}
    lines = [
        f"WELCOME 1 role={client.role} room=main width=10 height=20 rules=classic token=t",
        client.diff_to(SQUARE).decode(),
        "PIECE n=901 shape=O cells=E19,F19,E18,F18",
        "NEXT shapes=T",
    ]
    if client.role == Role.CHOOSER:
        lines.append("OFFER id=901 shapes=O,I,T")
    tell(client, *lines, _OLD.status(), "SEATS")
    return client


def _welcomed(harness: ClientHarness) -> ClientConnection:
    """Return a client in a game, which draws, and has just been sent the old counts."""
    client = harness.connected()
    # The client of an earlier case will do, unless that has left it stuck.
    if client.role and tell(client, _OLD.status()):
        return client
    client = _welcome(harness)
    if not tell(client, _OLD.status()):
        raise compare.unseen(client)
    return client


def _shows_new_counts(harness: ClientHarness, client: ClientConnection, *lines: str) -> bool:
    """Send lines, and tell whether any new count is shown. Fail if a wrong one is."""
    if not tell(client, *lines):
        raise BrokenRuleError(f"It stopped at a line such as {quoted(lines[0].encode())}.")
    if not client.wait(TIMEOUT, until=lambda: not _wrong_counts(_text_of(client))):
        raise BrokenRuleError(" ".join(_wrong_counts(_text_of(client))))
    return not _numbers(r"(\d+)", _text_of(client)).isdisjoint(_NEW)


def _text_of(client: ClientConnection) -> str:
    lines = []
    for line in lines_of(client.screen()):
        lines.append("".join(cell.character for cell in line))
    return "\n".join(lines)


def _numbers(pattern: str, text: str) -> set[int]:
    return {int(number) for number in re.findall(pattern, text, re.IGNORECASE)}


def _wrong_counts(text: str) -> list[str]:
    """Describe each count that a screen shows wrongly. One that it does not show is no fault."""
    everywhere = _numbers(r"(\d+)", text)
    faults = []
    for (name, words), old, new in zip(_LABELS.items(), _OLD, _NEW, strict=True):
        after_label = _numbers(rf"(?<!high )(?<!best )\b(?:{words})[ :=]+(\d+)", text)
        before_label = _numbers(rf"(\d+) (?:{words})", text)
        is_swapped = not after_label.isdisjoint(_NEW) and new not in after_label | before_label
        is_stale = new not in everywhere and (bool(after_label) or old in everywhere)
        if is_swapped or is_stale:
            faults.append(f"As {name} it shows {min(after_label, default=old)}, not {new}.")
    return faults


def _require_difference(harness: ClientHarness, start: str, one: str, other: str) -> None:
    """Require two lists of shapes to look different. `start` begins the line that names them."""
    client = _welcomed(harness)
    shapes = (one, other)

    def show(number: int) -> bool:
        return tell(client, f"{start.format(next(_OFFER_IDS))} shapes={shapes[number]}")

    if not compare.learn_image(client, show):
        raise BrokenRuleError(f"Its screen does not tell shapes={one} from shapes={other}.")
