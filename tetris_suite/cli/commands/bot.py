import random
from contextlib import ExitStack, closing
from functools import partial

import click

from tetris_suite.base.setting_types import Choice
from tetris_suite.base.text import printable
from tetris_suite.base.user_key import Purpose, key_for
from tetris_suite.bots.chooser import Chooser
from tetris_suite.bots.paced_client import PacedClient
from tetris_suite.bots.player import Player
from tetris_suite.bots.skills import (
    ATTACK,
    MATCH_PACE,
    MATCH_PIECES,
    NORMAL,
    SKILLS,
    SURVIVE,
    USUAL_PACE,
    USUAL_THINK,
    Pace,
)
from tetris_suite.bots.strategy import Strategy
from tetris_suite.bots.styles import Attack, Survive
from tetris_suite.bots.tbp import TbpBot, check_view
from tetris_suite.bots.tbp_process import TbpProcess
from tetris_suite.cli import options
from tetris_suite.cli.option_groups import (
    BotOptions,
    RoomOptions,
    bot_options,
    dialect_options,
    environment_says_no_record,
    load_dialect,
    room_options,
)
from tetris_suite.cli.output import advice_on_errors
from tetris_suite.client import Status, View, connect
from tetris_suite.core.protocol.enums import SEATS, Duel, Role
from tetris_suite.core.rules.settings import SEED
from tetris_suite.launcher import commands
from tetris_suite.launcher.specs import SettingValues
from tetris_suite.launcher.supervisor import Supervisor, exit_on_signals

_LONGEST_NAME = 32


@click.command("bot")
@options.checked(
    "--role", Choice(SEATS), Role.PLAYER.value, "Whether it plays or picks the pieces."
)
@options.checked(
    "--skill", Choice(SKILLS), NORMAL, "How well it plays, or how hard it makes the game."
)
@options.checked(
    "--pace", Pace(), USUAL_PACE, "Keys a second. In a match it goes by skill.", metavar="N|max"
)
@bot_options
@click.option("--name", help="Its name, as the others see it.")
@options.checked("--seed", SEED.kind, None, "Make the same choices every time.")
@options.address_options
@room_options()
@options.password_option
@dialect_options
@click.option("--stay", is_flag=True, help="Keep the seat after game over, for a rematch.")
def command(
    role: str,
    skill: str,
    pace: float | None,
    name: str | None,
    seed: int | None,
    host: str,
    port: int,
    room: RoomOptions,
    bot: BotOptions,
    dialect: SettingValues,
    password: str | None,
    stay: bool,
) -> None:
    loaded_dialect, settings = load_dialect(dialect), dict(room.settings)
    room.check()
    bot.check(role == Role.PLAYER, remedy="drop it, or --role chooser")
    given = {key: value for key, value in bot._asdict().items() if value is not None}
    seed = random.getrandbits(48) if seed is None else seed
    with advice_on_errors(host, port), ExitStack() as stack:
        # It starts first, so that one that fails takes no seat.
        outside = _start_outside_bot(stack, given["tbp"], host, port) if "tbp" in given else None
        client = connect(
            host,
            port,
            role,
            name=name or (printable(outside.name)[:_LONGEST_NAME] if outside else f"{skill}-bot"),
            room=room.name,
            password=password,
            bot="tbp" if outside else skill,
            dialect=loaded_dialect,
            board=room.board,
            settings=settings,
            person=_own_key(host, port),
        )
        view = stack.enter_context(client).view
        source = click.get_current_context().get_parameter_source("pace")
        is_ladder = view.boards > 1 and source is click.core.ParameterSource.DEFAULT
        pace = MATCH_PACE[skill] if is_ladder else pace
        tell = partial(click.echo, err=True)
        for note in view.messages if settings else ():
            tell(note)
        paced = PacedClient(client, role, pace, tell)
        if role == Role.CHOOSER:
            Chooser(paced, skill, seed).run()
            return
        if view.duel:
            second = PacedClient(client.join_as_chooser(), Role.CHOOSER, pace, lambda note: None)
            Chooser(second, skill, seed).run_in_background()
        strategy: Strategy
        if outside:
            check_view(view)
            strategy = TbpBot(outside, given.get("think", USUAL_THINK), paced.wait)
        elif given.get("style", ATTACK if _has_garbage(view) else SURVIVE) == ATTACK:
            strategy = Attack(skill)
        else:
            strategy, is_ladder = Survive(skill, seed), False
        for result in Player(paced, strategy, MATCH_PIECES[skill] if is_ladder else None).games():
            click.echo(_described(result))
            if not stay:
                return


def _own_key(host: str, port: int) -> str | None:
    """A game that is only a test uses nothing of the user's."""
    return None if environment_says_no_record() else key_for(Purpose.PERSON, host, port)


def _start_outside_bot(stack: ExitStack, template: str, host: str, port: int) -> TbpProcess:
    exit_on_signals()
    supervisor = stack.enter_context(Supervisor())
    return stack.enter_context(
        closing(TbpProcess(supervisor, commands.foreign(template, host, port)))
    )


def _has_garbage(view: View) -> bool:
    return view.boards > 1 and view.duel != Duel.TURNS and view.mode in (None, "marathon")


def _described(result: Status) -> str:
    counts = {"score": result.score, "lines": result.rows, "pieces": result.pieces}
    told = ", ".join(f"{name} {count}" for name, count in counts.items() if count is not None)
    return f"game over ({result.reason}): {told}" if result.reason else f"game over: {told}"
