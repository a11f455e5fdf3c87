import random

import click

from tetris_suite.base.setting_types import Choice
from tetris_suite.bots.chooser import Chooser
from tetris_suite.bots.paced_client import PacedClient
from tetris_suite.bots.player import Player
from tetris_suite.bots.skills import NORMAL, SKILLS, Pace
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
@options.checked("--pace", Pace(), 8, "Keys a second.", metavar="N|max")
@options.checked("--seed", SEED.kind, None, "Make the same choices every time.")
@options.address_options
@options.room_option
@options.password_option
@options.shared(options.DIALECT)
# Under `play` the last board has to stay on the screen, and the seat stay taken.
@click.option("--stay", is_flag=True, hidden=True)
def command(
    role: str,
    skill: str,
    pace: float | None,
    seed: int | None,
    host: str,
    port: int,
    room: str | None,
    password: str | None,
    stay: bool,
) -> None:
    dialect = options.load_dialect()
    seed = random.getrandbits(48) if seed is None else seed
    name = f"{skill}-bot"
    with (
        advice_on_errors(host, port),
        connect(
            host, port, role, name=name, room=room, password=password, bot=skill, dialect=dialect
        ) as client,
    ):
        paced = PacedClient(client, role, pace, lambda note: click.echo(note, err=True))
        if role == Role.CHOOSER:
            Chooser(paced, skill, seed).run()
            return
        for result in Player(paced, skill, seed).games():
            click.echo(_described(result))
            if not stay:
                return


def _described(result: Status) -> str:
    counts = {"score": result.score, "lines": result.rows, "pieces": result.pieces}
    told = ", ".join(f"{name} {count}" for name, count in counts.items() if count is not None)
    return f"game over ({result.reason}): {told}" if result.reason else f"game over: {told}"
