"""Where real keys can take a piece, and which keys those are."""

from enum import Enum, auto
from functools import cache, lru_cache
from typing import NamedTuple

from tetris_suite.bots.bitboard import Form, Grid, Placement
from tetris_suite.rules.rotation import ANTICLOCKWISE, CLOCKWISE, kick_offsets
from tetris_suite.rules.shapes import TURNS, Cell, Piece

Route = tuple[str, ...]


class Turning(Enum):
    PLAIN = auto()
    KICKS = auto()
    UNKNOWN = auto()
    """On an engine with pivots of its own: clockwise only, in the open, and clear of the walls."""
    NONE = auto()


class _Move(NamedTuple):
    key: str
    turn: int
    """The piece's turn afterwards."""
    tries: list[tuple[int, int]]
    """In order: the anchors from which to try, and how many bits to shift them."""


def reachable(grid: Grid, board: int, piece: Piece, turning: Turning) -> list[Placement]:
    """Every place where it can come to rest."""
    is_free = _is_free(grid, board, piece, turning)
    if is_free and grid.profile(board) == board:
        return grid.drops(board, piece.shape)
    return _Search(grid, board, piece, turning).placements(is_free)


def route(grid: Grid, board: int, piece: Piece, turning: Turning, cells: int) -> Route | None:
    """The fewest keys that leave it to fall straight onto these cells; None if none do."""
    if _is_free(grid, board, piece, turning) and not cells & grid.profile(board):
        while not cells & grid.bottom_row:
            cells >>= grid.stride
        return _route_on_empty_board(grid, piece, turning, cells)
    return _Search(grid, board, piece, turning).route(cells)


def _is_free(grid: Grid, board: int, piece: Piece, turning: Turning) -> bool:
    """Whether it can take any turn to any column without meeting the stack."""
    is_known = turning is Turning.PLAIN or turning is Turning.KICKS
    return is_known and grid.stack_height(board) <= min(piece.y, grid.rows - 4)


@lru_cache(4096)
def _route_on_empty_board(grid: Grid, piece: Piece, turning: Turning, cells: int) -> Route | None:
    return _Search(grid, 0, piece, turning).route(cells)


class _Search:
    """It follows all the places of a piece at once, as a set of anchors for each turn."""

    def __init__(self, grid: Grid, board: int, piece: Piece, turning: Turning) -> None:
        self._grid = grid
        self._turning = turning
        self._forms = grid.forms[piece.shape]
        self._turns = _turns(grid, piece.shape, turning)
        self._fits = self._open = [form.fits(board) for form in self._forms]
        if (profile := grid.profile(board)) != board:
            self._open = [form.fits(profile) for form in self._forms]
        x, y = _corner(piece.shape, piece.turn)
        self._start = [0] * 4
        self._start[piece.turn] = 1 << (piece.y + y) * grid.stride + piece.x + x

    def placements(self, is_free: bool) -> list[Placement]:
        by_form: dict[Form, int] = {}
        reached = self._flood(self._open if is_free else self._start)
        for form, anchors in zip(self._forms, reached, strict=True):
            by_form[form] = by_form.get(form, 0) | anchors
        return [place for form, anchors in by_form.items() for place in form.resting(anchors)]

    def route(self, cells: int) -> Route | None:
        goals = [self._above(cells, turn) for turn in range(4)]
        moves = [_shifts(self._grid, turn) + self._turns[turn] for turn in range(4)]
        layers, seen = [self._start], list(self._start)
        while any(layer := layers[-1]):
            following = [0] * 4
            for turn, anchors in enumerate(layer):
                if arrived := anchors & goals[turn]:
                    return self._retrace(layers[:-1], moves, turn, arrived & -arrived)
                for move in moves[turn] if anchors else ():
                    new = self._moved(anchors, turn, move) & ~seen[move.turn]
                    following[move.turn] |= new
                    seen[move.turn] |= new
            layers.append(following)
        return None

    def _flood(self, start: list[int]) -> list[int]:
        stride, reached = self._grid.stride, list(start)
        pending = {turn for turn in range(4) if reached[turn]}
        while pending and reached != self._fits:
            turn = pending.pop()
            anchors, before = reached[turn], 0
            while anchors != before:
                before = anchors
                anchors |= (anchors << 1 | anchors >> 1 | anchors >> stride) & self._fits[turn]
            reached[turn] = anchors
            for move in self._turns[turn]:
                if new := self._moved(anchors, turn, move) & ~reached[move.turn]:
                    reached[move.turn] |= new
                    pending.add(move.turn)
        return reached

    def _moved(self, anchors: int, turn: int, move: _Move) -> int:
        fits = self._fits[move.turn]
        if move.turn != turn and self._turning is Turning.UNKNOWN:
            anchors, fits = anchors & self._open[turn], self._open[move.turn]
        moved = 0
        for sources, shift in move.tries:
            fitting = anchors & sources & _shifted(fits, -shift)
            moved |= _shifted(fitting, shift)
            anchors ^= fitting
        return moved

    def _above(self, cells: int, turn: int) -> int:
        """The anchors from which the piece falls onto these cells."""
        form = self._forms[turn]
        index = cells.bit_length() - form.cells.bit_length()
        anchor = 1 << index if index >= 0 and form.cells << index == cells else 0
        anchors = 0
        while anchor & self._fits[turn]:
            anchors |= anchor
            anchor <<= self._grid.stride
        return anchors

    def _retrace(
        self, layers: list[list[int]], moves: list[list[_Move]], turn: int, anchor: int
    ) -> Route:
        """Going backwards, it prefers DOWN and then shifts: so turns come first, and DOWN last."""
        keys = []
        for layer in reversed(layers):
            key, turn, anchor = next(
                (move.key, earlier, source)
                for earlier in (turn, (turn - 1) % 4, (turn + 1) % 4)
                for move in moves[earlier]
                if move.turn == turn
                for _, shift in move.tries
                if (source := layer[earlier] & _shifted(anchor, -shift))
                and self._moved(source, earlier, move) == anchor
            )
            keys.append(key)
        return tuple(reversed(keys))


def _shifted(anchors: int, shift: int) -> int:
    return anchors << shift if shift >= 0 else anchors >> -shift


@cache
def _corner(shape: str, turn: int) -> Cell:
    """The anchor's place in the shape's box."""
    columns, rows = zip(*TURNS[shape][turn], strict=True)
    return min(columns), min(rows)


@cache
def _shifts(grid: Grid, turn: int) -> list[_Move]:
    anywhere = grid.area(range(grid.width), range(grid.rows))
    steps = {"DOWN": -grid.stride, "LEFT": -1, "RIGHT": 1}
    return [_Move(key, turn, [(anywhere, shift)]) for key, shift in steps.items()]


@cache
def _turns(grid: Grid, shape: str, turning: Turning) -> list[list[_Move]]:
    """The turning moves from each turn."""
    keys = {"ROTATE": CLOCKWISE, "CCW": ANTICLOCKWISE}
    if shape == "O" or turning is Turning.NONE:
        keys = {}
    elif turning is Turning.UNKNOWN:
        del keys["CCW"]
    return [
        [
            _Move(key, (turn + way) % 4, _tries(grid, Piece(shape, turn, 0, 0), way, turning))
            for key, way in keys.items()
        ]
        for turn in range(4)
    ]


def _tries(grid: Grid, piece: Piece, direction: int, turning: Turning) -> list[tuple[int, int]]:
    """What `rotation.turned` does to one piece, for every anchor."""
    shape, turn, new_turn = piece.shape, piece.turn, (piece.turn + direction) % 4
    old, new = grid.forms[shape][turn], grid.forms[shape][new_turn]
    (old_x, old_y), (new_x, new_y) = _corner(shape, turn), _corner(shape, new_turn)
    margin = 0
    if turning is Turning.UNKNOWN:
        margin = min(2 if old.width == 1 else 1, (grid.width - old.width - 1) // 2)
    kicks = kick_offsets(piece, direction) if turning is Turning.KICKS else []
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
