"""`tetris tournament` ranks the bots in a roster, and can show their games on a wall."""

import math
import os
import signal
import sys
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import click

from tetris_suite.arena.results import GameProgress
from tetris_suite.arena.tournament.resuming import note_setup
from tetris_suite.arena.tournament.run import Tournament
from tetris_suite.arena.tournament.schedule import TournamentKind, fixtures
from tetris_suite.arena.tournament.spectator_relay import SpectatorRelay
from tetris_suite.base import sockets
from tetris_suite.base.errors import TetrisError
from tetris_suite.base.setting_types import Choice, Number
from tetris_suite.bots.skills import USUAL_THINK
from tetris_suite.bots.tbp import check_grid
from tetris_suite.cli.fitted_table import fitted_table
from tetris_suite.cli.option_groups import THINK, gathered, setting_options
from tetris_suite.cli.options import checked, combined, password_option, url_option, web_port_option
from tetris_suite.cli.output import print_error, print_warning, say
from tetris_suite.cli.roster_file import read_roster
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
from tetris_suite.cli.sharing import LinkPrinter
from tetris_suite.core.protocol.enums import Duel
from tetris_suite.core.rules.match_settings import MATCH_SETTINGS, MatchSettings
from tetris_suite.core.rules.modes import MODES, mode_named
from tetris_suite.core.rules.settings import GAME_SETTINGS
from tetris_suite.launcher.engines import start_web_gateway
from tetris_suite.launcher.jobs import JobRunner
from tetris_suite.launcher.specs import GatewaySpec, SettingValues
from tetris_suite.launcher.supervisor import Supervisor, exit_on_signals
from tetris_suite.launcher.team import Team
from tetris_suite.screens.links import url_of

_PATH = click.Path(path_type=Path)
_KINDS = Choice(tuple(kind.value for kind in TournamentKind))
_DUELS = Choice((Duel.TURNS.value, Duel.LIVE.value))
_ROUND_SETTINGS = [setting for setting in MATCH_SETTINGS if setting.name == "garbage-delay"]
_MOST_PIECES_A_SECOND = 3
"""Every team in a round has this limit, so that a faster language wins nothing."""
_COUNTDOWN_SECONDS = 0.5
_DEFAULTS_IN_HELP = {"max-pps": f"{_MOST_PIECES_A_SECOND} in versus and duels"}


class TournamentWallOptions(NamedTuple):
    """The wall's options say whether the running games are shown in a browser, and where."""

    web: bool
    listen: str | None
    web_port: int | None
    url: str | None
    password: str | None

    def check(self) -> None:
        """Raise UsageError if an option would have no effect."""
        if not self.web and (self.listen or self.url or self.web_port is not None):
            raise click.UsageError("--listen, --url and --web-port are for the wall; add --web.")


_wall_options = combined(
    click.option("--web", is_flag=True, help="Show the running games on a wall, in a browser."),
    click.option("--listen", metavar="HOST", help="The wall's address.  [default: all interfaces]"),
    web_port_option,
    url_option,
    password_option,
    gathered("wall", TournamentWallOptions, TournamentWallOptions._fields),
)


@click.command("tournament")
@click.argument("roster", type=_PATH)
@checked(
    "--game",
    _KINDS,
    default=TournamentKind.VERSUS.value,
    about="Alone on the same seeds, or a round robin.",
)
@checked("--games", Number(1, 10_000, whole=True), default=4, about="For each team, or each pair.")
@click.option("--out", type=_PATH, required=True, metavar="DIR", help="Write the report here.")
@checked("--duel", _DUELS, default=None, about="The kind of duel.  [default: live]")
@checked("--seed", SEEDS, default=1, about="The first seed; later ones add 1.")
@checked("--max-pieces", PIECE_LIMITS, default=1000, about="Stop a game after this many.")
@checked("--think", THINK.kind, default=USUAL_THINK, about=f"{THINK.help}.", metavar="SECONDS")
@checked(
    "--jobs", JOB_COUNTS, default=None, about="Games at once.  [default: a core for each program]"
)
@any_process_option
@_wall_options
@setting_options("settings", GAME_SETTINGS, defaults=_DEFAULTS_IN_HELP)
@setting_options("round_settings", _ROUND_SETTINGS)
@series_options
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
    any_process: bool,
    wall: TournamentWallOptions,
    round_settings: SettingValues,
    series: SeriesOptions,
) -> None:
    """Rank a class's bots: alone, in versus or in duels."""
    kind = TournamentKind(game)
    duel = _duel_for(kind, duel)
    wall.check()
    teams = _entered_teams(roster, kind)
    settings = series.load().settings
    _check_mode(kind, duel, settings.mode)
    if any(team.tbp for team in teams):
        check_grid(settings.width, settings.height)
    if kind != TournamentKind.SOLO and games % 2:
        print_warning("with an odd --games, the last seed is played from one board only.")

    tournament = Tournament(
        kind,
        fixtures(teams, kind, games, first_seed=seed),
        max_pieces=max_pieces,
        think=think,
        engine_options=_engine_options(kind, duel, series, round_settings),
        for_foreign_player=series.engine_options(FOR_FOREIGN_PLAYER),
        any_process=any_process,
    )
    deciding_options = {
        "game": kind,
        "duel": duel,
        "seed": seed,
        "max-pieces": max_pieces,
        "think": think,
        **settings.values_in_force(),
        **round_settings,
        **series.dialect,
    }
    exit_on_signals()
    try:
        runner = JobRunner(
            out, at_once=jobs or _usual_jobs(kind), time_limit=math.inf, say=say, ignored=[roster]
        )
        with closing(runner), _wall_if_asked_for(wall) as relay:
            say(*note_setup(runner, deciding_options, teams, games))
            _play(tournament, runner, relay)
            report = tournament.report
            standings = fitted_table(report.headings(), report.rows(), shortened=["Team"])
            say("", *standings.split("\n"), *report.notes(), f"See {out / 'index.html'}")
            if relay:
                _show_final_standings(tournament, relay)
    except KeyboardInterrupt:
        clear_progress()
        print_error("interrupted. The same command goes on from here.")
        raise
    if tournament.failures:
        raise TetrisError(f"games that were not played: {tournament.failures}. Run it again.")


def _duel_for(kind: TournamentKind, given: str | None) -> str:
    if kind == TournamentKind.DUEL:
        return given or Duel.LIVE
    if given:
        raise click.UsageError("--duel is for --game duel.")
    return Duel.NONE


def _entered_teams(roster: Path, kind: TournamentKind) -> list[Team]:
    """Return the teams that have a bot, and tell the user of the others."""
    teams = read_roster(roster)
    entered = [team for team in teams if team.has_bot]
    is_solo = kind == TournamentKind.SOLO
    fewest = 1 if is_solo else 2
    if len(entered) < fewest:
        needed = "a team" if is_solo else "two teams"
        raise TetrisError(
            f"{roster}: a {kind} tournament needs {needed} with "
            'bot = "CMD {host} {port}", tbp = "CMD" or skill = "hard".'
        )
    for team in teams:
        if not team.has_bot:
            say(f"{team.name} has no bot, tbp or skill, and does not play.")
    return entered


def _check_mode(kind: TournamentKind, duel: str, mode: str) -> None:
    if kind == TournamentKind.SOLO and mode_named(mode).is_won_by_time:
        raise click.UsageError("a solo tournament ranks by score. For a race, use --game versus.")
    try:
        MatchSettings(duel=duel).check_mode(mode)
    except ValueError as error:
        raise click.UsageError(str(error)) from None


def _engine_options(
    kind: TournamentKind, duel: str, series: SeriesOptions, round_settings: SettingValues
) -> list[SettingValues]:
    if kind == TournamentKind.SOLO:
        return [*series.engine_options(AMONG_OUR_BOTS), {"boards": 1}]
    defaults: dict[str, object] = {"max-pps": _MOST_PIECES_A_SECOND}
    if duel == Duel.TURNS:
        # Without a time limit, a good bot's turn would never end.
        defaults["mode"] = next(mode.name for mode in MODES.values() if mode.is_won_by_score)
    two_boards = {"boards": 2, "duel": duel, "countdown": _COUNTDOWN_SECONDS}
    return [*series.engine_options(defaults), round_settings, two_boards]


def _usual_jobs(kind: TournamentKind) -> int:
    """Return how many games leave a core for each program. A round runs in real time."""
    cores = os.cpu_count() or 1
    if kind == TournamentKind.SOLO:
        return cores
    return max(1, cores // 2)


@contextmanager
def _wall_if_asked_for(wall: TournamentWallOptions) -> Iterator[SpectatorRelay | None]:
    """Run a web gateway, and give the relay that stands in for its engine."""
    if not wall.web:
        yield None
        return
    host = wall.listen or sockets.ALL_INTERFACES
    page = sockets.listen_by_default(host, wall.web_port, sockets.DEFAULT_WEB_PORT)
    url = wall.url or url_of(*sockets.address_of(page))
    say(f"The running games: {LinkPrinter(wall.password).link_to(f'{url}wall')}")
    if not wall.url:
        say(*sockets.other_hosts_note(host))

    listener = sockets.listen(sockets.LOOPBACK, 0)
    relay_host, relay_port = sockets.address_of(listener)
    gateway = GatewaySpec(
        engine_host=relay_host,
        engine_port=relay_port,
        host=host,
        url=wall.url,
        limits={"max-bots": 0},
    )
    env = {sockets.PASSWORD_VARIABLE: wall.password or ""}
    with Supervisor() as supervisor:
        start_web_gateway(supervisor, page, gateway, env)
        yield SpectatorRelay(listener)


def _play(tournament: Tournament, runner: JobRunner, relay: SpectatorRelay | None) -> None:
    def say_over_progress(line: str) -> None:
        clear_progress()
        say(line)

    def on_progress(running: Mapping[str, GameProgress]) -> None:
        counts = [f"{title}: {game.pieces} pieces" for title, game in running.items()]
        show_progress("; ".join(counts))
        if relay:
            relay.ports = {title: game.port for title, game in running.items()}
            relay.scores = tournament.report.leaderboard(is_final=False)

    tournament.play(runner, say_over_progress, on_progress)


def _show_final_standings(tournament: Tournament, relay: SpectatorRelay) -> None:
    """Keep the wall up for a person at a terminal. A script waits only until open walls have it."""
    relay.ports = {}
    relay.scores = tournament.report.leaderboard(is_final=not tournament.failures)
    with suppress(KeyboardInterrupt):
        if sys.stdin.isatty() and sys.stdout.isatty():
            say("The wall shows the standings. Press Ctrl-C to stop.")
            while True:
                signal.pause()
        relay.await_scores_sent()
