import math
import os
import random
import tempfile
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

import click

from tetris_suite.arena import game_jobs, results
from tetris_suite.arena.entrant import Entrant
from tetris_suite.arena.game_runner import NOT_STARTED, GameConfig
from tetris_suite.arena.results import GameResult
from tetris_suite.base.errors import LaunchError, TetrisError
from tetris_suite.base.files import write_text
from tetris_suite.base.setting_types import Choice, Number
from tetris_suite.base.text import printable
from tetris_suite.bots.skills import NORMAL, SKILLS
from tetris_suite.cli import options, series
from tetris_suite.cli.bot_options import BOT_SETTINGS, THINK, bot_options, check_bot_options
from tetris_suite.core.protocol.enums import Role
from tetris_suite.core.rules.settings import GAME_SETTINGS
from tetris_suite.launcher.jobs import Job, JobRunner, Outcome
from tetris_suite.launcher.supervisor import exit_on_signals

_DEFAULTS_IN_HELP = {
    "gravity": "3600 among our bots, else 1",
    "speedup": "1 among our bots, else 1.3",
    "lock-delay": "3600 among our bots, 0.05 with --player-cmd",
    "config": "none",
}


@click.command("match")
@options.checked("--player", Choice(SKILLS), None, f"Our bot plays.  [default: {NORMAL}]")
@options.program_option("--player-cmd", "This program plays. Give it {host} and {port}.")
@bot_options
@options.checked("--chooser", Choice(SKILLS), None, "Our bot picks the pieces.  [default: nobody]")
@options.program_option("--chooser-cmd", "This program picks the pieces.")
@options.checked("--games", Number(1, 1_000_000, whole=True), 5, "How many games to play.")
@options.checked(
    "--seed", series.SEEDS, None, "The first game's seed; later ones add 1.  [default: any]"
)
@options.checked("--max-pieces", Number(1, 10**9, whole=True), 2000, "Stop a game after this many.")
@options.checked("--jobs", Number(1, 64, whole=True), 1, "How many games run at once.")
@options.output_option("--json", "Write each game's result here.")
@click.option("--out", type=click.Path(path_type=Path), metavar="DIR", help="Write a report here.")
@options.shared(GAME_SETTINGS, [options.CONFIG], options.DIALECT, defaults=_DEFAULTS_IN_HELP)
def command(
    player: str | None,
    player_cmd: str | None,
    chooser: str | None,
    chooser_cmd: str | None,
    games: int,
    seed: int | None,
    max_pieces: int,
    jobs: int,
    json: Path | None,
    out: Path | None,
) -> None:
    options.check_one_occupant(Role.CHOOSER, chooser, chooser_cmd)
    has_chooser = chooser or chooser_cmd is not None
    defaults = (
        series.FOR_ANOTHER_PLAYER if player_cmd else {} if chooser_cmd else series.AMONG_OUR_BOTS
    )
    config = GameConfig(
        _player(player, player_cmd),
        Entrant(chooser, chooser_cmd, folder=os.getcwd()) if has_chooser else None,
        max_pieces,
        [*series.engine_options(defaults), "--boards=1"],
    )
    first = random.randrange(1_000_000) if seed is None else seed
    exit_on_signals()
    played: list[GameResult] = []
    with (
        tempfile.TemporaryDirectory() as spare,
        closing(JobRunner(out or Path(spare), jobs, math.inf)) as runner,
    ):
        try:
            _play(runner, config, range(first, first + games), played)
        finally:
            # An interrupted match keeps the games that it finished.
            series.show_progress("")
            if played:
                _report(sorted(played), json, out)


def _player(skill: str | None, template: str | None) -> Entrant:
    options.check_one_occupant(Role.PLAYER, skill, template)
    check_bot_options(template is None, "drop it, or --player-cmd")
    tbp = options.given(BOT_SETTINGS).get("tbp")
    if skill and tbp is not None:
        raise click.UsageError("--player and --tbp both fill that seat; drop one.")
    for_bot = options.forwarded([BOT_SETTINGS[0], THINK])
    ours = (skill or NORMAL) if template is None else None
    return Entrant(ours, template, tbp, for_bot, os.getcwd())


def _play(runner: JobRunner, config: GameConfig, seeds: range, played: list[GameResult]) -> None:
    def title(seed: int) -> str:
        return f"game {seeds.index(seed) + 1} of {len(seeds)}"

    def on_end(job: Job, outcome: Outcome) -> None:
        series.show_progress("")
        if outcome.error:
            first, *output = outcome.error.splitlines()
            raise LaunchError(first.removeprefix("tetris: "), [line.strip() for line in output])
        result = GameResult(**outcome.result)
        if result.reason == NOT_STARTED:
            raise TetrisError(result.detail)
        played.append(result)
        click.echo(
            f"{title(result.seed)}: seed {result.seed}, lines {result.rows}, "
            f"score {result.score}, pieces {result.pieces}, {result.reason}"
        )
        if result.detail:
            click.echo(f"  {printable(result.detail)}")

    def on_tick(running: Sequence[Job]) -> None:
        if progress := game_jobs.progress_of(running[0]):
            name = title(seeds[0] + len(played))
            series.show_progress(f"{name}: lines {progress.lines}, pieces {progress.pieces}")

    runner.run((game_jobs.job(runner.folder(str(s)), config, s) for s in seeds), on_end, on_tick)


def _report(played: Sequence[GameResult], json_file: Path | None, out: Path | None) -> None:
    try:
        if json_file:
            write_text(json_file, results.as_json(played))
        if out:
            results.write_report(played, out)
    finally:
        click.echo(f"\n{results.summary_table(played)}")
