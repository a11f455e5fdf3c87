"""A recorded game at any moment of it."""

from bisect import bisect_left, bisect_right
from copy import deepcopy
from typing import NamedTuple

from tetris_suite.game.game import Game
from tetris_suite.game.replay_format import Record, Tally

_INPUTS_BETWEEN_COPIES = 500


class Verdict(NamedTuple):
    game: Game
    """As far as the record goes."""
    mismatch: str | None


def verify(record: Record) -> Verdict:
    """Play the inputs, and compare the outcome with what the engine noted."""
    playhead = Playhead(record)
    time, inputs = record.tally_after
    playhead.advance(time, inputs)
    game, mismatch = playhead.game, None
    if record.tally and Tally.of(game) != record.tally:
        mismatch = f"it plays to {_words(Tally.of(game))}, but records {_words(record.tally)}"
    elif record.ending and game.ending != record.ending:
        mismatch = f"it records the ending {record.ending}, but plays to {game.ending or 'none'}"
    playhead.advance(record.length)
    return Verdict(game, mismatch)


def _words(tally: Tally) -> str:
    return f"score {tally.score}, rows {tally.rows}, pieces {tally.pieces}"


class Playhead:
    def __init__(self, record: Record, game: Game | None = None, used: int = 0) -> None:
        self._record = record
        self.game = game or Game(record.header.settings, record.header.seed)
        self._used = used

    @property
    def next_event(self) -> int | None:
        inputs = self._record.inputs
        due = [self.game.deadline, inputs[self._used][0] if self._used < len(inputs) else None]
        time = min((time for time in due if time is not None), default=None)
        return None if self.game.ending or time is None or time > self._record.length else time

    def advance(self, time: int, most_inputs: int | None = None) -> None:
        inputs = self._record.inputs
        end = bisect_right(inputs, time, self._used, most_inputs, key=lambda entry: entry[0])
        for at, action in inputs[self._used : end]:
            self.game.advance(at, action)
        self._used = end
        self.game.advance(time)

    def copy(self) -> "Playhead":
        return Playhead(self._record, deepcopy(self.game), self._used)


class Timeline:
    """Keeps copies of the game along the way, so that a seek has little to play."""

    def __init__(self, record: Record) -> None:
        self._record = record
        playhead = Playhead(record)
        self._times, self._copies = [0], [playhead.copy()]
        for time, _ in record.inputs[_INPUTS_BETWEEN_COPIES::_INPUTS_BETWEEN_COPIES]:
            playhead.advance(time)
            self._times.append(time)
            self._copies.append(playhead.copy())

    def at(self, time: int) -> Playhead:
        playhead = self._copies[bisect_right(self._times, time) - 1].copy()
        playhead.advance(time)
        return playhead

    def event_before(self, time: int) -> int:
        inputs = self._record.inputs
        earlier = bisect_left(inputs, time, key=lambda entry: entry[0])
        latest = inputs[earlier - 1][0] if earlier else 0
        playhead = self.at(latest)
        while (due := playhead.next_event) is not None and due < time:
            playhead.advance(latest := due)
        return latest
