"""This module works out the name of a game, and the figures that are shown beside its board."""

from collections.abc import Sequence

from tetris_suite.base.text import format_duration
from tetris_suite.client import Status, View
from tetris_suite.core.protocol.enums import Ending, Phase
from tetris_suite.core.rules.modes import DEFAULT_MODE, Mode, mode_named
from tetris_suite.screens.scene import Scene

UNKNOWN = "?"
"""This stands for a figure that the engine has not sent."""
SECOND_IN_MS = 1000
TENTH_IN_MS = 100
_MINUTE_IN_MS = 60_000
_ENDINGS_OF_PLACES = {1: "st", 2: "nd", 3: "rd"}


def mode_of(view: View) -> Mode:
    """Return the mode of the game in this view."""
    return mode_named(view.mode)


def game_name(view: View) -> str:
    """Return a name such as `Modern sprint`, as far as the engine has told the rules and mode."""
    kind = view.mode
    if view.boards > 1 and mode_of(view) == DEFAULT_MODE:
        kind = "duel" if view.duel else "versus"
    known = [word for word in (view.rules, kind) if word]
    return " ".join(known).capitalize()


def stats_of(scene: Scene) -> dict[str, str]:
    """Return the figures beside a board, by their labels, from the top."""
    status = scene.view.status
    mode = mode_of(scene.view)
    stats = {"Score": _figure(status.score)}
    if mode.digs:
        stats["Rows left"] = _figure(status.dig)
    elif mode.goal_lines:
        stats["Lines"] = f"{_figure(status.rows)}/{mode.goal_lines}"
    else:
        stats["Lines"] = _figure(status.rows)
    stats["Level"] = _figure(status.level)
    if scene.milliseconds is not None:
        stats["Time"] = _clock(scene.milliseconds, mode, status)
        # The pace goes by whole seconds between the engine's times, so that it does not flicker.
        whole_seconds = scene.milliseconds - scene.milliseconds % SECOND_IN_MS
        played = max(whole_seconds, status.time or 0)
        faults = scene.view.finesse.faults if scene.view.finesse else None
        stats |= pace_figures(pieces=status.pieces or 0, milliseconds=played, faults=faults)
    return stats | dict(scene.figures)


def pace_figures(
    *,
    pieces: int,
    milliseconds: int,
    keys: int | None = None,
    faults: int | None = None,
    attack: int | None = None,
) -> dict[str, str]:
    """Return how fast and how neatly someone has played, by label. A count of None is left out.

    The first second counts as a whole one, so that one quick piece gives no absurd pace.
    """
    milliseconds = max(milliseconds, SECOND_IN_MS)
    figures = {"Pieces/s": f"{pieces * SECOND_IN_MS / milliseconds:.2f}"}
    if keys is not None:
        figures["Keys/piece"] = f"{keys / pieces if pieces else 0:.2f}"
    if faults is not None:
        figures["Finesse faults"] = str(faults)
    if attack is not None:
        figures["Attack/min"] = f"{attack * _MINUTE_IN_MS / milliseconds:.1f}"
    return figures


def clock_step(mode: Mode) -> int:
    """Return the milliseconds from one reading of a running clock to the next."""
    return TENTH_IN_MS if mode.is_won_by_time and not mode.seconds else SECOND_IN_MS


def counted(count: int, noun: str) -> str:
    """Return the count with its noun, such as `1 line` or `2 lines`."""
    if count == 1:
        return f"1 {noun}"
    return f"{count} {noun}s"


def ordinal(number: int) -> str:
    """Return a number as `1st`, `2nd` and so on."""
    if number % 100 in (11, 12, 13):
        return f"{number}th"
    return f"{number}{_ENDINGS_OF_PLACES.get(number % 10, 'th')}"


def listed(names: Sequence[str]) -> str:
    """Return the names as in a sentence, such as `ann, bob and cy`."""
    if len(names) < 2:
        return "".join(names)
    return f"{', '.join(names[:-1])} and {names[-1]}"


def _figure(value: int | None) -> str:
    return UNKNOWN if value is None else str(value)


def _clock(milliseconds: int, mode: Mode, status: Status) -> str:
    """Return the time played or, in a mode with a time limit, the time left."""
    if status.reason == Ending.FINISHED:
        return format_duration(milliseconds, exact=True)
    if clock_step(mode) == TENTH_IN_MS:
        exact = format_duration(milliseconds, exact=True)
        return exact if status.phase == Phase.OVER else exact[:-1]
    if not mode.seconds:
        return format_duration(milliseconds)
    # Counting whole seconds makes the clock show 0:00 only when the time is up.
    seconds_left = max(0, mode.seconds - milliseconds // SECOND_IN_MS)
    return format_duration(seconds_left * SECOND_IN_MS)
