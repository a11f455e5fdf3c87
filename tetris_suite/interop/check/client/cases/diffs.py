"""What a client draws, however its diffs are delivered."""

from collections.abc import Sequence
from enum import Enum
from itertools import product

from tetris_suite.core.protocol.diffs import cell_name
from tetris_suite.interop.check.case import BrokenRuleError, Cases, Finding, NotOfferedError
from tetris_suite.interop.check.client import screen_compare as compare
from tetris_suite.interop.check.client.connection import ClientConnection
from tetris_suite.interop.check.client.harness import SQUARE, ClientHarness
from tetris_suite.interop.check.client.screen import ScreenCell
from tetris_suite.interop.check.client.screen_compare import FIRST, LOW, SECOND, TIMEOUT, draw
from tetris_suite.interop.check.evidence import Picture, side_by_side
from tetris_suite.interop.check.logged_socket import changes

CASES = Cases[ClientHarness]()

_LINES_OF_A_WELL = 18
"""A screen with fewer lines in use cannot be showing a board."""


class _OddRow(Enum):
    """These are the ways in which a client can fail to take a row as it takes any other."""

    QUITS = "It quits at"
    NOT_DRAWN = "It does not draw"


@CASES.add("A diff is drawn, and a blank erases", needs=["speaks"], tries=2)
def diff_drawn(harness: ClientHarness) -> None:
    """The interface shows the grid. In a diff such as D03 D02 B03#B02#, a blank empties a cell."""
    client = harness.playing()
    before = client.screen()
    drawn = [draw(harness, client, board) for board in (FIRST, SECOND, FIRST)]
    changed = compare.changed_lines(before, client.screen())
    harness.require_alive(client, "a plain diff")
    if all(drawn):
        if not _image(harness, client):  # A log changes at each diff too, but never changes back.
            raise compare.unseen(client)
        return
    # It may have a window of its own, and write only a few lines, or a log, to its terminal.
    is_log = bool(changed) and all(_is_blank(line) for line in changed)
    in_use = [line for line in compare.lines_of(client.screen()) if not _is_blank(line)]
    if not any(drawn) and (is_log or len(in_use) < _LINES_OF_A_WELL):
        raise compare.unseen(client)
    likely_shown = {**FIRST, **SECOND} if drawn[0] else {}
    what = "A diff that moved five cells left the board on its screen as it was."
    raise BrokenRuleError(what, boards=side_by_side(FIRST, likely_shown))


@CASES.add("A diff may come in parts", needs=["diff-drawn"], tries=2)
def diff_split(harness: ClientHarness) -> None:
    """TCP may deliver one write as several, cut anywhere."""
    _draws_alike(harness, "a diff that came in parts", FIRST, in_parts=True)


@CASES.add("Diffs may come together", needs=["diff-drawn"], tries=2)
def diff_joined(harness: ClientHarness) -> None:
    """TCP may deliver several writes as one."""
    cells = list(SECOND.items())
    with_two_added = {**FIRST, **dict(cells[:2])}
    with_one_to_go = dict(cells[:4])
    _draws_alike(harness, "three diffs in one write", FIRST, steps=[with_two_added, with_one_to_go])


@CASES.add("A diff may be large", needs=["diff-drawn"], tries=2)
def diff_large(harness: ClientHarness) -> None:
    """When rows drop, one diff may change most of the grid."""
    # Each row has a gap, so that no client takes it for a full one.
    crowd = {(x, y): "&" for x, y in product(range(10), range(2, 19)) if (x + y) % 10}
    _draws_alike(harness, "a diff of over 150 records", crowd)


@CASES.add("A diff may end in a blank", needs=["diff-drawn"], tries=2)
def diff_last_blank(harness: ClientHarness) -> None:
    """The glyph of an emptied cell is a blank, so a diff that only erases ends in one."""
    _draws_alike(harness, "a diff that ends in a blank", {**FIRST, **SECOND})


@CASES.add("Every row, column and glyph is drawn", needs=["diff-last-blank"], tries=2)
def diff_every_cell(harness: ClientHarness) -> None:
    """A record has any row, any of the columns A to J, and any of the glyphs # @ % * & + $."""
    high = {(3, 16): "#", (5, 17): "#", (3, 18): "#", (5, 19): "#"}
    cells = {**LOW, **FIRST, **SECOND, **high}
    client = harness.playing()
    image = _image(harness, client, first={}, second=cells)
    if not image:
        raise compare.unseen(client)
    for cell, glyph in cells.items():
        before = client.board
        has_changed = changes(lambda: compare.part(image, client.screen()))
        without_cell = {other: before[other] for other in before if other != cell}
        draw(harness, client, without_cell, timeout=0)
        if not client.wait(TIMEOUT, until=has_changed):
            what = f"{cell_name(cell)}{glyph} looks the same on its screen as an empty cell."
            raise BrokenRuleError(what, boards=side_by_side(before, client.board))


@CASES.add("A line of text is ignored", needs=["diff-drawn"])
def text_lines(harness: ClientHarness) -> Finding:
    """A client ignores any line that is not all records. The quiz itself has no such lines."""
    client = harness.playing()
    draw(harness, client, LOW)
    if harness.eol == "none":
        raise NotOfferedError("Without a line ending there are no lines of text.")
    names = " ".join(cell_name(cell) for cell in LOW)
    if compare.changes_board(harness, client, f"see {names} too"):
        return Finding.dialect("It takes records from a line of text, or stops at one.")
    return Finding()


@CASES.add("It takes row 01", needs=["diff-drawn"])
def row_01(harness: ClientHarness) -> Finding:
    """Rows are 01 to 20, or 02 to 21 if the floor is row 1, as in the quiz's figure of a diff."""
    oddity = _try_row(harness, 1)
    if oddity:
        harness.bottom_row = 2
        return Finding.dialect(f"{oddity.value} row 01, so its bottom row is 02.")
    harness.bottom_row = 1
    return Finding()


@CASES.add("It tolerates row 21", needs=["diff-drawn"])
def row_21(harness: ClientHarness) -> Finding:
    """An engine whose bottom row is 02 sends row 21."""
    if _try_row(harness, 21) is _OddRow.QUITS:
        return Finding.dialect("It quits at row 21.")
    return Finding()


def _is_blank(line: list[ScreenCell]) -> bool:
    return len(set(line)) == 1


def _image(
    harness: ClientHarness,
    client: ClientConnection,
    first: Picture = FIRST,
    second: Picture = SECOND,
) -> compare.Image:
    """Learn the image of the second board. It is empty if it is too small to be a board's."""
    boards = (first, second)
    image = compare.learn_image(client, show=lambda number: draw(harness, client, boards[number]))
    return image if len(image) >= len(SECOND) else {}


def _draws_alike(
    harness: ClientHarness,
    what: str,
    start: Picture,
    steps: Sequence[Picture] = (),
    in_parts: bool = False,
) -> None:
    """Take the client from `start`, by way of the steps, to SECOND, and require its image."""
    client = harness.playing()
    image = _image(harness, client)
    if client.has_quit:
        raise compare.unseen(client)
    draw(harness, client, start)
    diffs = [harness.line(client.diff_to(board)) for board in (*steps, SECOND)]
    client.send(b"".join(diffs), in_parts)
    client.wait(TIMEOUT, lambda: compare.part(image, client.screen()) == image or client.has_quit)
    seen = client.screen()
    harness.require_alive(client, what)
    if not image:
        raise compare.unseen(client)
    if compare.part(image, seen) == image:
        return

    # The client's layout may have changed, with all that it has now seen of the grid.
    traffic = client.wire.chunks.copy()
    new_image = _image(harness, client)
    if new_image and compare.part(new_image, seen) == new_image:
        return
    client.wire.close()
    client.wire.chunks = traffic  # The failure shows the bytes that led to it.
    fault = f"After {what}, its screen did not show the board as plain diffs draw it."
    raise BrokenRuleError(fault, boards=compare.beside(image, seen))


def _try_row(harness: ClientHarness, row: int) -> _OddRow | None:
    """Find how the client takes a cell in this row. Return None if it is as in any other."""
    client = harness.playing()
    if client.terminal:
        client = harness.fresh()
    board = {**SQUARE, **SECOND}
    usual = _image(harness, client, first=SQUARE, second=board)
    with_row = _image(harness, client, first=SQUARE, second={**board, (0, row - 1): "#"})
    if not harness.survives(client):
        client.wire.close()
        return _OddRow.QUITS
    if not usual:
        raise compare.unseen(client)
    if with_row.keys() == usual.keys():
        return _OddRow.NOT_DRAWN
    return None
