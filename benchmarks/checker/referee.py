"""Judges each change of the board by the quiz, allowing every reading that the docs allow."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from benchmarks.checker.world import Board, Broken, Cell, Peer, Steps, World, require

Cells = frozenset[Cell]

STEPS = {"LEFT": (-1, 0), "RIGHT": (1, 0), "DOWN": (0, -1)}
TURNS = {"ROTATE": 1, "CCW": 3}
PICTURES = {
    "O": "## ##",
    "S": ".## ##.",
    "Z": "##. .##",
    "L": "### #..",
    "J": "### ..#",
    "I": "####",
    "T": "### .#.",
}
DEALS = "quiz 2: a player is sent a piece"
FALLS = "quiz 3: a piece falls one row each period"
SPEEDS_UP = "quiz 8: the period shortens 1.3 times after every ten lines, and only then"
LOCKS = "quiz 6: a landed piece locks one period later"
MOVES = "quiz 4: LEFT, RIGHT and DOWN move the piece one cell if it fits, and else do nothing"
ROTATES = "quiz 4: a rotation is by 90 degrees the right way, and onto free cells"


def shifted(cells: Iterable[Cell], right: int, up: int) -> Cells:
    return frozenset((x + right, y + up) for x, y in cells)


def form(cells: Cells, turns: int = 0) -> Cells:
    """The cells after clockwise turns, moved to the origin."""
    for _ in range(turns):
        cells = frozenset((y, -x) for x, y in cells)
    return shifted(cells, -min(x for x, _ in cells), -min(y for _, y in cells))


def drawn(picture: str) -> Cells:
    rows = enumerate(picture.split())
    return frozenset((x, -y) for y, row in rows for x, mark in enumerate(row) if mark == "#")


SHAPES = {form(drawn(PICTURES[name]), turns): name for name in PICTURES for turns in range(4)}


@dataclass
class Grid:
    """What an engine may choose, as measured."""

    chooser_first: bool
    width: int
    floor: int
    first_period: float


class Referee:
    def __init__(self, world: World, grid: Grid, player: Peer) -> None:
        self.world, self.grid, self.player = world, grid, player
        self.watchers: list[Peer] = []
        self.stack: Board = {}
        self.piece: Cells = frozenset()
        self.glyph = ""
        self.starts: list[float] = []  # the times from which its period may be counted
        self.lowest, self.lowest_at = math.inf, 0.0  # its lowest row yet, and when it got there
        self.dealt: list[str] = []
        self.rows = self.top = 0
        self.cleared = False  # by the last piece, so that the period may have changed
        self.paused_for = 0.0
        self.over = False

    @property
    def now(self) -> float:
        return self.world.now - self.paused_for

    @property
    def period(self) -> float:
        return self.grid.first_period / 1.3 ** (self.rows // 10)

    @property
    def slack(self) -> float:
        return 0.002 + self.period / 50

    @property
    def board(self) -> Board:
        return self.stack | dict.fromkeys(self.piece, self.glyph)

    @property
    def nears_top(self) -> bool:
        """The game may end here, as an engine's pieces may spawn anywhere in the top four rows."""
        return any(y > self.top - 4 for _, y in self.board)

    @property
    def landed(self) -> bool:
        return not self.fits(shifted(self.piece, 0, -1))

    def fits(self, cells: Iterable[Cell]) -> bool:
        width, floor = self.grid.width, self.grid.floor
        return all(0 < x <= width and y >= floor and (x, y) not in self.stack for x, y in cells)

    def due(self) -> list[float]:
        """When the piece may next fall or lock.

        Ticks may be fixed, or start afresh at DOWN or at a move that leaves the piece landed. Or
        the lock may be timed from the piece's lowest row, as in rules.md.
        """
        locks = [max(self.lowest_at + self.period, self.now)] if self.landed else []
        return [start + self.period for start in self.starts] + locks

    def require_on_time(self, changed: bool, due: list[float], rule: str) -> Steps[None]:
        if changed and any(abs(time - self.now) <= self.slack for time in due):
            return
        mistimed = changed or (yield from self.player.changes(10 * self.period))
        raise Broken(SPEEDS_UP if mistimed and self.cleared else rule)

    def compare(self, rule: str) -> None:
        board = self.board
        require(self.player.board == board, rule)
        for peer in self.watchers:
            require(
                peer.board == board, "quiz 19, 22: every client, even a late one, gets the grid"
            )

    def place(self, cells: Cells) -> None:
        self.piece = cells
        self.top = max(self.top, *(y for _, y in cells))
        if (bottom := min(y for _, y in cells)) < self.lowest:
            self.lowest, self.lowest_at = bottom, self.now

    def spawn(self) -> None:
        board = self.player.board
        require(
            self.stack.items() <= board.items(),
            "quiz 6, 7: locked cells stay, but for full rows, and the rows above those move down",
        )
        cells = frozenset(board.keys() - self.stack.keys())
        require(
            cells and form(cells) in SHAPES and self.fits(cells),
            "quiz 2, 7: after a lock and its clear, the only new cells are one of the seven shapes",
        )
        self.dealt.append(SHAPES[form(cells)])
        self.glyph, self.starts, self.lowest = board[min(cells)], [self.now], math.inf
        self.place(cells)

    def begin(self) -> Steps[None]:
        yield from self.world.wait(5, lambda: self.player.board)
        require(self.player.board, DEALS)
        self.spawn()
        self.compare("quiz 22: a piece has one glyph")

    def move(self, word: str) -> Steps[None]:
        """If the piece is about to fall or lock, it does that instead."""
        # Once the lock timer has run out in the air, any move might lock the piece.
        if min(*self.due(), self.lowest_at + self.period) <= self.now + self.slack:
            yield from self.tick()
            return
        before = self.piece
        if word in TURNS:
            yield from self.rotate(word)
        else:
            yield from self.player.say(word)
            if self.fits(cells := shifted(before, *STEPS[word])):
                self.place(cells)
        moved = self.piece != before or word in TURNS  # An O rotates unseen.
        if moved and (word == "DOWN" or self.landed):
            self.starts.append(self.now)
        self.compare_move(ROTATES if word in TURNS else MOVES)

    def compare_move(self, rule: str) -> None:
        locked = self.landed and len(self.player.board) != len(self.board)
        self.compare(LOCKS if locked else rule)

    def rotate(self, word: str) -> Steps[None]:
        """Any pivot will do, so a rotation must work only with three free cells all round."""
        yield from self.player.say(word)
        cells = frozenset(self.player.board.keys() - self.stack.keys())
        near = {(x + i, y + j) for x, y in self.piece for i in range(-3, 4) for j in range(-3, 4)}
        if cells != self.piece or (self.fits(near) and max(y for _, y in near) <= self.top):
            require(cells and form(cells) == form(self.piece, TURNS[word]), ROTATES)
            require(self.fits(cells) and cells & near, ROTATES)
            self.place(cells)

    def idle(self, periods: float) -> Steps[None]:
        """Wait, but not past the next fall or lock."""
        if self.now + periods * self.period + 2 * self.slack >= min(self.due()):
            yield from self.tick()
        else:
            yield from self.world.wait(periods * self.period)
            self.compare(LOCKS if self.landed else FALLS)

    def tick(self) -> Steps[None]:
        due = self.due()
        changed = yield from self.player.changes(max(due) + self.slack - self.now)
        if not self.landed:
            yield from self.require_on_time(changed, due, FALLS)
            self.starts = [self.now]
            self.place(shifted(self.piece, 0, -1))
            # Under the timer of rules.md, a piece may fall and lock in one change.
            goes_on = self.player.board == self.board and not self.player.saw_game_over
            if goes_on or min(self.due()) > self.now + self.slack:
                self.compare_move(FALLS)
                return
        elif changed or not (self.player.closed or self.nears_top):  # The last lock may not show.
            yield from self.require_on_time(changed, due, LOCKS)
        self.lock()
        self.follow_lock()

    def lock(self) -> list[int]:
        board, columns = self.board, range(1, self.grid.width + 1)
        rows = sorted({y for _, y in self.piece})
        full = [y for y in rows if all((x, y) in board for x in columns)]
        self.stack = {
            (x, y - sum(row < y for row in full)): glyph
            for (x, y), glyph in board.items()
            if y not in full
        }
        self.rows += len(full)
        self.cleared = bool(full)
        self.piece = frozenset()
        return full

    def follow_lock(self) -> None:
        """An engine may go on until a piece has no room, though the stack touches the top."""
        self.over = self.player.board == self.stack
        if self.over:
            require(
                self.nears_top,
                "quiz 11: another piece comes after each lock, until the stack nears the top",
            )
        else:
            self.spawn()
        self.compare("quiz 22: a piece has one glyph")
