"""Where real keys can take a piece, and which keys those are."""

from enum import Enum, auto
from functools import cache, lru_cache
from typing import NamedTuple

from tetris_suite.bots.bitboard import Form, Grid, Placement
from tetris_suite.core.rules.rotation import CLOCKWISE, COUNTER_CLOCKWISE, kick_offsets
from tetris_suite.core.rules.scoring import T_CORNERS
from tetris_suite.core.rules.shapes import ROTATIONS, Cell, Tetromino

Route = tuple[str, ...]


class RotationRule(Enum):
    """How the engine is believed to rotate pieces."""

    PLAIN = auto()
    KICKS = auto()
    UNKNOWN = auto()
    """On an engine with pivots of its own: clockwise only, in the open, and clear of the walls."""
    NONE = auto()


class _Move(NamedTuple):
    key: str
    rotation: int
    """The piece's rotation afterwards."""
    tries: list[tuple[int, int]]
    """In order: the anchors from which to try, and how many bits to shift them."""


def reachable(grid: Grid, board: int, piece: Tetromino, rule: RotationRule) -> list[Placement]:
    """Every place where it can come to rest."""
    is_free = _is_free(grid, board, piece, rule)
    if is_free and grid.profile(board) == board:
        return grid.drops(board, piece.shape)
    return _Search(grid, board, piece, rule).placements(is_free)


def route(grid: Grid, board: int, piece: Tetromino, rule: RotationRule, cells: int) -> Route | None:
    """The fewest keys that leave it to fall straight onto these cells; None if none do."""
    if _is_free(grid, board, piece, rule) and not cells & grid.profile(board):
        while not cells & grid.bottom_row:
            cells >>= grid.stride
        return _route_on_empty_board(grid, piece, rule, cells)
    return _Search(grid, board, piece, rule).route(cells)


def t_spins(grid: Grid, board: int, piece: Tetromino, rule: RotationRule) -> dict[int, str]:
    """`full` or `mini`, by the cells of each place where this T can come to rest with a spin."""
    return _Search(grid, board, piece, rule).t_spins(board, _is_free(grid, board, piece, rule))


def spin_route(
    grid: Grid, board: int, piece: Tetromino, rule: RotationRule, cells: int
) -> Route | None:
    """The fewest keys that end by rotating it into these cells."""
    return _Search(grid, board, piece, rule).route(cells, spins=True)


def _is_free(grid: Grid, board: int, piece: Tetromino, rule: RotationRule) -> bool:
    """Whether it can take any rotation to any column without meeting the stack."""
    is_known = rule is RotationRule.PLAIN or rule is RotationRule.KICKS
    return is_known and grid.stack_height(board) <= min(piece.y, grid.rows - 4)


@lru_cache(4096)
def _route_on_empty_board(
    grid: Grid, piece: Tetromino, rule: RotationRule, cells: int
) -> Route | None:
    return _Search(grid, 0, piece, rule).route(cells)


class _Search:
    """It follows all the places of a piece at once, as a set of anchors for each rotation."""

    def __init__(self, grid: Grid, board: int, piece: Tetromino, rule: RotationRule) -> None:
        self._grid = grid
        self._rule = rule
        self._forms = grid.forms[piece.shape]
        self._rotations = _rotations(grid, piece.shape, rule)
        self._fits = self._open = [form.fits(board) for form in self._forms]
        if (profile := grid.profile(board)) != board:
            self._open = [form.fits(profile) for form in self._forms]
        x, y = _corner(piece.shape, piece.rotation)
        self._start = [0] * 4
        self._start[piece.rotation] = 1 << (piece.y + y) * grid.stride + piece.x + x

    def placements(self, is_free: bool) -> list[Placement]:
        by_form: dict[Form, int] = {}
        reached = self._flood(self._open if is_free else self._start)
        for form, anchors in zip(self._forms, reached, strict=True):
            by_form[form] = by_form.get(form, 0) | anchors
        return [place for form, anchors in by_form.items() for place in form.resting(anchors)]

    def t_spins(self, board: int, is_free: bool) -> dict[int, str]:
        grid, arrived, found = self._grid, [0] * 4, {}
        for rotation, anchors in enumerate(self._flood(self._open if is_free else self._start)):
            for move in self._rotations[rotation]:
                arrived[move.rotation] |= self._moved(anchors, rotation, move)
        # One row up and one column right, so that the floor and the left wall have bits too.
        solid = (board | grid.spare_bits) << grid.stride + 1 | (2 << grid.stride) - 1
        for rotation, anchors in enumerate(arrived):
            x, y = _corner("T", rotation)
            box = (1 - y) * grid.stride + 1 - x
            a, b, c, d = (
                solid >> box + dy * grid.stride + dx
                for dx, dy in (T_CORNERS[(rotation + n) % 4] for n in range(4))
            )
            anchors &= ~(self._fits[rotation] << grid.stride)
            for kind, spun in (("full", a & b & (c | d)), ("mini", (a ^ b) & c & d)):
                for place in self._forms[rotation].resting(anchors & spun):
                    found[place.cells] = kind
        return found

    def route(self, cells: int, spins: bool = False) -> Route | None:
        goals = [self._above(cells, rotation) for rotation in range(4)]
        moves = [_shifts(self._grid, rotation) + self._rotations[rotation] for rotation in range(4)]
        layers, seen = [self._start], list(self._start)
        while any(layer := layers[-1]):
            following = [0] * 4
            for rotation, anchors in enumerate(layer):
                if not spins and (arrived := anchors & goals[rotation]):
                    return self._retrace(layers[:-1], moves, rotation, arrived & -arrived)
                for move in self._rotations[rotation] if spins else ():
                    goal = goals[move.rotation] & -goals[move.rotation]
                    for _, shift in move.tries:
                        source = anchors & _shifted(goal, -shift)
                        if source and self._moved(source, rotation, move) == goal:
                            return *self._retrace(layers[:-1], moves, rotation, source), move.key
                for move in moves[rotation] if anchors else ():
                    new = self._moved(anchors, rotation, move) & ~seen[move.rotation]
                    following[move.rotation] |= new
                    seen[move.rotation] |= new
            layers.append(following)
        return None

    def _flood(self, start: list[int]) -> list[int]:
        stride, reached = self._grid.stride, list(start)
        pending = {rotation for rotation in range(4) if reached[rotation]}
        while pending and reached != self._fits:
            rotation = pending.pop()
            anchors, before = reached[rotation], 0
            while anchors != before:
                before = anchors
                anchors |= (anchors << 1 | anchors >> 1 | anchors >> stride) & self._fits[rotation]
            reached[rotation] = anchors
            for move in self._rotations[rotation]:
                if new := self._moved(anchors, rotation, move) & ~reached[move.rotation]:
                    reached[move.rotation] |= new
                    pending.add(move.rotation)
        return reached

    def _moved(self, anchors: int, rotation: int, move: _Move) -> int:
        fits = self._fits[move.rotation]
        if move.rotation != rotation and self._rule is RotationRule.UNKNOWN:
            anchors, fits = anchors & self._open[rotation], self._open[move.rotation]
        moved = 0
        for sources, shift in move.tries:
            fitting = anchors & sources & _shifted(fits, -shift)
            moved |= _shifted(fitting, shift)
            anchors ^= fitting
        return moved

    def _above(self, cells: int, rotation: int) -> int:
        """The anchors from which the piece falls onto these cells."""
        form = self._forms[rotation]
        index = cells.bit_length() - form.cells.bit_length()
        anchor = 1 << index if index >= 0 and form.cells << index == cells else 0
        anchors = 0
        while anchor & self._fits[rotation]:
            anchors |= anchor
            anchor <<= self._grid.stride
        return anchors

    def _retrace(
        self, layers: list[list[int]], moves: list[list[_Move]], rotation: int, anchor: int
    ) -> Route:
        """Works backwards, preferring DOWN and then shifts, so that rotations come first."""
        keys = []
        for layer in reversed(layers):
            key, rotation, anchor = next(
                (move.key, earlier, source)
                for earlier in (rotation, (rotation - 1) % 4, (rotation + 1) % 4)
                for move in moves[earlier]
                if move.rotation == rotation
                for _, shift in move.tries
                if (source := layer[earlier] & _shifted(anchor, -shift))
                and self._moved(source, earlier, move) == anchor
            )
            keys.append(key)
        return tuple(reversed(keys))


def _shifted(anchors: int, shift: int) -> int:
    return anchors << shift if shift >= 0 else anchors >> -shift


@cache
def _corner(shape: str, rotation: int) -> Cell:
    """The anchor's place in the shape's box."""
    columns, rows = zip(*ROTATIONS[shape][rotation], strict=True)
    return min(columns), min(rows)


@cache
def _shifts(grid: Grid, rotation: int) -> list[_Move]:
    anywhere = grid.area(range(grid.width), range(grid.rows))
    steps = {"DOWN": -grid.stride, "LEFT": -1, "RIGHT": 1}
    return [_Move(key, rotation, [(anywhere, shift)]) for key, shift in steps.items()]


@cache
def _rotations(grid: Grid, shape: str, rule: RotationRule) -> list[list[_Move]]:
    """The rotation moves from each rotation."""
    keys = {"ROTATE": CLOCKWISE, "CCW": COUNTER_CLOCKWISE}
    if shape == "O" or rule is RotationRule.NONE:
        keys = {}
    elif rule is RotationRule.UNKNOWN:
        del keys["CCW"]
    return [
        [
            _Move(
                key, (rotation + way) % 4, _tries(grid, Tetromino(shape, rotation, 0, 0), way, rule)
            )
            for key, way in keys.items()
        ]
        for rotation in range(4)
    ]


def _tries(
    grid: Grid, piece: Tetromino, direction: int, rule: RotationRule
) -> list[tuple[int, int]]:
    """What `rotation.rotated` does to one piece, for every anchor."""
    shape, rotation, new_rotation = piece.shape, piece.rotation, (piece.rotation + direction) % 4
    old, new = grid.forms[shape][rotation], grid.forms[shape][new_rotation]
    (old_x, old_y), (new_x, new_y) = _corner(shape, rotation), _corner(shape, new_rotation)
    margin = 0
    if rule is RotationRule.UNKNOWN:
        margin = min(2 if old.width == 1 else 1, (grid.width - old.width - 1) // 2)
    kicks = kick_offsets(piece, direction) if rule is RotationRule.KICKS else []
    tries = []
    for kick_x, kick_y in [(0, 0), *kicks]:
        dx, dy = new_x - old_x + kick_x, new_y - old_y + kick_y
        last = min(grid.width - old.width - margin, grid.width - new.width - dx)
        columns = range(max(0, margin, -dx), last + 1)
        rows_by_rise: dict[int, list[int]] = {}
        for y in range(grid.rows - old.height + 1):
            rows_by_rise.setdefault(min(dy, grid.rows - new.height - y), []).append(y)
        for rise, rows in rows_by_rise.items():
            tries.append((grid.area(columns, rows), rise * grid.stride + dx))
    return tries
