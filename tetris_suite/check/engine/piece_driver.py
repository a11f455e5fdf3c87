"""Sees and steers the falling piece, one word at a time, while gravity goes on."""

from collections.abc import Callable
from time import monotonic

from tetris_suite.check.case import BrokenRuleError, InconclusiveError, SkipError
from tetris_suite.check.engine.connections import Connections, EngineConnection
from tetris_suite.check.engine.findings import Findings
from tetris_suite.check.engine.geometry import Cells, airborne, bottom, left, moved, top
from tetris_suite.check.evidence import side_by_side
from tetris_suite.check.logged_socket import changes
from tetris_suite.protocol.dialect import LINE_ENDINGS
from tetris_suite.rules.shapes import outline, shape_of

TIMEOUT = 2.5
"""Seconds for an answer that is due."""
SHORT_WAIT = 0.2
"""Seconds for an answer that may never come. No verdict may depend on this being long enough."""
SIDEWAYS = {-1: "LEFT", 1: "RIGHT"}
MALFORMED = "Its board cannot be followed, as it has sent malformed records."

_SPAWN_DEPTH = 4
_SAFE_PACE = 0.03
_PAUSE_AFTER_DOWN = 0.25
_FEWEST_ROWS = 8
_MAX_MISSHAPEN = 4


class PieceDriver:
    def __init__(self, links: Connections, player: EngineConnection, findings: Findings) -> None:
        self.links = links
        self.player = player
        self.findings = findings
        self.stack: Cells = frozenset()
        self.shape: str | None = None
        """Of the falling piece, if there is one."""
        self.is_used_up = False
        """This game is of no more use."""
        self._glyph = "#"
        self._last_sent, self._sent_at = b"", 0.0
        self._sent_too_soon = False

    @property
    def cells(self) -> Cells:
        return self.player.stream.cells

    @property
    def ceiling(self) -> int:
        return self.player.stream.ceiling

    @property
    def piece(self) -> Cells:
        return self.cells - self.stack

    @property
    def is_whole(self) -> bool:
        """The board is the stack and the falling piece: not half a diff, nor the next piece."""
        return bool(self.shape) and shape_of(self.piece) == self.shape and self.stack <= self.cells

    @property
    def has_next_piece(self) -> bool:
        air = airborne(self.cells)
        return bool(air) and self.cells - air != self.stack

    @property
    def clearance(self) -> int:
        """Empty rows between the piece and the stack."""
        return bottom(self.piece) - max(top(self.stack), 0) - 1 if self.piece else 0

    @property
    def is_near_top(self) -> bool:
        return top(self.cells - airborne(self.cells)) >= max(self.ceiling - _SPAWN_DEPTH, 2)

    @property
    def may_span_grid(self) -> bool:
        """A flat I on columns A to D, with no sign yet of a column E."""
        return self.player.stream.furthest == 3 and len({x for x, _ in airborne(self.cells)}) == 4

    @property
    def lock_timeout(self) -> float:
        return TIMEOUT + 5 * (self.findings.period or 1)

    def has_moved_from(self, before: Cells) -> bool:
        return self.has_next_piece or (self.is_whole and self.piece != before)

    def word(self, word: str) -> bytes:
        return word.encode() + LINE_ENDINGS[self.findings.eol or "lf"]

    def send(self, data: bytes) -> None:
        """A tick of gravity looks like the answer to a DOWN, which may then be still unread."""
        after_down = self._last_sent == self.word("DOWN")
        rests = after_down and data != self._last_sent and data not in self.findings.words_sent
        safe_at = self._sent_at + _PAUSE_AFTER_DOWN
        self.links.wait((safe_at if rests else self._sent_at + self.findings.pace) - monotonic())
        self._sent_too_soon = after_down and not rests and monotonic() < safe_at
        self.player.send(data)
        self._last_sent, self._sent_at = data, monotonic()
        self.findings.words_sent.add(data)

    def wait(self, seconds: float, until: Callable[[], object] = bool) -> bool:
        """Wait for the condition, and raise if the player is disconnected first."""
        self.links.wait(seconds, lambda: self.player.closed or until())
        if until() or not self.player.closed:
            return bool(until())
        self.give_up_if_near_top()
        if self._sent_too_soon:
            self.findings.pace = _SAFE_PACE
            self.findings.words_sent.discard(self._last_sent)
            raise InconclusiveError("the engine disconnected, perhaps at two words in one read")
        raise BrokenRuleError("The engine closed the player's connection in the middle of a game.")

    def give_up_if_near_top(self) -> None:
        if self.is_near_top:
            self.is_used_up = True
            raise InconclusiveError("the stack reached the top")

    def await_answer(self, answered: Callable[[], object], seconds: float = TIMEOUT) -> bool:
        """Gives up early once gravity has shown, several times, that the engine is running."""
        start, heights = monotonic(), set()

        def is_overdue() -> bool:
            heights.add(top(self.cells))
            return len(heights) > 5 and monotonic() - start > 0.4

        self.wait(seconds, lambda: answered() or is_overdue())
        return self.wait(0.1, answered)

    def press(self, word: str, done: Callable[[Cells], object], seconds: float = TIMEOUT) -> bool:
        self.send(self.word(word))
        return self.expect(done, seconds)

    def expect(self, done: Callable[[Cells], object], seconds: float = TIMEOUT) -> bool:
        """Whether the falling piece comes to be as `done` wants."""

        def is_done() -> bool:
            return self.is_whole and bool(done(self.piece))

        self.await_answer(lambda: is_done() or self.has_next_piece, seconds)
        # Half a diff can look like a new piece.
        if self.wait(SHORT_WAIT * self.has_next_piece, is_done):
            return True
        if self.has_next_piece:
            self.shape = None
            raise InconclusiveError("the piece was locked too soon")
        return False

    def steady_piece(self) -> Cells:
        if not self.expect(bool):
            self.shape = None
            raise InconclusiveError("the piece was lost from sight")
        return self.piece

    def shift(self, dx: int, seconds: float = TIMEOUT) -> bool:
        start = left(self.steady_piece())
        return self.press(SIDEWAYS[dx], lambda piece: left(piece) != start, seconds)

    def lower_to(self, row: int) -> None:
        while (height := bottom(self.steady_piece())) > row:
            if not self.press("DOWN", lambda piece: bottom(piece) < height):
                raise InconclusiveError("the piece would not go down")

    def take(self) -> Cells:
        """The falling piece if it is still in open air; otherwise wait for the next."""
        if self.wait(0.05 * bool(self.shape), lambda: self.is_whole) and self.clearance > 0:
            return self.piece
        self.shape = None
        if len(self.findings.misshapen) >= _MAX_MISSHAPEN + self.findings.pieces:
            raise SkipError("Its pieces are not of the seven shapes.")
        self._require_height()
        self.await_airborne()
        piece = self._bring_into_view()
        self.stack, self.shape = self.cells - piece, shape_of(piece)
        glyphs = {self.player.stream.board[cell] for cell in piece}
        self._glyph = min(glyphs)
        self.findings.glyphs[self.shape or ""] |= glyphs
        self.findings.pieces += 1
        return piece

    def await_airborne(self) -> None:
        # A piece that is beside the stack cannot be told from it, but shows in a changing board.
        for lap in range(self.ceiling + _FEWEST_ROWS):
            has_moved = changes(lambda: self.cells)
            if self.wait(TIMEOUT, lambda: airborne(self.cells)):
                return
            self.findings.require_gravity()
            if lap > 1:
                self.give_up_if_near_top()
            if not self.wait(self.lock_timeout - TIMEOUT, has_moved):
                break
        self.give_up_if_near_top()
        self.is_used_up = True
        raise BrokenRuleError("No new piece came, though the stack is far from the top.")

    def fault(self, what: str, expected: Cells, certain: bool = False) -> BrokenRuleError:
        """With a picture of the board as it is, beside the cells that it should have."""
        board = self.player.stream.board
        picture = {cell: board.get(cell, self._glyph) for cell in expected}
        boards = side_by_side(picture, board, self.findings.width or 10)
        return BrokenRuleError(what, boards, certain)

    def misplaced(self, what: str, expected: Cells) -> Exception:
        """For a piece that is not as `expected`, at whatever height gravity has left it."""
        piece = self.piece
        if piece and self.clearance < 1:
            return InconclusiveError("the piece fell too fast")
        fallen = bottom(piece) - bottom(expected) if piece else 0
        return self.fault(what, self.stack | moved(expected, 0, fallen))

    def _bring_into_view(self) -> Cells:
        """A piece may start partly above the grid, so a strange one is first moved down."""
        seen_at: list[Cells] = []
        while not self.wait(0.05 * (1 + len(seen_at)), lambda: shape_of(airborne(self.cells))):
            air = airborne(self.cells)
            if not air:
                raise InconclusiveError("the piece fell too fast")
            seen_at.append(air)
            clear_of_top = {seen for seen in seen_at if top(seen) < self.ceiling}
            is_same = sum(outline(seen) == outline(air) for seen in clear_of_top) > 2
            if is_same or (len(seen_at) > 8 and len(air) > 8):
                self._discard(air)
            if len(seen_at) > 12:
                raise InconclusiveError("the piece never came into view")
            self._nudge()
        return airborne(self.cells)

    def _nudge(self) -> bool:
        has_moved = changes(lambda: self.cells)
        self.send(self.word("DOWN"))
        return self.wait(TIMEOUT, has_moved)

    def _require_height(self) -> None:
        """In a game that we joined late, the top is not seen until the next piece."""
        seconds = 0 if self.findings.too_low else _FEWEST_ROWS * (self.findings.period or 1)
        if not self.links.wait(seconds, lambda: self.ceiling + 1 >= _FEWEST_ROWS):
            self.findings.too_low = True
            raise SkipError(f"The checker cannot play on a grid of under {_FEWEST_ROWS} rows.")

    def _discard(self, air: Cells) -> None:
        square = moved(frozenset({(0, 0), (0, 1), (1, 0), (1, 1)}), left(air), bottom(air))
        what = f"A piece of {len(air)} cells is none of the seven shapes, such as this O."
        self.findings.misshapen.append(self.fault(what, self.cells - air | square, certain=True))
        for _ in range(self.ceiling):
            if not airborne(self.cells) or not self._nudge():
                break
        raise InconclusiveError("a piece was none of the seven shapes")
