"""Comparing a client's screens without knowing their layout.

A client may draw its board anywhere, in any characters. But the same board must always look the
same. So the checker draws two boards by plain diffs, twice each, and notes the places on the screen
that go back and forth with them. That is the second board's *image*. A clock or a frame counter
never goes back, and so is left out. A case can then reach the second board in a harder way, and
require the image to appear.
"""

from collections.abc import Callable
from itertools import zip_longest

from tetris_suite.interop.check.case import BrokenRuleError, SkipError
from tetris_suite.interop.check.client.connection import ClientConnection
from tetris_suite.interop.check.client.screen import COLUMNS, ScreenCell, lines_in_use, lines_of
from tetris_suite.interop.check.evidence import Picture, in_columns
from tetris_suite.interop.check.logged_socket import changes

# These boards have only lone cells, which no client takes for a piece, in rows that all grids have.
FIRST: Picture = {(0, 15): "#", (2, 14): "@", (4, 13): "%", (6, 12): "*", (8, 11): "&"}
SECOND: Picture = {(9, 15): "+", (7, 14): "$", (1, 13): "#", (3, 12): "@", (5, 11): "%"}
LOW: Picture = {(y % 2 * 2 + 1, y): "#" for y in range(1, 11)}

TIMEOUT = 2.0
_STILL = 0.08
"""A screen has settled once it has not changed for this long."""
_MOST_WAITS_TO_SETTLE = 10
_RECORD_SIZE = 4
_MORE_THAN_A_COUNTER = 3
"""A change to this many lines of the screen is not just a clock or a score."""
_COLUMNS_SHOWN = 50

Image = dict[int, ScreenCell]
"""An image has the places on the screen that tell one picture from another, as they then look."""


def part(image: Image, cells: list[ScreenCell]) -> Image:
    """Take from a screen the places that an image has."""
    return {place: cells[place] for place in image}


def beside(image: Image, cells: list[ScreenCell]) -> str:
    """Show the image's part of the screen as it should look, beside how it does."""
    expected = lines_of([image.get(place, cell) for place, cell in enumerate(cells)])
    seen = lines_of(cells)
    rows = [place // COLUMNS for place in image]
    columns = [place % COLUMNS for place in image]

    def shown(line: list[ScreenCell]) -> str:
        text = "".join(_in_ascii(cell) for cell in line[min(columns) : max(columns) + 1])
        return f"  |{text}|"

    return in_columns((shown(expected[y]), shown(seen[y])) for y in range(min(rows), max(rows) + 1))


def board_beside_screen(board: Picture, cells: list[ScreenCell]) -> str:
    """Show a board beside the lines that are in use on the client's screen."""
    expected = []
    for y in reversed(range(20)):
        glyphs = "".join(board.get((x, y), ".") for x in range(10))
        expected.append(f"{y + 1:02}|{glyphs}|")
    expected.append("   ABCDEFGHIJ")
    seen = ["".join(_in_ascii(cell, blank=" ") for cell in line) for line in lines_in_use(cells)]
    margin = min((len(line) - len(line.lstrip()) for line in seen), default=0)
    seen = [line[margin : margin + _COLUMNS_SHOWN].rstrip() for line in seen]
    return in_columns(zip_longest(expected, seen, fillvalue=""))


def _in_ascii(cell: ScreenCell, blank: str = ".") -> str:
    if "!" <= cell.character <= "~":
        return cell.character
    if cell.character == " " and not cell.background:
        return blank
    return "#"


def changed_lines(before: list[ScreenCell], after: list[ScreenCell]) -> list[list[ScreenCell]]:
    """Return the lines that differ between two screens, as they were before."""
    return [old for old, new in zip(lines_of(before), lines_of(after), strict=True) if old != new]


def is_redrawn(before: list[ScreenCell], after: list[ScreenCell]) -> bool:
    """Tell whether two screens differ in more than a clock or a score."""
    return len(changed_lines(before, after)) >= _MORE_THAN_A_COUNTER


def draw(client: ClientConnection, board: Picture, timeout: float = TIMEOUT) -> bool:
    """Send a plain diff, and wait for the screen to settle. Return whether the diff was drawn."""
    changed_rows = {y for (_, y), _ in client.board.items() ^ board.items()}
    diff = client.diff_to(board)
    if not diff:
        return True
    before = client.screen()
    # A client that draws with half blocks has two rows on each line.
    fewest_lines = min(_MORE_THAN_A_COUNTER, (len(changed_rows) + 1) // 2)

    def is_drawn() -> bool:
        return len(changed_lines(before, client.screen())) >= fewest_lines

    client.wire.send(client.line(diff))
    if not client.draws_nothing:
        client.wait(timeout, until=lambda: is_drawn() or client.has_quit)
    client.draws_nothing = not (client.terminal and client.terminal.output)
    # A screen with a clock never settles, and some clients draw a frame for each record.
    for waits in range(_MOST_WAITS_TO_SETTLE + len(diff) // _RECORD_SIZE):
        if waits >= _MOST_WAITS_TO_SETTLE and client.is_at_rest:
            break
        if not client.wait(_STILL, until=changes(client.screen)):
            break
    return is_drawn()


def learn_image(client: ClientConnection, show: Callable[[int], bool]) -> Image:
    """Find the image of picture 1, by showing pictures 0 and 1 twice. It is empty if none is found.

    `show` puts a picture on the screen, and returns whether that worked.
    """
    screens = []
    for picture in (0, 1, 0, 1):
        if not show(picture):
            return {}
        screens.append(client.screen())
    image = {}
    for place, (first, second, first_again, second_again) in enumerate(zip(*screens, strict=True)):
        if first != second and first == first_again and second == second_again:
            image[place] = second
    return image


def tell(client: ClientConnection, *lines: str) -> bool:
    """Send lines of text, and return whether the client has read past them.

    To show that, it is then sent a diff, and another that undoes it. Both have to be drawn.
    """
    for line in lines:
        client.wire.send(client.line(line.encode()))
    board = client.board
    is_drawn = draw(client, {**board, **FIRST})
    is_undone = draw(client, board)
    return is_drawn and is_undone


def changes_board(client: ClientConnection, *lines: str) -> bool:
    """Tell whether these lines change the board on the client's screen, or stop the client."""
    if not tell(client):
        raise unseen(client)
    before = client.screen()

    def looks_as_before() -> bool:
        return not is_redrawn(before, client.screen())

    if tell(client, *lines) and client.wait(TIMEOUT, until=looks_as_before):
        return False
    client.is_spoilt = True  # Its board is no longer ours.
    return True


def unseen(client: ClientConnection) -> BrokenRuleError | SkipError:
    """Return the error that ends a case because no board could be found on the screen."""
    if client.has_quit:
        return BrokenRuleError("It quit at a plain diff.")
    return SkipError(
        "Its screen could not be read. Start it with --cmd, and have it draw on its terminal."
    )
