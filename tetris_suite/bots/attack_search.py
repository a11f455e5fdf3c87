"""Search through the preview and the hold for the line of play that attacks best.

This is a beam search. A *position* is the board after some pieces, with all else that bears on what
can follow. The search makes every position that the first piece can lead to. Then, for each further
piece that it knows, it takes the best positions so far, and makes all that can follow from those.
The first move on the way to the best final position is the one to play.

A position's rating has two parts. Its *reward* is for what happened on the way, above all for the
rows of attack that were sent. The rest is for how it stands now: `attack_rating` rates the board,
and a held T or I and a back-to-back streak add to that.

The search stops after a number of positions, and not after a time, so that it finds the same move
on any machine. If it knows only one or two pieces and has effort left, it guesses one more: it
rates its best few positions by the mean over the seven shapes that may come.

With other weights, and less reward for attacking, the same search digs, and judges a person's play.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from operator import attrgetter
from typing import NamedTuple

from tetris_suite.bots.attack_rating import AttackWeights, board_rater
from tetris_suite.bots.bitboard import Placement
from tetris_suite.bots.rating import LOSS
from tetris_suite.bots.reach import KNOWN_RULES, is_above_stack, t_spins
from tetris_suite.bots.situation import Situation
from tetris_suite.bots.strategy import Destination, Streaks, known_preview
from tetris_suite.client import View
from tetris_suite.core.protocol.enums import Spin
from tetris_suite.core.rules.scoring import TETRIS, Award, attack_of
from tetris_suite.core.rules.shapes import SHAPES, Tetromino

_PER_ROW_OF_ATTACK = 100.0
_DISCOUNT = 0.98
"""A piece's reward counts this much of the one before, or a clear could be put off for ever."""
_SHORT_QUEUE = 2
_POSITIONS_A_GUESS = 300
"""Trying all seven shapes after one position makes about this many more."""
_MOST_LINES_OF_A_MINI_SPIN = 2

_by_rating = attrgetter("rating")


class KnownPieces(NamedTuple):
    """The known pieces are the shapes that a search can plan with."""

    queue: tuple[str, ...]
    """The queue is the falling shape, and then the preview."""
    held: str | None
    has_hold: bool
    may_hold_now: bool

    @classmethod
    def in_view(cls, view: View, previews: int) -> "KnownPieces":
        """Take the pieces that a view shows, with no more than this many from its preview."""
        assert view.piece
        assert view.piece.shape
        return cls(
            queue=(view.piece.shape, *known_preview(view)[:previews]),
            held=view.held.shape if view.held else None,
            has_hold=view.held is not None,
            may_hold_now=view.held is not None and view.held.ready,
        )


class RatedMove(NamedTuple):
    """A move's rating is that of the best position to which it leads."""

    move: Destination
    rating: float
    ends_in_big_clear: bool
    """The last clear on the way there is four lines or a T-spin."""


# The next three classes are made by the thousand. They have slots, are not frozen, and take their
# arguments by position in the inner loop, because that is quickest.


@dataclass(slots=True)
class _PieceChoice:
    """A choice is which piece to place next: the one that falls, or the one that HOLD gives."""

    shape: str
    holds: bool
    held_after: str | None
    taken_after: int


@dataclass(slots=True)
class _PlayState:
    """A state is what a position has besides its board. Many positions share one."""

    reward: float
    held: str | None
    taken: int
    """This many shapes have been taken from the queue."""
    combo: int
    back_to_back: bool
    garbage: int
    """This many rows are waiting to enter the board, and no attack has cancelled them."""


@dataclass(slots=True)
class _SearchPosition:
    """A position is where one line of play leads."""

    rating: float
    board: int
    profile: int
    state: _PlayState
    first_move: Destination | None
    """This is None only at the start, before any move."""

    @property
    def is_lost(self) -> bool:
        return self.rating < LOSS / 2

    @property
    def identity(self) -> object:
        """The same moves can follow from positions that agree in this."""
        return self.board, self.state.held, self.state.taken


class _ClearValue(NamedTuple):
    """A line clear's value is the rows that it sends, and what it is worth besides."""

    attack: int
    bonus: float
    is_difficult: bool
    """The clear is four lines or a T-spin, and so keeps a back-to-back streak going."""


class AttackSearch:
    """A search finds the best move in one situation.

    `has_bonuses` says whether T-spins, streaks and perfect clears add to an attack.
    """

    def __init__(
        self,
        situation: Situation,
        weights: AttackWeights,
        has_bonuses: bool,
        per_row_of_attack: float = _PER_ROW_OF_ATTACK,
    ) -> None:
        self._per_row_of_attack = per_row_of_attack
        self._situation = situation
        self._grid = situation.grid
        self._weights = weights
        self._has_bonuses = has_bonuses
        self._has_spins = has_bonuses and situation.rule in KNOWN_RULES
        self._rate = board_rater(self._grid, weights, self._has_spins)
        self._fatal = self._grid.fatal
        for piece in situation.spawns.values():
            self._fatal |= self._grid.board(piece.cells)

    def best(
        self, pieces: KnownPieces, streaks: Streaks, incoming: int, effort: int
    ) -> Destination:
        """Return the best first move that is found by rating about `effort` positions."""
        beam = self._first_positions(pieces, streaks, incoming)
        return self._best_from(beam, pieces, effort).move

    def best_among(
        self,
        is_allowed: Callable[[Destination], bool],
        pieces: KnownPieces,
        incoming: int,
        effort: int,
    ) -> RatedMove | None:
        """Return the best of the first moves that are allowed, or None if there is no such move."""
        beam = self._first_positions(pieces, Streaks(), incoming)
        beam = [one for one in beam if one.first_move and is_allowed(one.first_move)]
        return self._best_from(beam, pieces, effort) if beam else None

    def _best_from(
        self, beam: list[_SearchPosition], pieces: KnownPieces, effort: int
    ) -> RatedMove:
        """Search on from the positions that the first piece makes."""
        effort -= len(beam)
        for depth in range(1, len(pieces.queue)):
            share = effort // (len(pieces.queue) - depth)
            discount = _DISCOUNT**depth
            following = self._deepen(beam, pieces, share, discount, avoids_holes=True)
            if not following:
                following = self._deepen(beam, pieces, share, discount, avoids_holes=False)
            effort -= len(following)
            if following:
                beam = following

        guesses = effort // _POSITIONS_A_GUESS
        if len(pieces.queue) <= _SHORT_QUEUE and guesses > 1:
            best = self._best_on_average(beam, pieces, guesses)
        else:
            best = max(beam, key=_by_rating)
        assert best.first_move
        return RatedMove(best.first_move, best.rating, best.state.back_to_back)

    def _first_positions(
        self, pieces: KnownPieces, streaks: Streaks, incoming: int
    ) -> list[_SearchPosition]:
        """Return every position that the first move can make."""
        state = _PlayState(
            reward=0.0,
            held=pieces.held,
            taken=0,
            combo=streaks.combo,
            back_to_back=streaks.back_to_back,
            garbage=min(incoming, self._grid.rows),
        )
        board = self._situation.board
        profile = self._grid.profile(board)
        start = _SearchPosition(
            rating=0.0, board=board, profile=profile, state=state, first_move=None
        )
        return self._following(start, pieces, discount=1, avoids_holes=False)

    def _deepen(
        self,
        beam: list[_SearchPosition],
        pieces: KnownPieces,
        effort: int,
        discount: float,
        avoids_holes: bool,
    ) -> list[_SearchPosition]:
        """Return about `effort` positions that one more piece makes from the best of the beam."""
        following: list[_SearchPosition] = []
        seen = set()
        for position in sorted(beam, key=_by_rating, reverse=True):
            if len(following) >= effort or position.is_lost:
                break
            identity = position.identity
            if identity not in seen:
                seen.add(identity)
                following += self._following(position, pieces, discount, avoids_holes)
        return following

    def _best_on_average(
        self, beam: list[_SearchPosition], pieces: KnownPieces, count: int
    ) -> _SearchPosition:
        """Of the best `count` positions, return the one that is best after an unknown piece."""
        best_first = sorted(beam, key=_by_rating, reverse=True)
        # Of positions that are the same, a better one comes later here, and replaces a worse one.
        best_of_each = {position.identity: position for position in reversed(best_first)}
        candidates = sorted(best_of_each.values(), key=_by_rating, reverse=True)[:count]
        rated = [replace(one, rating=self._mean_after_one_more(one, pieces)) for one in candidates]
        return max(rated, key=_by_rating)

    def _mean_after_one_more(self, position: _SearchPosition, pieces: KnownPieces) -> float:
        if position.is_lost:
            return position.rating
        taken = pieces.queue[: position.state.taken]
        discount = _DISCOUNT ** len(pieces.queue)
        # The search leaves out moves that make a hole, but any shape could be placed that way.
        with_a_hole = position.rating + self._weights.holes + self._weights.rows_with_holes
        total = 0.0
        for shape in SHAPES:
            guessed = pieces._replace(queue=(*taken, shape))
            ratings = map(
                _by_rating, self._following(position, guessed, discount, avoids_holes=True)
            )
            total += max([with_a_hole, *ratings])
        return total / len(SHAPES)

    def _following(
        self, position: _SearchPosition, pieces: KnownPieces, discount: float, avoids_holes: bool
    ) -> list[_SearchPosition]:
        """Return the positions that one more piece can make, with or without a hold.

        With `avoids_holes`, a new hole is tried only if it is part of a T-slot.
        """
        following = []
        for choice in _choices(position, pieces):
            following += self._after_placing(position, choice, discount, avoids_holes)
        return following

    def _after_placing(
        self, position: _SearchPosition, choice: _PieceChoice, discount: float, avoids_holes: bool
    ) -> list[_SearchPosition]:
        """Return the positions that this piece can make. The loop here is the bot's hottest."""
        state = self._state_without_clear(position.state, choice, discount)
        for_state = self._rating_of_state(state)
        fatal = self._fatal_under(state.garbage)
        places, spins = self._places(position, choice)

        board = position.board
        profile = position.profile
        holes = profile ^ board
        move = position.first_move
        is_first_move = move is None
        left_column = self._grid.left_column
        spare_bits = self._grid.spare_bits
        rate = self._rate

        found = []
        for place in places:
            if is_first_move:
                move = Destination(choice.shape, place.cells, choice.holds, place.cells in spins)
            after = board | place.cells
            if (after + left_column) & spare_bits:
                spin = spins.get(place.cells)
                found.append(self._after_clear(position, choice, discount, after, spin, move))
                continue
            new_profile = profile | place.beneath
            needs_slot = avoids_holes and (new_profile ^ after) > holes
            rating = rate(after, new_profile, state.garbage, needs_slot)
            if rating is None:
                continue
            if after & fatal:
                rating += for_state + LOSS
            else:
                rating += for_state
            found.append(_SearchPosition(rating, after, new_profile, state, move))
        return found

    def _state_without_clear(
        self, before: _PlayState, choice: _PieceChoice, discount: float
    ) -> _PlayState:
        reward = before.reward
        if choice.shape == "T":
            reward += discount * self._weights.wasted_t
        return _PlayState(
            reward=reward,
            held=choice.held_after,
            taken=choice.taken_after,
            combo=0,
            back_to_back=before.back_to_back,
            garbage=before.garbage,
        )

    def _after_clear(
        self,
        position: _SearchPosition,
        choice: _PieceChoice,
        discount: float,
        locked: int,
        spin: Spin | None,
        first_move: Destination | None,
    ) -> _SearchPosition:
        """Return the position after a piece that clears lines. `locked` still has those lines."""
        grid = self._grid
        before = position.state
        full_rows = grid.full_rows(locked)
        board = grid.without_rows(locked, full_rows)
        profile = grid.profile(board)
        clear = _clear_value(
            self._weights,
            self._has_bonuses,
            full_rows.bit_count(),
            spin,
            before.combo,
            before.back_to_back,
            is_perfect=not board,
        )
        earned = self._per_row_of_attack * clear.attack + clear.bonus
        if choice.shape == "T" and not spin:
            earned += self._weights.wasted_t
        state = _PlayState(
            reward=before.reward + discount * earned,
            held=choice.held_after,
            taken=choice.taken_after,
            combo=before.combo + 1,
            back_to_back=clear.is_difficult,
            garbage=max(0, before.garbage - clear.attack),
        )

        needs_slot = False
        for_board = self._rate(board, profile, state.garbage, needs_slot)
        assert for_board is not None
        # No garbage enters after a clear, so none can push this board up.
        if board & self._fatal:
            for_board += LOSS
        rating = self._rating_of_state(state) + for_board
        return _SearchPosition(rating, board, profile, state, first_move)

    def _rating_of_state(self, state: _PlayState) -> float:
        """Return the part of a position's rating that does not depend on its board."""
        rating = state.reward
        if state.held == "T":
            rating += self._weights.held_t
        elif state.held == "I":
            rating += self._weights.held_i
        if state.back_to_back:
            rating += self._weights.back_to_back
        return rating

    def _fatal_under(self, garbage: int) -> int:
        """Return the cells that lose the game once this many rows of garbage push them up."""
        fatal = self._fatal
        for _ in range(garbage):
            fatal |= fatal >> self._grid.stride
        return fatal

    def _places(
        self, position: _SearchPosition, choice: _PieceChoice
    ) -> tuple[Sequence[Placement], dict[int, Spin]]:
        """Return where the piece can go, and the kind of each T-spin by its cells."""
        grid = self._grid
        situation = self._situation
        is_first_move = position.first_move is None
        if is_first_move and not choice.holds:
            assert situation.piece
            return situation.placements(), self._spins(position, situation.piece)

        piece = situation.spawns[choice.shape]
        if not is_first_move and self._can_only_drop(position, piece):
            return grid.drops_on_profile(position.profile, choice.shape), {}
        places = situation.placements_from_spawn(position.board, choice.shape)
        if not places:
            return [], {}
        return places, self._spins(position, piece)

    def _can_only_drop(self, position: _SearchPosition, piece: Tetromino) -> bool:
        """Say whether straight drops are all there is, which saves a search through the keys."""
        if not is_above_stack(self._grid, position.board, piece):
            return False
        holes = position.profile ^ position.board
        if not holes or not self._situation.may_slide:
            return True
        sky = ~(position.profile | self._grid.spare_bits)
        return not holes & ((sky << 1) | (sky >> 1))

    def _spins(self, position: _SearchPosition, piece: Tetromino) -> dict[int, Spin]:
        has_holes = position.profile != position.board
        if self._has_spins and piece.shape == "T" and has_holes:
            return t_spins(self._grid, position.board, piece, self._situation.rule)
        return {}


def _choices(position: _SearchPosition, pieces: KnownPieces) -> Iterator[_PieceChoice]:
    """Yield the one or two pieces that can be placed next."""
    queue = pieces.queue
    held = position.state.held
    taken = position.state.taken
    if taken == len(queue):
        # The first hold took an extra shape from the queue, so only the held one is left.
        if held:
            yield _PieceChoice(held, holds=True, held_after=None, taken_after=taken)
        return

    falling = queue[taken]
    yield _PieceChoice(falling, holds=False, held_after=held, taken_after=taken + 1)

    may_hold = pieces.has_hold if position.first_move else pieces.may_hold_now
    if not may_hold or held == falling:
        return
    if held:
        yield _PieceChoice(held, holds=True, held_after=falling, taken_after=taken + 1)
    elif taken + 1 < len(queue):
        yield _PieceChoice(queue[taken + 1], holds=True, held_after=falling, taken_after=taken + 2)


@cache
def _clear_value(
    weights: AttackWeights,
    has_bonuses: bool,
    lines: int,
    spin: Spin | None,
    combo: int,
    back_to_back: bool,
    is_perfect: bool,
) -> _ClearValue:
    """Return the value of a clear. `combo` and `back_to_back` are the streaks before it."""
    is_difficult = lines == TETRIS or bool(spin)
    award = Award()
    if has_bonuses:
        award = Award(
            spin=spin,
            streak=combo + 1,
            back_to_back=is_difficult and back_to_back,
            perfect=is_perfect,
        )
    if spin == Spin.MINI:
        attack = attack_of(min(lines, _MOST_LINES_OF_A_MINI_SPIN), award)
    else:
        attack = attack_of(lines, award)

    if not is_difficult:
        bonus = weights.plain_clear + weights.plain_lines * lines
    elif lines == TETRIS:
        bonus = weights.four_lines
    elif lines == 1:
        bonus = weights.spin_single
    else:
        bonus = 0.0
    return _ClearValue(attack, bonus, is_difficult)
