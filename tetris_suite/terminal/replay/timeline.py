"""A recorded game at any moment of it."""

from bisect import bisect_left, bisect_right
from collections import Counter
from copy import deepcopy
from typing import NamedTuple

from tetris_suite.core.game.game import Game, Input
from tetris_suite.core.game.garbage import Garbage
from tetris_suite.core.game.replay_format import Replay, ReplayError, RoundReplay, Tally
from tetris_suite.core.game.rounds import winner_of
from tetris_suite.core.rules.settings import SECOND

_INPUTS_BETWEEN_COPIES, _STEPS_APART = 500, 5000
_FREE_STEPS, _STEPS_AN_INPUT = 20_000, 100
_MAX_COPIES_BY_INPUTS = 200
_SLICE = 5 * SECOND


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


def verify_round(replay: RoundReplay) -> tuple[dict[int, Game], str | None]:
    """Each board by itself, and then the garbage between them and the winner."""
    verdicts = {board: verify(own) for board, own in replay.boards.items()}
    games = {board: verdict.game for board, verdict in verdicts.items()}
    for board, verdict in verdicts.items():
        if verdict.mismatch:
            return games, f"on board {board}, {verdict.mismatch}"
    if replay.winner is None:
        return games, None
    winner = winner_of(replay.boards[min(games)].header.match, games, replay.players)
    if winner != replay.winner or not all(own.ending for own in replay.boards.values()):
        return games, "the result that it records is not the one that it plays to"
    sent = Counter(attack for game in games.values() for attack in game.garbage.sent)
    received = Counter(
        (time, action.rows)
        for own in replay.boards.values()
        for time, action in own.inputs
        if isinstance(action, Garbage)
    )
    # An attack at the round's last instant may find nobody standing.
    end = max(game.now for game in games.values())
    if received - sent or any(time < end for time, _ in sent - received):
        return games, "the garbage that its boards receive is not what they send"
    return games, None


def _words(tally: Tally) -> str:
    return f"score {tally.score}, lines {tally.rows}, pieces {tally.pieces}"


class Playhead:
    """A game being played forward from a replay's inputs."""

    def __init__(self, replay: Replay, game: Game | None = None, used: int = 0) -> None:
        self._replay = replay
        self.game = game or replay.new_game()
        self._used = used
        self._max_steps = self.game.steps + _FREE_STEPS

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
            self._run_until(at, action)
            self._max_steps = min(self._max_steps + _STEPS_AN_INPUT, self.game.steps + _FREE_STEPS)
        self._used = end
        self._run_until(time, None)

    def _run_until(self, time: int, action: Input | None) -> None:
        game = self.game
        while not game.ending and game.now + _SLICE < time:
            game.advance(game.now + _SLICE)
            self._limit_work()
        game.advance(time, action)
        self._limit_work()

    def _limit_work(self) -> None:
        """A game may run on with few inputs only while the engine's tallies show that it did."""
        game, progress = self.game, self._replay.progress
        if game.steps <= self._max_steps:
            return
        at = bisect_left(progress, (game.now, 0))
        # An engine writes a tally every 0.8 s, in which fewer than 1,000 pieces can fall.
        if not any(
            abs(time - game.now) < SECOND and abs(pieces - game.pieces) < 1000
            for time, pieces in progress[max(0, at - 1) : at + 1]
        ):
            raise ReplayError("runs for far longer than its lines account for, so it is damaged")
        self._max_steps = game.steps + _FREE_STEPS

    def copy(self) -> "Playhead":
        return Playhead(self._replay, deepcopy(self.game), self._used)


class Timeline:
    """Keeps copies of the game along the way, so that a seek has little to play.

    Like `verify`, it raises ReplayError for a replay that would take too long to play.
    """

    def __init__(self, replay: Replay) -> None:
        self._replay = replay
        playhead = Playhead(replay)
        self._times, self._copies = [0], [playhead.copy()]
        apart = max(_INPUTS_BETWEEN_COPIES, len(replay.inputs) // _MAX_COPIES_BY_INPUTS)
        due = {time for time, _ in replay.inputs[apart::apart]}
        for time in sorted({*due, *range(0, replay.length, _SLICE), replay.length}):
            playhead.advance(time)
            if time in due or playhead.game.steps > self._copies[-1].game.steps + _STEPS_APART:
                self._times.append(time)
                self._copies.append(playhead.copy())

    def at(self, time: int) -> Playhead:
        playhead = self._copies[bisect_right(self._times, time) - 1].copy()
        playhead.advance(time)
        return playhead

    def event_before(self, time: int) -> int:
        inputs = self._replay.inputs
        earlier = bisect_left(inputs, time, key=lambda entry: entry[0])
        last_copy = self._times[max(0, bisect_left(self._times, time) - 1)]
        latest = max(last_copy, inputs[earlier - 1][0] if earlier else 0)
        playhead = self.at(latest)
        while (due := playhead.next_event) is not None and due < time:
            playhead.advance(latest := due)
        return latest
