"""Who sits where in `tetris play`, as command lines for the launcher."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from tetris_suite.launcher import commands
from tetris_suite.launcher.sitting import Seat

KEYBOARD, BOT, REMOTE, NOBODY = "keyboard", "bot", "remote", "none"


class Lineup(NamedTuple):
    player: str
    chooser: str
    foreign: Mapping[str, str]
    """Another team's command, for the roles that have one."""
    panes: int
    """How many fit side by side; 0 without --panes."""
    console_options: Sequence[str]
    bot_options: Sequence[str]

    @property
    def has_chooser(self) -> bool:
        return self.chooser != NOBODY or "chooser" in self.foreign

    def seats(self, host: str, port: int) -> list[Seat]:
        """In the order in which they have to connect."""
        address = ["--host", host, "--port", str(port)]
        screens = max(1, self.panes)
        seats: list[Seat] = []
        for role, who in self._occupants().items():
            shown = sum(seat.shown for seat in seats)
            if role in self.foreign:
                command = commands.foreign(self.foreign[role], host, port)
                is_shown = shown < screens and (role == "player" or self.panes > 0)
                seats.append(Seat(role, command, is_shown, foreign=True))
            elif who == BOT:
                command = commands.own("bot", "--role", role, *address, *self.bot_options)
                seats.append(Seat(f"{role} bot", command + ["--stay"] * (role == "player")))
            elif who == KEYBOARD and shown < screens:
                seats.append(self._console(role, address, is_guest=shown > 0))
        if not any(seat.shown for seat in seats):
            seats.append(self._console("spectator", address, is_guest=False))
        return seats

    def _occupants(self) -> dict[str, str]:
        shares = self.player == self.chooser == KEYBOARD and self.panes < 2
        if shares and not self.foreign.keys() & {"player", "chooser"}:
            return {"both": KEYBOARD, "spectator": KEYBOARD}
        return {"player": self.player, "chooser": self.chooser, "spectator": KEYBOARD}

    def _console(self, role: str, address: list[str], is_guest: bool) -> Seat:
        command = commands.own("ui", "--role", role, *address, *self.console_options)
        command += ["--guest"] * is_guest
        return Seat(f"{role} console", command, shown=True, connections=2 if role == "both" else 1)
