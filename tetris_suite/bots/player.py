"""The bot in the player's seat decides when to press the planned keys, and checks their effect.

It works in steps. Each step looks at the latest view, and either waits or presses some keys, so a
pause, a lost connection or a piece that gravity has locked needs no special handling.

An extended engine acknowledges keys, and ignores those that are meant for an earlier piece. So a
whole route can be sent at once. A quiz-protocol engine does neither, so there the bot presses one
key, and watches the board for its effect before it presses the next.

At full speed and without gravity, the bot stays a piece ahead of the engine: see `lookahead`.
"""

import time
from collections.abc import Iterator
from dataclasses import replace
from itertools import takewhile

from tetris_suite.bots.conceding import should_concede
from tetris_suite.bots.key_planner import KeyPlanner, PieceId, piece_id
from tetris_suite.bots.lookahead import Lookahead
from tetris_suite.bots.paced_client import PacedClient
from tetris_suite.bots.strategy import Strategy, is_weightless, seconds_to_think
from tetris_suite.client import Clear, Status, View
from tetris_suite.client.view import Link
from tetris_suite.core.protocol.enums import Phase, Word
from tetris_suite.core.rules.shapes import outline

_STILL_PERIOD_MS = 60_000
"""Gravity as slow as this cannot spoil a route, so the hard drop can be sent along with it."""
_KEYS_A_PIECE = 14
"""This is twice what a piece takes, so that half of its time is left for thinking."""

# The wait for a key's effect on a quiz-protocol engine follows how fast that engine has answered.
_FIRST_TIMEOUT = 0.5
_SHORTEST_TIMEOUT = 0.1
_TIMEOUT_OVER_ANSWER = 4
_TIMEOUT_DECAY = 0.7
_MOST_ROWS_OUT_OF_SIGHT = 3


class PlayerBot:
    """A player bot plays a strategy on an engine.

    With `pieces_a_second`, it places pieces at that rate, and sets the client's pace to suit. With
    `concedes`, it gives up a round that only keeps people waiting.
    """

    def __init__(
        self,
        client: PacedClient,
        strategy: Strategy,
        pieces_a_second: float | None = None,
        *,
        concedes: bool = False,
    ) -> None:
        self._client = client
        self._strategy = strategy
        self._planner = KeyPlanner(strategy)
        self._lookahead = Lookahead(strategy)
        self._pieces_a_second = pieces_a_second
        self._concedes = concedes
        self._next_piece_at = 0.0
        self._paced_piece: PieceId | None = None
        self._awaited_pick_for: PieceId | None = None
        self._timeout = _FIRST_TIMEOUT
        self._last_clear: Clear | None = None
        self._lines_seen = 0

    def games(self) -> Iterator[Status]:
        """Play, and yield the result of each game, until the connection is closed."""
        client = self._client
        while True:
            while not _has_ended(client.view):
                self._step()
            self._strategy.rest()
            yield self._result(client.view)
            while client.view.link != Link.CLOSED and client.view.status.phase == Phase.OVER:
                client.await_change()
            if client.view.link == Link.CLOSED:
                return

    def _step(self) -> None:
        view = self._client.await_pace()
        self._count_lines(view)
        if _has_ended(view):
            return
        if not _is_live(view):
            self._strategy.rest()
            self._client.await_change()
        elif not view.piece and not view.extended:
            self._bring_into_sight()
        elif self._concedes and view.piece and should_concede(view):
            self._client.press(Word.DROP, piece=view.piece.n)
            self._await_lock(view)
        elif self._should_await_pick(view):
            self._await_pick(view)
        else:
            self._move_piece(view)

    def _move_piece(self, view: View) -> None:
        keys = self._planner.keys(view)
        if not keys:
            self._client.await_change()
        elif self._pieces_a_second and self._paced_piece != _piece_to_lock(view):
            self._await_turn(view, seconds_a_piece=1 / self._pieces_a_second)
        elif view.extended:
            self._press_extended(view, keys)
        else:
            self._press_quiz(view, keys[0])

    def _should_await_pick(self, view: View) -> bool:
        if not (self._strategy.awaits_pick and view.piece):
            return False
        # A game that has a preview shows it empty only while its chooser has yet to pick.
        is_pick_due = bool(view.preview) and view.next == ()
        return is_pick_due and self._awaited_pick_for != piece_id(view)

    def _await_pick(self, view: View) -> None:
        """Wait for half a period at most, so that a slow chooser costs the piece no height."""
        self._awaited_pick_for = piece_id(view)
        period = (view.status.period or 0) / 1000
        self._client.wait_until(lambda now: now.next or not _has_same_piece(view, now), period / 2)

    def _await_turn(self, view: View, seconds_a_piece: float) -> None:
        """Wait until this piece is due, and set the pace of its keys. Fast gravity hurries both."""
        self._paced_piece = _piece_to_lock(view)
        spare_seconds = seconds_to_think(view)
        self._client.wait(min(self._next_piece_at - time.monotonic(), 2 * spare_seconds))

        # A piece that starts late takes the delay off the next one, up to half of its time.
        now = time.monotonic()
        delay = max(0.0, now - self._next_piece_at)
        self._next_piece_at = now + seconds_a_piece - min(delay, seconds_a_piece / 2)
        self._client.pace = _KEYS_A_PIECE / min(seconds_a_piece, spare_seconds)

    def _press_extended(self, view: View, planned: list[Word]) -> None:
        assert view.piece
        client = self._client
        keys = self._keys_to_send_together(view, planned)
        client.press(*keys, piece=view.piece.n)
        if keys[-1] == Word.DROP:
            self._follow_drop(view)
            return
        client.sync()
        if _is_live(client.view):
            self._planner.note(view, keys, had_effect=client.view.piece != view.piece)

    def _follow_drop(self, view: View) -> None:
        """Wait for this view's piece to lock. For as long as it is safe, play on a piece ahead."""
        client = self._client
        drop = self._planner.drop_in(view) if self._may_play_ahead(view) else None
        while drop and (plan := self._lookahead.plan_after(view, drop)):
            client.press(*plan.keys, piece=plan.piece_number)
            self._await_lock(view)
            view = client.view
            if view.piece and view.piece.n > plan.piece_number:
                return  # The engine has placed both pieces already.
            if not plan.suits(view):
                client.sync()  # No early key may still be on its way when the bot plans afresh.
                if _is_live(client.view):
                    self._lookahead.give_up()
                return
            drop = plan.drop if self._may_play_ahead(view) else None
        self._await_lock(view)

    def _may_play_ahead(self, view: View) -> bool:
        if self._client.pace or _has_gravity(view):
            return False
        return self._lookahead.is_possible and _is_live(view)

    def _await_lock(self, view: View) -> None:
        self._client.await_effect(lambda now: not _has_same_piece(view, now))

    def _keys_to_send_together(self, view: View, keys: list[Word]) -> list[Word]:
        if self._client.pace:
            if keys[0] == Word.DOWN and self._strategy.holds_down_key:
                return list(takewhile(lambda key: key == Word.DOWN, keys))
            return keys[:1]
        if _has_gravity(view) and len(keys) > 1 and keys[-1] == Word.DROP:
            # The hard drop waits until the engine has shown that the piece is in place.
            return keys[:-1]
        return keys

    def _press_quiz(self, view: View, key: Word) -> None:
        client = self._client
        pressed_at = time.monotonic()
        client.press(key)
        had_effect = client.wait_until(lambda now: _shows_effect(key, view, now), self._timeout)
        if had_effect and _has_same_piece(view, client.view):
            answer_time = time.monotonic() - pressed_at
            self._timeout = max(
                _SHORTEST_TIMEOUT,
                _TIMEOUT_OVER_ANSWER * answer_time,
                _TIMEOUT_DECAY * self._timeout,
            )
        self._planner.note(view, [key], had_effect)

    def _bring_into_sight(self) -> None:
        """Move down a piece that has spawned or rotated above a quiz-protocol engine's grid."""
        client = self._client
        for _ in range(_MOST_ROWS_OUT_OF_SIGHT):
            if client.wait_until(lambda now: now.piece, self._timeout):
                return
            client.press(Word.DOWN)
        while _is_live(client.view) and not client.view.piece:
            client.await_change()

    def _count_lines(self, view: View) -> None:
        """Count the lines cleared, because a quiz-protocol engine may never tell them."""
        if view.clear and view.clear != self._last_clear:
            self._last_clear = view.clear
            self._lines_seen += len(view.clear.rows)

    def _result(self, view: View) -> Status:
        self._count_lines(view)
        if view.status.rows is None:
            return replace(view.status, rows=self._lines_seen)
        return view.status


def _has_ended(view: View) -> bool:
    return view.link == Link.CLOSED or view.status.phase == Phase.OVER


def _is_live(view: View) -> bool:
    """Say whether keys can move the piece. A quiz-protocol engine may never name a phase."""
    return view.link == Link.CONNECTED and view.status.phase in (Phase.PLAYING, None)


def _has_gravity(view: View) -> bool:
    return not is_weightless(view) and (view.status.period or 0) < _STILL_PERIOD_MS


def _piece_to_lock(view: View) -> PieceId:
    """Identify a piece by how many have locked before it, which a hold does not change."""
    return PieceId(view.status.game, view.status.pieces or 0)


def _has_same_piece(before: View, now: View) -> bool:
    if not (before.piece and now.piece):
        return False
    return before.status.game == now.status.game and before.piece.n == now.piece.n


def _shows_effect(key: Word, before: View, now: View) -> bool:
    """Say whether this key has acted. Gravity moves the piece too, so not any change will do."""
    if not now.piece:
        return False
    if not _has_same_piece(before, now):
        return True
    if key == Word.ROTATE:
        return outline(now.cells) != outline(before.cells)
    if key == Word.DOWN:
        return now.cells != before.cells
    return _left_edge(now) != _left_edge(before)


def _left_edge(view: View) -> int:
    return min(x for x, _ in view.cells)
