"""How scores are put into words."""

from tetris_suite.base.setting_types import spell
from tetris_suite.records.games import ScoreTable


def title(table: ScoreTable) -> str:
    chooser = "no chooser" if table.chooser == "none" else f"chooser: {table.chooser}"
    changed = [f"{name} {spell(value)}" for name, value in table.settings.items()]
    return ", ".join([f"{table.rules} {table.mode}", chooser, *changed])


def who(label: str, bot: str | None) -> str:
    return f"{label} (bot: {bot})" if bot else label
