"""The seven shapes, and a tetromino: a shape with a position and a rotation."""

from collections.abc import Collection
from typing import NamedTuple

Cell = tuple[int, int]
"""Column and row, from 0 at the bottom left."""

# Each shape in its square box, flat side down. This is rotation 0.
_BOXES = {
    "O": ("##", "##"),
    "S": (".##", "##.", "..."),
    "Z": ("##.", ".##", "..."),
    "L": ("..#", "###", "..."),
    "J": ("#..", "###", "..."),
    "I": ("....", "####", "....", "...."),
    "T": (".#.", "###", "..."),
}
SHAPES = tuple(_BOXES)
BOX_SIDE = {shape: len(box) for shape, box in _BOXES.items()}


def _turns(box: tuple[str, ...]) -> tuple[tuple[Cell, ...], ...]:
    last = len(box) - 1
    cells = [(x, last - y) for y, row in enumerate(box) for x, c in enumerate(row) if c == "#"]
    rotations = []
    for _ in range(4):
        rotations.append(tuple(sorted(cells, key=lambda cell: (-cell[1], cell[0]))))
        cells = [(y, last - x) for x, y in cells]
    return tuple(rotations)


ROTATIONS = {shape: _turns(box) for shape, box in _BOXES.items()}
"""Each shape's cells in its box after 0 to 3 clockwise rotations, top down and left to right."""


class Tetromino(NamedTuple):
    """`x` and `y` are the bottom left corner of the shape's box."""

    shape: str
    rotation: int
    x: int
    y: int

    @property
    def cells(self) -> list[Cell]:
        shape, rotation, x, y = self
        return [(x + dx, y + dy) for dx, dy in ROTATIONS[shape][rotation]]

    @property
    def top(self) -> int:
        return self.y + ROTATIONS[self.shape][self.rotation][0][1]

    @property
    def bottom(self) -> int:
        return self.y + ROTATIONS[self.shape][self.rotation][-1][1]

    def moved(self, dx: int, dy: int) -> "Tetromino":
        return Tetromino(self.shape, self.rotation, self.x + dx, self.y + dy)


def outline(cells: Collection[Cell]) -> frozenset[Cell]:
    """The cells, pushed into the bottom left corner."""
    left = min(x for x, _ in cells)
    bottom = min(y for _, y in cells)
    return frozenset((x - left, y - bottom) for x, y in cells)


_SHAPE_OF_OUTLINE = {outline(cells): shape for shape in SHAPES for cells in ROTATIONS[shape]}
_BOX_CELLS = {
    (shape, rotation, outline(cells)): cells
    for shape, rotations in ROTATIONS.items()
    for rotation, cells in enumerate(rotations)
}


def placed(shape: str, cells: Collection[Cell], likely_rotation: int) -> Tetromino | None:
    """The piece of this shape that covers these cells. For O, S, Z and I there are several."""
    looks = outline(cells)
    for rotation in (likely_rotation, *range(4)):
        if in_box := _BOX_CELLS.get((shape, rotation, looks)):
            (x, y), (dx, dy) = min(cells), min(in_box)
            return Tetromino(shape, rotation, x - dx, y - dy)
    return None


def shape_of(cells: Collection[Cell]) -> str | None:
    return _SHAPE_OF_OUTLINE.get(outline(cells)) if len(cells) == 4 else None
