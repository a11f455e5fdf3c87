"""Turns the changes of a game into the protocol's messages."""

from dataclasses import replace

from tetris_suite.core.game.game import ClearEvent, Game
from tetris_suite.core.game.stage import Stage
from tetris_suite.core.protocol import messages as m
from tetris_suite.core.protocol.diffs import diff_between
from tetris_suite.core.protocol.enums import Phase, Role
from tetris_suite.core.rules.board import Board
from tetris_suite.core.rules.match_settings import MatchSettings
from tetris_suite.core.rules.rule_sets import RULE_SETS
from tetris_suite.core.rules.settings import Settings


class GameMessages:
    """Remembers the last state that it reported, so that it reports only changes."""

    def __init__(self, settings: Settings, is_solo: bool) -> None:
        self._is_solo = is_solo
        self._settings = settings
        self._has_hold = RULE_SETS[settings.rules].hold
        self._empty = self._board = Board.empty(settings.width, settings.height)
        self._locked: dict[m.Cell, str] = {}
        self._falling: dict[m.Cell, str] = {}
        self._game: Game | None = None
        self._clear: ClearEvent | None = None
        self._facts: dict[str, object] = {}
        self._sent: dict[str, m.EngineMessage] = {}
        self._garbage, self._incoming = m.Garbage(0), m.Incoming(0)
        self.changes(None, 0, Stage(Phase.WAITING))

    @property
    def status(self) -> m.Status:
        status = self._sent["status"]
        assert isinstance(status, m.Status)
        return status

    @property
    def cells(self) -> dict[m.Cell, str]:
        return self._locked | self._falling

    def state(self) -> list[m.EngineMessage]:
        """All but the board, for a newcomer."""
        now = self._game.now // 1000 if self._game else 0
        topics = "piece", "held", "next", "offer", "result"
        lines = [self._sent[topic] for topic in topics if topic in self._sent]
        lines += [line for line in (self._garbage, self._incoming) if line.rows]
        return [*lines, replace(self.status, time=now)]

    def changes(self, game: Game | None, number: int, stage: Stage) -> list[m.EngineMessage]:
        if game is not self._game:
            self._game, self._clear, self._facts, self._sent = game, None, {}, {}
        if (
            self._is_new("waiting", stage.phase is Phase.WAITING)
            and stage.phase is not Phase.WAITING
        ):
            # Clients forget these while they wait.
            self._facts |= {"held": None, "offer": None}
        messages = self._board_changes(game)
        if game is None:
            if not self._sent:
                self._add(messages, "piece", m.Piece())
                self._add(messages, "next", m.Next())
            messages += self._garbage_changes(0, 0)
            if self._is_new("status", stage):
                level = self._settings.level
                period = _milliseconds(self._settings.period(level))
                status = m.Status(None, None, 0, 0, level, 0, period, 0, number)
                self._add(messages, "status", replace(status, **stage._asdict()))
            return messages

        if game.last_clear and game.last_clear is not self._clear:
            self._clear = game.last_clear
            messages.append(_clear(game.last_clear))
        piece = game.piece
        if self._is_new("piece", (game.piece_number, piece)):
            fields = (piece.shape, tuple(piece.cells), piece.rotation) if piece else ()
            self._add(messages, "piece", m.Piece(game.piece_number, *fields))
        if self._has_hold and self._is_new("held", (game.held, game.may_hold)):
            self._add(messages, "held", m.Held(game.held, game.may_hold))
        if self._is_new("next", preview := game.preview):
            self._add(messages, "next", m.Next(preview))
        if not game.ending and self._is_new("offer", (game.piece_number, game.pick)):
            pick = None if game.pick is None else game.pick + 1
            self._add(messages, "offer", m.Offer(game.piece_number, game.offer, pick))
        messages += self._garbage_changes(game.garbage_rows, game.garbage.waiting)
        if game.ending and self._is_solo and "result" not in self._sent:
            self._add(messages, "result", game.result)
        totals = game.score, game.lines, game.level, game.pieces
        if self._is_new("status", (stage, totals)):
            status = m.Status(
                None, None, *totals, _milliseconds(game.period), game.now // 1000, number
            )
            self._add(messages, "status", replace(status, **stage._asdict()))
        return messages

    def _garbage_changes(self, entered: int, waiting: int) -> list[m.EngineMessage]:
        messages: list[m.EngineMessage] = []
        if entered != self._garbage.rows:
            self._garbage = m.Garbage(entered)
            messages.append(self._garbage)
        if waiting != self._incoming.rows:
            self._incoming = m.Incoming(waiting)
            messages.append(self._incoming)
        return messages

    def _board_changes(self, game: Game | None) -> list[m.EngineMessage]:
        board, piece = (game.board, game.piece) if game else (self._empty, None)
        before = self._falling
        after = self._falling = (
            {cell: piece.shape for cell in piece.cells if cell[1] < board.height} if piece else {}
        )
        # Most changes move just the piece, and need not look at the rest.
        if board is not self._board:
            before = self._locked | before
            self._board, self._locked = board, board.visible_cells()
            after = self._locked | after
        return [] if before == after else [diff_between(before, after)]

    def _is_new(self, topic: str, facts: object) -> bool:
        is_new = self._facts.get(topic) != facts
        self._facts[topic] = facts
        return is_new

    def _add(self, messages: list[m.EngineMessage], topic: str, message: m.EngineMessage) -> None:
        self._sent[topic] = message
        messages.append(message)


def _milliseconds(microseconds: int) -> int:
    return round(microseconds / 1000)


def _clear(event: ClearEvent) -> m.Clear:
    award = event.award
    return m.Clear(
        event.piece_number,
        rows=tuple(y + 1 for y in event.rows),
        points=award.points,
        spin=award.spin,
        combo=award.streak - 1 if award.streak > 1 else None,
        b2b=award.back_to_back or None,
        perfect=award.perfect or None,
    )


def welcome(settings: Settings, role: Role, match: MatchSettings, board: int | None) -> m.Welcome:
    """What it says of the game. Without a `board`, it says nothing of versus."""
    is_match = match.boards > 1
    return m.Welcome(
        role,
        settings.width,
        settings.height,
        rules=settings.rules,
        mode=settings.mode,
        preview=settings.preview,
        kicks=settings.kicks,
        board=board,
        boards=board and match.boards,
        duel=match.duel if match.is_duel else None,
        first_to=match.wins_needed if is_match else None,
        lock_delay=settings.lock_delay,
        max_pps=settings.max_pps,
    )
