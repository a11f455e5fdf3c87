"""Compares a client's screens without knowing its layout: a board must always look the same."""

from typing import NamedTuple

from tetris_suite.check.client.connection import Board, ClientConnection
from tetris_suite.check.client.harness import ClientHarness
from tetris_suite.check.client.screen import COLUMNS, ScreenCell
from tetris_suite.check.evidence import in_columns
from tetris_suite.check.logged_socket import changes

# Lone cells in the middle rows: no client takes them for a piece, and every floor has them.
FIRST: Board = {(0, 15): "#", (2, 14): "@", (4, 13): "%", (6, 12): "*", (8, 11): "&"}
SECOND: Board = {(9, 15): "+", (7, 14): "$", (1, 13): "#", (3, 12): "@", (5, 11): "%"}

TIMEOUT = 2.0
_STILL = 0.08
_MORE_THAN_A_COUNTER = 3


class BoardImage(NamedTuple):
    """The places on the screen that tell the second board from the first, as they then look."""

    places: dict[int, ScreenCell]

    def is_shown(self, cells: list[ScreenCell]) -> bool:
        return all(cells[place] == cell for place, cell in self.places.items())

    def lines_in(self, cells: list[ScreenCell]) -> list[list[ScreenCell]]:
        """Those lines of a screen on which the two boards are drawn."""
        lines = lines_of(cells)
        return [lines[row] for row in sorted({place // COLUMNS for place in self.places})]

    def beside(self, cells: list[ScreenCell]) -> str:
        """This part of the screen, as it should look and as it does."""
        expected = [self.places.get(place, cell) for place, cell in enumerate(cells)]
        rows, columns = zip(*(divmod(place, COLUMNS) for place in self.places), strict=True)

        def line(screen: list[ScreenCell], row: int) -> str:
            shown = lines_of(screen)[row][min(columns) : max(columns) + 1]
            return "  |" + "".join(map(_plain, shown)) + "|"

        span = range(min(rows), max(rows) + 1)
        return in_columns((line(expected, row), line(cells, row)) for row in span)

    def appears(self, client: ClientConnection) -> bool:
        client.wait(TIMEOUT, lambda: self.is_shown(screen_of(client)) or client.has_quit)
        return self.is_shown(screen_of(client))


def screen_of(client: ClientConnection) -> list[ScreenCell]:
    return client.terminal.screen.cells() if client.terminal else []


def lines_of(cells: list[ScreenCell]) -> list[list[ScreenCell]]:
    return [cells[start : start + COLUMNS] for start in range(0, len(cells), COLUMNS)]


def changed_lines(before: list[ScreenCell], after: list[ScreenCell]) -> list[list[ScreenCell]]:
    """The lines that differ, as they were before."""
    return [old for old, new in zip(lines_of(before), lines_of(after), strict=True) if old != new]


def _plain(cell: ScreenCell) -> str:
    character, _, background = cell
    if character == " ":
        return "#" if background else "."
    return character if "!" <= character <= "~" else "#"


def draw(
    harness: ClientHarness, client: ClientConnection, board: Board, timeout: float = TIMEOUT
) -> bool:
    """Send a plain diff, and wait for the screen to settle. Returns whether it was drawn.

    A clock or a counter changes the screen too, but only a line or two of it.
    """
    rows = {y for (_, y), _ in client.board.items() ^ board.items()}
    if not (diff := client.diff_to(board)):
        return True
    before = screen_of(client)
    fewest = min(_MORE_THAN_A_COUNTER, (len(rows) + 1) // 2)  # Half blocks put two rows on a line.

    def is_drawn() -> bool:
        return len(changed_lines(before, screen_of(client))) >= fewest

    client.wire.send(harness.line(diff))
    if not client.terminal or not client.terminal.output:
        client.wait(_STILL)
        return False
    client.wait(timeout, lambda: is_drawn() or client.has_quit)
    for _ in range(10):
        if not client.wait(_STILL, changes(lambda: screen_of(client))):
            break
    return is_drawn()


def learn_image(harness: ClientHarness, client: ClientConnection) -> BoardImage | None:
    """Draw each board twice, to leave out whatever else changes, such as a clock."""
    screens = []
    for board in (FIRST, SECOND, FIRST, SECOND):
        if not draw(harness, client, board):
            return None
        screens.append(screen_of(client))
    places = {
        place: second
        for place, (first, second, *again) in enumerate(zip(*screens, strict=True))
        if first != second and again == [first, second]
    }
    return BoardImage(places) if len(places) >= len(SECOND) else None
