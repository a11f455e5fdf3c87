"""A connection that speaks the extended protocol, read line by line as docs/protocol.md has it."""

import re
import secrets
from itertools import count

from tetris_suite.check.case import BrokenRuleError, SkipError
from tetris_suite.check.engine.connections import Connections
from tetris_suite.check.engine.geometry import Cells
from tetris_suite.check.engine.harness import EngineHarness
from tetris_suite.check.engine.piece_driver import TIMEOUT
from tetris_suite.protocol.enums import Role

Fields = dict[str, str]


class ExtendedClient:
    def __init__(self, links: Connections, who: str) -> None:
        self._links = links
        self._pings = count(1)
        try:
            self.link = links.connect(who)
        except OSError:
            raise BrokenRuleError("It refused a connection.") from None

    @property
    def lines(self) -> list[str]:
        return [line.decode("latin-1") for line in self.link.stream.lines]

    def say(self, *lines: str) -> None:
        self.link.send("".join(f"{line}\n" for line in lines).encode())

    def do(self, *lines: str) -> None:
        """Say these, and wait for all that they cause."""
        number = next(self._pings)
        self.say(*lines, f"PING {number}")
        if not self.hears(f"PONG {number}", whole=True):
            raise BrokenRuleError(f"PING {number} got no PONG {number}.")

    def hears(self, start: str, whole: bool = False) -> bool:
        def has_heard() -> bool:
            return any(line == start if whole else line.startswith(start) for line in self.lines)

        self._links.wait(TIMEOUT, lambda: has_heard() or self.link.closed)
        return has_heard()

    def is_disconnected(self) -> bool:
        return self._links.wait(TIMEOUT, lambda: self.link.closed)

    def all(self, verb: str) -> list[Fields]:
        return [
            dict(word.partition("=")[::2] for word in line.split(" ")[1:])
            for line in self.lines
            if line.split(" ")[0] == verb
        ]

    def last(self, verb: str, field: str) -> str:
        found = self.all(verb)
        if not found or field not in found[-1]:
            raise BrokenRuleError(f"The {self.link.who} was sent no {verb} with {field}=.")
        return found[-1][field]

    def number(self, verb: str, field: str) -> int:
        value = self.last(verb, field)
        if not re.fullmatch("[0-9]{1,18}", value):
            raise BrokenRuleError(f"{verb} has {field}={value!a}, which is no whole number.")
        return int(value)


class PrivateRoom:
    """A room of our own, with both seats taken, so that no case disturbs another."""

    def __init__(self, harness: EngineHarness) -> None:
        if not harness.findings.streams or harness.findings.has_marker:
            harness.watch()
        if not harness.findings.has_marker:
            raise SkipError("It sends no capability marker, so it has only the quiz protocol.")
        self._links = harness.open_extra_links()
        self._name = f"check-{secrets.token_hex(4)}"
        self.player = self.join(Role.PLAYER)
        self.chooser = self.join(Role.CHOOSER)
        self.player.do()

    def connect(self, who: str) -> ExtendedClient:
        return ExtendedClient(self._links, who)

    def send_hello(self, role: str, fields: str = "") -> ExtendedClient:
        client = self.connect(role)
        client.say(f"HELLO 1 role={role} room={self._name} {fields}".strip())
        return client

    def join(self, role: str, fields: str = "") -> ExtendedClient:
        client = self.send_hello(role, fields)
        if not client.hears("WELCOME "):
            if client.hears("ERROR full"):
                raise SkipError("The engine has no room for another game.")
            raise BrokenRuleError(f"HELLO for the {role} got no WELCOME.")
        client.do()
        return client


def cells_of(field: str) -> Cells:
    names = re.findall("([A-Z])([0-9]{2,3})", field)
    return frozenset((ord(column) - 65, int(row) - 1) for column, row in names)


def reported_period(harness: EngineHarness) -> float:
    """The period in seconds, as an engine that sends the capability marker reports it."""
    period = PrivateRoom(harness).player.last("STATUS", "period")
    harness.watch()
    return float(period) / 1000 if re.fullmatch(r"[0-9]+(\.[0-9]+)?", period) else 0
