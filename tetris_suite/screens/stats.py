"""The name of a game, and the figures beside its board."""

from tetris_suite.client import View
from tetris_suite.core.protocol.enums import Ending
from tetris_suite.core.rules.modes import Mode, mode_named
from tetris_suite.screens.durations import format_duration
from tetris_suite.screens.scene import Scene

UNKNOWN = "?"


def game_name(view: View) -> str:
    """The rules and the mode, as far as the engine has told them."""
    mode = view.mode
    if view.boards > 1 and mode in (None, "marathon"):
        mode = "duel" if view.duel else "versus"
    return " ".join(filter(None, (view.rules, mode))).capitalize()


def mode_of(view: View) -> Mode:
    return mode_named(view.mode)


def stats_of(scene: Scene) -> dict[str, str]:
    status, time, mode = scene.view.status, scene.milliseconds, mode_of(scene.view)
    counts = {"Score": status.score, "Lines": status.rows, "Level": status.level}
    stats = {label: UNKNOWN if value is None else str(value) for label, value in counts.items()}
    if mode.goal_lines:
        stats["Lines"] += f"/{mode.goal_lines}"
    if time is not None:
        shown = max(0, mode.seconds * 1000 - time + 999) if mode.seconds else time
        stats["Time"] = format_duration(shown, exact=status.reason == Ending.FINISHED)
        stats["Pieces/s"] = f"{(status.pieces or 0) * 1000 / max(1000, time, status.time or 0):.2f}"
    return stats
