import os
import random
import sys
from collections.abc import Sequence
from pathlib import Path

import click

from tetris_suite.base.files import write_text
from tetris_suite.base.setting_types import Choice, Number
from tetris_suite.base.text import printable
from tetris_suite.bots.skills import NORMAL, SKILLS
from tetris_suite.cli import options
from tetris_suite.config.settings_file import load
from tetris_suite.launcher.supervisor import exit_on_signals
from tetris_suite.match.game_runner import Entrant, GameConfig, play_game
from tetris_suite.match.results import GameResult, as_json, summary_table
from tetris_suite.protocol.enums import Role
from tetris_suite.rules.settings import GAME_SETTINGS

_GAME = (*GAME_SETTINGS, options.CONFIG)
# With no timer in play, the machine's load cannot change a game.
_AMONG_OUR_BOTS = {"gravity": 3600, "speedup": 1, "lock-delay": 3600}
# It may speak only the quiz protocol, which has no hard drop. We learn that too late to adapt.
_FOR_ANOTHER_PLAYER = {"lock-delay": 0.05}
_DEFAULTS_IN_HELP = {
    "gravity": "3600 among our bots, else 1",
    "speedup": "1 among our bots, else 1.3",
    "lock-delay": "3600 among our bots, 0.05 with --player-cmd",
    "config": "none",
}
_SEEDS = Number(-(10**18), 10**18, whole=True)
_ERASE_LINE = "\r\x1b[K"


@click.command("match")
@options.checked("--player", Choice(SKILLS), None, f"Our bot plays.  [default: {NORMAL}]")
@options.program_option("--player-cmd", "This program plays. Give it {host} and {port}.")
@options.checked("--chooser", Choice(SKILLS), None, "Our bot picks the pieces.  [default: nobody]")
@options.program_option("--chooser-cmd", "This program picks the pieces.")
@options.checked("--games", Number(1, 1_000_000, whole=True), 5, "How many games to play.")
@options.checked("--seed", _SEEDS, None, "The first game's seed; later ones add 1.  [default: any]")
@options.checked("--max-pieces", Number(1, 10**9, whole=True), 2000, "Stop a game after this many.")
@options.output_option("--json", "Write each game's result here.")
@options.shared(_GAME, options.DIALECT, defaults=_DEFAULTS_IN_HELP)
def command(
    player: str | None,
    player_cmd: str | None,
    chooser: str | None,
    chooser_cmd: str | None,
    games: int,
    seed: int | None,
    max_pieces: int,
    json: Path | None,
) -> None:
    config = GameConfig(
        _entrant(Role.PLAYER, player, player_cmd) or Entrant(NORMAL, None),
        _entrant(Role.CHOOSER, chooser, chooser_cmd),
        max_pieces,
        _engine_options(player_cmd, chooser_cmd),
    )
    first = random.randrange(1_000_000) if seed is None else seed
    exit_on_signals()
    results: list[GameResult] = []
    try:
        for number in range(games):
            results.append(_play(config, first + number, f"game {number + 1} of {games}"))
    finally:
        # An interrupted match keeps the games that it finished.
        if results:
            _report(results, json)


def _entrant(role: str, skill: str | None, template: str | None) -> Entrant | None:
    options.check_one_occupant(role, skill, template)
    return Entrant(skill, template) if skill or template is not None else None


def _engine_options(player_cmd: str | None, chooser_cmd: str | None) -> list[str]:
    """Files are read here too, so that a mistake in one is reported once, before any game."""
    options.load_dialect()
    config = Path(options.given(_GAME).get("config", os.devnull)).expanduser()
    chosen = load(config, options.given(GAME_SETTINGS)).sources
    defaults = _FOR_ANOTHER_PLAYER if player_cmd else {} if chooser_cmd else _AMONG_OUR_BOTS
    return [
        f"--config={config}",
        "--boards=1",
        *(f"--{name}={value}" for name, value in defaults.items() if name not in chosen),
        *options.forwarded(GAME_SETTINGS, options.DIALECT),
    ]


def _play(config: GameConfig, seed: int, title: str) -> GameResult:
    is_watched = sys.stderr.isatty()

    def show(text: str) -> None:
        if is_watched:
            click.echo(_ERASE_LINE + text, nl=False, err=True)

    try:
        result = play_game(
            config, seed, lambda pieces, lines: show(f"{title}: lines {lines}, pieces {pieces}")
        )
    finally:
        show("")
    click.echo(
        f"{title}: seed {seed}, lines {result.rows}, score {result.score}, "
        f"pieces {result.pieces}, {result.reason}"
    )
    if result.detail:
        click.echo(f"  {printable(result.detail)}")
    return result


def _report(results: Sequence[GameResult], json_file: Path | None) -> None:
    try:
        if json_file:
            write_text(json_file, as_json(results))
    finally:
        click.echo(f"\n{summary_table(results)}")
