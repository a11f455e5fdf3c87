"""What a client draws, however its diffs are delivered."""

from tetris_suite.core.protocol.diffs import cell_name
from tetris_suite.interop.check.case import BrokenRuleError, Cases, Finding, NotOfferedError
from tetris_suite.interop.check.client import screen_compare as compare
from tetris_suite.interop.check.client.connection import Board, ClientConnection
from tetris_suite.interop.check.client.harness import SQUARE, ClientHarness
from tetris_suite.interop.check.client.screen_compare import FIRST, LOW, SECOND, TIMEOUT, draw
from tetris_suite.interop.check.evidence import side_by_side
from tetris_suite.interop.check.logged_socket import changes

CASES = Cases[ClientHarness]()

_LINES_OF_A_WELL = 18


@CASES.add("A diff is drawn, and a blank erases", needs=["speaks"], tries=2)
def diff_drawn(harness: ClientHarness) -> None:
    """The interface shows the grid. In a diff such as D03 D02 B03#B02#, a blank empties a cell."""
    before = (client := harness.playing()).screen()
    drawn = [draw(harness, client, board) for board in (FIRST, SECOND, FIRST)]
    changed = compare.changed_lines(before, client.screen())
    harness.require_alive(client, "a plain diff")
    # It may have a window of its own, and write only a few lines, or a log, to its terminal.
    is_log = changed and all(len(set(line)) == 1 for line in changed)
    in_use = [line for line in compare.lines_of(client.screen()) if len(set(line)) > 1]
    if not all(drawn) and (any(drawn) or not (is_log or len(in_use) < _LINES_OF_A_WELL)):
        what = "A diff that moved five cells left the board on its screen as it was."
        raise BrokenRuleError(what, side_by_side(FIRST, {**FIRST, **SECOND} if drawn[0] else {}))
    if not all(drawn) or not _image(harness, client):  # A log changes too, but never back.
        raise compare.unseen(client)


@CASES.add("A diff may come in parts", needs=["diff-drawn"], tries=2)
def diff_split(harness: ClientHarness) -> None:
    """TCP may deliver one write as several, cut anywhere."""
    _draws_alike(harness, "a diff that came in parts", FIRST, in_parts=True)


@CASES.add("Diffs may come together", needs=["diff-drawn"], tries=2)
def diff_joined(harness: ClientHarness) -> None:
    """TCP may deliver several writes as one."""
    steps = {**FIRST, **dict([*SECOND.items()][:2])}, dict([*SECOND.items()][:4])
    _draws_alike(harness, "three diffs in one write", FIRST, *steps)


@CASES.add("A diff may be large", needs=["diff-drawn"], tries=2)
def diff_large(harness: ClientHarness) -> None:
    """When rows drop, one diff may change most of the grid."""
    crowd = {(x, y): "&" for x in range(10) for y in range(2, 19) if (x + y) % 10}
    _draws_alike(harness, "a diff of over 150 records", crowd)


@CASES.add("A diff may end in a blank", needs=["diff-drawn"], tries=2)
def diff_last_blank(harness: ClientHarness) -> None:
    """The glyph of an emptied cell is a blank, so a diff that only erases ends in one."""
    _draws_alike(harness, "a diff that ends in a blank", {**FIRST, **SECOND})


@CASES.add("Every row, column and glyph is drawn", needs=["diff-last-blank"], tries=2)
def diff_every_cell(harness: ClientHarness) -> None:
    """A record has any row, any of the columns A to J, and any of the glyphs # @ % * & + $."""
    cells = {**LOW, **FIRST, **SECOND, **{(y % 2 * 2 + 3, y): "#" for y in range(16, 20)}}
    if not (image := _image(harness, client := harness.playing(), {}, cells)):
        raise compare.unseen(client)
    for cell, glyph in cells.items():
        before, has_changed = client.board, changes(lambda: compare.part(image, client.screen()))
        draw(harness, client, {other: before[other] for other in before if other != cell}, 0)
        if not client.wait(TIMEOUT, has_changed):
            what = f"{cell_name(cell)}{glyph} looks the same on its screen as an empty cell."
            raise BrokenRuleError(what, side_by_side(before, client.board))


@CASES.add("A line of text is ignored", needs=["diff-drawn"])
def text_lines(harness: ClientHarness) -> Finding:
    """A client ignores any line that is not all records. The quiz itself has no such lines."""
    draw(harness, client := harness.playing(), LOW)
    if harness.eol == "none":
        raise NotOfferedError("Without a line ending there are no lines of text.")
    if compare.changes_board(harness, client, f"see {' '.join(map(cell_name, LOW))} too"):
        return Finding.dialect("It takes records from a line of text, or stops at one.")
    return Finding()


@CASES.add("It takes row 01", needs=["diff-drawn"])
def row_01(harness: ClientHarness) -> Finding:
    """Rows are 01 to 20, or 02 to 21 if the floor is row 1, as in the quiz's figure of a diff."""
    reading = _try_row(harness, 1)
    harness.bottom_row = 2 if reading else 1
    return Finding.dialect(f"{reading}, so its bottom row is 02.") if reading else Finding()


@CASES.add("It tolerates row 21", needs=["diff-drawn"])
def row_21(harness: ClientHarness) -> Finding:
    """An engine whose bottom row is 02 sends row 21."""
    reading = _try_row(harness, 21)
    return Finding.dialect(f"{reading}.") if "quits" in reading else Finding()


def _image(harness: ClientHarness, client: ClientConnection, *pair: Board) -> compare.Image:
    boards = pair or (FIRST, SECOND)
    image = compare.learn_image(client, lambda n: draw(harness, client, boards[n]))
    return image if len(image) >= len(SECOND) else {}


def _draws_alike(
    harness: ClientHarness, what: str, start: Board, *steps: Board, in_parts: bool = False
) -> None:
    """Take the client from `start`, by way of the steps, to the second board."""
    image = _image(harness, client := harness.playing())
    if client.has_quit:
        raise compare.unseen(client)
    draw(harness, client, start)
    client.send(b"".join(harness.line(client.diff_to(b)) for b in (*steps, SECOND)), in_parts)
    client.wait(TIMEOUT, lambda: compare.part(image, client.screen()) == image or client.has_quit)
    seen = client.screen()
    harness.require_alive(client, what)
    if not image:
        raise compare.unseen(client)
    traffic = client.wire.chunks.copy()
    # Its layout may have changed, with all that it has now seen of the grid.
    again = image if compare.part(image, seen) == image else _image(harness, client)
    if not again or compare.part(again, seen) != again:
        client.wire.close()
        client.wire.chunks = traffic
        fault = f"After {what}, its screen did not show the board as plain diffs draw it."
        raise BrokenRuleError(fault, compare.beside(image, seen))


def _try_row(harness: ClientHarness, row: int) -> str:
    """How a fresh client takes a cell in this row, if not as any other."""
    client = harness.fresh() if harness.playing().terminal else harness.playing()
    usual = _image(harness, client, SQUARE, {**SQUARE, **SECOND})
    with_row = _image(harness, client, SQUARE, {**SQUARE, **SECOND, (0, row - 1): "#"})
    if not harness.survives(client):
        client.wire.close()
        return f"It quits at row {row:02}"
    if not usual:
        raise compare.unseen(client)
    return f"It does not draw row {row:02}" if with_row.keys() == usual.keys() else ""
