"""A beam search over the preview and the hold. Its effort is a count of positions, not a time."""

from collections.abc import Iterator, Sequence
from functools import cache
from operator import itemgetter
from typing import NamedTuple

from tetris_suite.bots.attack_rating import Weights, board_rater
from tetris_suite.bots.bitboard import Placement, without_rows
from tetris_suite.bots.rating import LOSS
from tetris_suite.bots.reach import RotationRule, reachable, t_spins
from tetris_suite.bots.situation import Situation
from tetris_suite.bots.strategy import Streaks, Target
from tetris_suite.core.rules.attack import attack_of
from tetris_suite.core.rules.scoring import Award
from tetris_suite.core.rules.shapes import SHAPES, Tetromino

_ROW_OF_ATTACK = 100
_SHORT_QUEUE, _COST_OF_A_GUESS = 2, 300
"""With so few pieces known, the effort that is left goes on guessing one more."""
_LATER = 0.98
"""Each piece's reward counts this much of the one before, or a clear could be put off for ever."""


class Pieces(NamedTuple):
    queue: tuple[str, ...]
    """The falling shape, and then the preview."""
    held: str | None
    has_hold: bool
    may_hold_now: bool


# A position: its rating, the rewards so far, the board, its profile, the held shape, the place in
# the queue, the combo, back to back, the garbage that waits or has entered, and the first move.
# It is a plain tuple, as thousands are made for each piece.
_Position = tuple[float, float, int, int, str | None, int, int, bool, int, Target | None]


class AttackSearch:
    def __init__(self, situation: Situation, weights: Weights, is_modern: bool) -> None:
        self._situation, self._weights, self._is_modern = situation, weights, is_modern
        self._grid = grid = situation.grid
        self._has_spins = is_modern and situation.rule in (RotationRule.KICKS, RotationRule.PLAIN)
        self._rate = board_rater(grid, weights, self._has_spins)
        self._left = grid.area(range(1), range(grid.rows))
        spawns = [cell for piece in situation.spawns.values() for cell in piece.cells]
        self._fatal = grid.fatal | grid.board(spawns)

    def best(self, pieces: Pieces, streaks: Streaks, incoming: int, effort: int) -> Target:
        """It rates about `effort` positions."""
        board, garbage = self._situation.board, min(incoming, self._grid.rows)
        start: _Position = (
            *(0.0, 0.0, board, self._grid.profile(board), pieces.held, 0),
            *(streaks.combo, streaks.back_to_back, garbage, None),
        )
        beam = self._after(start, pieces, 1)
        effort -= len(beam)
        for depth in range(1, len(pieces.queue)):
            beam.sort(key=itemgetter(0), reverse=True)
            following: list[_Position] = []
            seen = set()
            share = effort // (len(pieces.queue) - depth)
            for position in beam:
                if len(following) >= share or position[0] < LOSS / 2:
                    break
                if (same := position[2:6]) not in seen:
                    seen.add(same)
                    following += self._after(position, pieces, _LATER**depth)
            effort -= len(following)
            beam = following or beam
        beam.sort(key=itemgetter(0), reverse=True)
        best = beam[0]
        if len(pieces.queue) <= _SHORT_QUEUE and effort >= 2 * _COST_OF_A_GUESS:
            distinct = {position[2:6]: position for position in reversed(beam)}.values()
            few = sorted(distinct, key=itemgetter(0), reverse=True)[: effort // _COST_OF_A_GUESS]
            best = max(few, key=lambda position: self._on_average(position, pieces))
        assert best[-1]
        return best[-1]

    def _on_average(self, position: _Position, pieces: Pieces) -> float:
        """Over the seven shapes that may come next."""
        if position[0] < LOSS / 2:
            return position[0]
        known, worth = pieces.queue[: position[5]], _LATER ** len(pieces.queue)
        with_a_hole = position[0] + self._weights.holes + self._weights.rows_with_holes
        total = 0.0
        for shape in SHAPES:
            following = self._after(position, pieces._replace(queue=(*known, shape)), worth)
            total += max([with_a_hole, *(each[0] for each in following)])
        return total / len(SHAPES)

    def _after(self, position: _Position, pieces: Pieces, worth: float) -> list[_Position]:
        """The positions that one more piece can make."""
        _, before, board, profile, held, at, combo, back_to_back, garbage, first = position
        grid, weights, rate, left = self._grid, self._weights, self._rate, self._left
        stride, spare = grid.stride, grid.spare_bits
        fatal = self._fatal
        for _ in range(garbage):
            fatal |= fatal >> stride
        holes = profile ^ board
        found: list[_Position] = []
        for shape, new_held, new_at, holds in _choices(pieces, held, at, first is None):
            in_hand = weights.held_t * (new_held == "T") + weights.held_i * (new_held == "I")
            wasted = weights.wasted_t * (shape == "T")
            quiet = before + worth * wasted
            base = quiet + in_hand + weights.back_to_back * back_to_back
            piece = None if first or holds else self._situation.piece
            places, spins = self._places(board, profile, shape, piece, first is None)
            for place in places:
                cells = place.cells
                after = board | cells
                spin = spins.get(cells) if spins else None
                move = first or Target(shape, cells, holds, bool(spin))
                if not (complete := (after + left) & spare):
                    new_profile = profile | place.beneath
                    # Past the first piece, a new hole is tried only for the sake of a T-slot.
                    makes_hole = bool(first) and new_profile ^ after > holes
                    if (rating := rate(after, new_profile, garbage, makes_hole)) is not None:
                        rating += base + LOSS if after & fatal else base
                        state = new_held, new_at, 0, back_to_back, garbage, move
                        found.append((rating, quiet, after, new_profile, *state))
                    continue
                after = without_rows(after, complete, stride)
                new_profile = grid.profile(after)
                attack, bonus, is_difficult = _clear(
                    weights,
                    self._is_modern,
                    complete.bit_count(),
                    spin,
                    combo,
                    back_to_back,
                    not after,
                )
                reward = before + worth * (_ROW_OF_ATTACK * attack + bonus + wasted * (not spin))
                left_over = max(0, garbage - attack)
                rating = reward + in_hand + weights.back_to_back * is_difficult
                rating += (rate(after, new_profile, left_over, False) or 0) + LOSS * bool(
                    after & self._fatal
                )
                state = new_held, new_at, combo + 1, is_difficult, left_over, move
                found.append((rating, reward, after, new_profile, *state))
        return found

    def _places(
        self, board: int, profile: int, shape: str, piece: Tetromino | None, is_first: bool
    ) -> tuple[Sequence[Placement], dict[int, str]]:
        """With the kind of each T-spin, by its cells. `piece` is given if it is falling already."""
        grid, situation = self._grid, self._situation
        if piece:
            places = situation.placements()
        else:
            piece, holes = situation.spawns[shape], profile ^ board
            has_overhang = holes and holes & ((sky := ~(profile | grid.spare_bits)) << 1 | sky >> 1)
            is_low = grid.stack_height(board) <= min(piece.y, grid.rows - 4)
            if not is_first and is_low and not (has_overhang and situation.may_slide):
                return grid.drops_on(profile, shape), {}
            if grid.board(piece.cells) & board:
                return [], {}
            places = reachable(grid, board, piece, situation.rule)
        spins = self._has_spins and shape == "T" and profile != board
        return places, t_spins(grid, board, piece, situation.rule) if spins else {}


def _choices(
    pieces: Pieces, held: str | None, at: int, is_first: bool
) -> Iterator[tuple[str, str | None, int, bool]]:
    """The shape to place, what is held then, the next place in the queue, and whether it holds."""
    queue = pieces.queue
    if at == len(queue):  # A first hold took one more from the queue.
        if held:
            yield held, None, at, True
        return
    yield queue[at], held, at + 1, False
    if not (pieces.may_hold_now if is_first else pieces.has_hold):
        return
    if held and held != queue[at]:
        yield held, queue[at], at + 1, True
    elif not held and at + 1 < len(queue):
        yield queue[at + 1], queue[at], at + 2, True


@cache
def _clear(
    weights: Weights,
    is_modern: bool,
    lines: int,
    spin: str | None,
    combo: int,
    back_to_back: bool,
    is_perfect: bool,
) -> tuple[int, float, bool]:
    """Its attack, what it is worth besides, and whether it keeps back to back."""
    is_difficult = lines == 4 or bool(spin)
    award = Award(0, spin, combo + 1, is_difficult and back_to_back, is_perfect)
    attack = attack_of(min(lines, 2) if spin == "mini" else lines, award if is_modern else Award())
    if not is_difficult:
        return attack, weights.plain_clear + weights.plain_lines * lines, False
    return attack, weights.four_lines * (lines == 4) + weights.spin_single * (lines == 1), True
