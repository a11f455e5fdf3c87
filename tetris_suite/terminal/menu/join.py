"""Asks where to join."""

from tetris_suite.base.errors import TetrisError
from tetris_suite.terminal.menu import memory
from tetris_suite.terminal.menu.screen import Field, Menu, Row, Screen


class Join(Screen):
    title = "Join"
    verb = "join"

    def __init__(self, menu: Menu) -> None:
        super().__init__(menu)
        self._address = Field(longest=300)

    def rows(self) -> list[Row]:
        about = "Type the address on your friend's screen, such as 192.168.1.20 or ann.local:7024."
        # The whole invitation may be pasted.
        words = self._address.text.rpartition("tetris join")[2].split()
        typed = Row(["Address"], about, ["join", *words], field=self._address)
        return [
            typed if words else typed._replace(command=(), enter=_ask_for_address),
            *(Row(["Recent", at], command=["join", at]) for at in memory.recent_addresses()),
        ]


def _ask_for_address() -> None:
    raise TetrisError("Type an address first. For a game on this machine, it is localhost.")
