"""A recorded game at any moment of it."""

from bisect import bisect_left, bisect_right
from copy import deepcopy
from typing import NamedTuple

from tetris_suite.game.game import Game
from tetris_suite.game.replay_format import Replay, Tally

_INPUTS_BETWEEN_COPIES = 500


class Verdict(NamedTuple):
    game: Game
    """As far as the replay goes."""
    mismatch: str | None


def verify(replay: Replay) -> Verdict:
    """Play the inputs, and compare the outcome with what the engine noted."""
    playhead = Playhead(replay)
    time, inputs = replay.tally_after
    playhead.advance(time, inputs)
    game, mismatch = playhead.game, None
    if replay.tally and Tally.of(game) != replay.tally:
        mismatch = f"it plays to {_words(Tally.of(game))}, but records {_words(replay.tally)}"
    elif replay.ending and game.ending != replay.ending:
        mismatch = f"it records the ending {replay.ending}, but plays to {game.ending or 'none'}"
    playhead.advance(replay.length)
    return Verdict(game, mismatch)


def _words(tally: Tally) -> str:
    return f"score {tally.score}, lines {tally.rows}, pieces {tally.pieces}"


class Playhead:
    """A game being played forward from a replay's inputs."""

    def __init__(self, replay: Replay, game: Game | None = None, used: int = 0) -> None:
        self._replay = replay
        self.game = game or Game(replay.header.settings, replay.header.seed)
        self._used = used

    @property
    def next_event(self) -> int | None:
        inputs = self._replay.inputs
        due = [self.game.deadline, inputs[self._used][0] if self._used < len(inputs) else None]
        time = min((time for time in due if time is not None), default=None)
        return None if self.game.ending or time is None or time > self._replay.length else time

    def advance(self, time: int, most_inputs: int | None = None) -> None:
        inputs = self._replay.inputs
        end = bisect_right(inputs, time, self._used, most_inputs, key=lambda entry: entry[0])
        for at, action in inputs[self._used : end]:
            self.game.advance(at, action)
        self._used = end
        self.game.advance(time)

    def copy(self) -> "Playhead":
        return Playhead(self._replay, deepcopy(self.game), self._used)


class Timeline:
    """Keeps copies of the game along the way, so that a seek has little to play."""

    def __init__(self, replay: Replay) -> None:
        self._replay = replay
        playhead = Playhead(replay)
        self._times, self._copies = [0], [playhead.copy()]
        for time, _ in replay.inputs[_INPUTS_BETWEEN_COPIES::_INPUTS_BETWEEN_COPIES]:
            playhead.advance(time)
            self._times.append(time)
            self._copies.append(playhead.copy())

    def at(self, time: int) -> Playhead:
        playhead = self._copies[bisect_right(self._times, time) - 1].copy()
        playhead.advance(time)
        return playhead

    def event_before(self, time: int) -> int:
        inputs = self._replay.inputs
        earlier = bisect_left(inputs, time, key=lambda entry: entry[0])
        latest = inputs[earlier - 1][0] if earlier else 0
        playhead = self.at(latest)
        while (due := playhead.next_event) is not None and due < time:
            playhead.advance(latest := due)
        return latest
