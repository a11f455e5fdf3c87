"""Let an outside bot be the strategy, through the Tetris Bot Protocol (TBP).

A TBP bot is told a position with `start`, and thinks until it is told to `stop`. `suggest` asks for
its moves, best first. After `play` and `new_piece` it carries on from what it has worked out, which
makes it much stronger than if it started afresh for each piece.

So this module keeps the bot's *belief*: the position that follows from all that it has been told.
While the real game agrees with that, the bot is only told of new pieces. When it does not, as after
garbage has entered, the bot is stopped and started again. It is told the `rules` before its first
position, and again only if the kind of randomizer changes, as it does when a chooser joins.

A suggestion names only where a piece ends up. The first one that real keys can reach is played.
"""

import time
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from tetris_suite.base.errors import TetrisError
from tetris_suite.bots.bitboard import BitGrid, Placement
from tetris_suite.bots.reach import t_spins
from tetris_suite.bots.situation import Situation
from tetris_suite.bots.strategy import (
    Destination,
    Strategy,
    Streaks,
    known_preview,
    seconds_to_think,
)
from tetris_suite.bots.tbp_process import TbpProcess, fault
from tetris_suite.bots.tbp_randomizer import RandomizerTracker, has_chooser
from tetris_suite.client import View
from tetris_suite.core.rules.shapes import ROTATIONS, SHAPES, Cell

# TBP knows only this one size of grid.
_WIDTH = 10
_ROWS = 40
_GARBAGE = "G"
_ORIENTATIONS = ("north", "east", "south", "west")
# A TBP location gives one cell of the piece, its centre. These say where that is in the shape's
# box, for each orientation.
_USUAL_CENTRES = ((1, 1), (1, 1), (1, 1), (1, 1))
_CENTRES = {"O": ((0, 0), (0, 1), (1, 1), (1, 0)), "I": ((1, 2), (2, 2), (2, 1), (1, 1))}

_MOST_MOVES_TRIED = 200
_SECONDS_BETWEEN_QUESTIONS = 0.02
_MOST_SECONDS_OF_QUESTIONS = 1.0
_CHARACTERS_QUOTED = 80


class _Belief(NamedTuple):
    """A belief is a position as the outside bot has it."""

    board: int
    held: str | None
    queue: tuple[str, ...]
    """The queue is the falling shape, and then the preview."""

    def after(self, move: Destination, grid: BitGrid) -> "_Belief":
        """Return what the bot believes once it has been told to play this move."""
        locked = self.board | move.cells
        board = grid.without_rows(locked, grid.full_rows(locked))
        if not move.holds:
            return _Belief(board, self.held, self.queue[1:])
        # With nothing held yet, a hold takes the next shape from the queue too.
        taken = 1 if self.held else 2
        return _Belief(board, held=self.queue[0], queue=self.queue[taken:])

    def lacks_only_new_pieces(self, actual: "_Belief") -> bool:
        """Say whether this is the actual position, except for shapes at the end of the queue."""
        return self == actual._replace(queue=actual.queue[: len(self.queue)])


class _Suggestion(NamedTuple):
    """A suggestion is where the outside bot would put a shape. It may be impossible."""

    shape: str
    cells: list[Cell]


class TbpBot(Strategy):
    """This strategy asks an outside bot, and gives it `think` seconds for each piece.

    `wait` must let that many seconds pass, and keep the connection to the engine alive meanwhile.
    """

    def __init__(self, process: TbpProcess, think: float, wait: Callable[[float], object]) -> None:
        self._process = process
        self._think = think
        self._wait = wait
        self._streaks = Streaks()
        self._tracker = RandomizerTracker()
        self._randomizer_in_rules: object = None
        self._is_running = False
        self._thinks_since = 0.0
        self._belief: _Belief | None = None
        """This is None when the bot has to start afresh."""
        self._needs_a_hold = False
        """The bot has shown that it cannot play unless it believes that it can hold."""

    def choose(self, view: View, situation: Situation) -> Destination:
        assert situation.piece
        check_view(view)
        self._streaks = self._streaks.updated(view)
        shape = situation.piece.shape
        held = view.held.shape if view.held else None
        actual = _Belief(situation.board, held, queue=(shape, *known_preview(view)))
        from_hold = _shape_from_hold(view)

        impossible: list[_Suggestion] = []
        if from_hold or not self._needs_a_hold:
            destination = self._ask(actual, view, situation, impossible)
            if destination:
                return destination

        # A bot may want a hold, or two known pieces, where the game has none. Tell it that the
        # falling shape is held too, so that it places the right shape whichever it chooses.
        destination = self._ask(actual._replace(held=shape), view, situation, impossible)
        if destination:
            if not from_hold:
                self._needs_a_hold = True
            return destination

        wanted = next((each.cells for each in impossible if each.shape == shape), view.shadow)
        return Destination(shape, _nearest(situation, wanted))

    def rest(self) -> None:
        """Stop the bot, which could otherwise think until it has taken all the memory."""
        if self._is_running:
            self._process.send("stop")
        self._is_running = False
        self._belief = None

    def _ask(
        self, position: _Belief, view: View, situation: Situation, impossible: list[_Suggestion]
    ) -> Destination | None:
        """Play the bot's best move in this position that keys can reach, if it has one.

        The suggestions that cannot be played are added to `impossible`.
        """
        self._bring_to(position, view)
        self._belief = None
        for rank, move in enumerate(self._moves_after_thinking(view)):
            suggestion = _parse_move(move)
            destination = _destination(suggestion, situation, _shape_from_hold(view))
            if not destination:
                impossible.append(suggestion)
                continue
            self._process.send("play", move=move)
            self._thinks_since = time.monotonic()
            # Some bots take for granted that their first move was played, whatever they are told.
            if rank == 0:
                self._belief = position.after(destination, situation.grid)
            return destination
        return None

    def _bring_to(self, position: _Belief, view: View) -> None:
        """Tell the bot as little as will make it believe this position."""
        belief = self._belief
        randomizer = self._tracker.randomizer_after(view)
        has_same_rules = randomizer["type"] == self._randomizer_in_rules
        is_dealt_as_told = has_same_rules and not has_chooser(view)
        if belief and is_dealt_as_told and belief.lacks_only_new_pieces(position):
            for shape in position.queue[len(belief.queue) :]:
                self._process.send("new_piece", piece=shape)
            return
        self.rest()
        if not has_same_rules:
            self._process.ask("rules", answer="ready", randomizer=randomizer["type"])
            self._randomizer_in_rules = randomizer["type"]
        self._process.send(
            "start",
            hold=position.held,
            queue=position.queue,
            combo=self._streaks.combo,
            back_to_back=self._streaks.back_to_back,
            randomizer=randomizer,
            board=[_row(view, y) for y in range(_ROWS)],
        )
        self._is_running = True
        self._thinks_since = time.monotonic()

    def _moves_after_thinking(self, view: View) -> list[Any]:
        """Give the bot its time, and return its moves. Ask again while it has not found any."""
        spare_seconds = seconds_to_think(view)
        thinks_until = self._thinks_since + self._think
        self._wait(min(spare_seconds, thinks_until - time.monotonic()))

        deadline = time.monotonic() + min(spare_seconds, _MOST_SECONDS_OF_QUESTIONS)
        moves = self._moves()
        while not moves and time.monotonic() < deadline:
            self._wait(_SECONDS_BETWEEN_QUESTIONS)
            moves = self._moves()
        return moves[:_MOST_MOVES_TRIED]

    def _moves(self) -> list[Any]:
        moves = self._process.ask("suggest", answer="suggestion").get("moves")
        if not isinstance(moves, list):
            raise fault("sent a suggestion without a list of moves")
        return moves


def check_view(view: View) -> None:
    """Raise TetrisError if TBP cannot describe the grid in this view."""
    width = view.width
    if not view.width_known:
        # The client's guess at a quiz-protocol engine's width can only be too low.
        width = max(width, _WIDTH)
    check_grid(width, view.height)


def check_grid(width: int, height: int) -> None:
    """Raise TetrisError if TBP cannot describe a grid of this size."""
    if width != _WIDTH or height > _ROWS:
        raise TetrisError(
            f"a TBP bot needs a grid {_WIDTH} wide and at most {_ROWS} high, but this one is "
            f"{width}x{height}. Use the default size."
        )


def _row(view: View, y: int) -> list[str | None]:
    """Return a row of the board as TBP has it: a letter for a filled cell, and None for a gap."""
    row = [view.board.get((x, y)) for x in range(_WIDTH)]
    if y < view.garbage:
        return [_GARBAGE if shape else None for shape in row]
    return row


def _shape_from_hold(view: View) -> str | None:
    """Return the shape that HOLD would bring now, if it is allowed and that shape is known."""
    if not (view.held and view.held.ready):
        return None
    if view.held.shape:
        return view.held.shape
    preview = known_preview(view)
    return preview[0] if preview else None


def _parse_move(move: object) -> _Suggestion:
    match move:
        case {"location": {"type": shape, "orientation": orientation, "x": int(x), "y": int(y)}}:
            if shape in SHAPES and orientation in _ORIENTATIONS:
                rotation = _ORIENTATIONS.index(orientation)
                centre_x, centre_y = _CENTRES.get(shape, _USUAL_CENTRES)[rotation]
                in_box = ROTATIONS[shape][rotation]
                cells = [(x + dx - centre_x, y + dy - centre_y) for dx, dy in in_box]
                return _Suggestion(shape, cells)
    raise fault(f"suggested a move that is malformed: {str(move)[:_CHARACTERS_QUOTED]}")


def _destination(
    suggestion: _Suggestion, situation: Situation, from_hold: str | None
) -> Destination | None:
    """Return the suggestion as a destination, or None if no keys bring a piece to rest there."""
    assert situation.piece
    grid = situation.grid
    shape = suggestion.shape
    if not all(0 <= x < grid.width and 0 <= y < grid.rows for x, y in suggestion.cells):
        return None
    holds = shape != situation.piece.shape
    if not holds:
        piece = situation.piece
        places = situation.placements()
    elif shape == from_hold:
        piece = situation.spawns[shape]
        places = situation.placements_from_spawn(situation.board, shape)
    else:
        return None

    cells = grid.board(suggestion.cells)
    if not any(place.cells == cells for place in places):
        return None
    # Bots mislabel their spins, so a T spins wherever it can.
    spins = shape == "T" and cells in t_spins(grid, situation.board, piece, situation.rule)
    return Destination(shape, cells, holds, spins)


def _nearest(situation: Situation, cells: Sequence[Cell]) -> int:
    """Return the reachable place with most of these cells, or else the lowest in their columns."""
    grid = situation.grid
    wanted = grid.board((x, y) for x, y in cells if x >= 0)
    columns = 0
    for x, _ in cells:
        if 0 <= x < grid.width:
            columns |= grid.left_column << x

    def nearness(place: Placement) -> tuple[int, int, int]:
        in_place = (place.cells & wanted).bit_count()
        in_columns = (place.cells & columns).bit_count()
        lowness = -place.cells
        return in_place, in_columns, lowness

    return max(situation.placements(), key=nearness).cells
