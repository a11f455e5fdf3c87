import contextlib
import json
import os
import textwrap
from collections.abc import Iterator
from datetime import datetime
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from tetris_suite.base.command_hints import program
from tetris_suite.base.errors import TetrisError
from tetris_suite.base.paths import data_folder
from tetris_suite.base.setting_types import Number
from tetris_suite.base.sockets import (
    ADMIN_PASSWORD_VARIABLE,
    DEFAULT_PORT,
    LOOPBACK,
    format_address,
    is_loopback,
)
from tetris_suite.base.text import printable
from tetris_suite.cli import options
from tetris_suite.cli.fitted_table import fitted_table, line_width
from tetris_suite.cli.output import print_csv, print_error
from tetris_suite.cli.since import Since
from tetris_suite.core.protocol.enums import Ending, Feature
from tetris_suite.core.protocol.messages import MAX_TOP, ScoresRequest
from tetris_suite.records.games import ScoreTable, StoredGame
from tetris_suite.records.ranking import Group
from tetris_suite.records.replay_folder import ReplayFolder
from tetris_suite.records.rounds import Standing
from tetris_suite.records.score_list import ScoreList
from tetris_suite.records.score_reader import Selection
from tetris_suite.records.score_text import title, who
from tetris_suite.records.scores import ScoreStore
from tetris_suite.screens.durations import format_duration

if TYPE_CHECKING:
    from tetris_suite.client.room_list import RoomList

_ALL = 1_000_000
_VERSUS = "versus and duels"
_CSV_HEADINGS = (
    *("table", "rank", "name", "bot", "chooser", "score", "lines", "level", "pieces", "seconds"),
    *("reason", "date", "wins", "losses", "rounds_won", "rounds_lost", "rounds_drawn"),
)


@click.command("scores")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@click.option("--csv", "as_csv", is_flag=True, help="Print CSV, for a spreadsheet.")
@options.checked(
    "--top",
    Number(1, _ALL, whole=True),
    10,
    "Games to list in each table. With --best or --csv, all unless this is given.",
)
@click.option("--best", is_flag=True, help="Only each person's best game in each table.")
@options.checked(
    "--since",
    Since(),
    None,
    "Only games since then: today, 09:30, 45m, 2h, 7d, 2026-12-24 or '2026-12-24 09:30'.",
    metavar="TIME",
)
@click.option(
    "--host", type=options.Address("HOST[:PORT]"), help="Ask the engine there for its games."
)
@options.checked(
    "--port", Number(1, 65535, whole=True), None, f"That engine's port.  [default: {DEFAULT_PORT}]"
)
@options.password_option
@click.option(
    "--admin",
    is_flag=True,
    help=f"Send {ADMIN_PASSWORD_VARIABLE} to that engine, for all of its machine's games.",
)
def command(
    as_json: bool,
    as_csv: bool,
    top: int,
    best: bool,
    since: int | None,
    host: tuple[str, int | None] | None,
    port: int | None,
    password: str | None,
    admin: bool,
) -> None:
    if as_json and as_csv:
        raise click.UsageError("--json and --csv are two formats; give one.")
    is_remote = bool(host or port or admin)
    if is_remote and top > MAX_TOP:
        raise click.UsageError(f"an engine lists {MAX_TOP} games a table at most; lower --top.")
    is_default = click.get_current_context().get_parameter_source("top") is ParameterSource.DEFAULT
    most = (MAX_TOP if is_remote else _ALL) if is_default and (best or as_csv) else top
    if is_remote:
        request = ScoresRequest(top=most, since=since, best=best)
        name, own_port = host or (LOOPBACK, None)
        scores = _fetch(name, port or own_port or DEFAULT_PORT, password, admin, request)
        if is_default and any(len(games) == MAX_TOP for _, games in scores.tables):
            print_error(f"warning: only a table's best {MAX_TOP} games are listed. Try --since.")
    else:
        store = ScoreStore(data_folder())
        store.add_unsaved()
        with store.reading(Selection(since=since, one_each=best)) as reader:
            scores = ScoreList.read(reader, most)
    tables, standings = scores
    if as_json:
        versus = [standing.public_fields() for standing in standings]
        click.echo(json.dumps({"tables": _json_tables(tables, most), "versus": versus}, indent=2))
    elif as_csv:
        print_csv([_CSV_HEADINGS, *_csv_rows(scores)])
    elif tables or standings:
        replays = [] if is_remote else ReplayFolder(data_folder()).newest_first()
        numbers = None if is_remote else {path.name: n for n, path in enumerate(replays, 1)}
        parts = [_table(contest, games, numbers) for contest, games in tables]
        parts += [_versus(standings)] * bool(standings)
        parts += [f"To watch a replay: {program()} replay NUMBER"] * bool(tables and replays)
        click.echo("\n\n".join(parts))
    elif since is not None:
        click.echo(f"No games since {datetime.fromtimestamp(since):%Y-%m-%d %H:%M}.")
    elif is_remote:
        click.echo("No scores yet. An engine lists its earlier games only for --admin.")
    else:
        click.echo(f"No scores yet. Play a game: {program()} play")
        click.echo("A game that you join is stored on its host's machine: try --host.")


def _connect(host: str, port: int, password: str | None, as_admin: bool) -> "RoomList":
    """Unless the user asks, the admin password goes only to an engine of their own.

    Any other port on loopback may be a tunnel to someone else's.
    """
    from tetris_suite.client import RefusedError
    from tetris_suite.client.room_list import RoomList
    from tetris_suite.client.transport import Transport
    from tetris_suite.server.engine.hosting_file import is_own_engines_port

    admin_password = os.environ.get(ADMIN_PASSWORD_VARIABLE)
    if as_admin and not admin_password:
        raise click.UsageError(f"--admin needs the admin password in {ADMIN_PASSWORD_VARIABLE}.")
    if admin_password and (as_admin or (is_loopback(host) and is_own_engines_port(port))):
        try:
            return RoomList(Transport(host, port), password, admin_password)
        except RefusedError as error:
            if as_admin or error.code != "bad-admin":
                raise
            print_error(f"warning: {error.text} These are the games that a guest sees.")
    return RoomList(Transport(host, port), password)


def _fetch(
    host: str, port: int, password: str | None, as_admin: bool, request: ScoresRequest
) -> ScoreList:
    from tetris_suite.cli.advice import advice_on_errors

    engine_at = f"the engine at {format_address(host, port)}"
    with advice_on_errors(host, port), _connect(host, port, password, as_admin) as engine:
        if not engine.has(Feature.SCORES):
            raise TetrisError(
                f"{engine_at} lists no scores: it has --no-record, or is an older release or "
                "another team's. Run `tetris scores` on its machine."
            )
        lines, count = engine.ask(request)
    with contextlib.suppress(ValueError):
        if len(lines) == count:
            return ScoreList.of_messages(lines)
    raise TetrisError(f"{engine_at} sent malformed scores. Run `tetris scores` on its machine.")


def _csv_rows(scores: ScoreList) -> Iterator[tuple[object, ...]]:
    for table, games in scores.tables:
        for rank, game in enumerate(games, 1):
            yield (
                _heading(table, games),
                None if game.group is Group.UNRANKED else rank,
                *(game.label, game.bot, game.chooser, game.score, game.rows, game.level),
                *(game.pieces, game.time_ms / 1000, game.reason, game.date, *[None] * 5),
            )
    for rank, standing in enumerate(scores.standings, 1):
        yield _VERSUS, rank, standing.label, standing.bot, *[None] * 8, *standing.counts


def _json_tables(
    tables: list[tuple[ScoreTable, list[StoredGame]]], top: int
) -> list[dict[str, Any]]:
    """One for each setup, in which the games that have no place follow the people's."""
    found: dict[str, dict[str, Any]] = {}
    for contest, games in tables:
        listed = found.setdefault(contest.key, {**contest._asdict(), "games": []})["games"]
        for rank, game in enumerate(games[: top - len(listed)], len(listed) + 1):
            listed.append(
                {"rank": rank, "ranked": game.group is Group.PEOPLE, **game.public_fields()}
            )
    return list(found.values())


def _heading(table: ScoreTable, games: list[StoredGame]) -> str:
    return "bots: " * bool(games[0].bot) + printable(title(table))


def _table(contest: ScoreTable, games: list[StoredGame], replays: dict[str, int] | None) -> str:
    """`replays` has each one's number; it is None if they are on another machine."""
    has_choosers = any(game.chooser for game in games)
    rows = [
        (
            f"{'-' if game.group is Group.UNRANKED else rank:>4}",
            who(game.label, game.bot),
            *[game.chooser or ""] * has_choosers,
            *(game.score, game.rows, game.level),
            "unfinished"
            if contest.is_race and game.reason != Ending.FINISHED
            else format_duration(game.time_ms, exact=contest.is_race),
            game.date[:10],
            *([] if replays is None else [f"{replays.get(game.replay or '', ''):>6}"]),
        )
        for rank, game in enumerate(games, 1)
    ]
    names = ("Name", *["Chooser"] * has_choosers)
    headings = ("Rank", *names, "Score", "Lines", "Level", "Time", "Date")
    headings += ("Replay",) * (replays is not None)
    heading = textwrap.fill(_heading(contest, games), line_width(), break_on_hyphens=False)
    return f"{heading}\n{fitted_table(headings, rows, names)}"


def _versus(standings: list[Standing]) -> str:
    rows = [(who(standing.label, standing.bot), *standing.counts) for standing in standings]
    headings = ("Name", "Wins", "Losses", "Rounds won", "Rounds lost", "Rounds drawn")
    return f"{_VERSUS}\n{fitted_table(headings, rows, ['Name'])}"
