"""The bot in the player's seat: when to press the planned keys, and checking their effect."""

import time
from collections.abc import Iterator
from dataclasses import replace
from itertools import takewhile

from tetris_suite.bots.key_planner import KeyPlanner
from tetris_suite.bots.paced_client import PacedClient
from tetris_suite.bots.strategy import Strategy, seconds_to_think
from tetris_suite.client import Clear, Status, View
from tetris_suite.client.view import Link
from tetris_suite.core.protocol.enums import Phase
from tetris_suite.core.rules.shapes import outline

_STILL_PERIOD = 60_000
"""From this many ms a row, gravity cannot spoil a route, and the drop is sent with it."""
_FIRST_TIMEOUT, _MIN_TIMEOUT = 0.5, 0.1
_ROWS_OUT_OF_SIGHT = 3
_KEYS_A_PIECE = 14
"""Twice what one takes, so that half of its time is left for thinking."""


class Player:
    """With `pieces_a_second`, it sets the client's pace to suit."""

    def __init__(
        self, client: PacedClient, strategy: Strategy, pieces_a_second: float | None = None
    ) -> None:
        self._client = client
        self._strategy = strategy
        self._planner = KeyPlanner(strategy)
        self._pieces_a_second = pieces_a_second
        self._paced_piece: object = None
        self._next_piece_at = 0.0
        self._awaited_pick_for: tuple[int | None, int] | None = None
        self._timeout = _FIRST_TIMEOUT
        """How long to wait for a key's effect on a quiz-protocol engine. Adapts to its answers."""
        self._last_clear: Clear | None = None
        self._lines_seen = 0

    def games(self) -> Iterator[Status]:
        """Play, and yield the result of each game, until the connection is closed."""
        client = self._client
        while True:
            while client.view.link != Link.CLOSED and client.view.status.phase != Phase.OVER:
                self._step()
            self._strategy.rest()
            yield self._result(client.view)
            while client.view.link != Link.CLOSED and client.view.status.phase == Phase.OVER:
                client.await_change()
            if client.view.link == Link.CLOSED:
                return

    def _step(self) -> None:
        client = self._client
        view = client.await_pace()
        self._count_lines(view)
        if view.link == Link.CLOSED or view.status.phase == Phase.OVER:
            return
        if not _is_live(view):
            self._strategy.rest()
            client.await_change()
        elif not view.piece and not view.extended:
            self._bring_into_sight()
        elif self._should_await_pick(view):
            # For half a period, so that a slow chooser costs the piece no height.
            seconds = (view.status.period or 0) / 2000
            client.wait_until(lambda now: now.next or not _has_same_piece(view, now), seconds)
        elif not (keys := self._planner.keys(view)):
            client.await_change()
        elif self._is_early(view):
            self._await_turn(view)
        elif view.extended:
            self._press_extended(view, keys)
        else:
            self._press_quiz(view, keys[0])

    def _should_await_pick(self, view: View) -> bool:
        """Once for each piece. A preview is empty only while a chooser has yet to pick."""
        if not self._strategy.awaits_pick or view.next != () or not view.preview or not view.piece:
            return False
        name = view.status.game, view.piece.n
        is_new, self._awaited_pick_for = name != self._awaited_pick_for, name
        return is_new

    def _is_early(self, view: View) -> bool:
        return bool(self._pieces_a_second) and self._paced_piece != (
            view.status.game,
            view.status.pieces,
        )

    def _await_turn(self, view: View) -> None:
        """Once for each piece, after thinking. Fast gravity hurries it."""
        assert self._pieces_a_second
        each, spare = 1 / self._pieces_a_second, seconds_to_think(view)
        self._paced_piece = view.status.game, view.status.pieces
        self._client.wait(min(self._next_piece_at - time.monotonic(), 2 * spare))
        now = time.monotonic()
        self._next_piece_at = min(now, max(self._next_piece_at, now - each / 2)) + each
        self._client.pace = _KEYS_A_PIECE / min(each, spare)

    def _press_extended(self, view: View, keys: list[str]) -> None:
        assert view.piece
        client = self._client
        if client.pace:
            is_held = keys[0] == "DOWN" and self._strategy.holds_down_key
            keys = [*takewhile("DOWN".__eq__, keys)] if is_held else keys[:1]
        elif keys[-1] == "DROP" and (view.status.period or 0) < _STILL_PERIOD:
            keys = keys[:-1] or keys
        client.press(*keys, piece=view.piece.n)
        if keys[-1] == "DROP":
            client.await_effect(lambda now: not _has_same_piece(view, now))
            return
        client.sync()
        if _is_live(client.view):
            self._planner.note(view, keys, had_effect=client.view.piece != view.piece)

    def _press_quiz(self, view: View, key: str) -> None:
        """One key at a time: none is acknowledged, and a spare one would hit the next piece."""
        client = self._client
        pressed_at = time.monotonic()
        client.press(key)
        had_effect = client.wait_until(lambda now: _shows_effect(key, view, now), self._timeout)
        if had_effect and _has_same_piece(view, client.view):
            taken = time.monotonic() - pressed_at
            self._timeout = max(_MIN_TIMEOUT, 4 * taken, 0.7 * self._timeout)
        self._planner.note(view, [key], had_effect)

    def _bring_into_sight(self) -> None:
        """A piece may start above a quiz-protocol engine's grid, or rotate out of it, unseen."""
        client = self._client
        for _ in range(_ROWS_OUT_OF_SIGHT):
            if client.wait_until(lambda now: now.piece, self._timeout):
                return
            client.press("DOWN")
        while _is_live(client.view) and not client.view.piece:
            client.await_change()

    def _count_lines(self, view: View) -> None:
        """For a quiz-protocol engine, which may never tell them."""
        if view.clear and view.clear != self._last_clear:
            self._last_clear = view.clear
            self._lines_seen += len(view.clear.rows)

    def _result(self, view: View) -> Status:
        self._count_lines(view)
        is_told = view.status.rows is not None
        return view.status if is_told else replace(view.status, rows=self._lines_seen)


def _is_live(view: View) -> bool:
    return view.link == Link.CONNECTED and view.status.phase in (Phase.PLAYING, None)


def _has_same_piece(before: View, now: View) -> bool:
    is_same_game = before.status.game == now.status.game
    return bool(is_same_game and before.piece and now.piece and before.piece.n == now.piece.n)


def _shows_effect(key: str, before: View, now: View) -> bool:
    """Gravity moves the piece too, so each key is known by its own kind of change."""
    if not now.piece:
        return False
    if not _has_same_piece(before, now):
        return True
    if key == "ROTATE":
        return outline(now.cells) != outline(before.cells)
    if key == "DOWN":
        return now.cells != before.cells
    return min(now.cells)[0] != min(before.cells)[0]
