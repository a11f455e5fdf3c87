"""This module splits one board's replay into its moves: each piece, from its spawn to its lock.

An hour's game takes too long to play through between two keys, so a `MoveLog` reads its replay a
little at a time. A timeline must have accepted that replay first, which bounds the work.

What came after a move never counts against it. But it can show that the move was part of a plan
that reached further than the bot looks, and the log then has an *excuse* for it.
"""

from bisect import bisect_right
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from tetris_suite.bots.verdict import PlayedMove
from tetris_suite.client import Held, Piece, Status, View
from tetris_suite.core.game.game import Action, Game, Input
from tetris_suite.core.game.key_count import Fault
from tetris_suite.core.game.replay_format import Replay
from tetris_suite.core.protocol.enums import Ending, Role
from tetris_suite.core.rules.board import Board
from tetris_suite.core.rules.modes import mode_named
from tetris_suite.core.rules.scoring import Landing
from tetris_suite.core.rules.settings import Settings
from tetris_suite.core.rules.shapes import Cell, Tetromino

_PIECES_TO_PREPARE_A_SPIN = 14
_PIECES_TO_A_PERFECT_CLEAR = 10
_LAST_PIECES = 3
_HIGHEST_ROOF = 2
"""The overhang under which a T spins is at most this many rows above it."""
_FIRST_FORMAT_WITH_REPEATS = 3


class Excuse(Enum):
    """An excuse is why a move is not blamed, whatever the bot thinks of it."""

    SPIN = auto()
    """The move made the overhang for a T-spin that followed."""
    PERFECT_CLEAR = auto()
    FINISH = auto()
    """The game was so near its goal, or its time limit, that the stack no longer mattered."""


class Sight(NamedTuple):
    """A sight is what the player's screen showed as a piece appeared."""

    time: int
    settings: Settings
    board: Board
    piece: Tetromino
    preview: tuple[str, ...]
    held: Held | None
    incoming: int
    garbage_rows: int
    period: int | None


class Counts(NamedTuple):
    """These are a game's counts at one moment. One that would mean nothing for it is None."""

    pieces: int
    milliseconds: int
    keys: int | None
    faults: int | None
    attack: int | None

    @classmethod
    def of(cls, game: Game, replay: Replay) -> "Counts":
        """Take the counts of a game that is being played from this replay."""
        has_keys = marks_repeats(replay)
        has_attacks = (
            replay.header.match.is_simultaneous
            and mode_named(game.settings.mode).is_endless
            and not game.is_practice
        )
        return cls(
            pieces=game.pieces,
            milliseconds=game.now // 1000,
            keys=game.keys if has_keys else None,
            faults=game.faults if has_keys else None,
            attack=game.garbage.attack if has_attacks else None,
        )


class Move(NamedTuple):
    """A move is one turn of a game. If the player held, another piece locked than the one seen."""

    sight: Sight
    landing: Landing
    locked_at: int
    counts: Counts
    """These are from just after the lock."""
    fault: Fault | None


def marks_repeats(replay: Replay) -> bool:
    """Say whether a replay tells a held key from several presses. Only then do its keys count."""
    return replay.header.rules_of >= _FIRST_FORMAT_WITH_REPEATS


class MoveLog:
    """A log has a replay's moves so far, in the order of play, with any that were taken back."""

    def __init__(self, replay: Replay) -> None:
        self.moves: list[Move] = []
        self.taken_back: set[int] = set()
        """This, like all else here, refers to a move by its index."""
        self.excuses: dict[int, Excuse] = {}
        self.is_complete = False
        self._replay = replay
        self._game = replay.new_game()
        self._events = self._play()
        self._sight: Sight | None = None
        self._last_landing: Landing | None = None
        self._standing: list[int] = []
        """These moves have not been taken back."""
        self._look()

    def read(self, events: int) -> None:
        """Play on through this many inputs and steps."""
        for _ in range(events):
            if not next(self._events, False):
                self.is_complete = True
                return

    def read_to(self, index: int) -> None:
        """Play on until the log has this move, or is complete."""
        while len(self.moves) <= index and not self.is_complete:
            self.read(1)

    def nearest(self, index: int) -> int | None:
        """Return this index, or the nearest that a move has, or None if there is no move."""
        index = max(0, index)
        self.read_to(index)
        return min(index, len(self.moves) - 1) if self.moves else None

    def locked_by(self, time: int) -> int:
        """Return the number of moves up to this time, which is the index of the next."""
        while self._game.now <= time and not self.is_complete:
            self.read(1)
        return bisect_right(self.moves, time, key=lambda move: move.locked_at)

    def played_move(self, index: int) -> PlayedMove:
        """Return a move as the bot is to see it: the player's view, and where the piece went."""
        move = self.moves[index]
        sight = move.sight
        placed = move.landing.piece
        settings = sight.settings
        piece = sight.piece
        view = View(
            role=Role.PLAYER,
            width=settings.width,
            height=settings.height,
            rules=settings.rules,
            mode=settings.mode,
            kicks=settings.kicks,
            board=sight.board.visible_cells(),
            piece=Piece(shape=piece.shape, cells=tuple(piece.cells), turn=piece.rotation),
            next=sight.preview,
            held=sight.held,
            incoming=sight.incoming,
            garbage=sight.garbage_rows,
            status=Status(period=None if sight.period is None else sight.period / 1000),
        )
        return PlayedMove(
            view, placed.shape, tuple(placed.cells), attacks=move.counts.attack is not None
        )

    def _play(self) -> Iterator[bool]:
        """Play the replay, and yield True after each event, so that none can hide a lock."""
        game = self._game
        events: list[tuple[int, Input | None]] = [*self._replay.inputs, (self._replay.length, None)]
        for time, action in events:
            while game.deadline is not None and game.deadline <= time:
                game.advance(game.deadline)
                self._look()
                yield True
            pieces_before = game.pieces
            game.advance(time, action)
            if game.pieces < pieces_before:
                self.taken_back.update(self._standing[-1:])
                del self._standing[-1:]
                self._sight = None
            elif action is Action.PRACTICE:
                self._sight = None
            self._look()
            yield True
        if game.ending in (Ending.FINISHED, Ending.TIME_UP):
            self.excuses |= dict.fromkeys(self._standing[-_LAST_PIECES:], Excuse.FINISH)

    def _look(self) -> None:
        """Note a piece that has just locked, and one that has just appeared."""
        game = self._game
        landing = game.last_landing
        if landing and landing is not self._last_landing:
            self._last_landing = landing
            # Without a lock delay, a piece can come and go in one instant, unseen.
            if self._sight and self._sight.board is landing.before:
                self._add(self._sight, landing)
            self._sight = None
        if game.piece and not self._sight:
            self._sight = Sight(
                time=game.now,
                settings=game.settings,
                board=game.board,
                piece=game.piece,
                preview=game.preview,
                held=Held(game.held, game.may_hold) if game.rules.hold else None,
                incoming=game.garbage.waiting,
                garbage_rows=game.garbage_rows,
                period=game.period if game.settings.gravity else None,
            )

    def _add(self, sight: Sight, landing: Landing) -> None:
        game = self._game
        if landing.lines and landing.after.is_empty:
            earlier = self._standing[1 - _PIECES_TO_A_PERFECT_CLEAR :]
            self.excuses |= dict.fromkeys([*earlier, len(self.moves)], Excuse.PERFECT_CLEAR)
        elif landing.lines and game.last_clear and game.last_clear.award.spin:
            self._excuse_roofs_of(landing)
        self._standing.append(len(self.moves))
        fault = game.last_fault if marks_repeats(self._replay) else None
        self.moves.append(Move(sight, landing, game.now, Counts.of(game, self._replay), fault))

    def _excuse_roofs_of(self, spin: Landing) -> None:
        """Follow a T-spin's cells back through the last moves, and excuse any that roofed them."""
        slot = spin.piece.cells
        later_board = spin.before
        for index in reversed(self._standing[-_PIECES_TO_PREPARE_A_SPIN:]):
            landing = self.moves[index].landing
            slot = [_cell_before(cell, landing, later_board) for cell in slot]
            later_board = landing.before
            above_slot = {(x, y + rise) for x, y in slot for rise in range(1, _HIGHEST_ROOF + 1)}
            if above_slot.intersection(landing.piece.cells):
                self.excuses[index] = Excuse.SPIN


def _cell_before(cell: Cell, landing: Landing, later_board: Board) -> Cell:
    """Return where a cell of the next turn's board was, before any lines or garbage moved it."""
    x, y = cell
    y -= later_board.stack_height - landing.after.stack_height
    _, cleared = landing.before.locked(landing.piece)
    for row in cleared:
        if row <= y:
            y += 1
    return x, y
