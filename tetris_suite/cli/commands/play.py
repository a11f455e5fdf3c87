"""`tetris play` starts an engine and the clients of one game, all on this machine."""

import socket
import time
from typing import TYPE_CHECKING

import click

from tetris_suite.base.names import folded
from tetris_suite.bots.skills import SKILLS
from tetris_suite.cli.continue_advice import continue_advice
from tetris_suite.cli.first_game_options import FirstGameOptions, first_game_options
from tetris_suite.cli.option_groups import (
    GAME,
    BotOptions,
    RecordOptions,
    bot_options,
    console_options,
    dialect_options,
    forced_ascii,
    load_config,
    load_dialect,
    record_options,
    setting_options,
)
from tetris_suite.cli.output import print_warning, say
from tetris_suite.cli.play_options import (
    FriendOptions,
    SeatOptions,
    foreign_option,
    friend_options,
    seat_options,
)
from tetris_suite.cli.sharing import LinkPrinter, limits_through, secrets_for_engine
from tetris_suite.core.rules.match_settings import MATCH_SETTINGS
from tetris_suite.core.rules.settings import GAME_SETTINGS, SEED
from tetris_suite.launcher.lineup import FilledBy
from tetris_suite.launcher.local_game import LastWords, LocalGame, WebPage
from tetris_suite.launcher.panes import panes_that_fit
from tetris_suite.launcher.specs import NO_SETTINGS, ConsoleSpec, EngineSpec, SettingValues
from tetris_suite.launcher.supervisor import exit_on_signals
from tetris_suite.terminal.console.capabilities import clipboard_offer, require_terminal
from tetris_suite.terminal.console.preferences import CONSOLE_SETTINGS

if TYPE_CHECKING:
    from tetris_suite.records.unfinished import ContinuableGame

_HELP_SECTIONS = {
    "Who plays": ["versus", "player", "chooser", "skill", "pace", "style", "tbp", "think"],
    "The game": [setting.name for setting in (*GAME_SETTINGS, SEED)],
    "An earlier game": ["continue", "from", "at", "from-board"],
    "Matches": [setting.name for setting in MATCH_SETTINGS],
    "Screen and keys": [setting.name for setting in CONSOLE_SETTINGS] + ["panes"],
    "Friends on other machines": [
        "share",
        "share-cmd",
        "web",
        "web-port",
        "url",
        "listen",
        "password",
    ],
    "Other teams' programs": [
        "engine-cmd",
        "player-cmd",
        "chooser-cmd",
        "spectator-cmd",
        "dialect",
        "eol",
        "bottom-row",
    ],
    "Files": ["config", "record", "no-record"],
}


class _CommandInSections(click.Command):
    """This command has so many options that its help sorts them into sections."""

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        entries = {}
        for param in self.get_params(ctx):
            if entry := param.get_help_record(ctx):
                entries[param.opts[-1].lstrip("-")] = entry
        for title, names in _HELP_SECTIONS.items():
            with formatter.section(title):
                formatter.write_dl([entries.pop(name) for name in names])
        with formatter.section("Other"):
            formatter.write_dl(list(entries.values()))


@click.command("play", cls=_CommandInSections)
@seat_options
@bot_options
@friend_options
@setting_options("game", GAME)
@first_game_options()
@console_options
@dialect_options
@record_options
@foreign_option("engine")
def command(
    seats: SeatOptions,
    bot: BotOptions,
    friends: FriendOptions,
    game: SettingValues,
    first_game: FirstGameOptions,
    console: SettingValues,
    config_file: str | None,
    dialect: SettingValues,
    recording: RecordOptions,
    engine_cmd: str | None,
) -> None:
    """Check the options, open the ports, play, and show what the game's screen was hiding."""
    first_game.check()
    if first_game.option:
        _check_earlier_game(first_game.option, game, seats, engine_cmd)
        game = {**game, "boards": 1}
    if first_game.continued is not None:
        unfinished = first_game.game_to_continue()
        first_game = first_game._replace(continued=unfinished.name)
        seats = _with_chooser_of(unfinished, seats)
        console = _with_name_of(unfinished, console)

    config = load_config(config_file, game, console)
    if dialect:
        load_dialect(dialect)  # A mistake in it is reported once, and not by each child.
    recording.check()
    if friends.sharing.is_on:
        seats = seats.with_friend(game, has_foreign_engine=engine_cmd is not None)
    lineup = seats.lineup(game, bot, config)
    friends.check()

    listener = friends.open_engine_port(lineup.has_friend)
    require_terminal(", or use `match` for a game between programs")
    page = friends.open_page()

    engine = EngineSpec(
        config=config_file,
        settings={**game, "boards": lineup.boards},
        record=recording.file_name,
        no_record=recording.no_record,
        first_game={**first_game.values(), "new-main": True},
    )
    own_console = ConsoleSpec(config=config_file, settings={**console, **forced_ascii()})
    lineup = lineup._replace(console=own_console)
    if seats.panes:
        lineup = lineup._replace(panes=panes_that_fit(config.settings.width))
    if engine_cmd is not None:
        _warn_of_unused_options(game, recording)
    elif friends.password and lineup.foreign:
        print_warning("quiz-protocol programs cannot send a password; unset it for them.")

    exit_on_signals()
    started_at = time.time()
    local_game = LocalGame(
        engine, lineup, dialect, foreign_engine=engine_cmd, password=friends.password
    )
    if page and friends.sharing.is_on:
        hosting = secrets_for_engine(listener, recording) if engine_cmd is None else None
        printer = friends.sharing.links_with(friends.password, hosting)
        last_words = _play_shared(local_game, listener, page, friends, printer)
    else:
        last_words = local_game.play(listener, page)
    say(*last_words.output, *continue_advice(started_at, config_file, console))
    for warning in last_words.engine_warnings:
        print_warning(warning)


def _check_earlier_game(
    option: str, game: SettingValues, seats: SeatOptions, engine_cmd: str | None
) -> None:
    """Refuse the options that would make an earlier game another one, or another player's."""
    others = [f"--{name}" for name in game if name != "countdown"]
    if seats.versus:
        others.append("--versus")
    if seats.player not in (None, FilledBy.KEYBOARD):
        others.append(f"--player {seats.player}")
    if seats.player_cmd is not None:
        others.append("--player-cmd")
    if engine_cmd is not None:
        others.append("--engine-cmd")
    if others:
        raise click.UsageError(f"{option} takes up a game as it was; drop {', '.join(others)}.")


def _with_chooser_of(game: "ContinuableGame", seats: SeatOptions) -> SeatOptions:
    """Seat the game's chooser again if it was on this machine, and the user has named no other."""
    who = game.who
    if seats.chooser or seats.chooser_cmd is not None:
        return seats
    kind, _, skill = who.chooser_kind.partition(" ")
    if kind == "bot" and skill in SKILLS:
        return seats._replace(chooser=FilledBy.BOT, skill=seats.skill or skill)
    if kind == "human" and who.chooser and who.chooser.origin == who.player.origin:
        return seats._replace(chooser=FilledBy.KEYBOARD)
    return seats


def _with_name_of(game: "ContinuableGame", console: SettingValues) -> SettingValues:
    """Play under the game's own name, as the engine gives a game back only to its player."""
    name = game.who.player.name
    if folded(console.get("name", name)) != folded(name):
        raise click.UsageError(f"that game is {name}'s; drop --name.")
    return {**console, "name": name}


def _play_shared(
    game: LocalGame,
    listener: socket.socket,
    page: WebPage,
    friends: FriendOptions,
    printer: LinkPrinter,
) -> LastWords:
    """Open a tunnel, and only then start the game, so that a failure has the screen to itself."""
    game = game._replace(password=printer.password)
    # A quiz-protocol program here can give no password, and only this machine reaches the engine.
    if game.lineup.foreign and printer.is_made_up and not friends.listen:
        game = game._replace(engine_asks_password=False)

    seat = f"?role={game.lineup.friends_role}"
    with friends.sharing.tunnel_to(page.listener, page.given_url, seat=seat) as tunnel:
        # Another team's program may get the screen, and a pane cannot reach the clipboard yet.
        printer.say_shared_link(tunnel.state)
        click.echo(clipboard_offer(printer.link_to(tunnel.state.invitation_url)), nl=False)
        limits = limits_through(tunnel, NO_SETTINGS)
        return game.play(listener, page._replace(share_file=tunnel.file.path, limits=limits))


def _warn_of_unused_options(game: SettingValues, recording: RecordOptions) -> None:
    """Name the options that only our own engine could obey. The seed still serves our bots."""
    unused = [f"--{name}" for name in game if name != SEED.name]
    if recording.record:
        unused.append("--record")
    if unused:
        print_warning(f"{', '.join(unused)} cannot reach an --engine-cmd engine.")
