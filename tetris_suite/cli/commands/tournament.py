import math
import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager, nullcontext
from pathlib import Path

import click

from tetris_suite.arena.entrant import Entrant
from tetris_suite.arena.game_jobs import Progress
from tetris_suite.arena.game_runner import GameConfig
from tetris_suite.arena.tournament.changes import note_setup
from tetris_suite.arena.tournament.run import Tournament
from tetris_suite.arena.tournament.schedule import DUEL, KINDS, SOLO, VERSUS, fixtures
from tetris_suite.arena.tournament.spectator_relay import SpectatorRelay
from tetris_suite.base import sockets
from tetris_suite.base.errors import TetrisError
from tetris_suite.base.setting_types import Choice, Number
from tetris_suite.bots.skills import USUAL_THINK
from tetris_suite.bots.tbp import check_grid
from tetris_suite.cli import options, series
from tetris_suite.cli.bot_options import THINK
from tetris_suite.cli.output import print_error, say
from tetris_suite.cli.roster_file import read_roster
from tetris_suite.core.protocol.enums import Duel
from tetris_suite.core.rules.match_settings import MATCH_SETTINGS, MatchSettings
from tetris_suite.core.rules.settings import GAME_SETTINGS
from tetris_suite.launcher import engines
from tetris_suite.launcher.jobs import JobRunner, files_named
from tetris_suite.launcher.supervisor import Supervisor, exit_on_signals
from tetris_suite.launcher.team import Team
from tetris_suite.screens.links import url_of

_PATH = click.Path(path_type=Path)
_MAX_PPS = 3
_IN_A_ROUND = [setting for setting in MATCH_SETTINGS if setting.name == "garbage-delay"]
_DEFAULTS_IN_HELP = {"max-pps": f"{_MAX_PPS} in versus and duels", "config": "none"}


@click.command("tournament")
@click.argument("roster", type=_PATH)
@options.checked("--game", Choice(KINDS), VERSUS, "Alone on the same seeds, or a round robin.")
@options.checked("--games", Number(1, 10_000, whole=True), 4, "For each team, or each pair.")
@click.option("--out", type=_PATH, required=True, metavar="DIR", help="Write the report here.")
@options.checked("--duel", Choice(tuple(Duel)), None, "The kind of duel.  [default: live]")
@options.checked("--seed", series.SEEDS, 1, "The first seed; later ones add 1.")
@options.checked("--max-pieces", Number(1, 10**9, whole=True), 1000, "Stop a game after this many.")
@options.checked("--think", THINK.kind, USUAL_THINK, f"{THINK.help}.", metavar="SECONDS")
@options.checked(
    "--jobs", Number(1, 64, whole=True), None, "Games at once.  [default: a core for each program]"
)
@click.option("--web", is_flag=True, help="Show the running games on a wall, in a browser.")
@click.option("--listen", metavar="HOST", help="The wall's address.  [default: all interfaces]")
@options.web_port_option
@options.url_option
@options.password_option
@options.shared(
    GAME_SETTINGS, _IN_A_ROUND, [options.CONFIG], options.DIALECT, defaults=_DEFAULTS_IN_HELP
)
def command(
    roster: Path,
    game: str,
    games: int,
    out: Path,
    duel: str | None,
    seed: int,
    max_pieces: int,
    think: float,
    jobs: int | None,
    web: bool,
    listen: str | None,
    web_port: int | None,
    url: str | None,
    password: str | None,
) -> None:
    if duel and game != DUEL:
        raise click.UsageError("--duel is for --game duel.")
    if not web and (listen or url or web_port is not None):
        raise click.UsageError("--listen, --url and --web-port are for the wall; add --web.")
    duel = (duel or Duel.LIVE) if game == DUEL else Duel.NONE
    teams, settings = _entered(roster, game), series.load_game().settings
    _check_mode(game, duel, settings.mode)
    if any(team.tbp for team in teams):
        check_grid(settings.width, settings.height)
    if game != SOLO and games % 2:
        print_error("warning: with an odd --games, the last seed is played from one board only.")
    config = GameConfig(Entrant(), None, max_pieces, _engine_options(game, duel))
    for_programs = series.engine_options(series.FOR_ANOTHER_PLAYER)
    tournament = Tournament(
        game, [*fixtures(teams, game, games, seed)], config, think, for_programs
    )
    given = {"game": game, "duel": duel, "seed": seed, "max-pieces": max_pieces, "think": think}
    given |= settings.values() | options.given(_IN_A_ROUND, options.DIALECT)
    at_once = jobs or max(1, (os.cpu_count() or 1) // (1 if game == SOLO else 2))
    wall = _wall(listen or sockets.ALL_INTERFACES, web_port, url, password) if web else None
    exit_on_signals()
    try:
        with closing(JobRunner(out, at_once, math.inf)) as runner, wall or nullcontext() as relay:
            say(*note_setup(runner.root, given, {t.name: _identity(t) for t in teams}, games))
            tournament.play(runner, _say_over_progress, _progress_shower(tournament, relay))
            say("", *tournament.report.lines(), f"See {out / 'index.html'}")
    except KeyboardInterrupt:
        series.show_progress("")
        print_error("interrupted. The same command goes on from here.")
        raise
    if tournament.failures:
        raise TetrisError(f"games that were not played: {tournament.failures}. Run it again.")


def _entered(roster: Path, game: str) -> list[Team]:
    teams, fewest = read_roster(roster), 1 if game == SOLO else 2
    entered = [team for team in teams if team.bot or team.tbp or team.skill]
    if len(entered) < fewest:
        raise TetrisError(
            f"{roster}: a {game} tournament needs {('a team', 'two teams')[fewest - 1]} with "
            'bot = "CMD {host} {port}", tbp = "CMD" or skill = "hard".'
        )
    say(
        *(
            f"{t.name} has no bot, tbp or skill, and does not play."
            for t in teams
            if t not in entered
        )
    )
    return entered


def _check_mode(game: str, duel: str, mode: str) -> None:
    if game == SOLO and mode == "sprint":
        raise click.UsageError("a solo tournament ranks by score. For a race, use --game versus.")
    try:
        MatchSettings(duel=duel).check_mode(mode)
    except ValueError as error:
        raise click.UsageError(str(error)) from None


def _engine_options(game: str, duel: str) -> list[str]:
    if game == SOLO:
        return [*series.engine_options(series.AMONG_OUR_BOTS), "--boards=1"]
    # Without a time limit, a good bot's turn would never end.
    timed = {"mode": "ultra"} if duel == Duel.TURNS else {}
    own = series.engine_options({"max-pps": _MAX_PPS, **timed})
    return [
        *own,
        *options.forwarded(_IN_A_ROUND),
        "--boards=2",
        f"--duel={duel}",
        "--countdown=0.5",
    ]


def _identity(team: Team) -> list[object]:
    files = files_named(team.bot or team.tbp or "", team.folder)
    return [team.bot, team.tbp, team.skill, team.style, str(team.folder), files]


@contextmanager
def _wall(
    host: str, port: int | None, url: str | None, password: str | None
) -> Iterator[SpectatorRelay]:
    page = sockets.listen_by_default(host, port, sockets.DEFAULT_WEB_PORT)
    say(f"The running games: {url or url_of(*sockets.address_of(page))}wall")
    for_gateway = [f"--host={host}"]
    if url:
        for_gateway.append(f"--url={url}")
    else:
        say(*sockets.other_hosts_note(host))
    env = {sockets.PASSWORD_VARIABLE: password or ""}
    listener = sockets.listen(sockets.LOOPBACK, 0)
    with Supervisor() as supervisor:
        address = sockets.address_of(listener)
        engines.start_gateway(supervisor, page, address, for_gateway, env)
        yield SpectatorRelay(listener)


def _say_over_progress(line: str) -> None:
    series.show_progress("")
    say(line)


def _progress_shower(
    tournament: Tournament, relay: SpectatorRelay | None
) -> Callable[[Mapping[str, Progress]], None]:
    def show(running: Mapping[str, Progress]) -> None:
        series.show_progress(
            "; ".join(f"{title}: {p.pieces} pieces" for title, p in running.items())
        )
        if relay:
            relay.ports = {title: progress.port for title, progress in running.items()}
            relay.scores = tournament.report.leaderboard()

    return show
