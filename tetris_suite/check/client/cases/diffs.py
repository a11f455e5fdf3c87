"""What a client draws, however its diffs are delivered."""

from collections.abc import Callable

from tetris_suite.check.case import BrokenRuleError, Cases, Finding
from tetris_suite.check.client import screen_compare as compare
from tetris_suite.check.client.connection import ClientConnection
from tetris_suite.check.client.harness import SQUARE, ClientHarness
from tetris_suite.check.client.screen_compare import FIRST, SECOND, TIMEOUT, draw, screen_of
from tetris_suite.check.evidence import side_by_side
from tetris_suite.check.logged_socket import changes
from tetris_suite.protocol.diffs import cell_name

CASES = Cases[ClientHarness]()

_BETWEEN_PARTS = 0.03
_LINES_OF_A_WELL = 18
_NOT_SEEN = "It stayed connected. Its screen could not be read."


@CASES.add("A diff is drawn, and a blank erases", needs=["speaks"], tries=2)
def diff_drawn(harness: ClientHarness) -> Finding:
    """The interface shows the grid. In a diff such as D03 D02 B03#B02#, a blank empties a cell."""
    client = harness.playing()
    before = screen_of(client)
    drawn = [draw(harness, client, board) for board in (FIRST, SECOND, FIRST)]
    changed = compare.changed_lines(before, screen_of(client))
    _require_alive(harness, client, "a plain diff")
    if not client.terminal or not client.terminal.output:
        return Finding(_NOT_SEEN)
    if not all(drawn):
        # It may have a window of its own, and write only a few lines, or a log, to its terminal.
        is_log = changed and all(len(set(line)) == 1 for line in changed)
        in_use = [line for line in compare.lines_of(screen_of(client)) if len(set(line)) > 1]
        if not any(drawn) and (is_log or len(in_use) < _LINES_OF_A_WELL):
            return Finding(_NOT_SEEN)
        what = "A diff that moved five cells left the board on its screen as it was."
        raise BrokenRuleError(what, side_by_side(FIRST, {**FIRST, **SECOND} if drawn[0] else {}))
    return Finding()


@CASES.add("Every column and every glyph is drawn", needs=["diff-drawn"], tries=2)
def diff_every_cell(harness: ClientHarness) -> Finding:
    """A record has any of the columns A to J, and any of the glyphs # @ % * & + $."""
    client = harness.playing()
    draw(harness, client, {})
    if not (image := compare.learn_image(harness, client)):
        _require_alive(harness, client, "a plain diff")
        return Finding(_NOT_SEEN)
    draw(harness, client, {})
    for cell, glyph in {**FIRST, **SECOND}.items():
        before = client.board
        has_changed = changes(lambda: image.lines_in(screen_of(client)))
        draw(harness, client, {**before, cell: glyph})
        if not client.wait(TIMEOUT, has_changed):
            what = f"The record {cell_name(cell)}{glyph} left the board on its screen as it was."
            raise BrokenRuleError(what, side_by_side(client.board, before))
    return Finding()


@CASES.add("A diff may come in parts", needs=["diff-drawn"], tries=2)
def diff_split(harness: ClientHarness) -> Finding:
    """TCP may deliver one write as several, cut anywhere."""

    def deliver(client: ClientConnection) -> None:
        data = harness.line(client.diff_to(SECOND))
        for at in range(0, len(data), 7):
            client.wire.send(data[at : at + 7])
            client.wait(_BETWEEN_PARTS)

    return _draws_alike(harness, deliver, "a diff that came in parts")


@CASES.add("Diffs may come together", needs=["diff-drawn"], tries=2)
def diff_joined(harness: ClientHarness) -> Finding:
    """TCP may deliver several writes as one."""

    def deliver(client: ClientConnection) -> None:
        boards = ({**FIRST, **dict([*SECOND.items()][:2])}, dict([*SECOND.items()][:4]), SECOND)
        client.wire.send(b"".join(harness.line(client.diff_to(board)) for board in boards))

    return _draws_alike(harness, deliver, "three diffs in one write")


@CASES.add("A diff may be large", needs=["diff-drawn"], tries=2)
def diff_large(harness: ClientHarness) -> Finding:
    """When rows drop, one diff may change most of the grid."""

    def deliver(client: ClientConnection) -> None:
        crowd = {(x, y): "&" for x in range(10) for y in range(2, 19) if (x + y) % 10}
        draw(harness, client, crowd)
        client.wire.send(harness.line(client.diff_to(SECOND)))

    return _draws_alike(harness, deliver, "a diff of over 150 records")


@CASES.add("A diff may end in a blank", needs=["diff-drawn"], tries=2)
def diff_last_blank(harness: ClientHarness) -> Finding:
    """The glyph of an emptied cell is a blank, so a diff that only erases ends in one."""

    def deliver(client: ClientConnection) -> None:
        draw(harness, client, {**FIRST, **SECOND})
        client.wire.send(harness.line(client.diff_to(SECOND)))

    return _draws_alike(harness, deliver, "a diff that ends in a blank")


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


def _require_alive(harness: ClientHarness, client: ClientConnection, what: str) -> None:
    if not harness.survives(client):
        raise BrokenRuleError(f"It {'quit' if client.has_quit else 'froze'} at {what}.")


def _draws_alike(
    harness: ClientHarness, deliver: Callable[[ClientConnection], None], what: str
) -> Finding:
    """`deliver` takes the client from the first board to the second, in some awkward way."""
    client = harness.playing()
    image = compare.learn_image(harness, client)
    draw(harness, client, FIRST)
    deliver(client)
    is_alike = not image or image.appears(client)
    seen = screen_of(client)
    _require_alive(harness, client, what)
    if not image:
        return Finding(_NOT_SEEN)
    if not is_alike:
        traffic = client.wire.chunks.copy()
        # Its layout may have changed, with all that it has now seen of the grid.
        again = compare.learn_image(harness, client)
        if not again or not again.is_shown(seen):
            client.wire.close()
            client.wire.chunks = traffic
            fault = f"After {what}, its screen did not show the board as plain diffs draw it."
            raise BrokenRuleError(fault, image.beside(seen))
    return Finding()


def _try_row(harness: ClientHarness, row: int) -> str:
    """How a fresh client takes a cell in this row, if not as any other."""
    if harness.playing().terminal:
        harness.disconnect()
    client = harness.playing()
    is_readable = draw(harness, client, {**SQUARE, **FIRST})
    earlier = screen_of(client)
    draw(harness, client, {**SQUARE, **SECOND}, TIMEOUT * is_readable)
    before = screen_of(client)
    draw(harness, client, {**client.board, (0, row - 1): "#"}, 0.6)
    if not harness.survives(client):
        client.wire.close()
        return f"It quits at row {row:02}"
    # A place that changes with every diff is a counter's, not the new cell's.
    places = zip(earlier, before, screen_of(client), strict=True)
    is_drawn = any(first == second != last for first, second, last in places)
    return f"It does not draw row {row:02}" if is_readable and not is_drawn else ""
