"""`tetris bot` lets the computer take a seat on any engine."""

import signal

import click

from tetris_suite.base.destination import Destination
from tetris_suite.base.setting_types import Choice
from tetris_suite.base.user_key import Purpose, key_for
from tetris_suite.bots.run import run_bot
from tetris_suite.bots.skills import SKILLS, USUAL_PACE, Skill
from tetris_suite.cli import options
from tetris_suite.cli.option_groups import (
    BotOptions,
    RoomOptions,
    bot_options,
    checked_pace,
    destination_options,
    dialect_options,
    environment_says_no_record,
    load_dialect,
    room_options,
)
from tetris_suite.cli.output import advice_on_errors
from tetris_suite.client import RefusedError, Status
from tetris_suite.core.protocol.enums import SEATS, ErrorCode, Role
from tetris_suite.core.rules.settings import SEED
from tetris_suite.launcher.specs import REMOVED_STATUS, BotSpec, SettingValues
from tetris_suite.launcher.supervisor import exit_on_signals, exit_with_parent


@click.command("bot")
@options.checked(
    "--role",
    Choice(SEATS),
    default=Role.PLAYER.value,
    about="Whether it plays or picks the pieces.",
)
@options.checked(
    "--skill",
    Choice(SKILLS),
    default=Skill.NORMAL.value,
    about="How well it plays, or how hard it makes the game.",
)
@click.option(
    "--pace",
    type=str,
    default=USUAL_PACE,
    show_default=True,
    callback=checked_pace,
    metavar="N|max",
    help="Keys a second. In a match it goes by skill.",
)
@bot_options
@click.option("--name", help="Its name, as the others see it.")
@options.checked("--seed", SEED.kind, default=None, about="Make the same choices every time.")
@destination_options
@room_options()
@dialect_options
@click.option("--stay", is_flag=True, help="Keep the seat after game over, for a rematch.")
@click.option(
    "--concede", is_flag=True, help="Give a round up to the leading bot once all people are out."
)
@click.option("--for-gateway", is_flag=True, hidden=True)  # BotSpec says what this is for.
def command(
    role: str,
    skill: str,
    pace: str,
    bot: BotOptions,
    name: str | None,
    seed: int | None,
    destination: Destination,
    room: RoomOptions,
    dialect: SettingValues,
    stay: bool,
    concede: bool,
    for_gateway: bool,
) -> None:
    """Run the bot, and print the result of each game that it plays."""
    loaded_dialect = load_dialect(dialect)
    room = room.at(destination)
    if destination.role in SEATS and not options.was_given("role"):
        role = destination.role
    bot.check(has_player_bot=role == Role.PLAYER, remedy="drop it, or --role chooser")

    spec = BotSpec(
        role=Role(role),
        host=destination.url or destination.host,
        port=destination.port,
        room=room.name,
        board=room.board,
        name=name,
        skill=skill,
        seed=seed,
        style=bot.style,
        tbp=bot.tbp,
        think=bot.think,
        stay=stay,
        concedes=concede,
    )
    # The default is only for a game alone. In a match, a bot without a pace goes by its skill.
    if options.was_given("pace"):
        spec = spec._replace(pace=pace)

    if bot.tbp is not None:
        exit_on_signals()  # The outside bot is our child, and must end with us.
    if for_gateway:
        _run_for_gateway(spec, destination.password)
        return
    with advice_on_errors(destination):
        run_bot(
            spec,
            tell=_print_note,
            on_result=_print_result,
            new_room=room.settings,
            password=destination.password,
            person=_own_key(destination),
            dialect=loaded_dialect,
        )


def _run_for_gateway(spec: BotSpec, password: str | None) -> None:
    """Play without the user's key, and without advice on options, which a visitor cannot give."""
    exit_with_parent()
    # SIGINT dismisses the bot, even if the gateway was started with that signal ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        run_bot(spec, tell=_print_note, on_result=_print_result, password=password)
    except RefusedError as error:
        if error.code == ErrorCode.REMOVED:
            raise SystemExit(REMOVED_STATUS) from None
        raise


def _own_key(destination: Destination) -> str | None:
    """Return the key by which this engine knows the user. A game that is a test has none."""
    if environment_says_no_record():
        return None
    return key_for(Purpose.PERSON, destination.host, destination.port)


def _print_note(note: str) -> None:
    click.echo(note, err=True)


def _print_result(result: Status) -> None:
    heading = "game over"
    if result.reason:
        heading += f" ({result.reason})"
    counts = {"score": result.score, "lines": result.rows, "pieces": result.pieces}
    known_counts = [f"{name} {count}" for name, count in counts.items() if count is not None]
    click.echo(f"{heading}: {', '.join(known_counts)}")
