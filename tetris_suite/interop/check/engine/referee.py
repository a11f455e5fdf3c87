"""Holds what an engine says, of the score, the preview and the offers, against what was played."""

import sys
from collections.abc import Callable
from dataclasses import dataclass, field

from tetris_suite.core.protocol.dialect import COUNT_FIELDS, OFFER_FIELDS
from tetris_suite.core.protocol.messages import PICKS
from tetris_suite.core.rules.shapes import Cell
from tetris_suite.interop.check.case import BrokenRuleError
from tetris_suite.interop.check.engine.findings import LAGS, LINES_A_LEVEL, SCORINGS, Findings
from tetris_suite.interop.check.engine.geometry import Cells, right, top

Facts = dict[str, str]
"""What the engine has last said, by the names of a dialect's fields."""

PREVIEW_COUNT = "previews"
"""The name of one more fact: how many lines of text have had a preview."""
_NO_PREVIEW = ("?", "-", "_", ".")
_CHOSEN = (*PICKS, "extended")
MOVES_TO_SETTLE = 3
"""After a piece has moved this often, what was sent on another connection has arrived."""


@dataclass
class Turn:
    """One piece. The engine's lines may come before its diffs or after, so each is read twice."""

    shape: str
    glyph: str
    moves: int = 0
    at_settled: Facts = field(default_factory=dict)
    at_last_move: Facts = field(default_factory=dict)
    at_end: Facts = field(default_factory=dict)
    pick: str | None = None
    at_pick: Facts = field(default_factory=dict)
    kind: str = "fallback"
    """Or which of the kinds of pick was made."""
    is_sure_at: int = MOVES_TO_SETTLE
    """The moves after which the engine has surely read the pick."""

    def said(self, name: str) -> list[str]:
        """What is first said at the end may be of the next piece, so it does not count alone."""
        first = self.at_settled if name in COUNT_FIELDS else self.at_last_move
        return [f[name] for f in (first, self.at_end) if f.get(name)] if first.get(name) else []

    def note_pick(self, word: str, kind: str, facts: Facts, is_read: bool = False) -> None:
        self.pick, self.kind, self.at_pick = word, kind, facts
        self.is_sure_at = 0 if is_read else self.moves + MOVES_TO_SETTLE

    def leave_unjudged(self) -> None:
        """Nobody can say which pick should count."""
        self.pick, self.is_sure_at = PICKS[0], sys.maxsize


class Referee:
    def __init__(
        self, findings: Findings, stack: dict[Cell, str], fault: Callable[[str], BrokenRuleError]
    ) -> None:
        self.turns: list[Turn] = []
        self.stack = stack
        """With the glyph of the piece that left each cell."""
        self.lines = 0
        self.knows_lines = not stack
        self.judges_counts = findings.is_classic
        self.gain = 0
        """What the last piece scored, under our reading."""
        self._findings, self._fault = findings, fault
        self._scores = None if stack else dict.fromkeys(SCORINGS, 0)
        self._said: Facts = {}
        self._previews: str | None = None
        self._has_level = False
        self._last_lock = "at the start"
        self.cleared: list[int] = []
        """The rows that the last piece filled."""

    @property
    def level(self) -> int:
        return self._findings.first_level + self.lines // LINES_A_LEVEL

    def begin(self, turn: Turn, locked: Cells) -> None:
        """A piece has spawned, so the one before it is `locked`."""
        seen = self._findings.seen
        self.turns.append(turn)
        seen["dealt", turn.shape] += 1
        seen["longest game"] = max(seen["longest game"], len(self.turns))
        self._findings.glyphs[turn.shape].add(turn.glyph)
        if len(self.turns) > 1:
            last = self.turns[-2]
            if self.judges_counts and last.moves >= MOVES_TO_SETTLE:
                self._judge_counts(last)
            self._judge_preview(last, turn)
            self.lock(last, locked)
        for lag in LAGS[: len(self.turns) - 1]:
            self._judge_choice(self.turns[-1 - lag], turn, lag)

    def lock(self, turn: Turn, piece: Cells) -> None:
        grid, seen, stack = self._findings.grid, self._findings.seen, frozenset(self.stack)
        contacts, full = grid.contacts(piece, stack), grid.full_rows(stack | piece)
        glyphs = self.stack | dict.fromkeys(piece, turn.glyph)
        self.stack = {to: glyphs[cell] for cell, to in grid.after_clear(stack | piece).items()}
        before, count, width = self.level, len(full), grid.width or 0
        self.lines, self.cleared = self.lines + count, full
        if not width and right(piece) == grid.furthest:  # It may have touched the wall.
            self._scores = None
        self.gain = contacts + width * count**2 * before
        for power, is_after in self._scores or ():
            level = self.level if is_after else before
            (self._scores or {})[power, is_after] += contacts + width * count**power * level
        self._last_lock = f"after a piece that touched {contacts} edges" + (
            f" and cleared {count} line{'s' * (count > 1)} at level {before}" if count else ""
        )
        seen["cleared", count] += 1
        seen["most lines"] = max(seen["most lines"], self.lines)
        seen["rows dropped"] += bool(full) and top(stack | piece) >= full[0] + count
        # A piece that also touches the floor would have stopped there without the stack.
        seen["on stack"] += min(y for _, y in piece) > (grid.floor or 0)

    def _judge_counts(self, turn: Turn) -> None:
        findings = self._findings
        said = {name: [int(n) for n in turn.said(name)] for name in COUNT_FIELDS}
        if len(set(said["rows"])) == 1 and not self.knows_lines:  # We joined in mid-game.
            self.lines, self.knows_lines = said["rows"][0], True
        if said["level"] and self.knows_lines and not self._has_level and not self.cleared:
            findings.first_level = max(said["level"][0] - self.lines // LINES_A_LEVEL, 1)
            self._has_level = True
        findings.seen["judged after clear"] += bool(self.cleared)
        if not self.knows_lines:
            return
        for name, case, due in (("rows", "lines", self.lines), ("level", "level", self.level)):
            if said[name] and due not in said[name]:
                what = f"It gave {name} as {said[name][0]}, not {due}, {self._last_lock}."
                findings.record(case, self._fault(f"{what} {self.lines} lines have been cleared."))
            findings.seen[case] += bool(said[name])
            findings.seen[case, self.lines] += bool(said[name])
        # Some engines give the score only at a clear.
        is_news = self.cleared or turn.at_end.get("score") != self._said.get("score")
        self._said = turn.at_end
        if said["score"] and self._scores and is_news:
            self._judge_score(said["score"], self._scores)
        elif len(set(said["score"])) == 1 and is_news:
            self._scores = dict.fromkeys(SCORINGS, said["score"][0])

    def _judge_score(self, said: list[int], scores: dict[tuple[int, bool], int]) -> None:
        findings = self._findings
        for scoring, due in scores.items():
            if due not in said and ("score", scoring) not in findings.misses:
                what = f"It gave the score as {said[0]}, not {due}, {self._last_lock}."
                findings.misses["score", scoring] = self._fault(what)
            findings.seen["score", scoring] += ("score", scoring) not in findings.misses
        if not findings.scorings():
            closest = max(SCORINGS, key=lambda scoring: findings.seen["score", scoring])
            findings.record("score", findings.misses["score", closest])
        findings.seen["scored"] += 1
        findings.seen["scored lines"] += len(self.cleared) > 1
        findings.seen["scored level"] += 0 < len(self.cleared) <= self.lines - LINES_A_LEVEL

    def _judge_preview(self, turn: Turn, came: Turn) -> None:
        said = turn.said("shape")
        count, count_before = turn.at_last_move.get(PREVIEW_COUNT), self._previews
        self._previews = count
        # While the chooser has not picked, an earlier preview may be left standing.
        is_last_pick = "one" in turn.at_end and said[:1] == [turn.glyph]
        is_stale = turn.kind not in _CHOSEN and (is_last_pick or (count and count == count_before))
        if said and said[0] not in _NO_PREVIEW and not is_stale and turn.moves >= turn.is_sure_at:
            self._findings.seen["preview"] += 1
            if not {came.shape, came.glyph} & set(said):
                what = f"The preview was {said[0]}, but the next piece was {_name(came)}."
                self._findings.record("preview", self._fault(what))

    def _judge_choice(self, turn: Turn, came: Turn, lag: int) -> None:
        told = (turn.at_last_move, turn.at_pick or turn.at_end)
        offers = [[facts[name] for name in OFFER_FIELDS] for facts in told if "three" in facts]
        if not offers or turn.moves < turn.is_sure_at:
            return
        findings, offer = self._findings, offers[0]
        index = PICKS.index(turn.pick) if turn.pick else None
        due = {s for o in offers for at, s in enumerate(o) if index in (at, None)}
        matches = [at for at, symbol in enumerate(offer) if symbol in (came.shape, came.glyph)]
        if not due & {came.shape, came.glyph}:
            what = f"The offer was {' '.join(offer)}, and the chooser sent {turn.pick or 'nothing'}"
            which = "next piece" if lag == 1 else "piece after next"
            fault = self._fault(f"{what}, but the {which} was {_name(came)}.")
            findings.misses.setdefault((turn.kind, lag), fault)
            self._record_choices()
        elif len(matches) == 1:  # A shape that is offered twice proves less.
            findings.seen[turn.kind, lag, matches[0]] += 1

    def _record_choices(self) -> None:
        """A case fails once no lag is left that explains its pieces."""
        findings = self._findings
        if fault := findings.misses.get(("extended", 1)):
            findings.record("ext-pick", fault)
        for case, kinds in (("chooser-picks", PICKS), ("chooser-fallback", ["fallback"])):
            if not findings.lags(kinds):
                findings.record(case, findings.closest_miss(kinds))


def _name(turn: Turn) -> str:
    return f"{turn.glyph}, the {turn.shape}"
