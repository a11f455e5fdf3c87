"""What an engine says beside the board, and whether that agrees with what was played.

The quiz protocol carries only the board. Many engines also give the score, the preview or the
chooser's offer, in lines of their own or in the extended protocol. `FactReader` gathers those
facts, and `FactJudge` holds them against its own count.

The hard part is to know which piece a fact is about. A line may come just before the diff that it
belongs to, or just after, and on another connection. So the facts are noted at several moments of
each piece's turn, and an engine is at fault only if it was wrong at all of them.
"""

import sys
from collections.abc import Callable
from dataclasses import dataclass, field

from tetris_suite.core.protocol.dialect import COUNT_FIELDS, OFFER_FIELDS, Dialect
from tetris_suite.core.protocol.enums import Phase, Role
from tetris_suite.core.protocol.messages import PICKS
from tetris_suite.core.rules.shapes import Cell, shape_of
from tetris_suite.interop.check.case import BrokenRuleError
from tetris_suite.interop.check.engine.extended_client import WHOLE_NUMBER, ExtendedClient
from tetris_suite.interop.check.engine.findings import (
    EXTENDED_PICK,
    FALLBACK,
    LAGS,
    LINES_A_LEVEL,
    OUR_SCORE_READING,
    SCORE_READINGS,
    Findings,
    ScoreReading,
)
from tetris_suite.interop.check.engine.geometry import Cells, bottom, right, top
from tetris_suite.interop.check.engine.target import GameLinks
from tetris_suite.interop.check.evidence import Picture, side_by_side

Facts = dict[str, str]
"""Facts are what the engine has last said, under the names of a dialect's fields."""

GAME_OVER = "over"
"""The facts have this name once the engine has said that the game is over."""
MOVES_TO_SETTLE = 3
"""After a piece has moved this often, what was sent on another connection has arrived."""

_MOVES_TO_JUDGE_COUNTS = 2 * MOVES_TO_SETTLE
"""In a turn that was seen less often, a stall may have mixed its counts with the next one's."""
_GLYPH_CHANGES_TO_FAIL = 2
"""One may be a diff that a stall has cut in two."""
_PREVIEW_COUNT = "previews"
"""This fact counts the lines of text that have had a preview."""
_NO_PREVIEW = ("?", "-", "_", ".")


def offer_in(facts: Facts) -> list[str]:
    """Return the three shapes or glyphs on offer, or nothing if no offer is known."""
    return [facts[name] for name in OFFER_FIELDS if name in facts]


def extended_facts(client: ExtendedClient) -> Facts:
    """Return what a client has been told in the extended protocol."""
    client.read()
    status = client.fields("STATUS")
    facts = {}
    for name in (*COUNT_FIELDS, "period"):
        if WHOLE_NUMBER.fullmatch(status.get(name, "")):
            facts[name] = status[name]
    facts["shape"] = client.fields("NEXT").get("shapes", "").split(",")[0]
    offer = client.fields("OFFER").get("shapes", "").split(",")
    if len(offer) == len(OFFER_FIELDS):
        facts.update(zip(OFFER_FIELDS, offer, strict=True))
    if status.get("phase") == Phase.OVER:
        facts[GAME_OVER] = ""
    return facts


class FactReader:
    """A reader gathers the facts of a quiz-protocol game, from its lines and any observer's."""

    def __init__(self, links: GameLinks, dialect: Dialect, observer: ExtendedClient | None) -> None:
        self._links = links
        self._dialect = dialect
        self._observer = observer
        self._told_to_player: Facts = {}
        self._offer: Facts = {}

    def read(self) -> Facts:
        """Take in the lines that have arrived, and return the facts as they now stand."""
        for link in self._links.all:
            while link.stream.unread and link.who in (Role.PLAYER, Role.CHOOSER):
                self._read_line(link.who, link.stream.unread.popleft())
        if self._offer and not self._links.find(Role.CHOOSER):
            self._offer = {}
        observed = extended_facts(self._observer) if self._observer else {}
        return observed | self._told_to_player | self._offer

    def _read_line(self, role: str, line: bytes) -> None:
        understood = self._dialect.read_line(line.decode("utf-8", "replace"))
        if not understood:
            return
        name, fields = understood
        if name == "offer" and role == Role.CHOOSER:
            offer = {place: fields.get(place, "") for place in OFFER_FIELDS}
            self._offer = offer if all(offer.values()) else {}
        elif name != "offer" and role == Role.PLAYER:
            told = self._told_to_player
            told.update(fields)
            if name == "over":
                told[GAME_OVER] = ""
            if "shape" in fields:
                told[_PREVIEW_COUNT] = str(int(told.get(_PREVIEW_COUNT, 0)) + 1)


@dataclass
class PieceTurn:
    """A turn is one piece's time in the air, with the facts at several moments of it."""

    shape: str
    glyph: str
    moves: int = 0
    at_settled: Facts = field(default_factory=dict)
    at_move_before: Facts = field(default_factory=dict)
    at_last_move: Facts = field(default_factory=dict)
    """After a stall, the last move can arrive together with the next piece's lines."""
    at_end: Facts = field(default_factory=dict)
    pick: str | None = None
    pick_kind: str = FALLBACK
    at_pick: Facts = field(default_factory=dict)
    moves_to_read_pick: int = MOVES_TO_SETTLE
    """After this many moves, the engine has surely read the pick."""

    def __str__(self) -> str:
        return f"{self.glyph}, the {self.shape}"

    @property
    def was_pick_read(self) -> bool:
        """Return whether the piece stayed up long enough for its pick, or none, to be judged."""
        return self.moves >= self.moves_to_read_pick

    def note_move(self, facts: Facts) -> None:
        """Note that the piece has spawned or moved, with the facts as they stand."""
        self.moves += 1
        self.at_move_before = self.at_last_move
        self.at_last_move = facts
        if self.moves == MOVES_TO_SETTLE:
            self.at_settled = facts

    def is_called(self, symbol: str) -> bool:
        """Return whether this letter or glyph stands for the piece."""
        return symbol in (self.shape, self.glyph)

    def said(self, name: str) -> list[str]:
        """Return the values that a fact had during the turn and at its end.

        What is first said at the end may be about the next piece, so it does not count alone.
        """
        during = self.at_settled if name in COUNT_FIELDS else self.at_last_move
        if not during.get(name):
            return []
        return [facts[name] for facts in (during, self.at_end) if facts.get(name)]

    def said_numbers(self, name: str) -> list[int]:
        """Return the values that a count had, as `said` does."""
        return [int(value) for value in self.said(name)]

    def note_pick(self, word: str, kind: str, facts: Facts, is_read: bool = False) -> None:
        """Note that this word is being sent as a pick, with the facts as they stand."""
        self.pick = word
        self.pick_kind = kind
        self.at_pick = facts
        self.moves_to_read_pick = 0 if is_read else self.moves + MOVES_TO_SETTLE

    def leave_unjudged(self) -> None:
        """Make no more picks in this turn, and judge none: nobody can say which should count."""
        self.pick = PICKS[0]
        self.moves_to_read_pick = sys.maxsize


class FactJudge:
    """A judge keeps its own stack, lines and score for one game, and compares the engine's.

    `stack` is the one that we found on joining. `fault` makes an error with the last bytes in it.
    """

    def __init__(
        self, findings: Findings, stack: dict[Cell, str], fault: Callable[[str], BrokenRuleError]
    ) -> None:
        self.turns: list[PieceTurn] = []
        self.stack = stack
        """Each cell of the stack has the glyph of the piece that left it."""
        self.lines = 0
        self.knows_lines = not stack
        self.judges_counts = findings.is_classic
        self.last_rows: list[int] = []
        """The last piece filled these rows."""
        self.last_points = 0
        """The last piece scored this much, by our reading of the quiz."""
        self._findings = findings
        self._fault = fault
        # The score is kept by every reading. While it is unknown, this is empty.
        self._scores = {} if stack else dict.fromkeys(SCORE_READINGS, 0)
        self._last_score_said: str | None = None
        self._last_preview_count: str | None = None
        self._knows_first_level = False
        self._last_lock = "at the start"

    def begin_turn(self, turn: PieceTurn, locked: Cells) -> None:
        """Note that a piece has spawned, and judge the one before it, which is `locked` there."""
        seen = self._findings.seen
        self.turns.append(turn)
        seen.shapes.add(turn.shape)
        seen.longest_game = max(seen.longest_game, len(self.turns))
        self._findings.glyphs[turn.shape].add(turn.glyph)
        if len(self.turns) > 1:
            last = self.turns[-2]
            if self.judges_counts and last.moves >= _MOVES_TO_JUDGE_COUNTS:
                self._judge_counts(last)
            self._judge_preview(last, came=turn)
            self._lock(last, locked)
        for lag in LAGS:
            if lag < len(self.turns):
                self._judge_pick(self.turns[-1 - lag], came=turn, lag=lag)

    # Our own count

    def _level_at(self, lines: int) -> int:
        return self._findings.first_level + lines // LINES_A_LEVEL

    def _lock(self, turn: PieceTurn, piece: Cells) -> None:
        grid = self._findings.grid
        stack = frozenset(self.stack)
        glyphs = self.stack | dict.fromkeys(piece, turn.glyph)
        new_places = grid.after_clear(stack | piece)
        self.stack = {place: glyphs[cell] for cell, place in new_places.items()}
        self.last_rows = grid.full_rows(stack | piece)
        if not grid.width and right(piece) == grid.furthest:  # It may have touched the wall.
            self._scores = {}
        self._add_points(grid.contacts(piece, stack), len(self.last_rows))
        self.lines += len(self.last_rows)
        self._note_sightings(piece, stack)

    def _add_points(self, contacts: int, cleared: int) -> None:
        width = self._findings.grid.width or 0
        old_level = self._level_at(self.lines)
        new_level = self._level_at(self.lines + cleared)

        def points(reading: ScoreReading) -> int:
            level = new_level if reading.at_new_level else old_level
            return contacts + width * int(cleared**reading.power) * level

        self.last_points = points(OUR_SCORE_READING)
        for reading in self._scores:
            self._scores[reading] += points(reading)
        self._last_lock = f"after a piece that touched {contacts} edges"
        if cleared:
            noun = "line" if cleared == 1 else "lines"
            self._last_lock += f" and cleared {cleared} {noun} at level {old_level}"

    def _note_sightings(self, piece: Cells, stack: Cells) -> None:
        seen = self._findings.seen
        seen.most_lines = max(seen.most_lines, self.lines)
        if self.last_rows:
            seen.clear_sizes.add(len(self.last_rows))
            if top(stack | piece) >= self.last_rows[0] + len(self.last_rows):
                seen.has_dropped_rows = True
        # A piece that also touches the floor would have stopped there without the stack.
        if bottom(piece) > (self._findings.grid.floor or 0):
            seen.has_landed_on_stack = True

    def judge_glyphs(self, piece: Cells, board: Picture) -> None:
        """Compare the glyphs of a lawful board, on which the latest piece has these cells."""
        findings = self._findings
        turn = self.turns[-1]
        expected = self.stack | dict.fromkeys(piece, turn.glyph)
        if expected.keys() != board.keys() or shape_of(piece) != turn.shape:
            return
        if expected == board:
            findings.glyphs_kept[turn.shape].add(turn.glyph)
            return
        findings.seen.glyph_changes += 1
        if findings.seen.glyph_changes < _GLYPH_CHANGES_TO_FAIL:
            return
        case = "one-form"
        what = "A piece changed its glyph."
        if self.lines and case not in findings.faults:
            case = "row-drop"
            what = "The rows dropped, but some of their cells got the wrong glyph."
        fault = self._fault(what)
        fault.boards = side_by_side(expected, board)
        findings.record(case, fault)

    # The lines, the level and the score

    def _judge_counts(self, turn: PieceTurn) -> None:
        """Judge what was said during this turn, which follows from all the pieces before it."""
        seen = self._findings.seen
        lines_said = turn.said_numbers("rows")
        level_said = turn.said_numbers("level")
        if not self.knows_lines and len(set(lines_said)) == 1:  # We joined in mid-game.
            self.lines = lines_said[0]
            self.knows_lines = True
        if self.last_rows:
            seen.has_judged_after_clear = True
        if not self.knows_lines:
            return
        if level_said and not self._knows_first_level and not self.last_rows:
            self._findings.first_level = max(level_said[0] - self.lines // LINES_A_LEVEL, 1)
            self._knows_first_level = True
        if lines_said:
            self._judge_count("lines", "rows", said=lines_said, due=self.lines)
            seen.lines_judged_at.add(self.lines)
        if level_said:
            self._judge_count("level", "level", said=level_said, due=self._level_at(self.lines))
            seen.level_judged_at.add(self.lines)
        self._follow_score(turn)

    def _judge_count(self, case: str, name: str, said: list[int], due: int) -> None:
        if due not in said:
            what = f"It gave {name} as {said[0]}, not {due}, {self._last_lock}."
            fault = self._fault(f"{what} {self.lines} lines have been cleared.")
            self._findings.record(case, fault)

    def _follow_score(self, turn: PieceTurn) -> None:
        said = turn.said_numbers("score")
        # Some engines give the score only at a clear, and the old one stands until then.
        is_news = self.last_rows or turn.at_end.get("score") != self._last_score_said
        self._last_score_said = turn.at_end.get("score")
        if not said or not is_news:
            return
        if self._scores:
            self._judge_score(said)
        elif len(set(said)) == 1:
            self._scores = dict.fromkeys(SCORE_READINGS, said[0])

    def _judge_score(self, said: list[int]) -> None:
        evidence = self._findings.scores
        for reading, due in self._scores.items():
            if reading in evidence.misses:
                continue
            if due in said:
                evidence.hits[reading] += 1
            else:
                what = f"It gave the score as {said[0]}, not {due}, {self._last_lock}."
                evidence.misses[reading] = self._fault(what)
        if evidence.reading is None:
            self._findings.record("score", evidence.closest_miss())
        cleared = len(self.last_rows)
        evidence.has_any = True
        if cleared > 1:
            evidence.has_several_lines = True
        if cleared and self.lines - cleared >= LINES_A_LEVEL:
            evidence.has_line_at_later_level = True

    # The preview and the picks

    def _judge_preview(self, turn: PieceTurn, came: PieceTurn) -> None:
        said = turn.said("shape")
        count = turn.at_last_move.get(_PREVIEW_COUNT)
        had_no_new_line = count is not None and count == self._last_preview_count
        self._last_preview_count = count
        if not said or said[0] in _NO_PREVIEW or not turn.was_pick_read:
            return
        # While the chooser has not picked, an engine may leave an earlier preview standing.
        has_picked = turn.pick_kind in (*PICKS, EXTENDED_PICK)
        shows_last_pick = offer_in(turn.at_end) and said[0] == turn.glyph
        if not has_picked and (shows_last_pick or had_no_new_line):
            return
        previews = self._findings.seen.previews
        said_before = turn.at_move_before.get("shape", "")
        if any(came.is_called(symbol) for symbol in [*said, said_before]):
            previews.hits += 1
            return
        what = f"The preview was {said[0]}, but the next piece was {came}."
        previews.misses.append(self._fault(what))
        if previews.fault:
            self._findings.record("preview", previews.fault)

    def _judge_pick(self, turn: PieceTurn, came: PieceTurn, lag: int) -> None:
        """Judge whether the pick of this turn explains the piece that came `lag` turns later."""
        moments = (turn.at_last_move, turn.at_pick or turn.at_end, turn.at_move_before)
        offers = [offer_in(facts) for facts in moments if offer_in(facts)]
        if not offers or not turn.was_pick_read:
            return
        allowed = []
        for offer in offers:
            if turn.pick:
                allowed.append(offer[PICKS.index(turn.pick)])
            else:
                allowed += offer
        if not any(came.is_called(symbol) for symbol in allowed):
            self._note_wrong_piece(turn, offers[0], came, lag)
            return
        places = [place for place, symbol in enumerate(offers[0]) if came.is_called(symbol)]
        if len(places) == 1:  # A shape that is offered twice proves less.
            self._findings.picks.note_hit(turn.pick_kind, lag, places[0])

    def _note_wrong_piece(
        self, turn: PieceTurn, offer: list[str], came: PieceTurn, lag: int
    ) -> None:
        """Count against this lag, and fail each case that now has no lag left."""
        findings = self._findings
        picks = findings.picks
        sent = turn.pick or "nothing"
        which = "next piece" if lag == 1 else "piece after next"
        what = f"The offer was {' '.join(offer)}, and the chooser sent {sent}"
        miss = self._fault(f"{what}, but the {which} was {came}.")
        picks.tally(turn.pick_kind, lag).misses.append(miss)
        # The extended protocol leaves no choice of lag, and no doubt that a pick was read.
        if turn.pick_kind == EXTENDED_PICK and lag == 1:
            findings.record("ext-pick", miss)
        if picks.lag(PICKS) is None:
            findings.record("chooser-picks", picks.closest_fault(PICKS))
        if picks.lag([FALLBACK]) is None:
            findings.record("chooser-fallback", picks.closest_fault([FALLBACK]))
