"""One game, as the player: sends words, and has the model judge every board that comes back."""

from collections.abc import Callable
from statistics import median
from typing import NoReturn

from tetris_suite.core.protocol.dialect import LINE_ENDINGS
from tetris_suite.core.rules.shapes import outline, shape_of
from tetris_suite.interop.check.case import BrokenRuleError, InconclusiveError, blocked
from tetris_suite.interop.check.engine import blame, geometry
from tetris_suite.interop.check.engine.blame import Blame
from tetris_suite.interop.check.engine.connections import (
    SHORT_WAIT,
    TIMEOUT,
    Connections,
    EngineConnection,
)
from tetris_suite.interop.check.engine.findings import LINES_A_LEVEL, SPEEDUP, Findings
from tetris_suite.interop.check.engine.geometry import STEPS, Cells, airborne, bottom, left, top
from tetris_suite.interop.check.engine.model import Model
from tetris_suite.interop.check.engine.referee import MOVES_TO_SETTLE, Facts, Referee, Turn
from tetris_suite.interop.check.evidence import side_by_side
from tetris_suite.interop.check.logged_socket import changes

_HALF_A_DIFF = _SAFE_PACE = 0.03
_PERIODS_UNSEEN = 8
_SURELY_READ = 0.5
_MOST_LEVELS = 99
_FALLS_WITH_MOVES = 10


class GameLostError(InconclusiveError):
    """The game is over, or cannot be followed any further."""


class Game:
    def __init__(
        self,
        links: Connections,
        player: EngineConnection,
        findings: Findings,
        read_facts: Callable[[], Facts],
    ) -> None:
        self.links, self.player, self.findings, self.grid = links, player, findings, findings.grid
        self.read_facts = read_facts
        self.rotation = "ROTATE"
        self.watchers: list[EngineConnection] = []
        """Other connections whose boards have been seen to follow the player's."""
        self.is_used_up = False
        self.is_probing = False
        """A case is sending what an engine need not take, and judges the outcome itself."""
        self.taken: Turn | None = None
        self._sent_at = self._stalled_at = 0.0
        self._was_hasty = False
        self._follow_afresh()

    def _follow_afresh(self) -> None:
        cells, board = self.player.stream.cells, self.player.stream.board
        stack = cells - airborne(cells)
        self.model = Model(stack, self.grid, locks_off_ledges=not self.findings.has_marker)
        self.referee = Referee(self.findings, {cell: board[cell] for cell in stack}, self.fault)
        self._board: Cells | None = None
        self._facts: Facts = {}
        self._seen_at = self.player.read_at

    @property
    def piece(self) -> Cells:
        return self.model.state.piece

    @property
    def stack(self) -> Cells:
        return self.model.state.stack

    @property
    def turn(self) -> Turn | None:
        return self.referee.turns[-1] if self.referee.turns else None

    @property
    def period(self) -> float:
        """Before it has been measured, or if it is too long for that, one second."""
        levels = min(self.referee.lines // LINES_A_LEVEL, _MOST_LEVELS)
        return (self.findings.period or 1) / SPEEDUP**levels

    @property
    def clearance(self) -> int:
        """The rows that the piece can fall."""
        piece = self.piece
        return bottom(piece) - bottom(self.grid.dropped(piece, self.stack)) if piece else 0

    def word(self, word: str) -> bytes:
        return word.encode() + LINE_ENDINGS[self.findings.eol or "lf"]

    def _await_pace(self) -> None:
        self.wait(self._sent_at + self.findings.pace - self.links.now())

    def send(self, word: str) -> None:
        self._await_pace()
        # An engine that takes each read for one word may get two in one.
        is_soon = bool(self.model.unread) and self.links.now() < self._sent_at + TIMEOUT
        self._was_hasty = is_soon and not self.findings.reads_joined_lines
        self.model.words.append(word)
        self.player.send(self.word(word))
        self._sent_at = self.links.now()

    def press(self, word: str) -> bool:
        """Send a word to the piece that was taken, and return whether it moved that way."""
        self._await_pace()
        before = self.held()
        is_due = self.model.must_move(self.model.state, word)
        self.send(word)
        heights = set()

        def has_moved() -> bool:
            piece = self.piece
            if self.turn is not self.taken or not piece or outline(piece) != outline(before):
                return True
            return bottom(piece) < bottom(before) if word == "DOWN" else left(piece) != left(before)

        def is_overdue() -> bool:
            """Gravity has shown, several times, that the engine is running."""
            heights.add(top(self.piece))
            return len(heights) > 5 and self.links.now() - self._sent_at > 2 * SHORT_WAIT

        usual = median(self.findings.answers["LEFT"][-9:] or [0])
        seconds = TIMEOUT if is_due else min(max(_SAFE_PACE, 2 * usual), SHORT_WAIT)
        self.wait(seconds, lambda: has_moved() or is_overdue())
        if not (moved := has_moved()) and is_due:
            self._judge_silence(word)
        if self.held() and moved and word in STEPS:
            self.findings.answers[word].append(seconds := self.links.now() - self._sent_at)
            if word != "DOWN":
                self._judge_sideways(word, before, is_quick=seconds < self.period / 4)
        return moved

    def _judge_sideways(self, word: str, before: Cells, is_quick: bool) -> None:
        """The model lets gravity come with any move, but it cannot come with every one."""
        seen, has_fallen = self.findings.seen, bottom(self.piece) < bottom(before)
        seen["fell with", word] = (seen["fell with", word] + 1) * (has_fallen and is_quick)
        if seen["fell with", word] >= _FALLS_WITH_MOVES:
            what = f"{word} also moved the piece down, {_FALLS_WITH_MOVES} times in a row."
            expected = self.stack | geometry.moved(before, *STEPS[word])
            self.findings.record(f"move-{word.lower()}", self.fault(what, expected))

    def held(self) -> Cells:
        if self.turn is not self.taken or not self.piece:
            raise InconclusiveError("the piece was locked too soon")
        return self.piece

    def wait(self, seconds: float, until: Callable[[], object] = bool) -> bool:
        def holds() -> bool:
            self._follow()
            return bool(until())

        return self.links.wait(seconds, holds)

    def fault(self, what: str, expected: Cells | None = None) -> BrokenRuleError:
        """With the last bytes, and the board as it is beside the cells that it should have."""
        board, glyph = self.player.stream.board, self.turn.glyph if self.turn else "#"
        picture = {cell: board.get(cell, glyph) for cell in expected or ()}
        boards = "" if expected is None else side_by_side(picture, board, self.grid.width or 10)
        roles = ("player",) if boards else ()
        return BrokenRuleError(what, boards, traffic=self.links.traffic(*roles))

    def lose(self, blamed: Blame, fault: BrokenRuleError | None = None, times: int = 1) -> NoReturn:
        """End this game. The fault counts once it has been seen that many `times`."""
        self.is_used_up = True
        landed = self.grid.dropped(self.piece, self.stack) if self.piece else self.piece
        if self.findings.may_end(self.stack | landed):
            raise GameLostError("the stack reached the top")
        fault = fault or self.fault(blamed.what, blamed.expected)
        if self.is_probing:
            raise fault
        if not self._is_proven(blamed, times):
            raise GameLostError(blamed.what.lower().rstrip("."))
        self.findings.record(blamed.cases, fault)
        raise blocked(blamed.cases.split()[0])

    def _is_proven(self, blamed: Blame, times: int) -> bool:
        if times > 1 and self._was_hasty:
            self.findings.pace, times = _SAFE_PACE, 2 * times
        doubts = self.findings.doubts[blamed.cases.split()[0]]
        doubts.append(blamed.what)
        return len(doubts) >= times

    def _judge_silence(self, word: str) -> None:
        if self.model.see(self.player.stream.cells, all_read=True):
            return
        if self.findings.period and self.links.now() > self._seen_at + max(2.2 * self.period, 2):
            if not self.wait(TIMEOUT, changes(lambda: self._board)):
                self.lose(blame.for_standstill(self.model, "The game stood still."))
            raise InconclusiveError("the engine stalled")
        blamed = blame.for_word(self.model, word, "did nothing")
        if word != "DOWN" and self.findings.answers[word]:
            blamed = blamed._replace(cases=f"move-rate {blamed.cases}")
        if self.is_probing or self._is_proven(blamed, 2):
            self.lose(blamed)
        self.model.make_optional()

    def _follow(self) -> None:
        if self.is_used_up:
            raise GameLostError("the game was over")
        if self.player.stream.cells != self._board or "malformed" in self.player.stream.deviations:
            self._await_whole_board()
            self._note_move()
        self._facts = self.read_facts()
        if self.player.closed or "over" in self._facts:
            what = "It closed the connection." if self.player.closed else "It said: game over."
            is_sudden = self._was_hasty and self.links.now() < self._sent_at + SHORT_WAIT
            self.lose(blame.for_standstill(self.model, what), times=1 + is_sudden)

    def _may_have_missed_piece(self, now: float) -> bool:
        """Whether one could have spawned and locked since the last board."""
        landed = self.grid.dropped(self.piece, self.stack) if self.piece else self.piece
        rows = self.grid.ceiling - top(self.stack | landed) - 3
        return now - self._seen_at > min(max(rows, 1.5), _PERIODS_UNSEEN) * self.period

    def _may_be_half_a_fall(self) -> bool:
        """As an S comes in from above the grid, half a diff can look like an O."""
        stream, part = self.player.stream, (self._board or self.stack) - self.stack
        new = stream.cells - self.stack
        if self.piece or not part or not part < new or not (shape := shape_of(new)):
            return False
        return stream.board[min(new)] not in self.findings.glyphs.get(shape, ())

    def _await_whole_board(self) -> None:
        stream, looked_at = self.player.stream, set()

        def is_allowed(thorough: bool = False) -> bool:
            if (stream.cells, thorough) not in looked_at and "malformed" not in stream.deviations:
                looked_at.add((stream.cells, thorough))
                self.grid.ceiling = max(self.grid.ceiling, top(stream.cells))
                self.grid.furthest = max(self.grid.furthest, *(x for x, _ in stream.cells), 0)
                now = self.player.read_at
                if self._may_have_missed_piece(now):
                    self._stalled_at = self.links.now()
                all_read = now > self._sent_at + _SURELY_READ and not thorough
                if self.model.see(stream.cells, thorough, all_read):
                    self._board, self._seen_at = stream.cells, now
            return self._board is stream.cells

        if self._may_be_half_a_fall():
            self.links.wait(SHORT_WAIT, changes(lambda: stream.cells))
        self._board = None
        if self.links.wait(_HALF_A_DIFF, is_allowed) or is_allowed(thorough=True):
            return
        # An engine that was not being run may catch up in several writes.
        if self.player.read_at < self._stalled_at + SHORT_WAIT:
            had_stack = bool(self.stack)
            self._follow_afresh()
            is_new_game = had_stack and not self.stack  # We would judge it by the last one's score.
            self.is_used_up = not self.model.see(stream.cells) or not self.piece or is_new_game
            self._note_move()
            raise GameLostError("the game went on unseen")
        blamed = blame.for_board(self.model, stream.cells)
        if "malformed" in stream.deviations and not blamed.cases.endswith(("wall", "floor")):
            raise blocked("record-form")
        fault = self.fault(blamed.what, blamed.expected)
        for _ in range(2):  # The rest of a diff may be late, twice.
            has_changed = changes(lambda: (stream.cells, self.player.closed))
            self.links.wait(TIMEOUT, has_changed)
            if self.links.wait(_HALF_A_DIFF, lambda: is_allowed(thorough=True)):
                return
        # Without the period, nobody can say how much a stall may have hidden. And a game's first
        # board may have been half a diff that looked like another shape.
        is_sure = self.findings.period and [turn.moves for turn in self.referee.turns] != [1]
        self.lose(blamed, fault, times=1 if is_sure else 2)

    def _note_move(self) -> None:
        state, turns = self.model.state, self.referee.turns
        if state.number > len(turns):
            if turns:
                turns[-1].at_end = self._facts
                if self.grid.floor is None:
                    self.grid.floor = bottom(self.stack | state.locked)
            turn = Turn(shape_of(state.piece) or "", self.player.stream.board[min(state.piece)])
            self.referee.begin(turn, state.locked)
            # A word that was meant for the last piece may have moved this one already.
            if len(turns) > 1 and set(self.model.unread) <= {"DOWN"}:
                self.findings.spawns[turn.shape].add(state.piece)
        if state.piece:
            turns[-1].moves += 1
            turns[-1].at_last_move = self.read_facts()
        if state.piece and turns[-1].moves == MOVES_TO_SETTLE:
            turns[-1].at_settled = turns[-1].at_last_move
            painted = self.referee.stack | dict.fromkeys(state.piece, turns[-1].glyph)
            if painted != self.player.stream.board and painted.keys() == self._board:
                fault = self.fault("A piece changed its glyph.")
                fault.boards = side_by_side(painted, self.player.stream.board)
                self.findings.misses.setdefault("one-form", fault)
