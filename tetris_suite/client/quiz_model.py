"""Builds a view from a quiz-protocol engine's diffs and lines of text."""

from dataclasses import replace
from typing import Any

from tetris_suite.client.piece_tracker import PieceTracker
from tetris_suite.client.quiz_stream import facts_in
from tetris_suite.client.view import View, changed
from tetris_suite.core.protocol import messages as m
from tetris_suite.core.protocol.dialect import Dialect
from tetris_suite.core.protocol.enums import Phase
from tetris_suite.core.rules.shapes import shape_of

_MESSAGES_KEPT = 3
_USUAL_WIDTH, _USUAL_HEIGHT = 10, 20
_LOWEST_SPAWN = 3


class QuizModel:
    """Cells here are the wire's own. The view's are counted from the floor."""

    def __init__(self, dialect: Dialect) -> None:
        self._dialect = dialect
        self._tracker = PieceTracker()
        self._filled: dict[m.Cell, str] = {}
        self._glyphs = dict(dialect.all_glyphs)
        # Every reader of the quiz agrees on O and I. A dialect that names glyphs is trusted.
        self._learnt = set(m.GLYPHS) if dialect.glyphs else {"O", "I"}
        self._lowest, self._top, self._right = 99, 0, 0
        self._width: int | None = None
        self._height_known = False
        self._has_erased = False
        self._sends_filled_cells_only = False
        self._next: str | None = None
        self._offer: tuple[str, ...] | None = None
        self._offers = 0
        self._pick: int | None = None

    def note_pick(self, view: View, pick: int) -> View:
        """The quiz protocol does not acknowledge a pick."""
        self._pick = pick
        return self.update(view, [])

    def update(self, view: View, messages: list[m.EngineMessage]) -> View:
        was_over = view.status.phase == Phase.OVER
        for message in messages:
            if isinstance(message, m.Diff):
                self._apply(message)
                if was_over and shape_of(self._filled):  # One piece alone: a new game has begun.
                    view, was_over = changed(view, status=m.Status()), False
            elif isinstance(message, m.TextLine):
                view = self._read(view, message.text)
        return changed(view, **self._grid(), **self._coming())

    def _apply(self, diff: m.Diff) -> None:
        records = dict(diff.records)
        is_whole_grid = _is_whole_grid(records)
        if not is_whole_grid:
            # Erasing nothing says nothing of the grid: it may be text, such as `S10 L01 R00`.
            records = {c: g for c, g in records.items() if g != m.BLANK or c in self._filled}
        if not records:
            return
        if self._is_whole_board_of_fills(records):
            self._filled.clear()
        for (x, y), glyph in records.items():
            if glyph == m.BLANK:
                self._filled.pop((x, y), None)
            else:
                self._filled[x, y] = glyph
        self._learn_extent(records, is_whole_grid)

        tracker = self._tracker
        cleared = tracker.cleared
        tracker.update(self._filled, records)
        if tracker.cleared and tracker.cleared is not cleared:
            self._width = tracker.cleared.width
        if tracker.piece:
            self._learn_glyph(self._filled[next(iter(tracker.piece))], shape_of(tracker.piece))

    def _is_whole_board_of_fills(self, records: dict[m.Cell, str]) -> bool:
        """Some engines send every filled cell each time, and never an erasure."""
        self._has_erased |= m.BLANK in records.values()
        if self._has_erased or len(records) < 4:
            return False
        old = self._filled
        # Four cells alone, beside a stack, may be just the piece sent again.
        if not self._sends_filled_cells_only and (len(old) == 4 or min(len(old), len(records)) > 4):
            repeats = bool(old.items() & records.items())
            fell = {(x, y - 1): glyph for (x, y), glyph in old.items()} == records
            self._sends_filled_cells_only = repeats or fell
        return self._sends_filled_cells_only

    def _learn_extent(self, records: dict[m.Cell, str], is_whole_grid: bool) -> None:
        columns, rows = {x for x, _ in records}, {y for _, y in records}
        self._right = max(self._right, *columns)
        self._top = max(self._top, *rows)
        self._lowest = min(self._lowest, *rows)
        if is_whole_grid and len(columns) == self._right + 1:
            self._width, self._height_known = len(columns), True

    def _learn_glyph(self, glyph: str, shape: str | None) -> None:
        if shape is None:
            return
        self._learnt.add(shape)
        if self._glyphs[shape] != glyph:
            swapped = {s: self._glyphs[shape] for s, g in self._glyphs.items() if g == glyph}
            self._learnt -= swapped.keys()
            self._glyphs = {**self._glyphs, **swapped, shape: glyph}

    def _floor(self) -> int:
        if self._dialect.bottom_row:
            return min(self._lowest, self._dialect.bottom_row - 1)
        if self._lowest <= 0:
            return self._lowest
        is_stack = self._lowest == 1 and not self._tracker.number
        has_stood = is_stack or self._tracker.floor is not None or self._height_known
        # Until something lands, a piece in row 21 is the sign of a floor at row 02.
        return int(self._lowest == 1 if has_stood else self._top == _USUAL_HEIGHT)

    def _grid(self) -> dict[str, Any]:
        tracker, floor = self._tracker, self._floor()
        height = self._top - floor + 1
        spawns_low = tracker.spawn_row is not None and height <= _USUAL_HEIGHT - _LOWEST_SPAWN
        if not (self._height_known or spawns_low):
            height = max(height, _USUAL_HEIGHT)
        if self._width and self._right >= self._width:
            self._width = None

        falling = tracker.piece or frozenset()
        cells = tuple((x, y - floor) for x, y in sorted(falling, key=lambda c: (-c[1], c[0])))
        shapes = self._shapes()
        grid = {
            "width": self._width or max(_USUAL_WIDTH, self._right + 1),
            "width_known": self._width is not None,
            "height": height,
            "glyphs": self._glyphs,
            "board": {
                (x, y - floor): shapes.get(glyph, "O")
                for (x, y), glyph in self._filled.items()
                if (x, y) not in falling
            },
            "piece": m.Piece(tracker.number, shape_of(cells), cells) if cells else None,
        }
        if tracker.cleared:
            number, rows, _ = tracker.cleared
            grid["clear"] = m.Clear(number, tuple(y - floor + 1 for y in rows))
        return grid

    def _shapes(self) -> dict[str, str]:
        return {glyph: shape for shape, glyph in self._glyphs.items()}

    def _coming(self) -> dict[str, Any]:
        shapes = self._shapes()
        preview = (shapes[self._next],) if self._next in shapes else None
        offered = tuple(shapes[glyph] for glyph in self._offer or () if glyph in shapes)
        return {
            "next": preview,
            "offer": m.Offer(self._offers, offered, self._pick) if len(offered) == 3 else None,
            "guessed": frozenset({*(preview or ()), *offered} - self._learnt),
        }

    def _read(self, view: View, text: str) -> View:
        if facts := facts_in(text, self._dialect):
            self._next = facts.next or self._next
            if facts.offer:
                self._offer, self._pick = facts.offer, None
                self._offers += 1
            status = replace(view.status, **facts.status)
            return changed(view, status=status, role=facts.role or view.role)
        # A line replaces the last one that began with the same word, as a new score does.
        others = [line for line in view.messages if line.split()[:1] != text.split()[:1]]
        return changed(view, messages=(*others, text.strip())[-_MESSAGES_KEPT:])


def _is_whole_grid(records: dict[m.Cell, str]) -> bool:
    columns, rows = {x for x, _ in records}, {y for _, y in records}
    is_rectangle = len(records) == len(columns) * len(rows)
    return is_rectangle and len(columns) >= 4 and len(rows) > 4 and min(rows) <= 1
