"""Reading a replay file, and summing it up for a list."""

from pathlib import Path
from typing import NamedTuple

from tetris_suite.base.errors import TetrisError
from tetris_suite.base.files import MEBIBYTE, read_text
from tetris_suite.core.game.game import Action
from tetris_suite.core.game.replay_format import (
    LARGEST,
    Replay,
    ReplayError,
    RoundReplay,
    Tally,
    parse,
)
from tetris_suite.core.game.rounds import DRAW
from tetris_suite.core.rules.modes import PRACTICE, mode_named

_CUT_OFF = "cut off"


class ReplaySummary(NamedTuple):
    """A summary is a replay's line in a list. Its text is the file's own, so make it printable."""

    date: str
    """This is to the minute, such as `2026-12-25 09:30`."""
    players: str
    game: str
    score: int
    """A round has its winner's score and lines."""
    lines: int
    result: str


def replay_text(path: Path) -> str:
    """Read a replay's file, or raise TetrisError."""
    # Only a name can hold a bad byte without damage to the game, and that is not worth refusing.
    return read_text(path, "a replay", mebibytes=LARGEST // MEBIBYTE, errors="replace")


def read_replay(path: Path) -> Replay | RoundReplay:
    """Read a replay of any version. Raise TetrisError for a file that cannot be read."""
    try:
        return parse(replay_text(path))
    except ReplayError as error:
        raise TetrisError(f"{path} {error}.") from None


def summarize(path: Path) -> ReplaySummary:
    """Read a replay, and sum it up. Raise TetrisError for a file that cannot be read."""
    replay = read_replay(path)
    if isinstance(replay, RoundReplay):
        shown = _winner_or_first(replay)
        players = _players(replay)
        result = round_result(replay)
    else:
        shown = replay
        players = replay.header.player
        result = replay.ending or _CUT_OFF
    tally = shown.tally or Tally()
    return ReplaySummary(
        date=shown.header.date[: len("2026-12-25T09:30")].replace("T", " "),
        players=players,
        game=_game_name(shown),
        score=tally.score,
        lines=tally.rows,
        result=result,
    )


def round_result(replay: RoundReplay) -> str:
    """Say how a round ended, as in `ann won`."""
    if replay.winner is None:
        return _CUT_OFF
    if replay.winner == DRAW:
        return "a draw"
    return f"{replay.header.boards[replay.winner].player} won"


def _winner_or_first(replay: RoundReplay) -> Replay:
    if replay.winner is not None and replay.winner in replay.boards:
        return replay.boards[replay.winner]
    return replay.boards[min(replay.boards)]


def _players(replay: RoundReplay) -> str:
    first, *others = (header.player for header in replay.header.boards.values())
    if len(others) == 1:
        return f"{first} v {others[0]}"
    return f"{first} v {len(others)} others"


def _game_name(replay: Replay) -> str:
    header = replay.header
    settings = header.settings
    if any(action is Action.PRACTICE for _, action in replay.inputs):
        return f"{settings.rules} {PRACTICE.name}"
    if header.match.boards == 1:
        return f"{settings.rules} {settings.mode}"
    words = [settings.rules]
    if not mode_named(settings.mode).is_endless:
        words.append(settings.mode)
    if header.match.is_duel:
        words.append(f"duel ({header.match.duel})")
    else:
        words.append("versus")
    return " ".join(words)
