"""Who sits where in `tetris play`, as command lines for the launcher."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from tetris_suite.base.sockets import local_host
from tetris_suite.core.protocol.enums import SEATS, Role
from tetris_suite.launcher import commands
from tetris_suite.launcher.local_game import Seat

KEYBOARD, BOT, REMOTE, NOBODY = "keyboard", "bot", "remote", "none"


class SeatCommands(NamedTuple):
    player: str
    chooser: str | None
    """None if the user did not say."""
    foreign: Mapping[str, str]
    """Another team's command, for the roles that have one."""
    panes: int
    """How many fit side by side; 0 without --panes."""
    console_options: Sequence[str]
    bot_options: Sequence[str]
    versus: str | None = None
    """Who plays the other boards."""
    boards: int = 1
    player_bot_options: Sequence[str] = ()

    @property
    def has_chooser(self) -> bool:
        return self._chooser != NOBODY or Role.CHOOSER in self.foreign

    @property
    def _chooser(self) -> str:
        """--panes implies a chooser at the keyboard, unless a program needs the seat or pane."""
        if self.player == REMOTE and not self.chooser and Role.CHOOSER not in self.foreign:
            return KEYBOARD
        is_taken = self.player == BOT or Role.CHOOSER in self.foreign
        is_crowded = Role.SPECTATOR in self.foreign and self.panes < 3
        return self.chooser or (KEYBOARD if self.panes and not (is_taken or is_crowded) else NOBODY)

    def seats(self, listening: str, port: int) -> list[Seat]:
        """In the order in which they have to connect, to an engine on this address."""
        host = local_host(listening)
        address = ["--host", host, "--port", str(port)]
        for_console = [*address, f"--listening={listening}", *self.console_options]
        has_friend = REMOTE in (self.player, self.chooser, self.versus)
        if (self.has_chooser or self.versus) and not has_friend:
            for_console.append("--fills-all-seats")
        screens = max(1, self.panes)
        seats: list[Seat] = []
        # Our player asks for board 1, so that no bot or friend is there first.
        first_board = ["--board=1"] * bool(self.versus)
        for role, who in self._occupants().items():
            if role == Role.SPECTATOR and self.versus == BOT:
                seats += [
                    self._bot(Role.PLAYER, [*address, f"--board={board}"])
                    for board in range(2, self.boards + 1)
                ]
            shown = sum(seat.shown for seat in seats)
            pane = shown + 1 if self.panes > 1 else 0
            if role in self.foreign:
                command = commands.foreign(self.foreign[role], host, port)
                is_shown = shown < screens and (role == Role.PLAYER or self.panes > 0)
                seats.append(Seat(role, command, is_shown, foreign=True))
            elif who == BOT:
                seats.append(self._bot(role, [*address, *first_board]))
            elif who == KEYBOARD and shown < screens:
                shared = ["--two-players"] * (self.versus == KEYBOARD)
                seats.append(_console(role, [*for_console, *first_board, *shared], pane))
        if not any(seat.shown for seat in seats):
            seats.append(_console(Role.SPECTATOR, for_console, pane=0))
        return seats

    def _bot(self, role: str, options: Sequence[str]) -> Seat:
        # A player stays, so that the last board stays on the screen and the seat stays taken.
        own = ["--stay", *self.player_bot_options] * (role == Role.PLAYER)
        return Seat(
            f"{role} bot", commands.own("bot", "--role", role, *options, *self.bot_options, *own)
        )

    def _occupants(self) -> dict[str, str]:
        shares = self.player == self._chooser == KEYBOARD and self.panes < 2
        if shares and not self.foreign.keys() & set(SEATS):
            return {"both": KEYBOARD, Role.SPECTATOR: KEYBOARD}
        return {Role.PLAYER: self.player, Role.CHOOSER: self._chooser, Role.SPECTATOR: KEYBOARD}


def _console(role: str, options: list[str], pane: int) -> Seat:
    command = commands.own("ui", "--role", role, *options, f"--pane={pane}")
    return Seat(f"{role} console", command, shown=True, connections=2 if role == "both" else 1)
