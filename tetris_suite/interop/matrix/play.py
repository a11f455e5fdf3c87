"""Pressing a client's keys, and requiring the piece to move in the engine and on the screen.

The engine's board is read from the bytes that pass the relay. Gravity never changes a piece's
columns, so a sideways move there proves that a key arrived.

The screen's layout is unknown, and the piece keeps falling. So a screen is reduced to a count of
what each of its columns holds, which falling does not change. The piece is moved back and forth
between two places, and the counts have to go back and forth with it.
"""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from itertools import pairwise
from time import monotonic

from tetris_suite.interop.check.client.screen import COLUMNS
from tetris_suite.interop.check.engine.geometry import Cells, airborne, bottom, left, moved, top
from tetris_suite.interop.check.logged_socket import changes
from tetris_suite.interop.matrix.running_pair import PairError, RunningPair

ColumnCounts = Counter[tuple[int, Hashable]]
"""These count how many times each column of a screen has each character, in each colour."""

_PLACES = (0, 1, 2, 1, 2, 1)
"""The piece is moved through these columns, counted from where it began. Column 1 is reached by
both keys, so a client that only shows its last key cannot pass for one that shows the board."""
_DOWN_KEY = "/"
_TRIES = 3
_MOST_DROPS = 60
_STILL = 0.04
_NOT_SHOWN = "The keys moved the piece, but the client's screen did not show the moves."


class _MissError(Exception):
    """A move was not seen. The piece may have landed first, or the machine may be busy."""


class KeyTester:
    """A key tester plays on one pair. A key has `patience` seconds to take effect."""

    def __init__(self, pair: RunningPair, patience: float) -> None:
        self._pair = pair
        self._patience = patience
        self._in_capitals = False

    def play(self) -> None:
        """Steer a piece, land it, and steer the next. Raise PairError if that does not work.

        The first piece is landed because a client may quit when it is sent the lowest row.
        """
        self._pair.await_client()
        if not self._pair.wait(self._patience, until=self._piece):
            self._pair.seat_chooser()
        self._steer_until_seen()
        if self._land():
            self._steer_until_seen()

    def cells(self) -> Cells:
        """Return the filled cells of the engine's board."""
        return self._pair.relay.link.stream.cells

    def _piece(self) -> Cells:
        """Return the falling piece, or no cells unless all of it is in the air."""
        piece = airborne(self.cells())
        return piece if len(piece) >= 4 else frozenset()

    def _steer_until_seen(self) -> None:
        misses: Counter[str] = Counter()
        end = monotonic() + _TRIES * self._patience
        while misses.total() < _TRIES or monotonic() < end:
            try:
                # A client that was not seen to draw may be slow, and so is given longer each time.
                self._steer(still=_STILL * min(1 + misses[_NOT_SHOWN], _TRIES))
                return
            except PairError as error:
                raise PairError(f"{_commonest(misses)} {error}".lstrip()) from None
            except _MissError as miss:
                misses[str(miss)] += 1
                if str(miss) != _NOT_SHOWN:
                    self._try_another_way()
        raise PairError(_commonest(misses))

    def _try_another_way(self) -> None:
        """Allow for an engine that waits for a chooser, and then for keys that must be capitals."""
        if self._pair.has_chooser:
            self._in_capitals = not self._in_capitals
        else:
            self._pair.seat_chooser()

    def _steer(self, still: float) -> None:
        """Move the piece through _PLACES. A new screen is given `still` seconds to be finished."""
        if not self._pair.wait(4 * self._patience, until=self._piece):
            raise PairError("The engine sent no falling piece.")
        start = self._piece()
        stack = self.cells() - start
        has_room_on_left = left(start) >= max(_PLACES)
        direction = -1 if has_room_on_left else 1
        screens: dict[int, list[ColumnCounts]] = {place: [] for place in _PLACES}
        for last, place in pairwise(_PLACES):
            before = self._screen()
            self._move(direction * (place - last), moved(start, direction * place, 0), stack)
            if screens[place]:
                screen = self._screen_like(screens[place], unlike=screens[last], stack=stack)
            else:
                screen = self._screen_after(before, still, stack)
            screens[place].append(screen)

    def _move(self, step: int, goal: Cells, stack: Cells) -> None:
        """Press the key for one step, and wait for the piece at `goal`, or anywhere below it."""

        def has_moved() -> bool:
            piece = self.cells() - stack
            return bool(piece) and piece == moved(goal, 0, min(0, top(piece) - top(goal)))

        key, way = ("z", "left") if step < 0 else ("x", "right")
        self._pair.terminal.press(key.upper() if self._in_capitals else key)
        self._pair.wait(self._patience, until=lambda: has_moved() or self._has_landed(stack))
        if not has_moved():
            raise _MissError(f"The key {key.upper()} did not move the piece one column {way}.")

    def _has_landed(self, stack: Cells) -> bool:
        piece = self.cells() - stack
        return bool(piece) and bottom(piece) <= max(top(stack) + 1, 1)

    def _screen(self) -> ColumnCounts:
        return column_counts(self._pair.terminal.screen.cells())

    def _screen_after(self, before: ColumnCounts, still: float, stack: Cells) -> ColumnCounts:
        self._await_screen(lambda screen: screen != before, stack)
        self._pair.wait(still)  # It may draw in several writes.
        return self._screen()

    def _screen_like(
        self, like: list[ColumnCounts], unlike: list[ColumnCounts], stack: Cells
    ) -> ColumnCounts:
        return self._await_screen(lambda screen: tell_apart([*like, screen], unlike), stack)

    def _await_screen(self, is_right: Callable[[ColumnCounts], bool], stack: Cells) -> ColumnCounts:
        """Look at the screen from time to time, until it is right or should have been."""
        for _ in range(round(self._patience / _STILL)):
            self._pair.wait(_STILL / 2)
            screen = self._screen()
            if is_right(screen):
                return screen
            if self._has_landed(stack):
                break
            self._pair.wait(_STILL / 2)
        raise _MissError(_NOT_SHOWN)

    def _land(self) -> bool:
        """Bring the piece down, and return whether another has come."""
        stack = self.cells() - airborne(self.cells())
        for _ in range(_MOST_DROPS):
            has_changed = changes(self.cells)
            self._pair.terminal.press(_DOWN_KEY)
            if not self._pair.wait(2 * self._patience, until=has_changed):
                break
            self._pair.wait(0)  # The diff may come in parts.
            if self._piece() and self.cells() - self._piece() != stack:
                return True
        return False


def _commonest(misses: Counter[str]) -> str:
    return max(misses, key=lambda cause: misses[cause], default="")


def column_counts(cells: Sequence[Hashable]) -> ColumnCounts:
    """Count what each column of a screen holds."""
    return Counter((place % COLUMNS, cell) for place, cell in enumerate(cells))


def tell_apart(here: Sequence[ColumnCounts], there: Sequence[ColumnCounts]) -> bool:
    """Tell whether all the screens with the piece here differ alike from all those with it there.

    A move changes two columns at least, and a move back undoes that. A clock, a counter, or a
    client that never erases does not go back.
    """
    columns = set()
    for key, _ in here[0].items() ^ there[0].items():
        counts_here = [screen[key] for screen in here]
        counts_there = [screen[key] for screen in there]
        if max(counts_here) < min(counts_there) or max(counts_there) < min(counts_here):
            column, _ = key
            columns.add(column)
    return len(columns) >= 2
