"""The reference model: every state that the rules allow an engine to be in.

Why not play the same game beside the engine, and compare the boards? Because we cannot know which
game that is. An engine does not say which of our words it has read, so a board that comes after
LEFT may be from before it. A piece that moves down may have obeyed DOWN, or gravity. And the quiz
leaves much open: where a piece spawns, what it rotates about, and whether it is kicked off a wall.

So the model keeps a set of states. When a board comes, `Model.see` does two things:

1. It grows the set, by all that may have happened since the last board: the engine read the next
   word, the piece fell or locked, or full rows were cleared, in any order.
2. It keeps only the states that look like this board.

Suppose that we have sent DOWN, and the piece is then shown one row lower. Two states are left: in
one the engine has read DOWN, and in the other gravity acted and DOWN is still to come. Either may
explain the next board.

If no state would be left, `see` returns False and changes nothing. That is not yet a verdict, as
the board may be half of a diff. `game` waits for the rest, and then takes a thorough look. Only if
that fails too is the board unlawful, and `blame` then finds the rule that it breaks.

The model has no clock. A quick look allows up to two falls between boards, and a thorough one any
number, so a stall of the engine or of the checker cannot look like a wrong move. Timing is judged
apart, in `measure` and in the cases. The model takes only the seven shapes from our own game, and
no rule of movement, so the two cannot share a mistake.

The grid's width and floor are learnt as the game goes on. So a piece *may fit* if it has room on
some grid that is still possible, and *fits* if it has room on all of them.
"""

from collections.abc import Iterable
from typing import NamedTuple

from tetris_suite.core.protocol.enums import Word
from tetris_suite.core.rules.shapes import shape_of
from tetris_suite.interop.check.engine.geometry import (
    NO_CELLS,
    PIECE_SIZE,
    STEPS,
    Cells,
    KnownGrid,
    columns_of,
    fallen,
    rotations,
    stepped,
    top,
)

ROTATION_WORDS = (Word.ROTATE, Word.CCW)
PIVOT_REACH = 4
"""A rotation about any pivot moves the piece's centre by this many half cells at most. Distances
are in half cells because a centre may lie between two cells."""
_KICK_REACH = 7
"""With a wall kick as well, the centre moves by this many."""
_HIDING_ROWS = 3
"""A piece in this many top rows may rotate out of sight."""
_SPAWN_ROWS = 6
"""A new piece is first seen no further than this below the top, unless the machine has stalled."""
_USUAL_FALLS = 2
"""A quick look allows this many falls between two boards."""
_MOST_UNREAD_DOWNS = 3
"""A state that has fallen further behind our DOWNs is dropped, if any other is left."""


class ModelState(NamedTuple):
    """A state is one account of where the engine's game has got to."""

    stack: Cells
    piece: Cells = NO_CELLS
    """The piece has no cells between two pieces, and while part of it is above the grid."""
    words_read: int = 0
    pieces_spawned: int = 0
    locked: Cells = NO_CELLS
    """The last piece locked in these cells."""
    has_landed: bool = False
    """The piece has rested on something, so a lock in the air would be off a ledge."""
    hidden: Cells = NO_CELLS
    """The piece had these cells before it rotated out of the top of the grid."""

    def after_lock(self, piece: Cells) -> "ModelState":
        """Return the state after the piece has locked in these cells."""
        return ModelState(
            stack=self.stack | piece,
            words_read=self.words_read,
            pieces_spawned=self.pieces_spawned,
            locked=piece,
        )


class Model:
    """A model follows one game. Add each word that is sent to `words`, and `see` each board."""

    def __init__(self, stack: Cells, grid: KnownGrid) -> None:
        self.grid = grid
        self.words: list[str] = []
        self.state = ModelState(stack)
        """This is the likeliest of `_states`, which all show the same board."""
        self._states = {self.state}
        self._states_before: set[ModelState] = set()
        """These were the states before the last board, in case that was half of a diff."""
        self._optional_words: set[int] = set()

    @property
    def unread(self) -> list[str]:
        """Return the words that the engine may not have read yet."""
        return self.words[self._surely_read() :]

    def make_optional(self) -> None:
        """Allow the engine to ignore the words that are now unread."""
        self._optional_words.update(range(self._surely_read(), len(self.words)))

    def must_move(self, word: str) -> bool:
        """Return whether this word would move the piece, in any engine that keeps to the rules."""
        return self._must_move(self.state, word)

    def see(self, board: Cells, thorough: bool = False, all_read: bool = False) -> bool:
        """Narrow the states to those that show this board, and return whether any does.

        If none does, the model stays as it was, for the board may be only half of a diff. A
        `thorough` look is slower. It allows for a long stall, and for the last board having been
        half a diff that happened to look lawful. With `all_read`, every word must have been read.
        """
        if thorough:
            start = self._states | self._states_before
            reachable = self._reachable(start, falls=self.grid.ceiling, columns=None)
        else:
            columns = columns_of(board - self.state.stack)
            reachable = self._reachable(self._states, falls=_USUAL_FALLS, columns=columns)
        found = set()
        for state in reachable:
            if all_read and state.words_read < len(self.words):
                continue
            if showing := self._showing(state, board, thorough):
                found.add(showing)
        if found:
            self._narrow_to(found)
        return bool(found)

    def _surely_read(self) -> int:
        return min(state.words_read for state in self._states)

    def _narrow_to(self, found: set[ModelState]) -> None:
        # An engine usually keeps up, so the likeliest state is the one that has read the most.
        likeliest = max(found, key=lambda state: (bool(state.piece), state.words_read))
        # Gravity looks like DOWN, so without a bound every DOWN might be unread for ever.
        keeping_up = {state for state in found if self._unread_downs(state) <= _MOST_UNREAD_DOWNS}
        kept = keeping_up or found
        is_same_piece = likeliest.pieces_spawned == self.state.pieces_spawned
        self._states_before = self._states if is_same_piece else set()
        self._states = {state for state in kept if state.pieces_spawned == likeliest.pieces_spawned}
        self.state = likeliest

    def _unread_downs(self, state: ModelState) -> int:
        return self.words[state.words_read :].count(Word.DOWN)

    # What may happen next

    def _reachable(
        self, start: Iterable[ModelState], falls: int, columns: frozenset[int] | None
    ) -> set[ModelState]:
        """Return every state that can follow from these, if gravity acts `falls` times at most.

        A rotation has many outcomes. To be quick, give the `columns` that it has to end in.
        """
        reached: set[ModelState] = set()
        to_visit = list(start)
        # Each pass finds all that can happen without gravity, and the next starts one fall later.
        for falls_left in reversed(range(falls + 1)):
            after_fall: list[ModelState] = []
            while to_visit:
                state = to_visit.pop()
                if state in reached:
                    continue
                reached.add(state)
                to_visit += self._after_clear_or_lock(state)
                if state.words_read < len(self.words):
                    to_visit += self._after_next_word(state, columns)
                if state.piece and falls_left:
                    after_fall += self._with_piece_in(state, [fallen(state.piece)])
            to_visit = after_fall
        return reached

    def _after_clear_or_lock(self, state: ModelState) -> list[ModelState]:
        if self.grid.width and self.grid.full_rows(state.stack):
            return [state._replace(stack=self.grid.cleared(state.stack))]
        if not state.piece:
            return []
        if self._may_rest(state):
            return [state.after_lock(state.piece)]
        return []

    def _after_next_word(
        self, before: ModelState, columns: frozenset[int] | None
    ) -> list[ModelState]:
        word = self.words[before.words_read]
        state = before._replace(words_read=before.words_read + 1)
        if not state.piece:
            return [state]
        outcomes = []
        must_move = self._must_move(state, word)
        if not must_move or before.words_read in self._optional_words:
            outcomes.append(state)
        if word in STEPS:
            outcomes += self._with_piece_in(state, [stepped(state.piece, word)])
        elif word == Word.DROP:
            outcomes.append(state.after_lock(self.grid.dropped(state.piece, state.stack)))
        else:
            outcomes += self._after_rotation(state, word, columns, has_room=must_move)
        return outcomes

    def _after_rotation(
        self, state: ModelState, word: str, columns: frozenset[int] | None, has_room: bool
    ) -> list[ModelState]:
        may_kick = not has_room and shape_of(state.piece) != "O"
        reach = _KICK_REACH if may_kick else PIVOT_REACH
        places = rotations(state.piece, word, reach)
        if columns is not None:
            places = [place for place in places if columns_of(place) == columns]
        outcomes = self._with_piece_in(state, places)
        if top(state.piece) > self.grid.ceiling - _HIDING_ROWS:
            outcomes.append(state._replace(piece=NO_CELLS, hidden=state.piece))
        return outcomes

    def _with_piece_in(self, state: ModelState, places: Iterable[Cells]) -> list[ModelState]:
        """Return the state after the piece has moved, for each of these places that may be free."""
        has_landed = state.has_landed or self._may_rest(state)
        return [
            state._replace(piece=place, has_landed=has_landed)
            for place in places
            if self.grid.may_fit(place, state.stack)
        ]

    def _may_rest(self, state: ModelState) -> bool:
        return not self.grid.fits(fallen(state.piece), state.stack)

    def _must_move(self, state: ModelState, word: str) -> bool:
        if not state.piece:
            return False
        if word in STEPS:
            return self.grid.fits(stepped(state.piece, word), state.stack)
        if word == Word.DROP:
            return True
        if shape_of(state.piece) == "O":
            return False
        # We do not know the engine's pivot, so the piece needs room about every one.
        return all(
            self.grid.fits(place, state.stack) and top(place) <= self.grid.ceiling
            for place in rotations(state.piece, word, PIVOT_REACH)
        )

    # What a state looks like

    def _showing(self, state: ModelState, board: Cells, thorough: bool) -> ModelState | None:
        """Return the state if it shows this board, as it is or once a new piece has spawned."""
        if state.piece:
            is_shown = state.piece <= board and board - state.piece == state.stack
            return state if is_shown else None
        if not state.stack <= board:
            # An engine may blank the full rows before it lets the others drop.
            has_blanked_rows = board == self.grid.after_clear(state.stack).keys()
            return state if has_blanked_rows else None
        new = board - state.stack
        if len(new) < PIECE_SIZE:
            is_coming_in = not new or top(new) >= self.grid.ceiling
            return state if is_coming_in else None
        return self._with_new_piece(state, new, thorough)

    def _with_new_piece(self, state: ModelState, new: Cells, thorough: bool) -> ModelState | None:
        """Return the state after these cells came into sight, if they can be a piece."""
        if not shape_of(new) or not self.grid.may_fit(new):
            return None
        # We may have joined in the middle of the first piece's fall.
        may_have_fallen = thorough or state.pieces_spawned == 0
        if top(new) < self.grid.ceiling - _SPAWN_ROWS and not may_have_fallen:
            return None
        if not state.hidden:
            return state._replace(piece=new, pieces_spawned=state.pieces_spawned + 1)
        # A piece can come back only if it was seen to go, and only as the shape that it was.
        was_on_last_board = bool(self.state.piece)
        if was_on_last_board or shape_of(new) != shape_of(state.hidden):
            return None
        return state._replace(piece=new, hidden=NO_CELLS)
