"""Rebuilding a game from its replay, so that it can be played on.

A game is *continued* from the end of its replay, as the same game. Or someone *plays on* from any
moment of it, which makes a new game of practice. Either way the result has a replay without an
ending, to which the rest of the game is added.
"""

from bisect import bisect_right
from typing import NamedTuple

from tetris_suite.core.game.game import Action, Game
from tetris_suite.core.game.playhead import Playhead, time_of_input
from tetris_suite.core.game.replay_format import (
    DamagedLineError,
    RecordedTally,
    Replay,
    ReplayError,
    RoundReplay,
    Tally,
    parse,
)
from tetris_suite.core.rules.settings import SECOND

_LONGEST_WITHOUT_TALLY = SECOND
"""An engine writes tallies more often than this, so a later input has a damaged time."""
_START = RecordedTally(time=0, inputs=0, tally=Tally())


class RebuiltGame(NamedTuple):
    """A rebuilt game stands where its replay leaves off."""

    game: Game
    replay: Replay
    damage: str | None = None
    """If the game could be rebuilt only in part, these words can follow the file's name."""


def rebuild(text: str) -> RebuiltGame:
    """Rebuild a game up to its end, or to any damage. A last QUIT is left out.

    Raise ReplayError if the text does not even have the start of a game on one board.
    """
    damage = None
    try:
        replay = parse(text)
    except DamagedLineError as error:
        damage = str(error)
        sound_lines = text.split("\n")[: error.line_number - 1]
        replay = parse("\n".join(sound_lines) + "\n")
    if not isinstance(replay, Replay):
        raise ReplayError("is the replay of a match")
    if replay.inputs and replay.inputs[-1][1] is Action.QUIT:
        replay = replay._replace(inputs=replay.inputs[:-1])

    playhead = Playhead(replay)
    sound = _START
    for recorded in replay.tallies:
        recorded = recorded._replace(inputs=min(recorded.inputs, len(replay.inputs)))
        if not _plays_to(playhead, recorded):
            return _cut_at(replay, sound, "is damaged: its keys do not give the score that it has")
        sound = recorded
    if replay.length > sound.time + _LONGEST_WITHOUT_TALLY:
        return _cut_at(replay, sound, damage or "is damaged in its last lines")
    playhead.advance(replay.length)
    return RebuiltGame(playhead.game, replay.cut(replay.length, len(replay.inputs)), damage)


def _plays_to(playhead: Playhead, recorded: RecordedTally) -> bool:
    """Play on to this tally, and tell whether the game agrees with it."""
    try:
        playhead.advance(recorded.time, most_inputs=recorded.inputs)
    except ReplayError:
        return False
    game = playhead.game
    return game.now == recorded.time and Tally.of(game) == recorded.tally


def _cut_at(replay: Replay, sound: RecordedTally, damage: str) -> RebuiltGame:
    replay = replay.cut(sound.time, sound.inputs)
    return RebuiltGame(_played(replay), replay, damage)


def play_on(source: Replay | RoundReplay, time: int, board: int | None = None) -> RebuiltGame:
    """Take a board over as practice at this time, or just before its end. Raise ReplayError."""
    boards = source.boards if isinstance(source, RoundReplay) else {1: source}
    replay = boards.get(board or min(boards))
    if replay is None:
        raise ReplayError(f"has no game on board {board}, only on {', '.join(map(str, boards))}")
    start = _cut_at_time(replay, min(time, replay.length))
    game = _played(start)
    if game.ending:
        if game.now == 0:
            raise ReplayError("ends as soon as it starts")
        start = _cut_at_time(replay, game.now - 1)
        game = _played(start)
    game.advance(start.length, Action.PRACTICE)
    return RebuiltGame(game, start._replace(inputs=[*start.inputs, (game.now, Action.PRACTICE)]))


def _cut_at_time(replay: Replay, time: int) -> Replay:
    return replay.cut(time, inputs=bisect_right(replay.inputs, time, key=time_of_input))


def _played(replay: Replay) -> Game:
    playhead = Playhead(replay)
    playhead.advance(replay.length)
    return playhead.game
