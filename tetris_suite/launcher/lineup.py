"""Who sits where in `tetris play`, and so which clients it has to start.

The seats are filled in the order player, chooser, spectator, because that is how a quiz-protocol
engine hands them out. The first programs that can be shown get the terminal, or a pane each, and
the rest run unseen. A console that would not be seen is not started at all.
"""

from collections.abc import Mapping
from enum import StrEnum
from typing import NamedTuple

from tetris_suite.base.sockets import local_host
from tetris_suite.core.protocol.enums import SEATS, Role
from tetris_suite.launcher import commands
from tetris_suite.launcher.specs import BOTH_ROLES, BotSpec, ConsoleSpec


class FilledBy(StrEnum):
    """FilledBy says who fills a seat, if it is not another team's program."""

    NONE = "none"
    KEYBOARD = "keyboard"
    BOT = "bot"
    REMOTE = "remote"
    """A friend will join from another machine."""


class SeatedProgram(NamedTuple):
    """A SeatedProgram is one client to start."""

    name: str
    """An error calls it this, as in "the player console exited"."""
    command: list[str]
    is_shown: bool = False
    """The program has the terminal, or a pane of it."""
    is_foreign: bool = False
    connections: int = 1


class Lineup(NamedTuple):
    """A lineup says who fills each seat of a game on this machine."""

    player: FilledBy = FilledBy.KEYBOARD
    chooser: FilledBy | None = None
    """This is None if the user did not say."""
    rivals: FilledBy | None = None
    """In a match, these play all boards but the first."""
    boards: int = 1
    foreign: Mapping[str, str] = {}
    """This has the command of another team's program, for each role that has one."""
    panes: int = 0
    """This many panes fit side by side. It is 0 for a game without tmux."""
    console: ConsoleSpec = ConsoleSpec()
    """Every console starts from this spec."""
    bot: BotSpec = BotSpec()
    """Every bot starts from this spec."""

    @property
    def has_chooser(self) -> bool:
        return self._actual_chooser != FilledBy.NONE or Role.CHOOSER in self.foreign

    @property
    def has_friend(self) -> bool:
        """Say whether someone has to join from another machine."""
        return FilledBy.REMOTE in (self.player, self.chooser, self.rivals)

    @property
    def friends_role(self) -> Role:
        """Return the role that is left for someone who joins from another machine."""
        if FilledBy.REMOTE in (self.player, self.rivals):
            return Role.PLAYER
        if self.chooser == FilledBy.REMOTE:
            return Role.CHOOSER
        return Role.SPECTATOR

    def programs(self, listening: str, port: int) -> list[SeatedProgram]:
        """Return the clients for an engine on this address, in the order in which they connect."""
        host = local_host(listening)
        # We ask for board 1 by number, so that no bot or friend is there first.
        own_board = 1 if self.rivals else None
        has_several_seats = self.has_chooser or self.rivals is not None
        bot = self.bot._replace(host=host, port=port, board=own_board)
        console = self.console._replace(
            host=host,
            port=port,
            listening=listening,
            fills_all_seats=has_several_seats and not self.has_friend,
        )

        programs: list[SeatedProgram] = []
        for role, occupant in self._occupants().items():
            if role == Role.SPECTATOR:
                programs += self._rival_bots(bot)
            shown = sum(program.is_shown for program in programs)
            has_screen = shown < max(1, self.panes)
            if role in self.foreign:
                command = commands.foreign(self.foreign[role], host, port)
                # Without panes, the terminal is kept for a player or for our own console.
                is_shown = has_screen and (role == Role.PLAYER or self.panes > 0)
                programs.append(SeatedProgram(role, command, is_shown=is_shown, is_foreign=True))
            elif occupant == FilledBy.BOT:
                programs.append(_bot(bot, Role(role)))
            elif occupant == FilledBy.KEYBOARD and has_screen:
                pane = shown + 1 if self.panes > 1 else None
                two_players = self.rivals == FilledBy.KEYBOARD
                seated = console._replace(board=own_board, pane=pane, two_players=two_players)
                programs.append(_console(seated, role))

        if not any(program.is_shown for program in programs):
            programs.append(_console(console, Role.SPECTATOR))
        return programs

    @property
    def _actual_chooser(self) -> FilledBy:
        """Return the chooser that the user named, or else the one that their options imply."""
        if self.chooser:
            return self.chooser
        if Role.CHOOSER in self.foreign:
            return FilledBy.NONE
        if self.player == FilledBy.REMOTE:  # The user is here to choose.
            return FilledBy.KEYBOARD
        # Panes are for a chooser at the keyboard, unless the user is there to watch a program.
        spectator_needs_pane = Role.SPECTATOR in self.foreign and self.panes < len(Role)
        if self.panes and self.player != FilledBy.BOT and not spectator_needs_pane:
            return FilledBy.KEYBOARD
        return FilledBy.NONE

    def _occupants(self) -> dict[str, FilledBy]:
        """Return the occupant of each role at the first board, in seat order."""
        share_keyboard = self.player == self._actual_chooser == FilledBy.KEYBOARD
        has_foreign_seat = any(role in self.foreign for role in SEATS)
        if share_keyboard and self.panes < len(SEATS) and not has_foreign_seat:
            return {BOTH_ROLES: FilledBy.KEYBOARD, Role.SPECTATOR: FilledBy.KEYBOARD}
        return {
            Role.PLAYER: self.player,
            Role.CHOOSER: self._actual_chooser,
            Role.SPECTATOR: FilledBy.KEYBOARD,
        }

    def _rival_bots(self, bot: BotSpec) -> list[SeatedProgram]:
        if self.rivals != FilledBy.BOT:
            return []
        bot = bot._replace(concedes=self.boards > 2)
        other_boards = range(2, self.boards + 1)
        return [_bot(bot._replace(board=board), Role.PLAYER) for board in other_boards]


def _bot(spec: BotSpec, role: Role) -> SeatedProgram:
    if role == Role.PLAYER:
        # By staying, it keeps its last board on the screen, and its seat for another game.
        spec = spec._replace(role=role, stay=True)
    else:
        spec = spec._replace(role=role, style=None, tbp=None, think=None)
    return SeatedProgram(f"{role} bot", commands.own(*spec.argv(), reports=True))


def _console(spec: ConsoleSpec, role: str) -> SeatedProgram:
    command = commands.own(*spec._replace(role=role).argv(), reports=True)
    connections = len(SEATS) if role == BOTH_ROLES else 1
    return SeatedProgram(f"{role} console", command, is_shown=True, connections=connections)
