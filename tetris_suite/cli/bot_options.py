"""The options that say how our bot plays, or which outside bot plays in its place."""

import click

from tetris_suite.base.setting_types import Choice, Number, Setting, Text
from tetris_suite.bots.skills import STYLES, USUAL_THINK
from tetris_suite.cli import options

THINK = Setting("think", Number(0, 5), "Seconds that a TBP bot gets for each piece")
BOT_SETTINGS = (
    Setting("style", Choice(STYLES), "What our bot plays for"),
    Setting("tbp", Text(), "Let this Tetris Bot Protocol bot choose the places"),
    THINK,
)
_DEFAULTS = {"style": "attack in a room with garbage, else survive", "think": USUAL_THINK}

bot_options = options.shared(BOT_SETTINGS, defaults=_DEFAULTS)


def check_bot_options(has_player_bot: bool, otherwise: str) -> None:
    given = options.given(BOT_SETTINGS)
    if given and not has_player_bot:
        raise click.UsageError(f"--{min(given)} is for a bot that plays; {otherwise}.")
    if "tbp" in given and "style" in given:
        raise click.UsageError("--style is for our own bot, which --tbp replaces; drop one.")
    if "think" in given and "tbp" not in given:
        raise click.UsageError("--think is for an outside bot; add --tbp 'CMD'.")
