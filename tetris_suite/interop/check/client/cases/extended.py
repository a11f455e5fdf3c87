"""A client that answers the capability marker, and what any other must do about it."""

import re
from collections.abc import Iterator
from itertools import count

from tetris_suite.core.protocol.diffs import MARKER, cell_name
from tetris_suite.interop.check.case import BrokenRuleError, Cases, NotOfferedError, SkipError
from tetris_suite.interop.check.client import screen_compare as compare
from tetris_suite.interop.check.client.connection import ClientConnection
from tetris_suite.interop.check.client.harness import SQUARE, ClientHarness
from tetris_suite.interop.check.client.screen_compare import LOW, TIMEOUT, changes_board, draw, tell
from tetris_suite.interop.check.evidence import quoted
from tetris_suite.interop.check.logged_socket import changes

CASES = Cases[ClientHarness]()

_FIELDS = rb"( [a-z0-9-]+=([!-$&-~]|%[0-9A-Fa-f]{2})*)*\r?\n"
_HELLO = re.compile(rb"HELLO [1-9]\d*(?=.* role=(player|chooser|spectator)\s)" + _FIELDS)
_STATUS = "STATUS phase=playing score={} rows={} level={} pieces=900 period=1000"
_OLD, _NEW = (517, 263, 27), (948, 384, 39)
_OFFER_IDS = count(902)


@CASES.add("It sends no HELLO without the marker", needs=["speaks"])
def ext_no_hello(harness: ClientHarness) -> None:
    """Send HELLO only after the capability marker."""
    said = harness.press(harness.playing(), harness.live_word)
    if hello := re.search(rb"HELLO \d.*role=.*", harness.unasked + said):
        raise BrokenRuleError(f"It sent {quoted(hello[0])} unasked.", certain=True)


@CASES.add("It tolerates the marker", needs=["speaks"], tries=2)
def ext_marker(harness: ClientHarness) -> None:
    """To a quiz-protocol client, the capability marker is a diff that erases four empty cells."""
    (client := harness.fresh()).wire.send(harness.line(MARKER))
    if not _hello(client):
        harness.ignores_marker = True
        draw(harness, client, SQUARE, 0)
        harness.require_alive(client, "the marker")


@CASES.add("HELLO has a version and a role", needs=["ext-marker"], tries=2)
def ext_hello(harness: ClientHarness) -> None:
    """The answer to the marker is a line such as HELLO 1 role=player, of 1,024 bytes at most."""
    if not _HELLO.fullmatch(hello := _hello(_greeted(harness))) or len(hello.rstrip()) > 1024:
        raise BrokenRuleError(f"It sent {quoted(hello)}.")


@CASES.add("The marker may come in parts", needs=["ext-hello"], tries=2)
def ext_split_marker(harness: ClientHarness) -> None:
    """Send HELLO if the first 16 bytes, in however many reads, are the marker."""
    _greeted(harness)
    client = harness.fresh()
    client.send(harness.line(MARKER) + harness.line(client.diff_to(SQUARE)), in_parts=True)
    if not _hello(client):
        raise BrokenRuleError("It sent no HELLO after a marker that came in parts.")


@CASES.add("At WELCOME it clears its board, and plays on", needs=["ext-hello"], tries=2)
def ext_welcome(harness: ClientHarness) -> None:
    """At WELCOME, clear your board. From then on, each command is a line that ends in LF."""
    said = harness.press(client := _welcome(harness), harness.live_word)
    if not re.search(b"(?m)^" + harness.live_word.encode() + _FIELDS, said):
        raise BrokenRuleError(f"After WELCOME, the key {harness.pressed[-1]} sent {quoted(said)}.")
    if changes_board(harness, client, "".join(f"{cell_name(cell)} " for cell in LOW)):
        raise BrokenRuleError("Cells from before WELCOME stayed on its screen until erased.")


@CASES.add("What it shows of STATUS is right", needs=["ext-welcome"], tries=2)
def ext_status(harness: ClientHarness) -> None:
    """STATUS has the score, the cleared lines as rows, and the level, whenever one changes."""
    if not _shows_new_counts(harness, _welcomed(harness), _STATUS.format(*_NEW)):
        raise SkipError("It shows no score, lines or level. Have it show one in plain digits.")


@CASES.add("What it does not know is ignored", needs=["ext-status"], tries=2)
def ext_unknown(harness: ClientHarness) -> None:
    """Ignore unknown verbs and fields, and malformed values. Search no such line for records."""
    draw(harness, client := _welcomed(harness), LOW)
    if changes_board(harness, client, *(f"HINT cells={cell_name(cell)} turn=2" for cell in LOW)):
        raise BrokenRuleError("It did not ignore such lines as HINT cells=D02 turn=2.")
    status = "STATUS x-score=1 level={2} rows={1} score={0} pieces=901 period=1000 phase=playing\r"
    ignored = f"STATUSES score=1 rows=2 level=3 x={'x' * 16_000}", _STATUS.format("x", 2, 3)
    _shows_new_counts(harness, client, status.format(*_NEW), *ignored)


@CASES.add("It shows the next piece", needs=["ext-welcome"], tries=2)
def ext_next(harness: ClientHarness) -> None:
    """The interface shows the next piece, which NEXT names."""
    _require_difference(harness, "NEXT", "I", "S")


@CASES.add("A chooser is shown the offer", needs=["ext-welcome"], tries=2)
def ext_offer(harness: ClientHarness) -> None:
    """The chooser's interface shows the three shapes, which OFFER names."""
    if _welcomed(harness).role != "chooser":
        raise NotOfferedError("As started, it is the player. Check its chooser's command too.")
    for other in ("Z,O,T", "I,L,T", "I,O,J"):
        _require_difference(harness, "OFFER id={}", "I,O,T", other)


@CASES.add("It does not wait for RANK", needs=["ext-welcome"], tries=2)
def ext_no_rank(harness: ClientHarness) -> None:
    """An engine need not send RANK at game over, and a client must not wait for it."""
    has_changed = changes((client := _welcomed(harness)).screen)
    over = _STATUS.format(*_NEW).replace("playing", "over reason=top-out")
    if not (tell(harness, client, "PIECE n=901", over) or has_changed() or client.has_quit):
        raise BrokenRuleError("At game over with no RANK, it showed nothing and drew no more.")


def _hello(client: ClientConnection) -> bytes:
    """Empty if it sends none, or only a greeting such as `hello there`."""
    client.wait(TIMEOUT, lambda: client.has_quit or re.search(rb"(?i)hello.*\n", client.heard))
    return b"".join(re.findall(rb"(?i)hello(?! +[a-z]+\s).*\n?", bytes(client.heard))[:1])


def _greeted(harness: ClientHarness) -> ClientConnection:
    if not harness.ignores_marker:
        (client := harness.fresh()).wire.send(harness.line(MARKER))
        if _hello(client):
            return client
    raise NotOfferedError("It does not answer the capability marker with HELLO.")


def _welcome(harness: ClientHarness) -> ClientConnection:
    """A fresh client in a game. Before WELCOME it is sent the low cells."""
    client = _greeted(harness)
    client.wire.send(harness.line(client.diff_to(LOW)))
    client.role, client.board = "chooser" if b"=chooser" in _hello(client) else "player", {}
    welcome = f"WELCOME 1 role={client.role} room=main width=10 height=20 rules=classic token=t"
    piece = client.diff_to(SQUARE).decode(), "PIECE n=901 shape=O cells=E19,F19,E18,F18"
    offer = ["OFFER id=901 shapes=O,I,T"] * (client.role == "chooser")
    tell(harness, client, welcome, *piece, "NEXT shapes=T", *offer, _STATUS.format(*_OLD), "SEATS")
    return client


def _welcomed(harness: ClientHarness) -> ClientConnection:
    """A client in a game, which draws, and has just been sent the old counts."""
    status = _STATUS.format(*_OLD)
    # An earlier try may have left it stuck.
    if (client := harness.connected()).role and tell(harness, client, status):
        return client
    if not tell(harness, client := _welcome(harness), status):
        raise compare.unseen(client)
    return client


def _shows_new_counts(harness: ClientHarness, client: ClientConnection, *lines: str) -> bool:
    """Whether it shows any after these lines. Fails if it shows a wrong one."""
    if not tell(harness, client, *lines):
        raise BrokenRuleError(f"It stopped at a line such as {quoted(lines[0].encode())}.")

    def numbers(form: str = r"(\d+)") -> set[int]:
        rows = ("".join(c for c, _, _ in row) for row in compare.lines_of(client.screen()))
        return set(map(int, re.findall(form, "\n".join(rows), re.IGNORECASE)))

    def faults() -> Iterator[str]:
        for label, old, new in zip(("score", "lines|rows", "level"), _OLD, _NEW, strict=True):
            after = numbers(rf"(?<!high )(?<!best )\b(?:{label})[ :=]+(\d+)")
            is_swapped = after & {*_NEW} and new not in after | numbers(rf"(\d+) (?:{label})")
            if is_swapped or (new not in numbers() and (after or old in numbers())):
                yield f"As {label[:5]} it shows {min(after or {old})}, not {new}."

    if not client.wait(TIMEOUT, lambda: not any(faults())):
        raise BrokenRuleError(" ".join(faults()))
    return bool(numbers() & {*_NEW})


def _require_difference(harness: ClientHarness, verb: str, *pair: str) -> None:
    def show(n: int) -> bool:
        return tell(harness, client, f"{verb.format(next(_OFFER_IDS))} shapes={pair[n]}")

    if not compare.learn_image(client := _welcomed(harness), show):
        raise BrokenRuleError(f"Its screen does not tell shapes={pair[0]} from shapes={pair[1]}.")
