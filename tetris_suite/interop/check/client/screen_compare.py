"""Compares a client's screens without knowing its layout: a board must always look the same."""

from collections.abc import Callable
from itertools import takewhile

from tetris_suite.interop.check.case import SkipError, blocked
from tetris_suite.interop.check.client.connection import Board, ClientConnection
from tetris_suite.interop.check.client.harness import ClientHarness
from tetris_suite.interop.check.client.screen import COLUMNS, ScreenCell
from tetris_suite.interop.check.evidence import in_columns
from tetris_suite.interop.check.logged_socket import changes

# Lone cells: no client takes them for a piece, and every floor has them.
FIRST: Board = {(0, 15): "#", (2, 14): "@", (4, 13): "%", (6, 12): "*", (8, 11): "&"}
SECOND: Board = {(9, 15): "+", (7, 14): "$", (1, 13): "#", (3, 12): "@", (5, 11): "%"}
LOW: Board = {(y % 2 * 2 + 1, y): "#" for y in range(1, 11)}

TIMEOUT = 2.0
_STILL = 0.08
_MORE_THAN_A_COUNTER = 3

Image = dict[int, ScreenCell]
"""The places on the screen that tell a second picture from a first, as they then look."""


def part(image: Image, cells: list[ScreenCell]) -> Image:
    return {place: cells[place] for place in image}


def beside(image: Image, cells: list[ScreenCell]) -> str:
    """This part of the screen, as it should look and as it does."""
    expected = [image.get(place, cell) for place, cell in enumerate(cells)]
    rows, columns = zip(*(divmod(place, COLUMNS) for place in image), strict=True)

    def line(screen: list[ScreenCell], row: int) -> str:
        shown = lines_of(screen)[row][min(columns) : max(columns) + 1]
        plain = (c if "!" <= c <= "~" else "#" if c != " " or back else "." for c, _, back in shown)
        return f"  |{''.join(plain)}|"

    return in_columns((line(expected, y), line(cells, y)) for y in range(min(rows), max(rows) + 1))


def lines_of(cells: list[ScreenCell]) -> list[list[ScreenCell]]:
    return [cells[start : start + COLUMNS] for start in range(0, len(cells), COLUMNS)]


def changed_lines(before: list[ScreenCell], after: list[ScreenCell]) -> list[list[ScreenCell]]:
    """The lines that differ, as they were before."""
    return [old for old, new in zip(lines_of(before), lines_of(after), strict=True) if old != new]


def draw(
    harness: ClientHarness, client: ClientConnection, board: Board, timeout: float = TIMEOUT
) -> bool:
    """Send a plain diff, and wait for the screen to settle. Returns whether it was drawn."""
    rows = {y for (_, y), _ in client.board.items() ^ board.items()}
    if not (diff := client.diff_to(board)):
        return True
    before = client.screen()
    fewest = min(_MORE_THAN_A_COUNTER, (len(rows) + 1) // 2)  # Half blocks put two rows on a line.

    def is_drawn() -> bool:
        return len(changed_lines(before, client.screen())) >= fewest

    client.wire.send(harness.line(diff))
    if not client.draws_nothing:
        client.wait(timeout, lambda: is_drawn() or client.has_quit)
    client.draws_nothing = not (client.terminal and client.terminal.output)
    for _ in range(10):
        if not client.wait(_STILL, changes(client.screen)):
            break
    return is_drawn()


def learn_image(client: ClientConnection, show: Callable[[int], bool]) -> Image:
    """Show pictures 0 and 1 twice, to leave out whatever else changes, such as a clock."""
    screens = [client.screen() for _ in takewhile(show, (0, 1, 0, 1))]
    places = enumerate(zip(*screens, strict=True) if len(screens) == 4 else ())
    return {place: b for place, (a, b, *again) in places if a != b and again == [a, b]}


def tell(harness: ClientHarness, client: ClientConnection, *lines: str) -> bool:
    """Send lines of text, and then two diffs, whose drawing shows that it has read that far."""
    for line in lines:
        client.wire.send(harness.line(line.encode()))
    return min(draw(harness, client, b) for b in ({**client.board, **FIRST}, client.board))


def changes_board(harness: ClientHarness, client: ClientConnection, *lines: str) -> bool:
    if not tell(harness, client):
        raise unseen(client)
    before = client.screen()
    if tell(harness, client, *lines) and client.wait(
        TIMEOUT, lambda: len(changed_lines(before, client.screen())) < _MORE_THAN_A_COUNTER
    ):
        return False
    client.wire.close()  # Its board is no longer ours, so another try needs a fresh client.
    return True


def unseen(client: ClientConnection) -> SkipError:
    why = "Its screen could not be read. Start it with --cmd, and have it draw on its terminal."
    return blocked("diff-drawn") if client.has_quit else SkipError(why)
