"""Joining a game: waiting for the first board, and finding the line ending that words need."""

from tetris_suite.core.protocol.dialect import LINE_ENDINGS
from tetris_suite.interop.check.case import BrokenRuleError, InconclusiveError
from tetris_suite.interop.check.engine.connections import (
    SHORT_WAIT,
    TIMEOUT,
    Connections,
    EngineConnection,
)
from tetris_suite.interop.check.engine.geometry import Cells, airborne, bottom, left, right, top
from tetris_suite.interop.check.logged_socket import changes

_WAIT_ALONE = 2.2
_WAIT_TOGETHER = 6.0
_MOST_FALLS = 7


class Handshake:
    def __init__(self, links: Connections, player: EngineConnection) -> None:
        self._links, self.player = links, player

    @property
    def _cells(self) -> Cells:
        return self.player.stream.cells

    def starts_alone(self, is_expected: bool) -> bool:
        # If it is known to need the chooser, this wait only keeps our connections in order.
        seconds = _WAIT_ALONE if is_expected else SHORT_WAIT
        self._links.wait(seconds, lambda: self._cells or self.player.closed)
        return bool(self._cells)

    def is_under_way(self) -> bool:
        """Some engines show the first piece at once, but hold it still until the chooser comes."""
        has_changed = changes(lambda: self._cells)
        return self._links.wait(_WAIT_ALONE, lambda: has_changed() or self.player.closed)

    def is_too_fast(self) -> bool:
        heights = set()
        self._links.wait(SHORT_WAIT, lambda: heights.add(top(self._cells)))
        return len(heights) > _MOST_FALLS

    def await_board(self) -> None:
        player = self.player
        self._links.wait(_WAIT_TOGETHER, lambda: self._cells or player.closed)
        if self._cells:
            return
        if any(not chunk.sent for chunk in player.chunks) and not player.stream.has_marker:
            what = "It sent something, but no filled cell as a record such as B03#."
        elif player.closed:
            what = "It closed the connection without sending a piece."
        else:
            what = "It sent no piece, even with both seats taken."
        raise BrokenRuleError(f"{what} If it needs a greeting, give that in a --dialect file.")

    def await_line_ending(self) -> str:
        """A diff with no ending is known as such only when the next comes, or none for long."""
        stream = self.player.stream
        self._links.wait(SHORT_WAIT, lambda: stream.eol)
        has_changed = changes(lambda: self._cells)
        self._links.wait(1.3, lambda: stream.eol or has_changed())
        return stream.eol or "none"

    def obeys(self, eol: str) -> bool:
        """Whether a word with this ending moves the piece. One word may meet a wall, or be dead."""
        if self.player.closed:
            return False
        piece = self._await_airborne()
        words = ["LEFT", "RIGHT"] if left(piece) else ["RIGHT", "LEFT", "ROTATE"]
        for word in words:
            # If the piece lands first, the word is tried again on the next.
            answers = (self._moves(word, eol) for _ in range(3) if not self.player.closed)
            if next((answer for answer in answers if answer is not None), False):
                return True
        return False

    def _await_airborne(self) -> Cells:
        """A piece that is beside the stack cannot be told from it."""
        if not self._links.wait(2 * _WAIT_TOGETHER, lambda: airborne(self._cells)):
            raise InconclusiveError("no piece was in the air")
        # Part of a piece may be half a diff, whose other half would look like a move.
        part = airborne(self._cells)
        self._links.wait(SHORT_WAIT, lambda: len(airborne(self._cells)) >= 4)
        return airborne(self._cells) or part

    def _moves(self, word: str, eol: str) -> bool | None:
        before, start, heights = self._await_airborne(), self._links.now(), set()

        def has_moved() -> bool:
            now = airborne(self._cells)
            if word == "ROTATE" and len(now) > 1 and left(now) == right(now):
                return True  # It was an I as wide as the grid.
            if not now or top(now) > top(before):
                return False
            return (left(now) - left(before)) * (right(now) - right(before)) > 0

        def is_overdue() -> bool:
            heights.add(top(self._cells))
            return len(heights) > 5 and self._links.now() - start > 2 * SHORT_WAIT

        self.player.send(word.encode() + LINE_ENDINGS[eol])
        self._links.wait(TIMEOUT, lambda: has_moved() or is_overdue() or self.player.closed)
        if self._links.wait(0 if self.player.closed else SHORT_WAIT / 2, has_moved):
            return True
        now = airborne(self._cells)
        return None if not now or bottom(now) > bottom(before) else False
