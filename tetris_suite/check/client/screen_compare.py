"""Judging a client's screen without knowing its layout: one board must always look the same."""

from typing import NamedTuple

from tetris_suite.check.client.connection import Board, Visit
from tetris_suite.check.client.harness import ClientBench
from tetris_suite.check.client.screen import COLUMNS, Look
from tetris_suite.check.evidence import in_columns
from tetris_suite.check.logged_socket import changes

# Lone cells in the middle rows: no client takes them for a piece, and every floor has them.
FIRST: Board = {(0, 15): "#", (2, 14): "@", (4, 13): "%", (6, 12): "*", (8, 11): "&"}
SECOND: Board = {(9, 15): "+", (7, 14): "$", (1, 13): "#", (3, 12): "@", (5, 11): "%"}

PATIENCE = 2.0
_STILL = 0.08
_MORE_THAN_A_COUNTER = 3


class Picture(NamedTuple):
    """The places on the screen that tell the second board from the first, as they then look."""

    places: dict[int, Look]

    def is_shown(self, looks: list[Look]) -> bool:
        return all(looks[place] == look for place, look in self.places.items())

    def lines_in(self, looks: list[Look]) -> list[list[Look]]:
        """Those lines of a screen on which the two boards are drawn."""
        lines = lines_of(looks)
        return [lines[row] for row in sorted({place // COLUMNS for place in self.places})]

    def beside(self, looks: list[Look]) -> str:
        """This part of the screen, as it should look and as it does."""
        expected = [self.places.get(place, look) for place, look in enumerate(looks)]
        rows, columns = zip(*(divmod(place, COLUMNS) for place in self.places), strict=True)

        def line(screen: list[Look], row: int) -> str:
            shown = lines_of(screen)[row][min(columns) : max(columns) + 1]
            return "  |" + "".join(map(_plain, shown)) + "|"

        span = range(min(rows), max(rows) + 1)
        return in_columns((line(expected, row), line(looks, row)) for row in span)

    def appears(self, visit: Visit) -> bool:
        visit.wait(PATIENCE, lambda: self.is_shown(looks_of(visit)) or visit.has_quit)
        return self.is_shown(looks_of(visit))


def looks_of(visit: Visit) -> list[Look]:
    return visit.terminal.screen.looks() if visit.terminal else []


def lines_of(looks: list[Look]) -> list[list[Look]]:
    return [looks[start : start + COLUMNS] for start in range(0, len(looks), COLUMNS)]


def changed_lines(before: list[Look], after: list[Look]) -> list[list[Look]]:
    """The lines that differ, as they were before."""
    return [old for old, new in zip(lines_of(before), lines_of(after), strict=True) if old != new]


def _plain(look: Look) -> str:
    character, _, background = look
    if character == " ":
        return "#" if background else "."
    return character if "!" <= character <= "~" else "#"


def draw(bench: ClientBench, visit: Visit, board: Board, patience: float = PATIENCE) -> bool:
    """Send a plain diff, and wait for the screen to settle. Returns whether it was drawn.

    A clock or a counter changes the screen too, but only a line or two of it.
    """
    rows = {y for (_, y), _ in visit.board.items() ^ board.items()}
    if not (diff := visit.diff_to(board)):
        return True
    before = looks_of(visit)
    fewest = min(_MORE_THAN_A_COUNTER, (len(rows) + 1) // 2)  # Half blocks put two rows on a line.

    def is_drawn() -> bool:
        return len(changed_lines(before, looks_of(visit))) >= fewest

    visit.wire.send(bench.line(diff))
    if not visit.terminal or not visit.terminal.output:
        visit.wait(_STILL)
        return False
    visit.wait(patience, lambda: is_drawn() or visit.has_quit)
    for _ in range(10):
        if not visit.wait(_STILL, changes(lambda: looks_of(visit))):
            break
    return is_drawn()


def learn_picture(bench: ClientBench, visit: Visit) -> Picture | None:
    """Draw each board twice, to leave out whatever else changes, such as a clock."""
    screens = []
    for board in (FIRST, SECOND, FIRST, SECOND):
        if not draw(bench, visit, board):
            return None
        screens.append(looks_of(visit))
    places = {
        place: second
        for place, (first, second, *again) in enumerate(zip(*screens, strict=True))
        if first != second and again == [first, second]
    }
    return Picture(places) if len(places) >= len(SECOND) else None
