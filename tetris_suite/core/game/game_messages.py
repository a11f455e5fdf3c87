"""Turning the changes of a game into the protocol's messages.

A game does not announce what happens in it. After each step, `GameMessages` compares the game with
what it last reported, and gives a message for each topic that differs. So the code of the rules has
nothing of the protocol in it, and no change can be forgotten.

This runs after every key. To keep it quick, each topic is compared by a few plain values, and its
message is only built if they differ.
"""

from dataclasses import replace
from functools import lru_cache

from tetris_suite.core.game.dealing import dealing_of
from tetris_suite.core.game.game import ClearEvent, Game
from tetris_suite.core.game.opening import Opening
from tetris_suite.core.game.stage import Stage
from tetris_suite.core.protocol import messages as m
from tetris_suite.core.protocol.diffs import diff_between
from tetris_suite.core.protocol.enums import Phase, Role
from tetris_suite.core.rules.board import EMPTY, Board
from tetris_suite.core.rules.match_settings import MatchSettings
from tetris_suite.core.rules.rule_sets import RULE_SETS
from tetris_suite.core.rules.settings import Settings
from tetris_suite.core.rules.shapes import Tetromino

_FOR_A_NEWCOMER = (m.Piece, m.Held, m.Next, m.Offer, m.Finesse, m.Result)
_MOVES_KEPT = 2048


class GameMessages:
    """This remembers what it has reported of one board, so that it reports only changes."""

    def __init__(self, settings: Settings, is_solo: bool) -> None:
        self._settings = settings
        self._is_solo = is_solo
        self._has_hold = RULE_SETS[settings.rules].hold
        self._board = Board.empty(settings.width, settings.height)
        self._no_opening = Opening(self._board, garbage_rows=0, shapes=())
        self._piece: Tetromino | None = None
        self._garbage = m.Garbage(rows=0)
        self._incoming = m.Incoming(rows=0)
        self._game: Game | None = None
        self._clear: ClearEvent | None = None
        self._was_waiting = False
        self._values: dict[type, object] = {}
        """For each kind of message, these are the values from which the last one was built."""
        self._sent: dict[type, m.EngineMessage] = {}
        """This has the last message of each kind."""
        self.changes(game=None, number=0, stage=Stage(Phase.WAITING))

    @property
    def status(self) -> m.Status:
        """The STATUS that was last reported."""
        status = self._sent[m.Status]
        assert isinstance(status, m.Status)
        return status

    @property
    def cells(self) -> dict[m.Cell, str]:
        """The shape in each cell, as it was last reported, with the falling piece."""
        return self._board.visible_cells() | _visible_cells(self._piece, self._board.height)

    def state(self) -> list[m.EngineMessage]:
        """Give a newcomer all that has been reported, apart from the cells."""
        messages = [self._sent[kind] for kind in _FOR_A_NEWCOMER if kind in self._sent]
        if self._garbage.rows:
            messages.append(self._garbage)
        if self._incoming.rows:
            messages.append(self._incoming)
        now = self._game.now // 1000 if self._game else 0
        return [*messages, replace(self.status, time=now)]

    def changes(
        self, game: Game | None, number: int, stage: Stage, opening: Opening | None = None
    ) -> list[m.EngineMessage]:
        """Report what has changed since the last call. `number` counts the board's games.

        During a countdown, `opening` is that of the game that is about to start.
        """
        if game is not self._game:
            self._game = game
            self._clear = None
            self._values = {}
            self._sent = {}
        is_waiting = stage.phase is Phase.WAITING
        if self._was_waiting and not is_waiting:
            # In the protocol, a wait withdraws the offer, so it has to be made again.
            self._values.pop(m.Offer, None)
        self._was_waiting = is_waiting

        if game is None:
            opening = opening or self._no_opening
            messages = self._cell_changes(opening.board, piece=None)
            self._add_before_game(messages, number, stage, opening)
        else:
            piece = game.piece
            messages = self._cell_changes(game.board, piece)
            preview = opening.shapes if opening else game.preview
            self._add_piece_changes(messages, game, piece, preview)
            self._add_garbage_changes(messages, game.garbage_rows, game.garbage.waiting)
            self._add_status_changes(messages, game, number, stage)
        return messages

    def piece_changes(self, game: Game) -> list[m.EngineMessage]:
        """Report what `changes` would, for a game in which only the falling piece has moved."""
        before = self._piece
        piece = game.piece
        if piece == before:
            return []
        self._piece = piece
        self._values[m.Piece] = (game.piece_number, piece)
        message = _piece_message(game.piece_number, piece)
        self._sent[m.Piece] = message
        diff = _diff_of_move(before, piece, self._board.height)
        return [diff, message] if diff.records else [message]

    def _cell_changes(self, board: Board, piece: Tetromino | None) -> list[m.EngineMessage]:
        if board is self._board:
            diff = _diff_of_move(self._piece, piece, board.height)
        else:
            diff = _diff_of_boards(self._board, self._piece, board, piece)
        self._board = board
        self._piece = piece
        return [diff] if diff.records else []

    def _add_before_game(
        self, messages: list[m.EngineMessage], number: int, stage: Stage, opening: Opening
    ) -> None:
        if not self._sent:
            self._add(messages, m.Piece())
        if self._is_new(m.Next, opening.shapes):
            self._add(messages, m.Next(opening.shapes))
        self._add_garbage_changes(messages, entered=opening.garbage_rows, waiting=0)
        if self._is_new(m.Status, stage):
            level = self._settings.level
            status = m.Status(
                score=0,
                rows=0,
                level=level,
                pieces=0,
                period=_period_to_report(self._settings, level),
                time=0,
                game=number,
                dig=self._settings.rows_to_dig,
                **stage._asdict(),
            )
            self._add(messages, status)

    def _add_piece_changes(
        self,
        messages: list[m.EngineMessage],
        game: Game,
        piece: Tetromino | None,
        preview: tuple[str, ...],
    ) -> None:
        if game.last_clear and game.last_clear is not self._clear:
            self._clear = game.last_clear
            messages.append(_clear_message(game.last_clear))
        if self._is_new(m.Piece, (game.piece_number, piece)):
            self._add(messages, _piece_message(game.piece_number, piece))
        if self._has_hold and self._is_new(m.Held, (game.held, game.may_hold)):
            self._add(messages, m.Held(shape=game.held, ready=game.may_hold))
        if self._is_new(m.Next, preview):
            self._add(messages, m.Next(preview))
        if not game.ending and self._is_new(m.Offer, (game.piece_number, game.pick)):
            pick = None if game.pick is None else game.pick + 1
            self._add(messages, m.Offer(id=game.piece_number, shapes=game.offer, pick=pick))
        if game.is_practice and self._is_new(m.Finesse, (game.faults, game.last_fault)):
            self._add(messages, _finesse_message(game))

    def _add_garbage_changes(
        self, messages: list[m.EngineMessage], entered: int, waiting: int
    ) -> None:
        if entered != self._garbage.rows:
            self._garbage = m.Garbage(entered)
            messages.append(self._garbage)
        if waiting != self._incoming.rows:
            self._incoming = m.Incoming(waiting)
            messages.append(self._incoming)

    def _add_status_changes(
        self, messages: list[m.EngineMessage], game: Game, number: int, stage: Stage
    ) -> None:
        if game.ending and self._is_solo and m.Result not in self._sent:
            self._add(messages, replace(game.result, keys=game.keys, faults=game.faults))
        if self._is_new(m.Status, (stage, game.score, game.lines, game.level, game.pieces)):
            status = m.Status(
                score=game.score,
                rows=game.lines,
                level=game.level,
                pieces=game.pieces,
                period=_period_to_report(game.settings, game.level),
                time=game.now // 1000,
                game=number,
                dig=game.left_to_dig,
                **stage._asdict(),
            )
            self._add(messages, status)

    def _is_new(self, kind: type, values: object) -> bool:
        """Tell whether these values call for a new message of this kind, and remember them."""
        if self._values.get(kind) == values:
            return False
        self._values[kind] = values
        return True

    def _add(self, messages: list[m.EngineMessage], message: m.EngineMessage) -> None:
        self._sent[type(message)] = message
        messages.append(message)


def welcome(settings: Settings, role: Role, match: MatchSettings, board: int | None) -> m.Welcome:
    """Describe a game in a WELCOME. Without a `board`, it does not mention boards."""
    return m.Welcome(
        role=role,
        width=settings.width,
        height=settings.height,
        rules=settings.rules,
        mode=settings.mode,
        preview=settings.preview,
        kicks=settings.kicks,
        board=board,
        boards=match.boards if board else None,
        duel=match.duel if match.is_duel else None,
        first_to=match.wins_needed if match.boards > 1 else None,
        lock_delay=settings.lock_delay,
        max_pps=settings.max_pps,
        dig=settings.rows_to_dig,
        dealing=dealing_of(settings),
    )


def _visible_cells(piece: Tetromino | None, height: int) -> dict[m.Cell, str]:
    if piece is None:
        return {}
    return {(x, y): piece.shape for x, y in piece.cells if y < height}


@lru_cache(_MOVES_KEPT)
def _diff_of_move(before: Tetromino | None, after: Tetromino | None, height: int) -> m.Diff:
    """Compare two places of the falling piece. All games keep making the same few moves."""
    return diff_between(_visible_cells(before, height), _visible_cells(after, height))


def _diff_of_boards(
    old: Board, old_piece: Tetromino | None, new: Board, new_piece: Tetromino | None
) -> m.Diff:
    """Compare two boards with their falling pieces. Locked cells that are the same are left out."""
    height = new.height
    before = {}
    after = {}
    for y in range(height):
        old_row = old.rows[y]
        new_row = new.rows[y]
        if old_row == new_row:
            continue
        for x, old_shape in enumerate(old_row):
            new_shape = new_row[x]
            if new_shape == old_shape:
                continue
            if old_shape != EMPTY:
                before[x, y] = old_shape
            if new_shape != EMPTY:
                after[x, y] = new_shape
    # A falling piece covers only empty cells, so none that was left out above.
    before |= _visible_cells(old_piece, height)
    after |= _visible_cells(new_piece, height)
    return diff_between(before, after)


def _piece_message(number: int, piece: Tetromino | None) -> m.Piece:
    if piece is None:
        return m.Piece(n=number)
    return m.Piece(n=number, shape=piece.shape, cells=tuple(piece.cells), turn=piece.rotation)


def _clear_message(event: ClearEvent) -> m.Clear:
    """Describe a clear. A field that is None is left off the wire."""
    award = event.award
    return m.Clear(
        n=event.piece_number,
        rows=tuple(y + 1 for y in event.rows),
        points=award.points,
        spin=award.spin,
        combo=award.streak - 1 if award.streak > 1 else None,
        b2b=award.back_to_back or None,
        perfect=award.perfect or None,
    )


def _finesse_message(game: Game) -> m.Finesse:
    if fault := game.last_fault:
        return m.Finesse(game.faults, extra=fault.extra, shorter=fault.shorter)
    return m.Finesse(game.faults)


def _period_to_report(settings: Settings, level: int) -> int | None:
    """Give the milliseconds in which a piece falls one row. Without gravity there are none."""
    if settings.gravity is None:
        return None
    return round(settings.period(level) / 1000)
