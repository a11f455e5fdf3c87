"""What has been learnt of an engine, over all its games."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from tetris_suite.check.case import BrokenRuleError, Finding, SkipError
from tetris_suite.check.engine.decoder import BoardDecoder


class Rotation(NamedTuple):
    """A ROTATE with room on every side. `fault` is set unless it was 90 degrees clockwise."""

    shape: str
    worked: bool
    fault: BrokenRuleError | None


class SeenLanding(NamedTuple):
    """A piece that has been locked. `fault` is set if no rule gives the board that followed."""

    on_stack: bool
    was_pushed: bool
    """Sideways against the stack, once it had landed."""
    filled_row: bool
    had_cells_above: bool
    row_stayed: bool
    cleared_late: bool
    fault: BrokenRuleError | None


@dataclass
class Findings:
    has_marker: bool = False
    eol: str | None = None
    """The ending that its words need."""
    needs_both_seats: bool = False
    pace: float = 0.005
    """Seconds between words, as some engines cannot tell apart two that arrive together."""
    words_sent: set[bytes] = field(default_factory=set)
    """A new word is sent well apart from others, so that a disconnect can be traced to it."""
    reads_joined_lines: bool | None = None
    period: float | None = None
    too_slow: bool = False
    too_low: bool = False
    floor: int | None = None
    width: int | None = None
    pieces: int = 0
    glyphs: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    misshapen: list[BrokenRuleError] = field(default_factory=list)
    doubts_rotations: bool = False
    """One has looked wrong, so the next are watched with more care."""
    rotations: list[Rotation] = field(default_factory=list)
    landings: list[SeenLanding] = field(default_factory=list)
    streams: list[tuple[str, BoardDecoder]] = field(default_factory=list)
    """Of each quiz-protocol connection, with its role."""

    @property
    def cannot_rotate(self) -> bool:
        """Some shape has failed twice, as only six rotate. More attempts would only cost time."""
        return sum(bool(rotation.fault) for rotation in self.rotations) > 6

    def require_gravity(self) -> None:
        if self.too_slow:
            raise SkipError("Its gravity is too slow to wait for.")

    def deviation(self, name: str) -> bytes | None:
        return next((s.deviations[name] for _, s in self.streams if name in s.deviations), None)

    def dialect_unless_extended(self, reading: str, certain: bool = False) -> Finding:
        """A reading that the quiz allows, but docs/protocol.md does not."""
        if self.has_marker:
            claim = "It sends the capability marker, so it must keep to docs/protocol.md."
            raise BrokenRuleError(f"{reading} {claim}", certain=certain)
        return Finding.dialect(reading)
