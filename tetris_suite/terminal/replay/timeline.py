"""This module plays one board's replay to any moment, and verifies a replay.

A game can only be played forward, which is what a `Playhead` does. To go back, a `Timeline` keeps
copies of the game along the way, and plays on from the last copy before the moment that is wanted.

A replay may come from anyone, and a few lines can describe days of a piece falling by itself. So a
playhead limits its work, which is counted in the game's `steps`: falls, locks and spawns. It starts
with some free steps, and each input earns a few more. Beyond that, the game may go on only if the
replay has a tally from about that moment which agrees with it. An engine writes those all through
a real game, however idle, so the work is bounded by the size of the file.

All times here are game time, in microseconds.
"""

from bisect import bisect_left, bisect_right
from collections import Counter
from copy import deepcopy
from typing import NamedTuple

from tetris_suite.core.game.game import Game, Input
from tetris_suite.core.game.garbage import GarbageAttack
from tetris_suite.core.game.replay_format import Replay, ReplayError, RoundReplay, Tally
from tetris_suite.core.game.rounds import winner_of
from tetris_suite.core.rules.settings import SECOND

_FREE_STEPS = 20_000
_STEPS_FOR_AN_INPUT = 100
_SLICE = 5 * SECOND
"""A game is played at most this far between two checks of its work."""
_MOST_PIECES_BETWEEN_TALLIES = 1000
"""An engine writes a tally every 0.8 s, in which fewer pieces than this can fall."""

_INPUTS_BETWEEN_COPIES = 500
_MOST_COPIES_FOR_INPUTS = 200
_STEPS_BETWEEN_COPIES = 5000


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
        for input_time, action in inputs[self._inputs_used : end]:
            self._run_until(input_time, action)
            # Steps cannot be saved up, or many quick inputs would pay for a long idle game.
            earned = self._step_limit + _STEPS_FOR_AN_INPUT
            self._step_limit = min(earned, self.game.steps + _FREE_STEPS)
        self._inputs_used = end
        self._run_until(time, action=None)

    def copy(self) -> "Playhead":
        """Return a playhead at the same moment, which can go on without changing this one."""
        return Playhead(self._replay, deepcopy(self.game), self._inputs_used)

    def _run_until(self, time: int, action: Input | None) -> None:
        game = self.game
        while not game.ending and game.now + _SLICE < time:
            game.advance(game.now + _SLICE)
            self._limit_work()
        game.advance(time, action)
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
        tallies = self._replay.progress
        after = bisect_left(tallies, (game.now, 0))
        for time, pieces in tallies[max(0, after - 1) : after + 1]:
            is_near = abs(time - game.now) < SECOND
            if is_near and abs(pieces - game.pieces) < _MOST_PIECES_BETWEEN_TALLIES:
                return True
        return False


class Timeline:
    """A timeline gives a replay's game at any moment, with little to play for each.

    Making one plays the whole replay, so it raises ReplayError if that takes too much work.
    """

    def __init__(self, replay: Replay) -> None:
        self._replay = replay
        playhead = Playhead(replay)
        self._copy_times = [0]
        self._copies = [playhead.copy()]

        # A copy is made after every so many inputs and, in an idle game, every so many steps.
        spacing = max(_INPUTS_BETWEEN_COPIES, len(replay.inputs) // _MOST_COPIES_FOR_INPUTS)
        due_for_inputs = {time for time, _ in replay.inputs[spacing::spacing]}
        stops = {*due_for_inputs, *range(0, replay.length, _SLICE), replay.length}
        for time in sorted(stops):
            playhead.advance(time)
            steps_since_copy = playhead.game.steps - self._copies[-1].game.steps
            if time in due_for_inputs or steps_since_copy > _STEPS_BETWEEN_COPIES:
                self._copy_times.append(time)
                self._copies.append(playhead.copy())

    def at(self, time: int) -> Playhead:
        """Return a new playhead at this time."""
        last_copy = bisect_right(self._copy_times, time) - 1
        playhead = self._copies[last_copy].copy()
        playhead.advance(time)
        return playhead

    def event_before(self, time: int) -> int:
        """Return the time of the last input or step before this time, or 0 if there is none."""
        # Steps are not recorded, so they are found by playing from the last copy or input.
        copies_before = bisect_left(self._copy_times, time)
        latest = self._copy_times[max(0, copies_before - 1)]
        inputs_before = bisect_left(self._replay.inputs, time, key=time_of_input)
        if inputs_before:
            latest = max(latest, time_of_input(self._replay.inputs[inputs_before - 1]))

        playhead = self.at(latest)
        while playhead.next_event is not None and playhead.next_event < time:
            latest = playhead.next_event
            playhead.advance(latest)
        return latest


class VerifiedGame(NamedTuple):
    """A verified game has been played as far as its replay goes."""

    game: Game
    mismatch: str | None
    """This says how the game differs from what the engine recorded, if it does."""


class VerifiedRound(NamedTuple):
    """A verified round has a game for each board, and the first mismatch if there is any."""

    games: dict[int, Game]
    mismatch: str | None


def verify(replay: Replay) -> VerifiedGame:
    """Play a replay, and compare the game with the engine's last tally and its ending."""
    playhead = Playhead(replay)
    tally_time, inputs_before_tally = replay.tally_after
    playhead.advance(tally_time, most_inputs=inputs_before_tally)

    game = playhead.game
    played = Tally.of(game)
    mismatch = None
    if replay.tally and played != replay.tally:
        mismatch = f"it plays to {_in_words(played)}, but records {_in_words(replay.tally)}"
    elif replay.ending and game.ending != replay.ending:
        mismatch = f"it records the ending {replay.ending}, but plays to {game.ending or 'none'}"

    # A replay that was cut off may have inputs after its last tally.
    playhead.advance(replay.length)
    return VerifiedGame(game, mismatch)


def verify_round(replay: RoundReplay) -> VerifiedRound:
    """Verify each board by itself, and then the winner and the garbage between the boards."""
    verified = {board: verify(own) for board, own in replay.boards.items()}
    games = {board: each.game for board, each in verified.items()}
    for board, each in verified.items():
        if each.mismatch:
            return VerifiedRound(games, f"on board {board}, {each.mismatch}")

    is_cut_off = replay.winner is None
    if is_cut_off:
        return VerifiedRound(games, mismatch=None)
    if not _result_agrees(replay, games):
        return VerifiedRound(games, "the result that it records is not the one that it plays to")
    if not _garbage_agrees(replay, games):
        return VerifiedRound(games, "the garbage that its boards receive is not what they send")
    return VerifiedRound(games, mismatch=None)


def _result_agrees(replay: RoundReplay, games: dict[int, Game]) -> bool:
    match = replay.boards[min(games)].header.match
    have_all_ended = all(own.ending for own in replay.boards.values())
    return winner_of(match, games, replay.players) == replay.winner and have_all_ended


def _garbage_agrees(replay: RoundReplay, games: dict[int, Game]) -> bool:
    """Say whether each attack that was sent was received, at the same time and of the same size."""
    sent: Counter[tuple[int, int]] = Counter()
    received: Counter[tuple[int, int]] = Counter()
    for board, own in replay.boards.items():
        sent.update(games[board].garbage.sent)
        for time, action in own.inputs:
            if isinstance(action, GarbageAttack):
                received[time, action.rows] += 1

    never_sent = received - sent
    never_received = sent - received
    # An attack at the round's last instant may find nobody standing.
    end = max(game.now for game in games.values())
    return not never_sent and all(time >= end for time, _rows in never_received)


def _in_words(tally: Tally) -> str:
    return f"score {tally.score}, lines {tally.rows}, pieces {tally.pieces}"
