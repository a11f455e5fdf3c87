"""What has been learnt of an engine, over all its games.

Every piece that is played tests many rules at once, whichever case is playing. So the evidence is
kept here and not in the cases: each fault under the case that it fails, and how often each rule has
been put to the test. A case whose rule has been tested enough has nothing left to play.

Where the quiz can be read in several ways, as for the score and for picks, evidence is kept for
each reading. The engine fails only when every reading has been contradicted.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from tetris_suite.core.protocol.enums import Rules
from tetris_suite.core.rules.shapes import SHAPES
from tetris_suite.interop.check.case import BlockedError, BrokenRuleError, Finding, SkipError
from tetris_suite.interop.check.engine.decoder import BoardDecoder, Deviation
from tetris_suite.interop.check.engine.geometry import (
    NO_CELLS,
    PIECE_SIZE,
    Cells,
    KnownGrid,
    bottom,
    left,
    right,
    top,
)
from tetris_suite.interop.check.evidence import Picture

QUIZ_WIDTH = 10
QUIZ_HEIGHT = 20
SPEEDUP = 1.3
LINES_A_LEVEL = 10
TOO_FAST = "Its pieces fall too fast to be steered. Give it a period of 0.1 s or more."

LAGS = (1, 2)
"""A pick decides the next piece, or the one after it if the next is already on show."""
FALLBACK = "fallback"
"""The fallback is the kind of pick in which the chooser lets an offer pass."""
EXTENDED_PICK = "extended"
"""Every pick in the extended protocol is of this kind."""

_MISSES_TO_FAIL = 3
_HITS_THAT_EXCUSE_A_MISS = 4


@dataclass
class Tally:
    """A tally counts how often a fact that a busy machine can garble was right, and wrong."""

    hits: int = 0
    misses: list[BrokenRuleError] = field(default_factory=list)

    @property
    def fault(self) -> BrokenRuleError | None:
        """Return the first miss, once there are too many to put down to the machine."""
        misses = len(self.misses)
        if misses >= _MISSES_TO_FAIL and misses * _HITS_THAT_EXCUSE_A_MISS > self.hits:
            return self.misses[0]
        return None

    @property
    def proof(self) -> int:
        """Count the hits, less some for each miss, so that luck gains nothing from the excuses."""
        return self.hits - _HITS_THAT_EXCUSE_A_MISS * len(self.misses)


class PickEvidence:
    """The evidence on picks says which piece a pick decides, for each kind and each lag.

    A kind is the word that the chooser sent, FALLBACK, EXTENDED_PICK, or the role of a client
    that sent a pick although it is not the chooser.
    """

    def __init__(self) -> None:
        self._tallies: dict[tuple[str, int], Tally] = defaultdict(Tally)
        self._places: dict[tuple[str, int], list[int]] = defaultdict(list)

    def note_hit(self, kind: str, lag: int, place: int) -> None:
        """Note a piece that was as the pick said, and had this place in the offer."""
        self.tally(kind, lag).hits += 1
        self.places(kind, lag).append(place)

    def tally(self, kind: str, lag: int) -> Tally:
        """Return how often a pick of this kind has come true with this lag, and how often not."""
        return self._tallies[kind, lag]

    def places(self, kind: str, lag: int) -> list[int]:
        """Return the place in its offer of each piece that was as the pick said."""
        return self._places[kind, lag]

    def fault(self, kinds: Sequence[str], lag: int) -> BrokenRuleError | None:
        """Return a fault that contradicts this lag, if any of these kinds has shown one."""
        for kind in kinds:
            if fault := self.tally(kind, lag).fault:
                return fault
        return None

    def lag(self, kinds: Sequence[str]) -> int | None:
        """Return the shortest lag that explains the picks of these kinds, if any does."""
        for lag in LAGS:
            if not self.fault(kinds, lag):
                return lag
        return None

    def closest_fault(self, kinds: Sequence[str]) -> BrokenRuleError:
        """Return a fault under the lag that explained the most pieces. Every lag must have one."""

        def merit(lag: int) -> int:
            # A longer lag has to do clearly better, as luck alone can put it a little ahead.
            return sum(self.tally(kind, lag).hits for kind in kinds) - _MISSES_TO_FAIL * lag

        fault = self.fault(kinds, max(LAGS, key=merit))
        assert fault is not None
        return fault


class ScoreReading(NamedTuple):
    """A reading is one way to understand what the quiz gives for clearing k lines."""

    power: int
    """The points are the width, times k to this power, times the level."""
    at_new_level: bool
    """The level is the one that the clear leads to, and not the one before it."""


OUR_SCORE_READING = ScoreReading(power=2, at_new_level=False)
SCORE_READINGS = (
    OUR_SCORE_READING,
    ScoreReading(power=2, at_new_level=True),
    ScoreReading(power=1, at_new_level=False),
    ScoreReading(power=1, at_new_level=True),
)


@dataclass
class ScoreEvidence:
    """The evidence on scores says which readings of the quiz the engine may have."""

    hits: Counter[ScoreReading] = field(default_factory=Counter)
    """For each reading, this counts the scores that it explained before its first miss."""
    misses: dict[ScoreReading, BrokenRuleError] = field(default_factory=dict)
    has_any: bool = False
    has_several_lines: bool = False
    has_line_at_later_level: bool = False

    @property
    def reading(self) -> ScoreReading | None:
        """Return the first reading that explains every score, if any does."""
        for reading in SCORE_READINGS:
            if reading not in self.misses:
                return reading
        return None

    def closest_miss(self) -> BrokenRuleError:
        """Return the miss of the reading that held longest. Every reading must have one."""
        closest = max(SCORE_READINGS, key=lambda reading: self.hits[reading])
        return self.misses[closest]


class Sample(NamedTuple):
    """A sample is a lawful board, counted from its floor, and the reads that it took."""

    stream: BoardDecoder
    reads: int
    board: Picture


@dataclass
class Sightings:
    """The sightings say how far each rule has been put to the test."""

    # Pieces
    shapes: set[str] = field(default_factory=set)
    longest_game: int = 0
    previews: Tally = field(default_factory=Tally)
    glyph_changes: int = 0
    samples: list[Sample] = field(default_factory=list)
    """These are from the game that has given the most."""

    # Moves
    widths: list[int] = field(default_factory=list)
    """The right wall has seemed to give these."""
    rotations: Counter[tuple[str, str]] = field(default_factory=Counter)
    """Rotations are counted by the word and the shape."""
    rotations_by_wall: Counter[str] = field(default_factory=Counter)
    """A wall is known by the word that leads to it."""
    rotations_on_floor: int = 0
    is_floor_covered: bool = False
    pivots_into_stack: int = 0
    pushes_into_stack: Counter[str] = field(default_factory=Counter)
    prompt_falls: Counter[str] = field(default_factory=Counter)
    """A prompt fall came with a sideways word that was answered at once."""
    slow_falls: Counter[str] = field(default_factory=Counter)
    """A slow fall came with a later answer. Both counts end at a move with no fall."""
    roles_without_pick: set[str] = field(default_factory=set)

    # Landing and clearing
    has_landed_on_stack: bool = False
    has_dropped_rows: bool = False
    clear_sizes: set[int] = field(default_factory=set)
    prompt_clears: int = 0
    late_clears: int = 0
    most_lines: int = 0

    # Counts. Each set holds the numbers of cleared lines at which that count was judged.
    lines_judged_at: set[int] = field(default_factory=set)
    level_judged_at: set[int] = field(default_factory=set)
    period_judged_at: set[int] = field(default_factory=set)
    period_unclear_at: set[int] = field(default_factory=set)
    """At these numbers of lines the period seemed wrong, but a busy machine could explain it."""
    wrong_periods_in_a_row: int = 0
    has_judged_after_clear: bool = False

    # The top of the grid
    has_played_below_top: bool = False
    stacks_at_top: int = 0
    play_past_top: BrokenRuleError | None = None

    # The extended protocol
    extended_checks: Counter[str] = field(default_factory=Counter)
    """Checks are counted by the id of their case."""
    extended_lines: int = 0
    extended_games: int = 0

    @property
    def has_cleared(self) -> bool:
        """Return whether a full row has been seen to go."""
        return self.prompt_clears + self.late_clears > 0

    @property
    def has_cleared_several(self) -> bool:
        """Return whether one piece has cleared more than one line."""
        return any(size > 1 for size in self.clear_sizes)


@dataclass
class Findings:
    """The findings are all that is known of one engine. Its copies share them, game after game."""

    # How to talk to it
    has_marker: bool = False
    welcome: dict[str, str] = field(default_factory=dict)
    """An engine with the extended protocol has sent these fields in WELCOME."""
    eol: str | None = None
    """The engine obeys words that have the line ending of this name."""
    ignored_words: str = ""
    """This traffic shows words with the engine's own line ending, which it did not obey."""
    needs_both_seats: bool = False
    pace: float = 0.005
    """We leave these seconds between words, as some engines lose two that arrive together."""
    reads_joined_lines: bool = False
    answer_times: dict[str, list[float]] = field(default_factory=lambda: defaultdict(list))
    """For each word, these are the seconds that it took to move the piece."""
    streams: list[tuple[str, BoardDecoder]] = field(default_factory=list)
    """Each quiz-protocol connection is kept with its role."""

    # What the quiz lets it choose
    period: float | None = None
    too_slow: bool = False
    locks_in_one_period: bool = False
    first_level: int = 1
    grid: KnownGrid = field(default_factory=KnownGrid)
    glyphs: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    glyphs_kept: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    """These glyphs stayed with their piece, whereas one of `glyphs` may be from half a diff."""
    spawns: dict[str, set[Cells]] = field(default_factory=lambda: defaultdict(set))
    ending: Finding | None = None
    """The game ended in this way when a piece locked in the top row."""

    # The evidence
    seen: Sightings = field(default_factory=Sightings)
    picks: PickEvidence = field(default_factory=PickEvidence)
    scores: ScoreEvidence = field(default_factory=ScoreEvidence)
    faults: dict[str, BrokenRuleError] = field(default_factory=dict)
    """The first fault that play has shown is kept under the id of the case that it fails."""
    doubts: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    """A fault that a busy machine can fake waits here until it has been seen often enough."""

    @property
    def is_classic(self) -> bool:
        """Return whether the engine plays by the quiz's rules, as far as it has told us."""
        return self.welcome.get("rules", Rules.CLASSIC) == Rules.CLASSIC

    @property
    def diff_ending(self) -> str:
        """Return the name of the line ending that the engine's diffs have."""
        endings = [stream.eol for _, stream in self.streams if stream.eol]
        return endings[0] if endings else "none"

    def require_classic(self) -> None:
        """Skip the case unless the engine plays by the quiz's rules."""
        if not self.is_classic:
            raise SkipError("Its rules are not the quiz's. Start it with classic rules.")

    def require_gravity(self) -> float:
        """Return the first period. Skip the case if that is too long to wait for."""
        if self.period is None or self.too_slow:
            raise SkipError("Its gravity is too slow to wait for. Give it a shorter period.")
        return self.period

    def record(self, case: str, fault: BrokenRuleError) -> None:
        """Fail the case with this id, whichever case is playing now."""
        self.faults.setdefault(case, fault)

    def fail(self, case: str, fault: BrokenRuleError) -> BlockedError:
        """Record a fault after which play cannot go on, and return the error that says so."""
        self.record(case, fault)
        return BlockedError(case)

    def line_with(self, deviation: Deviation) -> bytes | None:
        """Return the first line that showed this deviation, on any connection."""
        for _, stream in self.streams:
            if deviation in stream.deviations:
                return stream.deviations[deviation]
        return None

    def dialect_unless_extended(self, reading: str, certain: bool = False) -> Finding:
        """Return the finding for something that the quiz allows, but docs/protocol.md does not."""
        if self.has_marker:
            claim = "It sends the capability marker, so it must keep to docs/protocol.md."
            raise BrokenRuleError(f"{reading} {claim}", certain=certain)
        return Finding.dialect(reading)

    def may_end(self, stack: Cells) -> bool:
        """Return whether an engine may end its game with this stack."""
        return top(stack) >= self.grid.ceiling or self.blocks_spawn(stack)

    def blocks_spawn(self, stack: Cells) -> bool:
        """Return whether these cells could be in a new piece's way, by the spawns seen so far."""
        # These are copies, as a game on another thread may add a spawn meanwhile.
        spawns_by_shape = [list(spawns) for spawns in list(self.spawns.values())]
        area = NO_CELLS
        for spawns in spawns_by_shape:
            area = area.union(*spawns)
        if not area:
            return top(stack) > self.grid.ceiling - PIECE_SIZE
        lowest, leftmost, rightmost = bottom(area), left(area), right(area)
        if len(spawns_by_shape) < len(SHAPES):
            # A shape that has yet to come may be wider, or stand upright.
            lowest = min(lowest, top(area) - PIECE_SIZE + 1)
            leftmost -= 1
            rightmost += 1
        columns_in_reach = [x for x, y in stack if y >= lowest]
        if any(_start_in_several_columns(spawns) for spawns in spawns_by_shape):
            return bool(columns_in_reach)
        return any(leftmost <= x <= rightmost for x in columns_in_reach)


def _start_in_several_columns(spawns: Sequence[Cells]) -> bool:
    return len({left(spawn) for spawn in spawns}) > 1
