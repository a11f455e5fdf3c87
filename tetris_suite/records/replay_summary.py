"""What a list of replays shows of each."""

from pathlib import Path
from typing import NamedTuple

from tetris_suite.core.game.replay_format import RoundReplay, Tally
from tetris_suite.records.replay_reader import read_replay


class ReplaySummary(NamedTuple):
    """A round has its winner's score. The text is the file's own: make it printable."""

    date: str
    """Such as `2026-12-25 09:30`."""
    players: str
    game: str
    score: int
    lines: int
    result: str


def summarize(path: Path) -> ReplaySummary:
    """Raises TetrisError for a file that cannot be read."""
    replay = read_replay(path)
    if isinstance(replay, RoundReplay):
        shown = replay.boards.get(replay.winner or 0) or replay.boards[min(replay.boards)]
        first, *others = (own.player for own in replay.header.boards.values())
        players = f"{first} v {others[0] if len(others) == 1 else f'{len(others)} others'}"
        result = round_result(replay)
    else:
        shown, players, result = replay, replay.header.player, replay.ending or "cut off"
    settings, match = shown.header.settings, shown.header.match
    kind = settings.mode
    if match.boards > 1:
        race = f"{kind} " * (kind != "marathon")
        kind = race + (f"duel ({match.duel})" if match.is_duel else "versus")
    date, (score, lines, _) = shown.header.date[:16].replace("T", " "), shown.tally or Tally()
    return ReplaySummary(date, players, f"{settings.rules} {kind}", score, lines, result)


def round_result(replay: RoundReplay) -> str:
    if replay.winner is None:
        return "cut off"
    return f"{replay.header.boards[replay.winner].player} won" if replay.winner else "a draw"
