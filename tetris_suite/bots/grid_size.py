"""The size of a quiz-protocol engine's grid, which nothing on the wire states."""

from dataclasses import replace

from tetris_suite.client import View

# One piece may have been stopped by a pause, or by an answer that came late.
_STOPS_NEEDED = 2
_MAX_PROBES = 6
_CLEARANCE = 2


class GridSize:
    """Finds the width by pushing the first pieces right, and the height from where they spawn."""

    def __init__(self) -> None:
        self._width = 0
        self._height = 0
        self._stopped_at_wall: set[int] = set()
        self._probes: set[int] = set()

    def corrected(self, view: View) -> View:
        """Learn from the view, and return it with the size that is now most likely."""
        for x, y in (*view.cells, *view.board):
            self._height = max(self._height, y + 1)
            if x >= self._width:
                self._width = x + 1
                self._stopped_at_wall.clear()
        is_measured = self._stopped_at_wall and not view.width_known
        return replace(view, width=self._width if is_measured else view.width, height=self._height)

    def should_probe(self, view: View) -> bool:
        assert view.piece
        number = view.piece.n
        if view.width_known or len(self._stopped_at_wall) >= _STOPS_NEEDED:
            return False
        if number in self._stopped_at_wall or len(self._probes - {number}) >= _MAX_PROBES:
            return False
        self._probes.add(number)
        return clearance(view) >= _CLEARANCE

    def note_stop(self, view: View) -> None:
        """The piece in this view would not go right."""
        assert view.piece
        if clearance(view) >= 0 and max(view.cells)[0] == self._width - 1:
            self._stopped_at_wall.add(view.piece.n)


def clearance(view: View) -> int:
    """The empty rows between the top of the stack and the bottom of the piece."""
    return min(y for _, y in view.cells) - max((y + 1 for _, y in view.board), default=0)
