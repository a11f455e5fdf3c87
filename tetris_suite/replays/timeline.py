"""This module plays one board's replay to any moment, and verifies a replay.

A game can only be played forward, which is what a `Playhead` does. To go back, a `Timeline` keeps
copies of the game along the way, and plays on from the last copy before the moment that is wanted.

All times here are game time, in microseconds.
"""

from bisect import bisect_left, bisect_right
from collections import Counter
from typing import NamedTuple

from tetris_suite.core.game.game import Game
from tetris_suite.core.game.garbage import GarbageAttack
from tetris_suite.core.game.playhead import SLICE, Playhead, time_of_input
from tetris_suite.core.game.replay_format import Replay, RoundReplay, Tally
from tetris_suite.core.game.rounds import winner_of

_INPUTS_BETWEEN_COPIES = 500
_MOST_COPIES_FOR_INPUTS = 200
_STEPS_BETWEEN_COPIES = 5000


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
        stops = {*due_for_inputs, *range(0, replay.length, SLICE), replay.length}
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
    if replay.tallies:
        last = replay.tallies[-1]
        playhead.advance(last.time, most_inputs=last.inputs)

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
