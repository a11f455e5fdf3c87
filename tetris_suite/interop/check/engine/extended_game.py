"""A game in the extended protocol. PING shows when a word has been read, so all must then agree."""

from collections import defaultdict
from dataclasses import replace

from tetris_suite.core.protocol.dialect import COUNT_FIELDS
from tetris_suite.core.protocol.messages import PICKS
from tetris_suite.interop.check.case import BrokenRuleError, SkipError
from tetris_suite.interop.check.engine import blame, measure, planner, play
from tetris_suite.interop.check.engine.extended_client import ExtendedClient, fields_of, verb_of
from tetris_suite.interop.check.engine.extended_room import Room, require
from tetris_suite.interop.check.engine.findings import TOO_FAST
from tetris_suite.interop.check.engine.game import Game
from tetris_suite.interop.check.engine.geometry import Grid
from tetris_suite.interop.check.engine.referee import Facts

_ORDER = ("a diff", "CLEAR", "PIECE", "HELD", "NEXT", "OFFER", "STATUS")
_SHORTEST_PERIOD_MS = 30
_MOST_COLUMNS, _MOST_ROWS = 26, 99


class ExtendedGame(Game):
    def __init__(self, room: Room, spectator: ExtendedClient) -> None:
        self.client, self._spectator = room.player, spectator
        width, height = (self.client.number("WELCOME", side) for side in ("width", "height"))
        fits = 0 < width <= _MOST_COLUMNS and 0 < height <= _MOST_ROWS
        require(fits, f"WELCOME has a grid of {width} by {height}, which no diff can describe.")
        period = self.client.number("STATUS", "period")
        if period < _SHORTEST_PERIOD_MS:
            raise SkipError(TOO_FAST)
        # A dialect is for the quiz protocol alone. What has been seen and found is shared.
        findings = replace(
            room.findings,
            eol="lf",
            pace=0,
            reads_joined_lines=True,
            period=period / 1000,
            grid=Grid(0, width, height - 1, width - 1),
            glyphs=defaultdict(set),
            spawns=defaultdict(set),
            answers=defaultdict(list),
        )
        super().__init__(room.links, room.player.link, findings, self._facts_now)

    def _facts_now(self) -> Facts:
        return self._spectator.facts() | self.client.facts()

    def send(self, word: str) -> None:
        self.model.words.append(word)
        number = f" n={len(self.referee.turns)}" if word == "DROP" else ""
        try:
            lines = self.client.do(word + number)
        except BrokenRuleError as silence:
            self.lose(blame.for_word(self.model, word, "got no answer"), silence)
        self.wait(0)
        board = self.player.stream.cells
        if not any(self.model.see(board, thorough, all_read=True) for thorough in (False, True)):
            self.lose(blame.for_word(self.model, word, "did nothing"))
        verbs = [verb for verb in map(verb_of, lines) if verb in _ORDER]
        if verbs.count("a diff") == 1 and word == "DROP":  # So they are all of one change.
            self._note("ext-order", verbs == sorted(verbs, key=_ORDER.index), f"It sent {verbs}.")
        self.client.read()
        if self.piece and verb_of(self.client.lines[-1]) == "PONG":
            self._compare()

    def place(self, chooser: ExtendedClient | None = None, wanted: set[int] | None = None) -> None:
        """Play one piece, with a pick if there is a chooser."""
        play.take(self)
        number, turn = len(self.referee.turns), self.referee.turns[-1]
        measure.later_period(self)
        self._spectator.do()
        if chooser and not turn.pick:
            turn.note_pick(word := PICKS[number % len(PICKS)], "extended", self._facts_now(), True)
            chooser.do(f"{word} offer={number}")
            if chooser.number("PIECE", "n") != number:
                turn.leave_unjudged()  # It may have come too late.
        self.rotation = "CCW" if number % 2 else "ROTATE"
        play.try_rotations(self)
        play.aim(self, planner.tidy(self, wanted))
        self.client.do()
        self._spectator.do()
        self.wait(0)
        self.held()
        self.send("DROP")
        play.take(self)
        if len(self.referee.turns) == number + 1:
            self._compare_clear(number)

    def _compare(self) -> None:
        client, referee, number = self.client, self.referee, len(self.referee.turns)
        said = client.last("PIECE", "shape"), client.number("PIECE", "n"), client.piece()
        agrees = said == (referee.turns[-1].shape, number, self.piece)
        self._note("ext-piece", agrees, f"PIECE is not piece {number} as the diffs drew it.")
        pieces, period = client.number("STATUS", "pieces"), client.number("STATUS", "period")
        self._note("ext-status", pieces == number - 1, f"pieces={pieces} during piece {number}.")
        missing = [name for name in COUNT_FIELDS if name not in client.facts()]
        self._note("ext-status", not missing, f"STATUS has no whole number for {missing}.")
        if referee.judges_counts:
            due = 1000 * self.period
            what = f"period={period} after {referee.lines} lines, not {due:.0f}."
            self._note("ext-status", abs(period - due) <= 1, what)

    def _compare_clear(self, number: int) -> None:
        referee = self.referee
        clears = [fields_of(line) for line in self.client.lines if line.startswith("CLEAR ")]
        said = [clear for clear in clears if clear.get("n") == str(number) and clear.get("rows")]
        rows = [str(row + 1) for row in referee.cleared]
        is_right = [sorted(c["rows"].split(",")) for c in said] == [sorted(rows)] * bool(rows)
        if is_right and rows and referee.judges_counts:
            is_right = said[0].get("points") == str(referee.gain)
        due = (
            f"CLEAR n={number} rows={','.join(rows)} points={referee.gain}" if rows else "no CLEAR"
        )
        if rows or said:
            self._note("ext-clear", is_right, f"Piece {number} should have had {due}.")

    def _note(self, case: str, holds: bool, otherwise: str) -> None:
        self.findings.seen[case] += 1
        if not holds:
            self.findings.record(case, self.fault(otherwise))
