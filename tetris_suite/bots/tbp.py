"""Lets an outside bot choose the places, through the Tetris Bot Protocol."""

import time
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from tetris_suite.base.errors import TetrisError
from tetris_suite.bots.bitboard import without_rows
from tetris_suite.bots.reach import t_spins
from tetris_suite.bots.situation import Situation
from tetris_suite.bots.strategy import Strategy, Streaks, Target, seconds_to_think
from tetris_suite.bots.tbp_process import TbpProcess, fault
from tetris_suite.client import View
from tetris_suite.core.rules.shapes import ROTATIONS, SHAPES, Cell

_WIDTH, _ROWS = 10, 40
_ORIENTATIONS = ("north", "east", "south", "west")
# Where a location's x and y are in the shape's box, for each orientation.
_CENTRES = {"O": ((0, 0), (0, 1), (1, 1), (1, 0)), "I": ((1, 2), (2, 2), (2, 1), (1, 1))}
_MOVES_TRIED = 200
_ASK_AGAIN_AFTER, _ASK_FOR = 0.02, 1.0


class _Position(NamedTuple):
    """What the bot believes."""

    board: int
    held: str | None
    queue: tuple[str, ...]


class TbpBot(Strategy):
    """`wait` passes that many seconds, and keeps the connection to the engine alive."""

    def __init__(self, process: TbpProcess, think: float, wait: Callable[[float], object]) -> None:
        self._process, self._think, self._wait = process, think, wait
        self._streaks = Streaks()
        self._is_running = self._assumes_hold = False
        self._position: _Position | None = None
        """None if it has to start afresh."""
        self._thinks_since = 0.0

    def choose(self, view: View, situation: Situation) -> Target:
        assert situation.piece
        check_view(view)
        self._streaks = self._streaks.updated(view)
        shape, held = situation.piece.shape, view.held.shape if view.held else None
        preview = () if view.guessed.intersection(view.next or ()) else view.next or ()
        actual = _Position(situation.board, held, (shape, *preview))
        swap = (held or "".join(preview[:1])) if view.held and view.held.ready else ""
        # A bot may want a hold, or two known pieces, where there are none. It is then told that
        # the falling shape is held too, so that either choice is the right one.
        told = [actual] * bool(swap or not self._assumes_hold) + [actual._replace(held=shape)]
        wanted = []
        for position in told:
            self._bring_to(position, view)
            moves = self._suggestion(view)
            for number, move in enumerate(moves):
                wanted.append(self._place_of(move))
                if target := _reachable(situation, *wanted[-1], swap):
                    self._process.send("play", move=move)
                    self._thinks_since = time.monotonic()
                    # A bot may take for granted that its first suggestion was played.
                    self._position = None if number else _after(position, target, situation)
                    self._assumes_hold |= position is not actual and not swap
                    return target
            self._position = None
        own = next((cells for each, cells in wanted if each == shape), view.shadow)
        return Target(shape, _nearest(situation, own))

    def rest(self) -> None:
        """One that is left to think may take all the memory."""
        if self._is_running:
            self._process.send("stop")
        self._is_running, self._position = False, None

    def _bring_to(self, position: _Position, view: View) -> None:
        known = self._position
        has_chooser = view.duel or (view.seats and view.seats.chooser)
        if (
            known
            and not has_chooser
            and known == position._replace(queue=position.queue[: len(known.queue)])
        ):
            for shape in position.queue[len(known.queue) :]:
                self._process.send("new_piece", piece=shape)
            return
        self.rest()
        self._process.send(
            "start",
            hold=position.held,
            queue=position.queue,
            combo=self._streaks.combo,
            back_to_back=self._streaks.back_to_back,
            randomizer={"type": "unknown"},
            board=[[_cell(view, x, y) for x in range(_WIDTH)] for y in range(_ROWS)],
        )
        self._is_running, self._thinks_since = True, time.monotonic()

    def _suggestion(self, view: View) -> list[Any]:
        at_most = seconds_to_think(view)
        self._wait(min(at_most, self._thinks_since + self._think - time.monotonic()))
        end = time.monotonic() + min(at_most, _ASK_FOR)
        while not (moves := self._moves()) and time.monotonic() < end:
            self._wait(_ASK_AGAIN_AFTER)  # It may not have found one yet.
        return moves[:_MOVES_TRIED]

    def _moves(self) -> list[Any]:
        moves = self._process.ask("suggest", "suggestion").get("moves")
        if not isinstance(moves, list):
            raise fault("sent a suggestion without a list of moves")
        return moves

    def _place_of(self, move: object) -> tuple[str, list[Cell]]:
        match move:
            case {"location": {"type": shape, "orientation": way, "x": int(x), "y": int(y)}} if (
                shape in SHAPES and way in _ORIENTATIONS
            ):
                turn = _ORIENTATIONS.index(way)
                left, bottom = _CENTRES[shape][turn] if shape in _CENTRES else (1, 1)
                return shape, [
                    (x + dx - left, y + dy - bottom) for dx, dy in ROTATIONS[shape][turn]
                ]
        raise fault(f"suggested a move that is malformed: {str(move)[:80]}")


def check_view(view: View) -> None:
    """On a quiz-protocol engine the width may be a guess, which can only be too low."""
    check_grid(view.width if view.width_known else max(view.width, _WIDTH), view.height)


def check_grid(width: int, height: int) -> None:
    if width != _WIDTH or height > _ROWS:
        raise TetrisError(
            f"a TBP bot needs a grid {_WIDTH} wide and at most {_ROWS} high, but this one is "
            f"{width}x{height}. Use the default size."
        )


def _cell(view: View, x: int, y: int) -> str | None:
    shape = view.board.get((x, y))
    return "G" if shape and y < view.garbage else shape


def _reachable(situation: Situation, shape: str, cells: list[Cell], swap: str) -> Target | None:
    """A T spins wherever it can, as bots mislabel their spins."""
    assert situation.piece
    grid, board, holds = situation.grid, situation.board, shape != situation.piece.shape
    is_inside = all(0 <= x < grid.width and 0 <= y < grid.rows for x, y in cells)
    if not is_inside or (holds and shape != swap):
        return None
    piece = situation.spawns[shape] if holds else situation.piece
    places = situation.fresh_placements(board, shape) if holds else situation.placements()
    if (bits := grid.board(cells)) not in (place.cells for place in places):
        return None
    return Target(
        shape, bits, holds, shape == "T" and bits in t_spins(grid, board, piece, situation.rule)
    )


def _nearest(situation: Situation, cells: Sequence[Cell]) -> int:
    """The reachable place with the most of these cells, or else the lowest in their columns."""
    grid = situation.grid
    bits = grid.board((x, y) for x, y in cells if x >= 0)
    columns = grid.board({(x, y) for x, _ in cells if x >= 0 for y in range(grid.rows)})
    return max(
        situation.placements(),
        key=lambda p: ((p.cells & bits).bit_count(), (p.cells & columns).bit_count(), -p.cells),
    ).cells


def _after(position: _Position, target: Target, situation: Situation) -> _Position:
    grid, (board, held, (shape, *queue)) = situation.grid, position
    board |= target.cells
    if target.holds:
        held, queue = shape, queue[not held :]
    return _Position(without_rows(board, grid.full_rows(board), grid.stride), held, tuple(queue))
