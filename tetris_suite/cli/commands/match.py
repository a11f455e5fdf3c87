"""`tetris match` plays a series of games between programs, and sums them up."""

import math
import os
import random
import tempfile
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

import click

from tetris_suite.arena import match
from tetris_suite.arena.config import Entrant, GameConfig
from tetris_suite.arena.results import GameProgress, GameResult
from tetris_suite.base.files import write_text
from tetris_suite.base.setting_types import Choice, Number
from tetris_suite.bots.skills import SKILLS, Skill
from tetris_suite.cli.option_groups import BotOptions, bot_options, setting_options
from tetris_suite.cli.options import check_one_occupant, checked, output_option, program_option
from tetris_suite.cli.output import say
from tetris_suite.cli.series import (
    AMONG_OUR_BOTS,
    FOR_FOREIGN_PLAYER,
    JOB_COUNTS,
    PIECE_LIMITS,
    SEEDS,
    SeriesOptions,
    any_process_option,
    clear_progress,
    series_options,
    show_progress,
)
from tetris_suite.core.protocol.enums import Role
from tetris_suite.core.rules.settings import GAME_SETTINGS
from tetris_suite.launcher.jobs import JobRunner
from tetris_suite.launcher.specs import SettingValues
from tetris_suite.launcher.supervisor import exit_on_signals

_RANDOM_SEEDS = 1_000_000
_DEFAULTS_IN_HELP = {
    "gravity": "3600 among our bots, else 1",
    "speedup": "1 among our bots, else 1.3",
    "lock-delay": "3600 among our bots, 0.05 with --player-cmd",
}


@click.command("match")
@checked(
    "--player", Choice(SKILLS), default=None, about=f"Our bot plays.  [default: {Skill.NORMAL}]"
)
@program_option("--player-cmd", "This program plays. Give it {host} and {port}.")
@bot_options
@checked(
    "--chooser", Choice(SKILLS), default=None, about="Our bot picks the pieces.  [default: nobody]"
)
@program_option("--chooser-cmd", "This program picks the pieces.")
@checked("--games", Number(1, 1_000_000, whole=True), default=5, about="How many games to play.")
@checked(
    "--seed", SEEDS, default=None, about="The first game's seed; later ones add 1.  [default: any]"
)
@checked("--max-pieces", PIECE_LIMITS, default=2000, about="Stop a game after this many.")
@checked("--jobs", JOB_COUNTS, default=1, about="How many games run at once.")
@any_process_option
@output_option("--json", "Write each game's result here.")
@click.option("--out", type=click.Path(path_type=Path), metavar="DIR", help="Write a report here.")
@setting_options("settings", GAME_SETTINGS, defaults=_DEFAULTS_IN_HELP)
@series_options
def command(
    player: str | None,
    player_cmd: str | None,
    bot: BotOptions,
    chooser: str | None,
    chooser_cmd: str | None,
    games: int,
    seed: int | None,
    max_pieces: int,
    jobs: int,
    any_process: bool,
    json: Path | None,
    out: Path | None,
    series: SeriesOptions,
) -> None:
    """Play a series of games between programs."""
    choosing = _chooser(chooser, chooser_cmd)
    playing = _player(player, player_cmd, bot)
    engine_options = [*series.engine_options(_defaults_for(playing, choosing)), {"boards": 1}]
    config = GameConfig([playing], max_pieces, engine_options, choosing, any_process)
    if seed is None:
        seed = random.randrange(_RANDOM_SEEDS)
    seeds = range(seed, seed + games)
    played: list[GameResult] = []
    shown_details: set[str] = set()

    def on_result(result: GameResult) -> None:
        # A program that fails alike in every game has its traceback shown once.
        is_news = result.detail not in shown_details
        shown_details.add(result.detail)
        played.append(result)
        clear_progress()
        title = f"game {seeds.index(result.seed) + 1} of {games}"
        _print_game(result, title, shows_output=is_news)

    def on_progress(progress: GameProgress) -> None:
        title = f"game {len(played) + 1} of {games}"
        show_progress(f"{title}: lines {progress.lines}, pieces {progress.pieces}")

    exit_on_signals()
    with (
        tempfile.TemporaryDirectory() as spare_folder,
        closing(
            JobRunner(
                out or Path(spare_folder),
                at_once=jobs,
                time_limit=math.inf,
                say=say,
                ignored=[json] if json else [],
                is_kept=out is not None,
            )
        ) as runner,
    ):
        try:
            match.play_match(runner, config, seeds, on_result, on_progress)
        finally:
            # An interrupted match still reports the games that it finished.
            clear_progress()
            if played:
                _report(sorted(played, key=lambda result: result.seed), json, out)


def _chooser(skill: str | None, template: str | None) -> Entrant | None:
    check_one_occupant(Role.CHOOSER, skill, template)
    if skill is None and template is None:
        return None
    return Entrant(template, folder=os.getcwd(), skill=skill)


def _player(skill: str | None, template: str | None, bot: BotOptions) -> Entrant:
    check_one_occupant(Role.PLAYER, skill, template)
    bot.check(has_player_bot=template is None, remedy="drop it, or --player-cmd")
    if skill and bot.tbp is not None:
        raise click.UsageError("--player and --tbp both fill that seat; drop one.")
    if template is not None:
        return Entrant(template, folder=os.getcwd())
    return Entrant(
        folder=os.getcwd(),
        skill=skill or Skill.NORMAL,
        style=bot.style,
        tbp=bot.tbp,
        think=bot.think,
    )


def _defaults_for(player: Entrant, chooser: Entrant | None) -> SettingValues:
    if player.is_foreign:
        return FOR_FOREIGN_PLAYER
    if chooser and chooser.is_foreign:
        # With the usual gravity, the game goes on even if that chooser never picks.
        return {}
    return AMONG_OUR_BOTS


def _print_game(result: GameResult, title: str, shows_output: bool) -> None:
    [board] = result.boards
    click.echo(
        f"{title}: seed {result.seed}, lines {board.lines}, "
        f"score {board.score}, pieces {board.pieces}, {result.full_reason}"
    )
    for forfeit in result.forfeits:
        say(f"  {forfeit.detail}")
        if shows_output:
            say(*(f"    {line}" for line in forfeit.output))


def _report(played: Sequence[GameResult], json_file: Path | None, out: Path | None) -> None:
    """Write the files that were asked for, and print the summary even if one cannot be written."""
    try:
        if json_file:
            write_text(json_file, match.as_json(played))
        if out:
            match.write_report(played, out)
    finally:
        click.echo(f"\n{match.summary_table(played)}")
