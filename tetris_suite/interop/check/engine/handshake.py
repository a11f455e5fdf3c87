"""Joining a game: waiting for the first board, and finding the line ending that words need.

All this comes before the model can follow the game, as we know neither the grid nor whether the
engine hears us. The only piece that can be told from the stack here is one with an empty row under
it.
"""

from tetris_suite.core.protocol.dialect import LINE_ENDINGS
from tetris_suite.core.protocol.enums import Word
from tetris_suite.interop.check.case import BrokenRuleError, InconclusiveError
from tetris_suite.interop.check.engine.decoder import BoardDecoder, Deviation
from tetris_suite.interop.check.engine.findings import QUIZ_HEIGHT
from tetris_suite.interop.check.engine.geometry import (
    NO_CELLS,
    PIECE_SIZE,
    Cells,
    airborne,
    bottom,
    left,
    right,
    top,
)
from tetris_suite.interop.check.engine.target import SHORT_WAIT, TIMEOUT, GameLink, GameLinks
from tetris_suite.interop.check.evidence import quoted, side_by_side
from tetris_suite.interop.check.logged_socket import changes

# These are in seconds. An engine with the quiz's period of 1 s may send nothing until a tick.
_ONE_TICK = 1.3
_WAIT_ALONE = 2.2
_WAIT_TOGETHER = 6.0

_MOST_HEIGHTS_IN_SHORT_WAIT = 7
_HEIGHTS_OF_PATIENCE = 5
_PIECES_FOR_A_WORD = 3
_FALLS_TO_WATCH = 6
"""A piece that comes in from above the grid has nothing to erase in its first four falls."""
_RISES_TO_WATCH = 3


def malformed(links: GameLinks, stream: BoardDecoder) -> BrokenRuleError:
    """Return the fault of a stream that has a line which was surely meant as a diff."""
    what = f"These are not records: {quoted(stream.deviations[Deviation.MALFORMED])}."
    return BrokenRuleError(what, traffic=links.traffic())


class Patience:
    """Our patience for a word's answer ends early if gravity shows that the engine is running."""

    def __init__(self, links: GameLinks, since: float) -> None:
        self._links = links
        self._since = since
        self._heights: set[int] = set()

    def is_over(self, piece: Cells) -> bool:
        """Note where the piece is now, and return whether the answer should have come."""
        self._heights.add(top(piece))
        has_fallen_often = len(self._heights) > _HEIGHTS_OF_PATIENCE
        return has_fallen_often and self._links.now() - self._since > 2 * SHORT_WAIT


class Handshake:
    """A handshake is the first moments of a game, on the player's connection."""

    def __init__(self, links: GameLinks, player: GameLink) -> None:
        self.player = player
        self._links = links
        self._first_board = NO_CELLS

    @property
    def has_stood_still(self) -> bool:
        """Return whether the board is still the first that came."""
        return self._cells == self._first_board

    @property
    def _cells(self) -> Cells:
        return self.player.stream.cells

    def starts_alone(self, is_expected: bool) -> bool:
        """Return whether a board comes while the player is the only client."""
        # If the engine is known to need the chooser, this wait only keeps our connections in order.
        seconds = _WAIT_ALONE if is_expected else SHORT_WAIT
        self._links.wait(seconds, self.player.has_board_or_closed)
        return bool(self._cells)

    def await_board(self) -> None:
        """Wait for the first board, and fail the case if none comes."""
        player = self.player
        self._links.wait(_WAIT_TOGETHER, player.has_board_or_closed)
        self._first_board = self._cells
        if self._cells:
            return
        if player.stream.is_malformed:
            raise malformed(self._links, player.stream)
        has_spoken = any(not chunk.sent for chunk in player.chunks)
        if has_spoken and not player.stream.has_marker:
            what = "It sent something, but no filled cell as a record such as B03#."
        elif player.closed:
            what = "It closed the connection without sending a piece."
        else:
            what = "It sent no piece, even with both seats taken."
        raise BrokenRuleError(f"{what} If it needs a greeting, give that in a --dialect file.")

    def is_under_way(self) -> bool:
        """Return whether the piece moves. Some engines hold it still until the chooser comes."""
        has_changed = changes(lambda: self._cells)
        return self._links.wait(_WAIT_ALONE, lambda: has_changed() or self.player.closed)

    def never_erases(self) -> BrokenRuleError | None:
        """Watch the piece fall, and return a fault if it leaves a trail."""
        stream = self.player.stream
        for _ in range(_FALLS_TO_WATCH):
            before = self._cells
            if not self._await_fall() or before - self._cells:
                return None
        lowest = bottom(airborne(self._cells) or self._cells)
        piece = sorted(self._cells, key=lambda cell: abs(cell[1] - lowest))[:PIECE_SIZE]
        boards = side_by_side({cell: stream.board[cell] for cell in piece}, stream.board)
        what = "The piece fell, but no diff emptied a cell that it had left."
        return BrokenRuleError(what, boards=boards, traffic=self._links.traffic())

    def rises(self) -> BrokenRuleError | None:
        """Return a fault if a lone piece moves up, as it does where rows count from the top."""
        for _ in range(_RISES_TO_WATCH):
            before = self._cells
            is_low = len(before) <= PIECE_SIZE and top(before) < QUIZ_HEIGHT // 2
            if (
                not before
                or not is_low
                or not self._await_fall()
                or top(self._cells) <= top(before)
            ):
                return None
        what = "The piece moves up. Row 01 is the bottom of the grid, and row 20 is its top."
        board = self.player.stream.board
        upside_down = {(x, QUIZ_HEIGHT - 1 - y): glyph for (x, y), glyph in board.items()}
        boards = side_by_side(upside_down, board)
        return BrokenRuleError(what, boards=boards, traffic=self._links.traffic())

    def _await_fall(self) -> bool:
        """Wait for the board to change, and for the rest of that diff. Return whether it does."""
        if self.player.closed or not self._links.wait(_WAIT_ALONE, changes(lambda: self._cells)):
            return False
        self._links.wait(SHORT_WAIT / 4)
        return True

    def is_too_fast(self) -> bool:
        """Return whether pieces fall too fast to be steered."""
        heights = set()

        def note_height() -> None:
            heights.add(top(self._cells))

        self._links.wait(SHORT_WAIT, note_height)
        return len(heights) > _MOST_HEIGHTS_IN_SHORT_WAIT

    def await_line_ending(self) -> str:
        """Return the name of the ending of the engine's diffs.

        A diff is known to have no ending only when the next one comes, or when none does for long.
        """
        stream = self.player.stream
        self._links.wait(SHORT_WAIT, lambda: stream.eol)
        has_changed = changes(lambda: self._cells)
        self._links.wait(_ONE_TICK, lambda: stream.eol or has_changed())
        return stream.eol or "none"

    def obeys(self, eol: str) -> bool:
        """Return whether a word with this line ending moves the piece.

        Several words are tried, as one may meet a wall, or be the one that the engine gets wrong.
        """
        if self.player.closed:
            return False
        if left(self._await_airborne()) > 0:
            words = [Word.LEFT, Word.RIGHT]
        else:
            words = [Word.RIGHT, Word.LEFT, Word.ROTATE]
        return any(self._obeys_word(word, eol) for word in words)

    def _obeys_word(self, word: str, eol: str) -> bool:
        """Return whether this word moves the piece. If that lands first, try the next piece."""
        for _ in range(_PIECES_FOR_A_WORD):
            if self.player.closed:
                return False
            before = self._await_airborne()
            if self._moves(before, word, eol):
                return True
            now = airborne(self._cells)
            if now and bottom(now) <= bottom(before):  # The same piece is still in the air.
                return False
        return False

    def has_piece_in_air(self) -> bool:
        """Wait for a piece with an empty row under it, and return whether one comes."""
        return self._links.wait(2 * _WAIT_TOGETHER, lambda: airborne(self._cells))

    def _await_airborne(self) -> Cells:
        if not self.has_piece_in_air():
            raise InconclusiveError("no piece was in the air")
        # Part of a piece may be half a diff, whose other half would look like a move.
        part = airborne(self._cells)
        self._links.wait(SHORT_WAIT, lambda: len(airborne(self._cells)) >= PIECE_SIZE)
        return airborne(self._cells) or part

    def _moves(self, before: Cells, word: str, eol: str) -> bool:
        patience = Patience(self._links, since=self._links.now())

        def has_moved() -> bool:
            return _shows_move(before, airborne(self._cells), word)

        def is_settled() -> bool:
            return has_moved() or patience.is_over(self._cells) or self.player.closed

        self.player.send(word.encode() + LINE_ENDINGS[eol])
        self._links.wait(TIMEOUT, is_settled)
        last_chance = 0 if self.player.closed else SHORT_WAIT / 2
        return self._links.wait(last_chance, has_moved)


def _shows_move(before: Cells, now: Cells, word: str) -> bool:
    """Return whether the cells in the air have changed in a way that gravity cannot explain."""
    if word == Word.ROTATE and len(now) > 1 and left(now) == right(now):
        return True  # An I as wide as the grid could make no other move.
    if not now or top(now) > top(before):
        return False
    # Half a diff can move one side of the piece, but not both.
    has_moved_left = left(now) < left(before) and right(now) < right(before)
    has_moved_right = left(now) > left(before) and right(now) > right(before)
    return has_moved_left or has_moved_right
