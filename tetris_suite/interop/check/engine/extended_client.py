"""A connection that speaks the extended protocol, read line by line as docs/protocol.md has it."""

import re
from collections.abc import Callable
from itertools import count

from tetris_suite.core.protocol.dialect import COUNT_FIELDS, OFFER_FIELDS
from tetris_suite.core.protocol.enums import Phase, Role
from tetris_suite.interop.check.case import BrokenRuleError
from tetris_suite.interop.check.engine.connections import TIMEOUT, Connections
from tetris_suite.interop.check.engine.findings import Findings
from tetris_suite.interop.check.engine.geometry import Cells
from tetris_suite.interop.check.engine.referee import Facts
from tetris_suite.interop.check.evidence import quoted

Fields = dict[str, str]

_LINE = re.compile(
    r"(?:[A-Z]\d\d[ #@%*&+$])+|PONG(?: .*)?|ERROR [a-z0-9-]+ .+"
    r"|(?:WELCOME \d+|[A-Za-z]{2,})(?: [a-z0-9-]+=(?:[!-$&-~]|%[0-9A-Fa-f]{2})*)*"
)
_SHAPES = re.compile("([IOTSZLJ](,[IOTSZLJ])*)?")
_NUMBER = re.compile("[0-9]{1,18}")


class ExtendedClient:
    def __init__(self, links: Connections, who: str, findings: Findings) -> None:
        self._links, self._findings = links, findings
        self._pings = count(1)
        self.lines: list[str] = []
        """Since any WELCOME."""
        self.latest: dict[str, Fields] = {}
        try:
            self.link = links.connect(who)
        except OSError:
            raise BrokenRuleError("It has stopped listening.") from None

    def read(self) -> None:
        while self.link.stream.unread:
            data = self.link.stream.unread.popleft()
            line = data.decode("latin-1")
            if verb_of(line) == "WELCOME":
                self.lines, self.latest = [], {}
            self.lines.append(line)
            self.latest[verb_of(line)] = fields_of(line)
            shapes = fields_of(line).get("shapes", "") if verb_of(line) in ("NEXT", "OFFER") else ""
            if "WELCOME" in self.latest and not (
                _LINE.fullmatch(line) and _SHAPES.fullmatch(shapes)
            ):
                self._record("ext-grammar", f"This line breaks the grammar: {quoted(data)}.")
            if verb_of(line) == "OFFER" and self.link.who == Role.PLAYER:
                self._record("ext-pick", "The player was sent the offer.")

    def _record(self, case: str, what: str) -> None:
        self._findings.record(case, BrokenRuleError(what, traffic=self._links.traffic()))

    def say(self, *lines: str) -> None:
        self.link.send("".join(f"{line}\n" for line in lines).encode())

    def hello(self, fields: str, version: str = "1") -> str | None:
        """Returns the code of the ERROR, if that is the answer."""
        self.say(f"HELLO {version} {fields}")
        self.wait(lambda: self.latest.keys() & {"WELCOME", "ERROR"})
        return None if "WELCOME" in self.latest else next(iter(self.latest.get("ERROR", [])), None)

    def do(self, *lines: str) -> list[str]:
        """Say these, and return all that came before the engine had done them."""
        self.read()
        number, start = next(self._pings), len(self.lines)
        self.say(*lines, f"PING {number}")
        if not self.wait(lambda: f"PONG {number}" in self.lines[start:]):
            after = f" after {lines[-1][:40]}" if lines else ""
            raise BrokenRuleError(f"PING {number}{after} got no PONG {number}.")
        return self.lines[start : self.lines.index(f"PONG {number}", start)]

    def wait(self, until: Callable[[], object], seconds: float = TIMEOUT) -> bool:
        def holds() -> bool:
            self.read()
            return bool(until())

        self._links.wait(seconds, lambda: holds() or self.link.closed)
        return holds()

    def shows(self, verb: str, seconds: float = TIMEOUT, **fields: object) -> bool:
        """Whether the latest line of this verb comes to have these fields."""
        due = {(key, str(value)) for key, value in fields.items()}
        return self.wait(lambda: due <= self.latest.get(verb, {}).items(), seconds)

    def is_disconnected(self) -> bool:
        return self.wait(lambda: self.link.closed)

    def all(self, verb: str) -> list[Fields]:
        self.read()
        return [fields_of(line) for line in self.lines if verb_of(line) == verb]

    def last(self, verb: str, field: str) -> str:
        self.read()
        if field not in self.latest.get(verb, {}):
            raise BrokenRuleError(f"The {self.link.who} was sent no {verb} with {field}=.")
        return self.latest[verb][field]

    def number(self, verb: str, field: str) -> int:
        if not _NUMBER.fullmatch(value := self.last(verb, field)):
            raise BrokenRuleError(f"{verb} has {field}={value!a}, which is no whole number.")
        return int(value)

    def piece(self) -> Cells:
        self.read()
        cells = self.latest.get("PIECE", {}).get("cells", "")
        names = re.findall("(?<![^,])([A-Z])([0-9]{2,3})(?![^,])", cells)
        return frozenset((ord(column) - 65, int(row) - 1) for column, row in names)

    def facts(self) -> Facts:
        self.read()
        status = self.latest.get("STATUS", {})
        counts = (*COUNT_FIELDS, "period")
        facts = {name: status[name] for name in counts if _NUMBER.fullmatch(status.get(name, ""))}
        facts["shape"] = self.latest.get("NEXT", {}).get("shapes", "").split(",")[0]
        offer = self.latest.get("OFFER", {}).get("shapes", "").split(",")
        if len(offer) == len(OFFER_FIELDS):
            facts.update(zip(OFFER_FIELDS, offer, strict=True))
        return facts | ({"over": ""} if status.get("phase") == Phase.OVER else {})


def verb_of(line: str) -> str:
    return "a diff" if line[1:2].isdigit() else line.partition(" ")[0]


def fields_of(line: str) -> Fields:
    return dict(word.partition("=")[::2] for word in line.split(" ")[1:])
