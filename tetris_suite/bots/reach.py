"""Find where real keys can take a piece, and which keys those are.

A piece can do more than fall straight down: it can slide under an overhang, or be kicked into a
slot as it rotates. A search that tried each key from each place would be slow, so this one follows
all the places at once. For each of the four rotations it keeps one integer with a bit at every
anchor that the piece has reached (see `bitboard`). A key is then a shift of that integer, and an
`&` with the anchors at which the piece fits.

A rotation has several kicks, which are tried in order. Each kick is a shift too: the anchors from
which it fits are moved, and only the others go on to the next kick.

To list the placements, the search applies every key until it reaches nothing new. To find a route,
it goes breadth first, one key at a time, and keeps each *layer* of new anchors. Once a layer has
the goal, it walks back through the layers to recover the keys.
"""

from collections.abc import Iterator
from enum import Enum, auto
from functools import cache, lru_cache
from typing import NamedTuple

from tetris_suite.bots.bitboard import TALLEST_PIECE, BitGrid, Outline, Placement
from tetris_suite.core.protocol.enums import Spin, Word
from tetris_suite.core.rules.rotation import CLOCKWISE, COUNTER_CLOCKWISE, kick_offsets
from tetris_suite.core.rules.scoring import T_CORNERS
from tetris_suite.core.rules.shapes import ROTATIONS, Cell, Tetromino

Route = tuple[Word, ...]

_ROTATIONS = range(4)
_ROUTES_KEPT = 4096

_Places = list[int]
"""A set of a piece's places has the anchors for each of its four rotations."""


class RotationRule(Enum):
    """A rotation rule is how the bot believes that the engine rotates pieces."""

    PLAIN = auto()
    KICKS = auto()
    UNKNOWN = auto()
    """The engine has pivots of its own. Rotate only clockwise, in the open, clear of the walls."""
    NONE = auto()
    """Rotating has not worked, so do without."""


KNOWN_RULES = (RotationRule.PLAIN, RotationRule.KICKS)
"""Under these rules, the bot can tell where each rotation will leave the piece."""


class _Attempt(NamedTuple):
    """An attempt is one way for a key to move a piece, such as one of a rotation's kicks."""

    sources: int
    """The attempt applies to a piece at these anchors."""
    shift: int


class _KeyMove(NamedTuple):
    """A move is what one key does to a piece at one rotation."""

    key: Word
    old_rotation: int
    new_rotation: int
    attempts: list[_Attempt]
    """The first of these that fits is taken."""


def reachable(grid: BitGrid, board: int, piece: Tetromino, rule: RotationRule) -> list[Placement]:
    """Return every place where keys can bring the piece to rest."""
    if _is_free(grid, board, piece, rule) and grid.profile(board) == board:
        return grid.drops_on_profile(board, piece.shape)
    return _KeySearch(grid, board, piece, rule).placements()


def route(
    grid: BitGrid, board: int, piece: Tetromino, rule: RotationRule, cells: int
) -> Route | None:
    """Return the fewest keys after which the piece falls straight onto these cells, or None."""
    if _is_free(grid, board, piece, rule) and not cells & grid.profile(board):
        # The stack is not in the way, so the keys are the same as for an empty board.
        while not cells & grid.bottom_row:
            cells >>= grid.stride
        return _route_on_empty_board(grid, piece, rule, cells)
    return _KeySearch(grid, board, piece, rule).route(cells)


def t_spins(grid: BitGrid, board: int, piece: Tetromino, rule: RotationRule) -> dict[int, Spin]:
    """Return the kind of each T-spin that this T can make, by the cells where it comes to rest."""
    return _KeySearch(grid, board, piece, rule).t_spins()


def spin_route(
    grid: BitGrid, board: int, piece: Tetromino, rule: RotationRule, cells: int
) -> Route | None:
    """Return the fewest keys that end by rotating the piece into these cells, or None."""
    return _KeySearch(grid, board, piece, rule).spin_route(cells)


def is_above_stack(grid: BitGrid, board: int, piece: Tetromino) -> bool:
    """Say whether the piece has room to take any rotation to any column, clear of the stack."""
    return grid.stack_height(board) <= min(piece.y, grid.rows - TALLEST_PIECE)


def _is_free(grid: BitGrid, board: int, piece: Tetromino, rule: RotationRule) -> bool:
    """Say whether the piece is sure to reach every place that is open from above."""
    return rule in KNOWN_RULES and is_above_stack(grid, board, piece)


@lru_cache(_ROUTES_KEPT)
def _route_on_empty_board(
    grid: BitGrid, piece: Tetromino, rule: RotationRule, cells: int
) -> Route | None:
    return _KeySearch(grid, board=0, piece=piece, rule=rule).route(cells)


class _KeySearch:
    """A search follows one piece on one board, through all its places at once."""

    def __init__(self, grid: BitGrid, board: int, piece: Tetromino, rule: RotationRule) -> None:
        self._grid = grid
        self._board = board
        self._piece = piece
        self._rule = rule
        self._rotates_only_in_the_open = rule is RotationRule.UNKNOWN
        self._outlines = grid.outlines[piece.shape]
        self._rotating_moves = _rotating_moves(grid, piece.shape, rule)
        self._all_moves = _all_moves(grid, piece.shape, rule)

        self._fits: _Places = [outline.fits(board) for outline in self._outlines]
        self._open: _Places = self._fits
        """At these places the piece has nothing above it."""
        profile = grid.profile(board)
        if profile != board:
            self._open = [outline.fits(profile) for outline in self._outlines]

    def placements(self) -> list[Placement]:
        """Return every place where the piece can come to rest."""
        # Rotations that look alike share an outline, and must not give a placement twice.
        by_outline: dict[Outline, int] = {}
        for outline, anchors in zip(self._outlines, self._all_places(), strict=True):
            by_outline[outline] = by_outline.get(outline, 0) | anchors
        placements = []
        for outline, anchors in by_outline.items():
            placements += outline.resting(anchors)
        return placements

    def t_spins(self) -> dict[int, Spin]:
        """Return the kind of each T-spin, by its cells.

        A T spins if its last move is a rotation, and three corners of its box are solid. The spin
        is full if those include both corners on the side to which the T points.
        """
        rotated_into: _Places = [0, 0, 0, 0]
        for rotation, anchors in enumerate(self._all_places()):
            for move in self._rotating_moves[rotation]:
                rotated_into[move.new_rotation] |= self._moved(anchors, move)

        # Everything moves one row up and one column right, to give the floor and left wall bits.
        stride = self._grid.stride
        floor = (2 << stride) - 1
        solid = ((self._board | self._grid.spare_bits) << (stride + 1)) | floor

        spins = {}
        for rotation, anchors in enumerate(rotated_into):
            can_fall = self._fits[rotation] << stride
            landed = anchors & ~can_fall
            if not landed:
                continue
            corners = [solid >> offset for offset in _t_corner_offsets(stride, rotation)]
            front_left, front_right, back_right, back_left = corners
            full = front_left & front_right & (back_left | back_right)
            mini = (front_left ^ front_right) & back_left & back_right
            for kind, spinning in ((Spin.FULL, landed & full), (Spin.MINI, landed & mini)):
                for place in self._outlines[rotation].resting(spinning):
                    spins[place.cells] = kind
        return spins

    def route(self, cells: int) -> Route | None:
        """Return the fewest keys after which the piece falls straight onto these cells."""
        goals = [self._anchors_above(cells, rotation) for rotation in _ROTATIONS]
        earlier_layers: list[_Places] = []
        for layer in self._layers():
            for rotation, anchors in enumerate(layer):
                arrived = anchors & goals[rotation]
                if arrived:
                    return self._retrace(earlier_layers, rotation, _lowest(arrived))
            earlier_layers.append(layer)
        return None

    def spin_route(self, cells: int) -> Route | None:
        """Return the fewest keys that end by rotating the piece into these cells."""
        goals = [_lowest(self._anchors_above(cells, rotation)) for rotation in _ROTATIONS]
        earlier_layers: list[_Places] = []
        for layer in self._layers():
            for rotation, anchors in enumerate(layer):
                for move in self._rotating_moves[rotation]:
                    source = self._source(anchors, move, goals[move.new_rotation])
                    if source:
                        return (*self._retrace(earlier_layers, rotation, source), move.key)
            earlier_layers.append(layer)
        return None

    def _start(self) -> _Places:
        piece = self._piece
        x, y = _anchor_in_box(piece.shape, piece.rotation)
        places = [0, 0, 0, 0]
        places[piece.rotation] = 1 << ((piece.y + y) * self._grid.stride + piece.x + x)
        return places

    def _all_places(self) -> _Places:
        """Return every place that any number of keys can reach."""
        if _is_free(self._grid, self._board, self._piece, self._rule):
            reached = list(self._open)
        else:
            reached = self._start()
        pending = {rotation for rotation in _ROTATIONS if reached[rotation]}
        while pending and reached != self._fits:
            rotation = pending.pop()
            anchors = self._spread(reached[rotation], self._fits[rotation])
            reached[rotation] = anchors
            for move in self._rotating_moves[rotation]:
                new = self._moved(anchors, move) & ~reached[move.new_rotation]
                if new:
                    reached[move.new_rotation] |= new
                    pending.add(move.new_rotation)
        return reached

    def _spread(self, anchors: int, fits: int) -> int:
        """Return these anchors, and all that LEFT, RIGHT and DOWN can reach from them."""
        stride = self._grid.stride
        before = 0
        while anchors != before:
            before = anchors
            anchors |= ((anchors << 1) | (anchors >> 1) | (anchors >> stride)) & fits
        return anchors

    def _layers(self) -> Iterator[_Places]:
        """Yield the places that take no key to reach, then those that take one, and so on."""
        layer = self._start()
        seen = list(layer)
        while any(layer):
            yield layer
            following = [0, 0, 0, 0]
            for rotation, anchors in enumerate(layer):
                if not anchors:
                    continue
                for move in self._all_moves[rotation]:
                    new = self._moved(anchors, move) & ~seen[move.new_rotation]
                    following[move.new_rotation] |= new
                    seen[move.new_rotation] |= new
            layer = following

    def _moved(self, anchors: int, move: _KeyMove) -> int:
        """Return where the move takes a piece from these anchors. One that is blocked drops out."""
        fits = self._fits[move.new_rotation]
        if self._rotates_only_in_the_open and move.new_rotation != move.old_rotation:
            anchors &= self._open[move.old_rotation]
            fits = self._open[move.new_rotation]
        moved = 0
        for sources, shift in move.attempts:
            fitting = anchors & sources & _shifted(fits, -shift)
            moved |= _shifted(fitting, shift)
            anchors ^= fitting
        return moved

    def _source(self, anchors: int, move: _KeyMove, goal: int) -> int:
        """Return the one of these anchors from which the move leads to the goal, or 0."""
        for attempt in move.attempts:
            source = anchors & _shifted(goal, -attempt.shift)
            # From there an earlier attempt may fit, and take the piece somewhere else.
            if source and self._moved(source, move) == goal:
                return source
        return 0

    def _anchors_above(self, cells: int, rotation: int) -> int:
        """Return the anchors from which the piece, at this rotation, falls onto these cells."""
        outline = self._outlines[rotation]
        index = cells.bit_length() - outline.cells.bit_length()
        if index < 0 or outline.cells << index != cells:
            return 0
        anchors = 0
        anchor = 1 << index
        while anchor & self._fits[rotation]:
            anchors |= anchor
            anchor <<= self._grid.stride
        return anchors

    def _retrace(self, earlier_layers: list[_Places], rotation: int, anchor: int) -> Route:
        """Return the keys that lead through these layers to this place in the next one."""
        keys = []
        for layer in reversed(earlier_layers):
            move, anchor = self._step_back(layer, rotation, anchor)
            keys.append(move.key)
            rotation = move.old_rotation
        return tuple(reversed(keys))

    def _step_back(self, layer: _Places, rotation: int, anchor: int) -> tuple[_KeyMove, int]:
        """Return a move from this layer to this place, and the anchor at which it starts.

        It prefers DOWN, and then LEFT and RIGHT, so a route rotates first and goes down last.
        """
        for old_rotation in (rotation, (rotation - 1) % 4, (rotation + 1) % 4):
            for move in self._all_moves[old_rotation]:
                if move.new_rotation != rotation:
                    continue
                source = self._source(layer[old_rotation], move, anchor)
                if source:
                    return move, source
        raise AssertionError("every place in a layer was reached from the layer before it")


def _shifted(anchors: int, shift: int) -> int:
    return anchors << shift if shift >= 0 else anchors >> -shift


def _lowest(anchors: int) -> int:
    """Return only the lowest bit, which is the one that a number shares with its negative."""
    return anchors & -anchors


@cache
def _anchor_in_box(shape: str, rotation: int) -> Cell:
    """Return where the anchor is in the square box within which the rules rotate a shape."""
    columns, rows = zip(*ROTATIONS[shape][rotation], strict=True)
    return min(columns), min(rows)


@cache
def _t_corner_offsets(stride: int, rotation: int) -> list[int]:
    """Return the bits from a T's anchor to its box's corners, clockwise from the front left.

    They are for a board that has been moved one row up and one column right.
    """
    x, y = _anchor_in_box("T", rotation)
    box = (1 - y) * stride + (1 - x)
    corners = T_CORNERS[rotation:] + T_CORNERS[:rotation]
    return [box + dy * stride + dx for dx, dy in corners]


@cache
def _all_moves(grid: BitGrid, shape: str, rule: RotationRule) -> list[list[_KeyMove]]:
    """Return every move of this shape, from each of its rotations."""
    rotating = _rotating_moves(grid, shape, rule)
    return [_shifting_moves(grid, rotation) + rotating[rotation] for rotation in _ROTATIONS]


def _shifting_moves(grid: BitGrid, rotation: int) -> list[_KeyMove]:
    anywhere = grid.area(range(grid.width), range(grid.rows))
    shifts = {Word.DOWN: -grid.stride, Word.LEFT: -1, Word.RIGHT: 1}
    return [
        _KeyMove(key, rotation, rotation, [_Attempt(anywhere, shift)])
        for key, shift in shifts.items()
    ]


@cache
def _rotating_moves(grid: BitGrid, shape: str, rule: RotationRule) -> list[list[_KeyMove]]:
    """Return the moves that rotate this shape, from each of its rotations."""
    if shape == "O" or rule is RotationRule.NONE:
        directions = {}
    elif rule is RotationRule.UNKNOWN:
        directions = {Word.ROTATE: CLOCKWISE}
    else:
        directions = {Word.ROTATE: CLOCKWISE, Word.CCW: COUNTER_CLOCKWISE}

    moves: list[list[_KeyMove]] = [[], [], [], []]
    for rotation in _ROTATIONS:
        piece = Tetromino(shape, rotation, x=0, y=0)
        for key, direction in directions.items():
            attempts = _rotation_attempts(grid, piece, direction, rule)
            moves[rotation].append(_KeyMove(key, rotation, (rotation + direction) % 4, attempts))
    return moves


def _rotation_attempts(
    grid: BitGrid, piece: Tetromino, direction: int, rule: RotationRule
) -> list[_Attempt]:
    """Return what `core.rules.rotation.rotated` does to one piece, for all anchors at once."""
    new_rotation = (piece.rotation + direction) % 4
    old = grid.outlines[piece.shape][piece.rotation]
    new = grid.outlines[piece.shape][new_rotation]
    old_x, old_y = _anchor_in_box(piece.shape, piece.rotation)
    new_x, new_y = _anchor_in_box(piece.shape, new_rotation)
    margin = _margin(grid, old, rule)
    kicks = [(0, 0)]
    if rule is RotationRule.KICKS:
        kicks += kick_offsets(piece, direction)

    attempts = []
    for kick_x, kick_y in kicks:
        dx = new_x - old_x + kick_x
        dy = new_y - old_y + kick_y
        # From any other column, the shift would wrap the piece round into another row.
        first_column = max(0, margin, -dx)
        last_column = min(grid.width - old.width - margin, grid.width - new.width - dx)
        columns = range(first_column, last_column + 1)
        # The rules move down a piece that would stick out of the top, so the top rows rise less.
        rows_by_rise: dict[int, list[int]] = {}
        for y in range(grid.rows - old.height + 1):
            rise = min(dy, grid.rows - new.height - y)
            rows_by_rise.setdefault(rise, []).append(y)
        for rise, rows in rows_by_rise.items():
            attempts.append(_Attempt(grid.area(columns, rows), shift=rise * grid.stride + dx))
    return attempts


def _margin(grid: BitGrid, outline: Outline, rule: RotationRule) -> int:
    """Return how many columns a piece should keep from each wall as it rotates."""
    if rule is not RotationRule.UNKNOWN:
        return 0
    is_upright_i = outline.width == 1
    wanted = 2 if is_upright_i else 1
    possible = (grid.width - outline.width - 1) // 2
    return min(wanted, possible)
