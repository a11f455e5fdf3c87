"""Who plays a game in the arena, in which seats, and on what engine."""

import os
from collections.abc import Sequence
from typing import Any, NamedTuple

from tetris_suite.base.sockets import LOOPBACK
from tetris_suite.base.text import printable
from tetris_suite.core.protocol.enums import Duel, Role
from tetris_suite.core.protocol.seat_channel import SeatPlan, write_plans
from tetris_suite.launcher import commands
from tetris_suite.launcher.specs import BotSpec, EngineSpec, SettingValues

_LIMITS = {"max-backlog": 2**28, "max-connections": 128}
"""The referee may fall far behind. The limit on connections is for those that only watch."""
_ANY_RATE = {"max-rate": 10_000_000}
"""On one board, a bot may send as fast as it can. In a round, that would slow its rival."""
_LONGEST_NAME = 64


class Entrant(NamedTuple):
    """An entrant is a program that takes a seat: another team's, or else `tetris bot`."""

    template: str | None = None
    """This is another team's command, with {host} and {port} in it."""
    folder: str = os.curdir
    """The program runs here."""

    # These are the options of `tetris bot`.
    skill: str | None = None
    style: str | None = None
    tbp: str | None = None
    think: float | None = None

    name: str | None = None
    """Everyone sees the program under this name, which is its team's."""
    dialect: str | None = None
    """Another team's program speaks this dialect, and not the engine's own."""

    @property
    def is_foreign(self) -> bool:
        return self.template is not None

    def command(self, role: Role, port: int, seed: int) -> list[str]:
        """Return the command that seats this program. Raise LaunchError if it is malformed."""
        if self.template is not None:
            return commands.foreign(self.template, LOOPBACK, port)
        spec = BotSpec(
            role=role,
            port=port,
            pace="max",
            seed=seed,
            skill=self.skill,
            style=self.style,
            tbp=self.tbp,
            think=self.think,
        )
        return commands.own(*spec.argv(), cwd=self.folder, reports=True)


class EntrantSeat(NamedTuple):
    """An entrant's seat is a role at a board. Boards count from 1."""

    board: int
    role: Role
    entrant: Entrant

    def plan(self) -> SeatPlan:
        """Return what the engine has to know of this seat."""
        entrant = self.entrant
        name = printable(entrant.name or self.role)[:_LONGEST_NAME]
        says_hello = not entrant.is_foreign
        return SeatPlan(self.role, self.board, name, entrant.dialect, says_hello)


class GameConfig(NamedTuple):
    """A config is all that decides a game, except for its seed."""

    players: Sequence[Entrant]
    """Each board has one. A game on several boards is one round between their players."""
    max_pieces: int
    engine_options: Sequence[SettingValues] = ()
    """The engine's options come in layers, by name. A later layer overrides an earlier one."""
    chooser: Entrant | None = None
    """Only a game on one board can have a chooser."""
    any_process: bool = False
    """A seat's port takes any process's connections, and not only its own program's."""

    @property
    def is_round(self) -> bool:
        return len(self.players) > 1

    @property
    def is_in_turns(self) -> bool:
        """The game is a duel in which one board plays after the other."""
        return any(layer.get("duel") == Duel.TURNS for layer in self.engine_options)

    @property
    def is_own_bot_alone(self) -> bool:
        """The only program is one of our own strategies, which will wait for a slow engine."""
        player = self.players[0]
        return len(self.seats()) == 1 and not player.is_foreign and player.tbp is None

    def seats(self) -> list[EntrantSeat]:
        """Return the players' seats, and then any chooser's."""
        seats = [
            EntrantSeat(board, Role.PLAYER, player)
            for board, player in enumerate(self.players, start=1)
        ]
        if self.chooser:
            seats.append(EntrantSeat(board=1, role=Role.CHOOSER, entrant=self.chooser))
        return seats

    def with_engine_options(self, *layers: SettingValues) -> "GameConfig":
        """Return this config, with these options laid over the engine's."""
        return self._replace(engine_options=[*self.engine_options, *layers])

    def engine_spec(self, seed: int) -> EngineSpec:
        """Return the engine for the game with this seed."""
        options: dict[str, Any] = {"seed": seed}
        for layer in self.engine_options:
            options.update(layer)
        config_file = options.pop("config", None)
        record = options.pop("record", None)
        plans = write_plans([seat.plan() for seat in self.seats()])
        spec = EngineSpec(config=config_file, record=record, settings=options, seats=plans)
        if self.is_round:
            return spec._replace(settings={**options, "first-to": 1}, limits=_LIMITS)
        return spec._replace(players=len(self.seats()), limits=_LIMITS | _ANY_RATE)
