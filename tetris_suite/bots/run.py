"""Put a bot together from its spec, seat it at an engine, and let it play. This is `tetris bot`."""

import random
from collections.abc import Callable
from contextlib import ExitStack, closing

from tetris_suite.base.sockets import DEFAULT_PORT, LOOPBACK
from tetris_suite.base.text import printable
from tetris_suite.bots.chooser import ChooserBot
from tetris_suite.bots.paced_client import PacedClient
from tetris_suite.bots.player import PlayerBot
from tetris_suite.bots.skills import (
    MATCH_PACE,
    MATCH_PIECES,
    USUAL_PACE,
    USUAL_THINK,
    Pace,
    PlayStyle,
    Skill,
)
from tetris_suite.bots.strategy import Strategy
from tetris_suite.bots.styles import AttackStyle, DigStyle, SurviveStyle
from tetris_suite.bots.tbp import TbpBot, check_view
from tetris_suite.bots.tbp_process import TbpProcess
from tetris_suite.client import Client, Dialect, Status, View, connect
from tetris_suite.core.protocol.enums import Duel, Role
from tetris_suite.core.rules.modes import mode_named
from tetris_suite.launcher import commands
from tetris_suite.launcher.specs import NO_SETTINGS, BotSpec, SettingValues
from tetris_suite.launcher.supervisor import Supervisor

_LONGEST_NAME = 32
_SEED_BITS = 48


def run_bot(
    spec: BotSpec,
    *,
    tell: Callable[[str], None],
    on_result: Callable[[Status], None],
    new_room: SettingValues = NO_SETTINGS,
    password: str | None = None,
    person: str | None = None,
    dialect: Dialect | None = None,
) -> None:
    """Play or pick until the game is over, or with `spec.stay` until the connection closes.

    `tell` is given notes for the user, and `on_result` each game that the bot has played. The other
    keywords are as for `connect`, and `new_room` is its `settings`.
    """
    host = spec.host or LOOPBACK
    port = int(spec.port or DEFAULT_PORT)
    skill = spec.skill or Skill.NORMAL
    with ExitStack() as stack:
        # An outside bot starts before we connect, so that one that fails takes no seat.
        outside = None
        kind = skill
        usual_name = f"{skill}-bot"
        if spec.tbp is not None:
            supervisor = stack.enter_context(Supervisor())
            outside = TbpProcess(supervisor, commands.foreign(spec.tbp, host, port))
            stack.enter_context(closing(outside))
            kind = "tbp"
            usual_name = printable(outside.name)[:_LONGEST_NAME]

        client = connect(
            host,
            port,
            spec.role,
            name=spec.name or usual_name,
            room=spec.room,
            password=password,
            bot=kind,
            dialect=dialect,
            board=spec.board,
            settings=new_room,
            person=person,
        )
        stack.enter_context(client)
        if new_room:
            # If the room was there already, with other settings, the client has a note about it.
            for note in client.view.messages:
                tell(note)

        bot = _SeatedBot(spec, skill, client, tell)
        if spec.role == Role.CHOOSER:
            bot.pick()
        else:
            bot.play(outside, on_result)


class _SeatedBot:
    """A seated bot knows its room, and so can choose the pace and the style that suit it."""

    def __init__(
        self, spec: BotSpec, skill: str, client: Client, tell: Callable[[str], None]
    ) -> None:
        self._spec = spec
        self._skill = skill
        self._client = client
        self._seed = random.getrandbits(_SEED_BITS) if spec.seed is None else spec.seed
        self._is_paced_by_skill = spec.pace is None and client.view.boards > 1
        self._paced = PacedClient(client, spec.role, self._keys_a_second(), tell)

    def pick(self) -> None:
        """Fill the chooser's seat."""
        ChooserBot(self._paced, self._skill, self._seed).run()

    def play(self, outside: TbpProcess | None, on_result: Callable[[Status], None]) -> None:
        """Fill the player's seat, and in a duel pick the rival's pieces too."""
        if self._client.view.duel:
            self._start_picking_for_rival()
        strategy = self._strategy(outside)
        pieces_a_second = None
        if self._is_paced_by_skill and not isinstance(strategy, SurviveStyle):
            pieces_a_second = MATCH_PIECES[self._skill]
        player = PlayerBot(self._paced, strategy, pieces_a_second, concedes=self._spec.concedes)
        for result in player.games():
            on_result(result)
            if not self._spec.stay:
                return

    def _keys_a_second(self) -> float | None:
        if self._is_paced_by_skill:
            return MATCH_PACE[self._skill]
        if self._spec.pace is None:
            return USUAL_PACE
        return Pace().parse(self._spec.pace)

    def _start_picking_for_rival(self) -> None:
        # Any trouble with this connection shows on the player's too, so it tells nothing.
        client = PacedClient(
            self._client.join_as_chooser(), Role.CHOOSER, self._paced.pace, tell=lambda note: None
        )
        ChooserBot(client, self._skill, self._seed).run_in_background()

    def _strategy(self, outside: TbpProcess | None) -> Strategy:
        view = self._client.view
        if outside:
            check_view(view)
            think = USUAL_THINK if self._spec.think is None else self._spec.think
            return TbpBot(outside, think, self._paced.wait)
        if mode_named(view.mode).digs and not self._spec.style:
            return DigStyle(self._skill)
        style = self._spec.style or _usual_style(view)
        if style == PlayStyle.ATTACK:
            return AttackStyle(self._skill)
        return SurviveStyle(self._skill, self._seed)


def _usual_style(view: View) -> PlayStyle:
    """Attack only where that sends garbage to a rival."""
    has_live_rival = view.boards > 1 and view.duel != Duel.TURNS
    if has_live_rival and mode_named(view.mode).is_endless:
        return PlayStyle.ATTACK
    return PlayStyle.SURVIVE
