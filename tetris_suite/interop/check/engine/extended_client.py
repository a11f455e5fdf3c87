"""A connection that speaks the extended protocol, read line by line as docs/protocol.md has it.

Like the decoder, this shares no code with our own codec. Every line is held against the grammar as
it is read, whichever case is running.
"""

import re
from collections.abc import Sequence
from itertools import count

from tetris_suite.core.protocol.enums import Role
from tetris_suite.interop.check.case import BrokenRuleError
from tetris_suite.interop.check.engine.findings import Findings
from tetris_suite.interop.check.engine.geometry import Cells
from tetris_suite.interop.check.engine.target import TIMEOUT, GameLinks
from tetris_suite.interop.check.evidence import quoted
from tetris_suite.interop.check.logged_socket import Condition

Fields = dict[str, str]

DIFF = "a diff"
"""A diff has no verb, so this stands in for one."""
WHOLE_NUMBER = re.compile("[0-9]{1,18}")

_DIFF_LINE = r"(?:[A-Z]\d\d[ #@%*&+$])+"
_VERB = r"(?:WELCOME \d+|[A-Za-z]{2,})"
_FIELD = r" [a-z0-9-]+=(?:[!-$&-~]|%[0-9A-Fa-f]{2})*"
_LINE = re.compile(rf"{_DIFF_LINE}|PONG(?: .*)?|ERROR [a-z0-9-]+ .+|{_VERB}(?:{_FIELD})*")
_SHAPES = re.compile("([IOTSZLJ](,[IOTSZLJ])*)?")
_CELL_NAME = re.compile("[A-Z][0-9]{2,3}")
_LONGEST_QUOTE = 40


class ExtendedClient:
    """An extended client sends lines, and keeps all that it has been sent since WELCOME."""

    def __init__(self, links: GameLinks, who: str, findings: Findings) -> None:
        self.lines: list[str] = []
        self.latest: dict[str, Fields] = {}
        """The fields of the latest line of each verb are kept here."""
        self._links = links
        self._findings = findings
        self._pings = count(1)
        try:
            self.link = links.connect(who)
        except OSError:
            raise BrokenRuleError("It has stopped listening.") from None

    def say(self, *lines: str) -> None:
        """Send these lines, in one write."""
        self.link.send("".join(f"{line}\n" for line in lines).encode())

    def hello(self, fields: str, version: str = "1") -> str | None:
        """Send HELLO and wait for the answer. If that is an ERROR, return its code."""
        self.say(f"HELLO {version} {fields}")
        self.wait(lambda: "WELCOME" in self.latest or "ERROR" in self.latest)
        if "WELCOME" in self.latest:
            return None
        error_words = list(self.fields("ERROR"))
        return error_words[0] if error_words else None

    def do(self, *lines: str) -> list[str]:
        """Send these lines, and return all that came before the engine had carried them out.

        An engine answers in order, so its PONG to a PING after the lines shows when that is. With
        no lines, this just waits until all that the engine has sent so far has arrived.
        """
        self.read()
        start = len(self.lines)
        number = next(self._pings)
        pong = f"PONG {number}"
        self.say(*lines, f"PING {number}")
        if not self.wait(lambda: pong in self.lines[start:]):
            after = f" after {lines[-1][:_LONGEST_QUOTE]}" if lines else ""
            raise BrokenRuleError(f"PING {number}{after} got no {pong}.")
        return self.lines[start : self.lines.index(pong, start)]

    def wait(self, until: Condition, seconds: float = TIMEOUT) -> bool:
        """Read until the condition holds or the connection closes. Return whether it holds."""

        def holds() -> bool:
            self.read()
            return bool(until())

        self._links.wait(seconds, lambda: holds() or self.link.closed)
        return holds()

    def shows(self, verb: str, seconds: float = TIMEOUT, **fields: object) -> bool:
        """Wait for the latest line of this verb to have these fields. Return whether it does."""
        due = {(key, str(value)) for key, value in fields.items()}
        return self.wait(lambda: due <= self.fields(verb).items(), seconds)

    def is_disconnected(self) -> bool:
        """Wait for the engine to close the connection, and return whether it does."""
        return self.wait(lambda: self.link.closed)

    def fields(self, verb: str) -> Fields:
        """Return the fields of the latest line of this verb that has been read, if any has."""
        return self.latest.get(verb, {})

    def all(self, verb: str) -> list[Fields]:
        """Return the fields of every line of this verb."""
        self.read()
        return [fields_of(line) for line in self.lines if verb_of(line) == verb]

    def last(self, verb: str, field: str) -> str:
        """Return a field of the latest line of this verb. Fail the case if it is missing."""
        self.read()
        if field not in self.fields(verb):
            raise BrokenRuleError(f"The {self.link.who} was sent no {verb} with {field}=.")
        return self.latest[verb][field]

    def number(self, verb: str, field: str) -> int:
        """Return a field as `last` does. Fail the case if it is no whole number."""
        value = self.last(verb, field)
        if not WHOLE_NUMBER.fullmatch(value):
            raise BrokenRuleError(f"{verb} has {field}={value!a}, which is no whole number.")
        return int(value)

    def piece(self) -> Cells:
        """Return the cells that the latest PIECE names."""
        self.read()
        names = self.fields("PIECE").get("cells", "").split(",")
        well_formed = [name for name in names if _CELL_NAME.fullmatch(name)]
        return frozenset((ord(name[0]) - ord("A"), int(name[1:]) - 1) for name in well_formed)

    def read(self) -> None:
        """Take in the lines that have arrived."""
        while self.link.stream.unread:
            self._read_line(self.link.stream.unread.popleft())

    def _read_line(self, data: bytes) -> None:
        line = data.decode("latin-1")
        verb = verb_of(line)
        if verb == "WELCOME":
            self.lines = []
            self.latest = {}
        self.lines.append(line)
        self.latest[verb] = fields_of(line)
        if "WELCOME" in self.latest and not _keeps_to_grammar(line):
            self._record("ext-grammar", f"This line breaks the grammar: {quoted(data)}.")
        if verb == "OFFER" and self.link.who == Role.PLAYER:
            self._record("ext-pick", "The player was sent the offer.")

    def _record(self, case: str, what: str) -> None:
        self._findings.record(case, BrokenRuleError(what, traffic=self._links.traffic()))


def verb_of(line: str) -> str:
    """Return the first word of a line, or DIFF."""
    if line[1:2].isdigit():
        return DIFF
    return line.partition(" ")[0]


def verbs_among(lines: Sequence[str], wanted: Sequence[str]) -> list[str]:
    """Return the verb of each line that has a wanted one."""
    verbs = [verb_of(line) for line in lines]
    return [verb for verb in verbs if verb in wanted]


def fields_of(line: str) -> Fields:
    """Return the key=value pairs after the verb. A bare word, such as a code, has no value."""
    fields = {}
    for word in line.split(" ")[1:]:
        key, _, value = word.partition("=")
        fields[key] = value
    return fields


def _keeps_to_grammar(line: str) -> bool:
    if not _LINE.fullmatch(line):
        return False
    if verb_of(line) in ("NEXT", "OFFER"):
        return bool(_SHAPES.fullmatch(fields_of(line).get("shapes", "")))
    return True
