"""Presses a client's keys, and requires the piece to move in the engine and on the screen."""

from collections import Counter
from collections.abc import Iterator
from time import monotonic

from tetris_suite.interop.check.engine.geometry import Cells, airborne, bottom, left, moved, top
from tetris_suite.interop.check.logged_socket import changes
from tetris_suite.interop.matrix.running_pair import PairError, RunningPair
from tetris_suite.interop.matrix.screen_columns import Counts, column_counts, tell_apart

_KEYS = {-1: ("z", "left"), 1: ("x", "right")}
# Columns from where it began. The first is reached by both keys, so that a client that only
# shows the last key cannot pass for one that shows the board.
_PLACES = (1, 2, 1, 2, 1)
_TRIES = 3
_MOST_DROPS = 60
_STILL = 0.04
_NOT_SHOWN = "The keys moved the piece, but the client's screen did not show the moves."


class _MissError(Exception):
    """A move was not seen. The piece may have landed first, or the machine be busy."""


class Player:
    def __init__(self, pair: RunningPair, patience: float) -> None:
        """`patience` is the seconds that a key has to take effect."""
        self._pair = pair
        self._patience = patience
        self._in_capitals = False

    def play(self) -> None:
        """Raises PairError. The first piece is landed, as a client may quit at the lowest row."""
        self._pair.await_client()
        if not self._pair.wait(self._patience, self._piece):
            self._pair.seat_chooser()
        self._steer_until_seen()
        if self._land():
            self._steer_until_seen()

    def cells(self) -> Cells:
        return self._pair.relay.link.stream.cells

    def _piece(self) -> Cells:
        """Empty unless all of it is in the air."""
        piece = airborne(self.cells())
        return piece if len(piece) >= 4 else frozenset()

    def _steer_until_seen(self) -> None:
        misses: Counter[str] = Counter()
        end = monotonic() + _TRIES * self._patience
        while misses.total() < _TRIES or monotonic() < end:
            try:
                self._steer(still=_STILL * min(1 + misses[_NOT_SHOWN], _TRIES))
                return
            except PairError as error:
                raise PairError(" ".join([*_commonest(misses), str(error)])) from None
            except _MissError as miss:
                misses[str(miss)] += 1
                if str(miss) != _NOT_SHOWN:
                    self._in_capitals ^= self._pair.has_chooser
                    self._pair.seat_chooser()
        raise PairError(*_commonest(misses))

    def _steer(self, still: float) -> None:
        """Gravity never changes a piece's columns, so only a key can pass this."""
        if not self._pair.wait(4 * self._patience, self._piece):
            raise PairError("The engine sent no falling piece.")
        start = self._piece()
        stack = self.cells() - start
        side = -1 if left(start) >= max(_PLACES) else 1
        screens: dict[int, list[Counts]] = {place: [] for place in _PLACES}
        for last, place in zip((0, *_PLACES), _PLACES, strict=False):
            before = self._screen()
            self._move(side * (place - last), moved(start, side * place, 0), stack)
            if screens[place]:
                screens[place].append(self._screen_like(screens[place], screens[last], stack))
            else:
                screens[place].append(self._screen_after(before, still, stack))

    def _move(self, step: int, goal: Cells, stack: Cells) -> None:
        def has_moved() -> bool:
            piece = self.cells() - stack
            return bool(piece) and piece == moved(goal, 0, min(0, top(piece) - top(goal)))

        key, direction = _KEYS[step]
        self._pair.press(key.upper() if self._in_capitals else key)
        self._pair.wait(self._patience, lambda: has_moved() or self._has_landed(stack))
        if not has_moved():
            raise _MissError(
                f"The key {key.upper()} did not move the piece one column {direction}."
            )

    def _has_landed(self, stack: Cells) -> bool:
        piece = self.cells() - stack
        return bool(piece) and bottom(piece) <= max(top(stack) + 1, 1)

    def _screen(self) -> Counts:
        return column_counts(self._pair.terminal.screen.cells())

    def _screens(self, stack: Cells) -> Iterator[Counts]:
        """The screen from time to time, until it should have shown a move."""
        for _ in range(round(self._patience / _STILL)):
            self._pair.wait(_STILL / 2)
            yield self._screen()
            if self._has_landed(stack):
                break
            self._pair.wait(_STILL / 2)
        raise _MissError(_NOT_SHOWN)

    def _screen_after(self, before: Counts, still: float, stack: Cells) -> Counts:
        next(screen for screen in self._screens(stack) if screen != before)
        self._pair.wait(still)  # It may draw in several writes.
        return self._screen()

    def _screen_like(self, here: list[Counts], there: list[Counts], stack: Cells) -> Counts:
        return next(s for s in self._screens(stack) if tell_apart([*here, s], there))

    def _land(self) -> bool:
        """Returns whether another piece has come."""
        stack = self.cells() - airborne(self.cells())
        for _ in range(_MOST_DROPS):
            has_changed = changes(self.cells)
            self._pair.press("/")
            if not self._pair.wait(2 * self._patience, has_changed):
                break
            self._pair.wait(0)  # For the rest of a diff that comes in parts.
            if self._piece() and self.cells() - self._piece() != stack:
                return True
        return False


def _commonest(misses: Counter[str]) -> list[str]:
    return [cause for cause, _ in misses.most_common(1)]
