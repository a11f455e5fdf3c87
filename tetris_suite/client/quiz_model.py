"""Build views from a quiz-protocol engine's diffs and lines of text.

Such an engine announces nothing, and engines differ where the quiz is silent. So the model starts
from the usual answers, and corrects them as the diffs give evidence:

- The size of the grid is 10 by 20, until a line clears, a whole grid is sent, or a cell lies
  beyond that.
- The bottom row is 01, unless pieces land on 00 or 02.
- Each shape has the quiz's glyph, until a piece of that shape falls with another.
- A diff has only changes, unless the engine is seen to send all the filled cells each time.

`piece_tracker` finds the falling piece. Cells in this module are the wire's own, whereas those of a
view are counted from the floor.
"""

from dataclasses import replace
from typing import Any

from tetris_suite.client.piece_tracker import PieceTracker
from tetris_suite.client.quiz_stream import facts_in
from tetris_suite.client.view import View, changed
from tetris_suite.core.protocol import messages as m
from tetris_suite.core.protocol.dialect import Dialect
from tetris_suite.core.protocol.enums import BLANK, GLYPHS, Phase
from tetris_suite.core.rules.shapes import shape_of

_Records = dict[m.Cell, str]
"""Cells and their glyphs."""

_MESSAGES_KEPT = 3
_CELLS_IN_PIECE = 4
_USUAL_WIDTH = 10
_USUAL_HEIGHT = 20
_SPAWN_DEPTH = 3
"""In a grid of the usual height, a piece spawns within this many rows of the top."""
_ABOVE_ANY_ROW = 99
_SHAPE_OF_UNKNOWN_GLYPH = "O"


class QuizModel:
    """A model holds what has been learnt on one socket to a quiz-protocol engine."""

    def __init__(self, dialect: Dialect) -> None:
        self._dialect = dialect
        self._tracker = PieceTracker()
        self._filled: _Records = {}

        self._glyphs = dict(dialect.all_glyphs)
        # Every reader of the quiz agrees on O and I. A dialect that names glyphs is trusted.
        self._known_shapes = set(GLYPHS) if dialect.glyphs else {"O", "I"}

        self._lowest = _ABOVE_ANY_ROW
        self._top = 0
        self._right = 0
        self._width: int | None = None
        self._is_height_known = False
        self._has_erased = False
        self._resends_filled_cells = False

        self._next_glyph: str | None = None
        self._offered_glyphs: tuple[str, ...] = ()
        self._offers = 0
        self._pick: int | None = None

    def update(self, view: View, messages: list[m.EngineMessage]) -> View:
        """Return the view after these messages."""
        was_over = view.status.phase == Phase.OVER
        for message in messages:
            if isinstance(message, m.Diff):
                self._apply(dict(message.records))
                if was_over and shape_of(self._filled):  # One piece alone: a new game has begun.
                    view = changed(view, status=m.Status())
                    was_over = False
            elif isinstance(message, m.TextLine):
                view = self._read_text(view, message.text)
        return changed(view, **self._grid_fields(), **self._preview_fields())

    def note_pick(self, view: View, pick: int) -> View:
        """Return the view with our own pick in it, as the quiz protocol does not confirm one."""
        self._pick = pick
        return self.update(view, [])

    # Learning from what the engine sends.

    def _read_text(self, view: View, text: str) -> View:
        facts = facts_in(text, self._dialect)
        if facts is None:
            return _with_message(view, text)
        if facts.next:
            self._next_glyph = facts.next
        if facts.offer:
            self._offered_glyphs = facts.offer
            self._offers += 1
            self._pick = None
        status = replace(view.status, **facts.status)
        return changed(view, status=status, role=facts.role or view.role)

    def _apply(self, records: _Records) -> None:
        is_whole_grid = _is_whole_grid(records)
        if not is_whole_grid:
            records = self._without_idle_erasures(records)
        if not records:
            return
        if self._replaces_board(records):
            self._filled.clear()
        for cell, glyph in records.items():
            if glyph == BLANK:
                self._filled.pop(cell, None)
            else:
                self._filled[cell] = glyph
        self._learn_extent(records, is_whole_grid=is_whole_grid)
        self._track_piece(records)

    def _without_idle_erasures(self, records: _Records) -> _Records:
        """Drop the erasures of empty cells, which may really be text, such as `S10 L01 R00`."""
        return {
            cell: glyph for cell, glyph in records.items() if glyph != BLANK or cell in self._filled
        }

    def _replaces_board(self, records: _Records) -> bool:
        """Tell whether this diff is from an engine that resends every filled cell, and no blank."""
        if BLANK in records.values():
            self._has_erased = True
        if self._has_erased or len(records) < _CELLS_IN_PIECE:
            return False
        if not self._resends_filled_cells:
            self._resends_filled_cells = _looks_resent(self._filled, records)
        return self._resends_filled_cells

    def _learn_extent(self, records: _Records, *, is_whole_grid: bool) -> None:
        columns = {x for x, _ in records}
        rows = {y for _, y in records}
        self._right = max(self._right, *columns)
        self._top = max(self._top, *rows)
        self._lowest = min(self._lowest, *rows)
        if is_whole_grid and len(columns) == self._right + 1:
            self._width = len(columns)
            self._is_height_known = True

    def _track_piece(self, records: _Records) -> None:
        tracker = self._tracker
        last_clear = tracker.cleared
        tracker.update(self._filled, records)
        if tracker.cleared and tracker.cleared is not last_clear:
            self._width = tracker.cleared.width
        if self._width and self._right >= self._width:  # That row was not full after all.
            self._width = None
        if tracker.piece and (shape := shape_of(tracker.piece)):
            self._learn_glyph(shape, self._filled[min(tracker.piece)])

    def _learn_glyph(self, shape: str, glyph: str) -> None:
        self._known_shapes.add(shape)
        old_glyph = self._glyphs[shape]
        if old_glyph == glyph:
            return
        # A shape that was thought to have this glyph gets the spare one, as a guess.
        glyphs = dict(self._glyphs)  # Earlier views hold the old mapping.
        for other, other_glyph in self._glyphs.items():
            if other_glyph == glyph:
                glyphs[other] = old_glyph
                self._known_shapes.discard(other)
        glyphs[shape] = glyph
        self._glyphs = glyphs

    # Making the view.

    def _floor(self) -> int:
        """Return the wire's number for the bottom row, where 0 stands for 01."""
        if self._dialect.bottom_row:
            return min(self._lowest, self._dialect.bottom_row - 1)
        if self._lowest <= 0:
            return self._lowest
        began_with_stack = self._lowest == 1 and not self._tracker.number
        if began_with_stack or self._tracker.floor is not None or self._is_height_known:
            starts_at_02 = self._lowest == 1
        else:  # Nothing has landed yet, but a piece in row 21 gives such a grid away.
            starts_at_02 = self._top == _USUAL_HEIGHT
        return 1 if starts_at_02 else 0

    def _height(self, floor: int) -> int:
        seen = self._top - floor + 1
        spawns_low = self._tracker.spawn_row is not None and seen <= _USUAL_HEIGHT - _SPAWN_DEPTH
        if self._is_height_known or spawns_low:
            return seen
        return max(seen, _USUAL_HEIGHT)

    def _grid_fields(self) -> dict[str, Any]:
        floor = self._floor()
        falling = self._tracker.piece or frozenset()
        shapes = self._shapes_by_glyph()
        board = {
            (x, y - floor): shapes.get(glyph, _SHAPE_OF_UNKNOWN_GLYPH)
            for (x, y), glyph in self._filled.items()
            if (x, y) not in falling
        }
        fields = {
            "width": self._width or max(_USUAL_WIDTH, self._right + 1),
            "width_known": self._width is not None,
            "height": self._height(floor),
            "glyphs": self._glyphs,
            "board": board,
            "piece": self._piece(floor),
        }
        if cleared := self._tracker.cleared:
            rows = tuple(y - floor + 1 for y in cleared.rows)
            fields["clear"] = m.Clear(cleared.piece_number, rows)
        return fields

    def _piece(self, floor: int) -> m.Piece | None:
        if not self._tracker.piece:
            return None
        in_reading_order = sorted(self._tracker.piece, key=lambda cell: (-cell[1], cell[0]))
        cells = tuple((x, y - floor) for x, y in in_reading_order)
        return m.Piece(self._tracker.number, shape_of(cells), cells)

    def _preview_fields(self) -> dict[str, Any]:
        shapes = self._shapes_by_glyph()
        preview = None
        if self._next_glyph in shapes:
            preview = (shapes[self._next_glyph],)
        offered = tuple(shapes[glyph] for glyph in self._offered_glyphs if glyph in shapes)
        offer = None
        if len(offered) == len(m.PICKS):
            offer = m.Offer(self._offers, offered, self._pick)
        shown = frozenset(offered).union(preview or ())
        return {"next": preview, "offer": offer, "guessed": shown - self._known_shapes}

    def _shapes_by_glyph(self) -> dict[str, str]:
        return {glyph: shape for shape, glyph in self._glyphs.items()}


def _with_message(view: View, text: str) -> View:
    """Add a line of text. It replaces one that began with the same word, as a new score does."""
    first_word = text.split()[:1]
    others = [line for line in view.messages if line.split()[:1] != first_word]
    messages = (*others, text.strip())
    return changed(view, messages=messages[-_MESSAGES_KEPT:])


def _is_whole_grid(records: _Records) -> bool:
    """Tell whether the records fill a rectangle that is larger than a piece, down to the floor."""
    columns = {x for x, _ in records}
    rows = {y for _, y in records}
    if len(records) != len(columns) * len(rows):
        return False
    return len(columns) >= _CELLS_IN_PIECE and len(rows) > _CELLS_IN_PIECE and min(rows) <= 1


def _looks_resent(filled: _Records, records: _Records) -> bool:
    """Tell whether the records repeat a filled cell, or are all those cells one row lower."""
    # Four cells alone, beside a stack, may be just the piece sent again.
    is_piece_alone = len(filled) == _CELLS_IN_PIECE
    if not is_piece_alone and min(len(filled), len(records)) <= _CELLS_IN_PIECE:
        return False
    if filled.items() & records.items():
        return True
    return {(x, y - 1): glyph for (x, y), glyph in filled.items()} == records
