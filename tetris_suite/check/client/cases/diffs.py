"""What a client draws, however its diffs are delivered."""

from collections.abc import Callable

from tetris_suite.check.case import (
    DIALECT,
    PASS,
    PASSED,
    BrokenRuleError,
    Cases,
    Finding,
)
from tetris_suite.check.client.connection import Visit
from tetris_suite.check.client.harness import SQUARE, ClientBench
from tetris_suite.check.client.screen_compare import (
    FIRST,
    PATIENCE,
    SECOND,
    changed_lines,
    draw,
    learn_picture,
    lines_of,
    looks_of,
)
from tetris_suite.check.evidence import side_by_side
from tetris_suite.check.logged_socket import changes
from tetris_suite.protocol.diffs import cell_name

CASES = Cases[ClientBench]()

_BETWEEN_PARTS = 0.03
_LINES_OF_A_WELL = 18
_NOT_SEEN = "It stayed connected. Its screen could not be read."


@CASES.add("A diff is drawn, and a blank erases", needs=["speaks"], sightings=2)
def diff_drawn(bench: ClientBench) -> Finding:
    """The interface shows the grid. In a diff such as D03 D02 B03#B02#, a blank empties a cell."""
    visit = bench.playing()
    before = looks_of(visit)
    drawn = [draw(bench, visit, board) for board in (FIRST, SECOND, FIRST)]
    changed = changed_lines(before, looks_of(visit))
    _require_alive(bench, visit, "a plain diff")
    if not visit.terminal or not visit.terminal.output:
        return Finding(PASS, _NOT_SEEN)
    if not all(drawn):
        # It may have a window of its own, and write only a few lines, or a log, to its terminal.
        is_log = changed and all(len(set(line)) == 1 for line in changed)
        in_use = [line for line in lines_of(looks_of(visit)) if len(set(line)) > 1]
        if not any(drawn) and (is_log or len(in_use) < _LINES_OF_A_WELL):
            return Finding(PASS, _NOT_SEEN)
        what = "A diff that moved five cells left the board on its screen as it was."
        raise BrokenRuleError(what, side_by_side(FIRST, {**FIRST, **SECOND} if drawn[0] else {}))
    return PASSED


@CASES.add("Every column and every glyph is drawn", needs=["diff-drawn"], sightings=2)
def diff_every_cell(bench: ClientBench) -> Finding:
    """A record has any of the columns A to J, and any of the glyphs # @ % * & + $."""
    visit = bench.playing()
    draw(bench, visit, {})
    if not (picture := learn_picture(bench, visit)):
        _require_alive(bench, visit, "a plain diff")
        return Finding(PASS, _NOT_SEEN)
    draw(bench, visit, {})
    for cell, glyph in {**FIRST, **SECOND}.items():
        before = visit.board
        has_changed = changes(lambda: picture.lines_in(looks_of(visit)))
        draw(bench, visit, {**before, cell: glyph})
        if not visit.wait(PATIENCE, has_changed):
            what = f"The record {cell_name(cell)}{glyph} left the board on its screen as it was."
            raise BrokenRuleError(what, side_by_side(visit.board, before))
    return PASSED


@CASES.add("A diff may come in parts", needs=["diff-drawn"], sightings=2)
def diff_split(bench: ClientBench) -> Finding:
    """TCP may deliver one write as several, cut anywhere."""

    def deliver(visit: Visit) -> None:
        data = bench.line(visit.diff_to(SECOND))
        for at in range(0, len(data), 7):
            visit.wire.send(data[at : at + 7])
            visit.wait(_BETWEEN_PARTS)

    return _draws_alike(bench, deliver, "a diff that came in parts")


@CASES.add("Diffs may come together", needs=["diff-drawn"], sightings=2)
def diff_joined(bench: ClientBench) -> Finding:
    """TCP may deliver several writes as one."""

    def deliver(visit: Visit) -> None:
        boards = ({**FIRST, **dict([*SECOND.items()][:2])}, dict([*SECOND.items()][:4]), SECOND)
        visit.wire.send(b"".join(bench.line(visit.diff_to(board)) for board in boards))

    return _draws_alike(bench, deliver, "three diffs in one write")


@CASES.add("A diff may be large", needs=["diff-drawn"], sightings=2)
def diff_large(bench: ClientBench) -> Finding:
    """When rows drop, one diff may change most of the grid."""

    def deliver(visit: Visit) -> None:
        crowd = {(x, y): "&" for x in range(10) for y in range(2, 19) if (x + y) % 10}
        draw(bench, visit, crowd)
        visit.wire.send(bench.line(visit.diff_to(SECOND)))

    return _draws_alike(bench, deliver, "a diff of over 150 records")


@CASES.add("A diff may end in a blank", needs=["diff-drawn"], sightings=2)
def diff_last_blank(bench: ClientBench) -> Finding:
    """The glyph of an emptied cell is a blank, so a diff that only erases ends in one."""

    def deliver(visit: Visit) -> None:
        draw(bench, visit, {**FIRST, **SECOND})
        visit.wire.send(bench.line(visit.diff_to(SECOND)))

    return _draws_alike(bench, deliver, "a diff that ends in a blank")


@CASES.add("It takes row 01", needs=["diff-drawn"])
def row_01(bench: ClientBench) -> Finding:
    """Rows are 01 to 20, or 02 to 21 if the floor is row 1, as in the quiz's figure of a diff."""
    reading = _try_row(bench, 1)
    bench.bottom_row = 2 if reading else 1
    return Finding(DIALECT, f"{reading}, so its bottom row is 02.") if reading else PASSED


@CASES.add("It bears row 21", needs=["diff-drawn"])
def row_21(bench: ClientBench) -> Finding:
    """An engine whose bottom row is 02 sends row 21."""
    reading = _try_row(bench, 21)
    return Finding(DIALECT, f"{reading}.") if "quits" in reading else PASSED


def _require_alive(bench: ClientBench, visit: Visit, what: str) -> None:
    if not bench.survives(visit):
        raise BrokenRuleError(f"It {'quit' if visit.has_quit else 'froze'} at {what}.")


def _draws_alike(bench: ClientBench, deliver: Callable[[Visit], None], what: str) -> Finding:
    """`deliver` takes the client from the first board to the second, in some awkward way."""
    visit = bench.playing()
    picture = learn_picture(bench, visit)
    draw(bench, visit, FIRST)
    deliver(visit)
    is_alike = not picture or picture.appears(visit)
    seen = looks_of(visit)
    _require_alive(bench, visit, what)
    if not picture:
        return Finding(PASS, _NOT_SEEN)
    if not is_alike:
        traffic = visit.wire.chunks.copy()
        # Its layout may have changed, with all that it has now seen of the grid.
        again = learn_picture(bench, visit)
        if not again or not again.is_shown(seen):
            visit.wire.close()
            visit.wire.chunks = traffic
            fault = f"After {what}, its screen did not show the board as plain diffs draw it."
            raise BrokenRuleError(fault, picture.beside(seen))
    return PASSED


def _try_row(bench: ClientBench, row: int) -> str:
    """How a fresh client takes a cell in this row, if not as any other."""
    if bench.playing().terminal:
        bench.dismiss()
    visit = bench.playing()
    is_readable = draw(bench, visit, {**SQUARE, **FIRST})
    earlier = looks_of(visit)
    draw(bench, visit, {**SQUARE, **SECOND}, PATIENCE * is_readable)
    before = looks_of(visit)
    draw(bench, visit, {**visit.board, (0, row - 1): "#"}, 0.6)
    if not bench.survives(visit):
        visit.wire.close()
        return f"It quits at row {row:02}"
    # A place that changes with every diff is a counter's, not the new cell's.
    places = zip(earlier, before, looks_of(visit), strict=True)
    is_drawn = any(first == second != last for first, second, last in places)
    return f"It does not draw row {row:02}" if is_readable and not is_drawn else ""
