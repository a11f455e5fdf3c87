import random
from functools import partial

import click

from tetris_suite.base.setting_types import Choice
from tetris_suite.bots.chooser import Chooser
from tetris_suite.bots.paced_client import PacedClient
from tetris_suite.bots.player import Player
from tetris_suite.bots.skills import MATCH_PACE, NORMAL, SKILLS, USUAL_PACE, Pace
from tetris_suite.cli import options
from tetris_suite.cli.advice import advice_on_errors
from tetris_suite.client import Status, connect
from tetris_suite.protocol.enums import SEATS, Role
from tetris_suite.rules.settings import SEED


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
@options.checked("--seed", SEED.kind, None, "Make the same choices every time.")
@options.address_options
@options.room_options
@options.password_option
@options.shared(options.DIALECT)
@click.option("--stay", is_flag=True, help="Keep the seat after game over, for a rematch.")
def command(
    role: str,
    skill: str,
    pace: float | None,
    seed: int | None,
    host: str,
    port: int,
    room: str | None,
    board: int | None,
    password: str | None,
    stay: bool,
) -> None:
    dialect, settings = options.load_dialect(), options.new_room_settings(room)
    seed = random.getrandbits(48) if seed is None else seed
    name = f"{skill}-bot"
    with (
        advice_on_errors(host, port),
        connect(
            host,
            port,
            role,
            name=name,
            room=room,
            password=password,
            bot=skill,
            dialect=dialect,
            board=board,
            settings=settings,
        ) as client,
    ):
        source = click.get_current_context().get_parameter_source("pace")
        if client.view.boards > 1 and source is click.core.ParameterSource.DEFAULT:
            pace = MATCH_PACE[skill]
        tell = partial(click.echo, err=True)
        for note in client.view.messages if settings else ():
            tell(note)
        paced = PacedClient(client, role, pace, tell)
        if role == Role.CHOOSER:
            Chooser(paced, skill, seed).run()
            return
        if client.view.duel:
            second = PacedClient(client.join_as_chooser(), Role.CHOOSER, pace, lambda note: None)
            Chooser(second, skill, seed).run_in_background()
        for result in Player(paced, skill, seed).games():
            click.echo(_described(result))
            if not stay:
                return


def _described(result: Status) -> str:
    counts = {"score": result.score, "lines": result.rows, "pieces": result.pieces}
    told = ", ".join(f"{name} {count}" for name, count in counts.items() if count is not None)
    return f"game over ({result.reason}): {told}" if result.reason else f"game over: {told}"
