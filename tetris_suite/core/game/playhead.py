"""Playing one board's replay forward, which rebuilds its game.

A replay may come from anyone, and a few lines can describe days of a piece falling by itself. So a
playhead limits its work, which is counted in the game's `steps`: falls, locks and spawns. It starts
with some free steps, and each input earns a few more. Beyond that, the game may go on only if the
replay has a tally from about that moment which agrees with it. An engine writes those all through
a real game, however idle, so the work is bounded by the size of the file.

All times here are game time, in microseconds.
"""

from bisect import bisect_left, bisect_right
from copy import deepcopy

from tetris_suite.core.game.game import Game, Input
from tetris_suite.core.game.replay_format import Replay, ReplayError
from tetris_suite.core.rules.settings import SECOND

_FREE_STEPS = 20_000
_STEPS_FOR_AN_INPUT = 100
SLICE = 5 * SECOND
"""A game is played at most this far between two checks of its work."""
_MOST_PIECES_BETWEEN_TALLIES = 1000
"""An engine writes a tally every 0.8 s, in which fewer pieces than this can fall."""


def time_of_input(entry: tuple[int, Input]) -> int:
    """Return the time of one of a replay's inputs, as the key for searching them."""
    time, _ = entry
    return time


class Playhead:
    """A playhead is a game that is being played forward from a replay's inputs."""

    def __init__(self, replay: Replay, game: Game | None = None, inputs_used: int = 0) -> None:
        self._replay = replay
        self.game = game or replay.new_game()
        self._inputs_used = inputs_used
        self._step_limit = self.game.steps + _FREE_STEPS

    @property
    def next_event(self) -> int | None:
        """The next input or step comes at this time. It is None if the replay has no more."""
        if self.game.ending:
            return None
        times = []
        if self.game.deadline is not None:
            times.append(self.game.deadline)
        if self._inputs_used < len(self._replay.inputs):
            times.append(time_of_input(self._replay.inputs[self._inputs_used]))
        return min((time for time in times if time <= self._replay.length), default=None)

    def advance(self, time: int, most_inputs: int | None = None) -> None:
        """Play up to and including this time. Raise ReplayError if that takes too much work.

        Inputs can share an instant. To stop among them, give the number to play from the start.
        """
        inputs = self._replay.inputs
        end = bisect_right(inputs, time, lo=self._inputs_used, hi=most_inputs, key=time_of_input)
        game = self.game
        for input_time, action in inputs[self._inputs_used : end]:
            if game.deadline is not None and game.deadline <= input_time:
                self._run_until(input_time)
            game.advance(input_time, action)
            # Steps cannot be saved up, or many quick inputs would pay for a long idle game.
            self._step_limit += _STEPS_FOR_AN_INPUT
            if self._step_limit > game.steps + _FREE_STEPS:
                self._step_limit = game.steps + _FREE_STEPS
        self._inputs_used = end
        self._run_until(time)

    def copy(self) -> "Playhead":
        """Return a playhead at the same moment, which can go on without changing this one."""
        return Playhead(self._replay, deepcopy(self.game), self._inputs_used)

    def _run_until(self, time: int) -> None:
        game = self.game
        while not game.ending and game.now + SLICE < time:
            game.advance(game.now + SLICE)
            self._limit_work()
        game.advance(time)
        self._limit_work()

    def _limit_work(self) -> None:
        if self.game.steps <= self._step_limit:
            return
        if not self._agrees_with_a_tally():
            raise ReplayError("runs for far longer than its lines account for, so it is damaged")
        self._step_limit = self.game.steps + _FREE_STEPS

    def _agrees_with_a_tally(self) -> bool:
        """Say whether the tally just before or just after this moment shows about this game."""
        game = self.game
        tallies = self._replay.tallies
        after = bisect_left(tallies, game.now, key=lambda recorded: recorded.time)
        for time, _, tally in tallies[max(0, after - 1) : after + 1]:
            is_near = abs(time - game.now) < SECOND
            if is_near and abs(tally.pieces - game.pieces) < _MOST_PIECES_BETWEEN_TALLIES:
                return True
        return False
