"""What a client draws, however its diffs are delivered."""

from collections.abc import Sequence
from itertools import permutations, product

from tetris_suite.core.protocol.diffs import cell_name
from tetris_suite.core.rules.shapes import Cell
from tetris_suite.interop.check.case import BrokenRuleError, Cases, Finding, NotOfferedError
from tetris_suite.interop.check.client import screen_compare as compare
from tetris_suite.interop.check.client.connection import ClientConnection
from tetris_suite.interop.check.client.harness import SQUARE, ClientHarness
from tetris_suite.interop.check.client.screen import COLUMNS, lines_in_use
from tetris_suite.interop.check.client.screen_compare import FIRST, LOW, SECOND, TIMEOUT, draw
from tetris_suite.interop.check.evidence import Picture
from tetris_suite.interop.check.logged_socket import changes

CASES = Cases[ClientHarness]()

_LINES_OF_A_WELL = 18
"""A screen with fewer lines in use cannot be showing a board."""

_ENDINGS = {"crlf": "end in CRLF", "none": "have no line ending"}


@CASES.add("A diff is drawn, and a blank erases", needs=["speaks"], tries=2)
def diff_drawn(harness: ClientHarness) -> Finding:
    """The client draws each diff as it comes, without waiting for a key. A diff such as
    D03 D02 B03#B02# has four bytes for each cell: column, row, and a glyph or a blank to erase.
    """
    client = harness.playing()
    before = client.screen()
    drawn = [draw(client, board) for board in (FIRST, SECOND, FIRST)]
    seen = client.screen()
    harness.require_alive(client, "a plain diff")
    if all(drawn):
        if not _image(client):  # A log changes at each diff too, but never changes back.
            raise compare.unseen(client)
        if harness.eol in _ENDINGS and harness.eol != harness.word_ending:
            return Finding.dialect(f"It takes diffs that {_ENDINGS[harness.eol]}.")
        return Finding()
    # It may have a window of its own, and write only a few lines, or a log, to its terminal.
    after_key = client.screen()
    changed = compare.changed_lines(before, seen)
    is_log = bool(changed) and all(len(set(line)) == 1 for line in changed)
    if not any(drawn) and (is_log or len(lines_in_use(after_key)) < _LINES_OF_A_WELL):
        raise compare.unseen(client)
    what = "A diff that moved five cells left the board on its screen as it was."
    if compare.is_redrawn(seen, after_key):
        what += " It drew only when a key was pressed."
    raise BrokenRuleError(what, boards=compare.board_beside_screen(FIRST, seen))


@CASES.add("Every row, column and glyph is drawn in its place", needs=["diff-drawn"], tries=2)
def diff_every_cell(harness: ClientHarness) -> None:
    """Columns go from A on the left to J, and rows count up from the bottom. A cell may have any of
    the glyphs # @ % * & + $.
    """
    high = {(3, 16): "#", (5, 17): "#", (3, 18): "#", (5, 19): "#"}
    cells = {**LOW, **FIRST, **SECOND, **high}
    start = {(7, 5): "#"}
    client = harness.playing()
    client.wire.chunks.clear()  # A failure shows only the bytes that bear on it.
    image = _image(client, first=start, second={**start, **cells})
    if not image:
        raise compare.unseen(client)
    draw(client, start)
    places = {}
    for cell, glyph in cells.items():
        before = compare.part(image, client.screen())
        has_changed = changes(lambda: compare.part(image, client.screen()))
        client.wire.chunks.clear()
        draw(client, {**client.board, cell: glyph}, timeout=0)
        client.wait(TIMEOUT, until=has_changed)
        seen = client.screen()
        places[cell] = [place for place in image if seen[place] != before[place]]
        if not places[cell]:
            what = f"{cell_name(cell)}{glyph} looks the same on its screen as an empty cell."
            raise BrokenRuleError(what, boards=compare.board_beside_screen(client.board, seen))
    if what := _misplaced(places):
        draw(client, start)
        client.wire.chunks.clear()
        draw(client, {**start, **cells})
        boards = compare.board_beside_screen(client.board, client.screen())
        raise BrokenRuleError(what, boards=boards)


@CASES.add("A diff may come in parts", needs=["diff-drawn"], tries=2)
def diff_split(harness: ClientHarness) -> None:
    """TCP is a stream, so a read may end in the middle of a diff, or of a cell's four bytes. Keep
    what is left over, and put the next read after it.
    """
    _draws_alike(harness, "a diff that came in parts", FIRST, in_parts=True)


@CASES.add("Diffs may come together", needs=["diff-split"], tries=2)
def diff_joined(harness: ClientHarness) -> None:
    """TCP is a stream, so one read may hold several diffs. Apply them all before the next read."""
    cells = list(SECOND.items())
    with_two_added = {**FIRST, **dict(cells[:2])}
    with_one_to_go = dict(cells[:4])
    _draws_alike(harness, "three diffs in one write", FIRST, steps=[with_two_added, with_one_to_go])


@CASES.add("A diff may be large", needs=["diff-split"], tries=2)
def diff_large(harness: ClientHarness) -> None:
    """When rows drop, one diff may change most of the grid."""
    # Each row has a gap, so that no client takes it for a full one.
    crowd = {(x, y): "&" for x, y in product(range(10), range(2, 19)) if (x + y) % 10}
    _draws_alike(harness, "a diff of over 150 records", crowd)


@CASES.add("A diff may end in a blank", needs=["diff-drawn"], tries=2)
def diff_last_blank(harness: ClientHarness) -> None:
    """The glyph of an emptied cell is a blank, so a diff that only erases ends in one. Take the
    line ending off a diff, but do not strip its blanks.
    """
    _draws_alike(harness, "a diff that ends in a blank", {**FIRST, **SECOND})


@CASES.add("A line of text is ignored", needs=["diff-joined"])
def text_lines(harness: ClientHarness) -> None:
    """A client may ignore any line that is not all records. The quiz itself has no such lines."""
    client = harness.playing()
    draw(client, LOW)
    if harness.eol == "none":
        raise NotOfferedError("Without a line ending there are no lines of text.")
    names = " ".join(cell_name(cell) for cell in LOW)
    if compare.changes_board(client, f"see {names} too"):
        harness.close()
        raise NotOfferedError("It takes only diffs. Our engine sends no text unless it is told to.")


@CASES.add("It draws the bottom row", needs=["diff-every-cell"], tries=2)
def row_01(harness: ClientHarness) -> Finding:
    """The grid has 20 rows. From the bottom up they are 01 to 20, or else 02 to 21, as in the
    quiz's figure of a diff.
    """
    if _bottom_row(harness) == 2:
        return Finding.dialect("Its rows are 02 to 21.")
    return Finding()


@CASES.add("It draws row 21, if its bottom row is 02", needs=["row-01"], tries=2)
def row_21(harness: ClientHarness) -> None:
    """An engine whose bottom row is 02 sends row 21."""
    if _bottom_row(harness) == 1:
        raise NotOfferedError("Its rows are 01 to 20.")


def _misplaced(places: dict[Cell, list[int]]) -> str:
    """Describe two cells that are the wrong way round on the screen, if there are any.

    Cells may share a character of the screen, and a counter may change along with each.
    """
    for one, other in permutations(places, 2):
        pairs = list(product(places[one], places[other]))
        if one[1] < other[1] and all(a // COLUMNS < b // COLUMNS for a, b in pairs):
            return f"It draws {cell_name(one)} above {cell_name(other)}."
        if one[0] < other[0] and all(a % COLUMNS > b % COLUMNS for a, b in pairs):
            return f"It draws {cell_name(one)} to the right of {cell_name(other)}."
    return ""


def _image(
    client: ClientConnection, first: Picture = FIRST, second: Picture = SECOND
) -> compare.Image:
    """Learn the image of the second board. It is empty if it is too small to be a board's."""
    boards = (first, second)
    image = compare.learn_image(client, show=lambda number: draw(client, boards[number]))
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
    image = _image(client)
    if client.has_quit:
        raise compare.unseen(client)
    client.wire.chunks.clear()  # A failure shows only the bytes that bear on it.
    draw(client, start)
    diffs = [
        client.line(client.diff_to(board, may_end_in_blank=True)) for board in (*steps, SECOND)
    ]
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
    new_image = _image(client)
    if new_image and compare.part(new_image, seen) == new_image:
        return
    client.is_spoilt = True
    client.wire.chunks = traffic  # The failure shows the bytes that led to it.
    fault = f"After {what}, its screen showed the wrong board."
    raise BrokenRuleError(fault, boards=compare.beside(image, seen))


def _bottom_row(harness: ClientHarness) -> int:
    """Find the number of the client's bottom row. Fail if it has neither row 01 nor row 21."""
    if harness.bottom_row:
        return harness.bottom_row
    # Row 01 is tried again at the end, so that a failure shows what happened there.
    for row, bottom_row in ((1, 1), (21, 2), (1, 1)):
        client = harness.fresh() if harness.playing().terminal else harness.playing()
        if _draws_row(harness, client, row):
            harness.bottom_row = bottom_row
            return bottom_row
    client.is_spoilt = True
    what = "It has no place for row 01 at the bottom, nor for row 21 at the top."
    raise BrokenRuleError(what, boards=compare.board_beside_screen(client.board, client.screen()))


def _draws_row(harness: ClientHarness, client: ClientConnection, row: int) -> bool:
    """Tell whether the client draws a cell in this row, on the right side of the other rows."""
    board = {**SQUARE, **SECOND}
    cell = (0, row - 1)
    usual = _image(client, first=SQUARE, second=board)
    with_row = _image(client, first=SQUARE, second={**board, cell: "#"})
    if not harness.survives(client):
        return False
    if not usual:
        raise compare.unseen(client)
    places = {cell: list(with_row.keys() - usual.keys()), (0, 13): list(usual)}
    return bool(places[cell]) and not _misplaced(places)
