"""Keep a simulation equal to the engine's state, and learn which rules the engine does not share.

A view lacks two things that prediction needs: the hidden state of the falling piece (when it next
falls, and how much lock delay is left), and whether this engine plays by our rules at all. The
follower gets both by replaying what happened. Each time the prediction knows which keys the engine
has handled, it calls `settle`. The follower then explains each PIECE line since the last call, as
the work either of that key or of time, and takes the same steps in its own simulation, the base.

Where the base ends up differing from the engine's view, the view wins, and the rule that was used
is charged with an error. Prediction leaves a rule with too many errors to the engine.

Times are microseconds, on the scale that `prediction` describes.
"""

from typing import NamedTuple

from tetris_suite.client.simulation import (
    RULE_OF,
    RulePart,
    Simulation,
    TimedKey,
    number_in_play,
)
from tetris_suite.client.view import View
from tetris_suite.core.protocol import messages as m
from tetris_suite.core.protocol.enums import Phase, Word

# Each wrong prediction adds 1 to a rule's errors, so the second one soon after ends its use.
_TOO_MANY_ERRORS = 1.5
_MOST_ERRORS = 3
_FORGIVEN = 0.01
"""A right prediction takes this much off, as a chooser who joins can make a right rule miss."""
_FORGIVEN_FOR_GRAVITY = 0.125
"""Gravity is forgiven sooner, as any delay on the network can make a fall look late."""


class _Sighting(NamedTuple):
    """A sighting is a PIECE line with its time."""

    piece: m.Piece
    at: int


class Follower:
    """Give a follower every message, and call `settle` when the handled keys are known."""

    def __init__(self, welcome: m.Welcome) -> None:
        self.base = Simulation(welcome)
        """The engine's state at the last `settle`."""
        self.is_whole = True
        """False while only some of the lines of one change have come."""
        # An engine that limits the pieces a second may hold any spawn back.
        self._always_unsure = {RulePart.SPAWN} if welcome.max_pps else set()
        self.unsure = self._always_unsure.copy()
        """The rules that must not be used for prediction."""
        self._errors = dict.fromkeys(RulePart, 0.0)
        self._last_sighting = _Sighting(m.Piece(), at=0)
        self._sightings: list[_Sighting] = []
        """The changes of the piece since the last `settle`."""
        self._status = m.Status()
        """The status at the last `settle`."""
        self._status_at = 0
        self._tolerance = 0

    def note(self, message: m.EngineMessage, *, at: int) -> None:
        """Take in one of the engine's messages."""
        if isinstance(message, m.Diff):
            self.is_whole = False
        elif isinstance(message, m.Status):
            self.is_whole = True
            self._status_at = at
        elif isinstance(message, m.Piece):
            last = self._last_sighting.piece
            # PIECE is the last line of a move. After a lock, STATUS is still to come.
            has_locked = bool(last.cells) and (message.n != last.n or not message.cells)
            self.is_whole = not has_locked
            if message != last:
                self._last_sighting = _Sighting(message, at)
                self._sightings.append(self._last_sighting)

    def settle(self, view: View, key: TimedKey | None, *, tolerance: int) -> None:
        """Bring the base up to this view.

        `key` is the one that the engine has handled since the last call, if any. A fall within
        `tolerance` of its expected time counts as on time.
        """
        base = self.base
        sightings = self._sightings
        self._sightings = []
        self._tolerance = tolerance
        if key and self._ends_piece(key, view):
            self._follow_end_of_piece(key, sightings, view)
        else:
            self._follow_move(key, sightings, view)

        base.adopt(view, self._status_at)
        last = self._last_sighting
        actual = view.piece or m.Piece(last.piece.n)
        is_new_game = view.status.game != self._status.game
        if is_new_game or not base.falling or not _is_same(base.piece, view.piece):
            base.put(actual, last.at, is_timed=False)
        base.piece = view.piece
        base.number = last.piece.n if view.piece else last.piece.n + 1
        self._status = view.status
        self.is_whole = True

    def check_clock(self, at: int) -> None:
        """Stop trusting the piece's timer if a fall or a lock that was due by `at` has not come.

        The engine must have answered a PING that was sent at that time.
        """
        base = self.base
        if base.is_timed and base.falling and base.falling.deadline + self._tolerance < at:
            if not base.falling.resting:
                self._judge(RulePart.GRAVITY, is_right=False)
            base.is_timed = False

    def _reaches_piece(self, key: TimedKey) -> bool:
        return self.base.falling is not None and self.base.takes(key.command)

    def _ends_piece(self, key: TimedKey, view: View) -> bool:
        if not self._reaches_piece(key):
            return False
        if key.command.word == Word.HOLD:
            return view.held != self.base.held
        return key.command.word == Word.DROP

    def _follow_end_of_piece(self, key: TimedKey, sightings: list[_Sighting], view: View) -> None:
        """Follow a hard drop or a hold, and judge where the piece landed and the next appeared."""
        base = self.base
        is_drop = key.command.word == Word.DROP
        # With any other count, another piece has locked too, or a new round has begun.
        expected_pieces = self._status.pieces or 0
        if is_drop:
            expected_pieces += 1
        can_judge = view.status.pieces in (None, expected_pieces) and self._is_all_known(view)

        base.press(key)
        # The holes of rows that rise are not known, and practice empties a board that tops out.
        has_risen = base.lacks_holes or base.garbage != view.garbage
        if can_judge and is_drop and not has_risen and view.board:
            self._judge(RulePart.DROP, is_right=base.cells == view.board)
        if can_judge and base.piece:
            seen = [view.piece, *(sighting.piece for sighting in sightings)]
            was_seen = any(_is_same(base.piece, piece) for piece in seen)
            self._judge(RulePart.SPAWN, is_right=was_seen)
        if sightings:
            self._follow_time(sightings[-1])

    def _follow_move(self, key: TimedKey | None, sightings: list[_Sighting], view: View) -> None:
        """Follow the changes that time made, and then a shift or a rotation, if there was one."""
        # A key and its PING are sent together, so only the last change can be the key's.
        for sighting in sightings[:-1]:
            self._follow_time(sighting)
        move = key if key and self._moves_piece(key) else None
        if sightings and not (move and self._may_be_result_of(move, sightings[-1])):
            self._follow_time(sightings[-1])
        elif move:
            self.base.press(move)
            if self._is_all_known(view):
                rule = RULE_OF[move.command.word]
                self._judge(rule, is_right=_is_same(self.base.piece, view.piece))

    def _moves_piece(self, key: TimedKey) -> bool:
        return self._reaches_piece(key) and key.command.word not in (Word.DROP, Word.HOLD)

    def _may_be_result_of(self, move: TimedKey, sighting: _Sighting) -> bool:
        piece = sighting.piece
        if not piece.cells or piece.n != self.base.number:
            return False
        return move.command.word == Word.DOWN or not self._is_one_row_lower(piece)

    def _follow_time(self, sighting: _Sighting) -> None:
        """Follow a change that no key caused: a fall, a lock or a spawn."""
        base = self.base
        piece = sighting.piece
        if _is_same(base.piece, piece):
            return
        if self._is_one_row_lower(piece):
            self._follow_fall(sighting)
            return
        if base.falling and base.number == number_in_play(piece) - 1:
            base.lock()
        has_just_spawned = base.piece is None
        base.put(piece, sighting.at, is_timed=has_just_spawned)

    def _follow_fall(self, sighting: _Sighting) -> None:
        base = self.base
        due = base.falls_at
        if due is not None:
            # Only a late fall counts against gravity. It makes the screen move the piece back up,
            # whereas after an early one the piece just goes down a little sooner.
            is_late = sighting.at > due + self._tolerance
            self._judge(RulePart.GRAVITY, is_right=not is_late)
        if due is not None and abs(sighting.at - due) <= self._tolerance:
            base.fall_until(due)  # Our own timer is steadier than the times at which lines arrive.
        else:
            base.put(sighting.piece, sighting.at, is_timed=True)

    def _is_one_row_lower(self, new: m.Piece) -> bool:
        old = self.base.piece
        if not old or not old.cells or old.n != new.n or new.turn not in (None, old.turn):
            return False
        return {(x, y - 1) for x, y in old.cells} == set(new.cells or ())

    def _is_all_known(self, view: View) -> bool:
        """Tell whether a wrong prediction could only be the fault of our rules."""
        if view.status.phase != Phase.PLAYING:
            return False
        # Above a stack that reaches the top row, there may be cells that no diff has shown.
        top_row = [(x, view.height - 1) for x in range(view.width)]
        return not any(cell in view.board or cell in self.base.cells for cell in top_row)

    def _judge(self, rule: RulePart, *, is_right: bool) -> None:
        errors = self._errors[rule]
        if not is_right:
            errors += 1
        elif rule is RulePart.GRAVITY:
            errors -= _FORGIVEN_FOR_GRAVITY
        else:
            errors -= _FORGIVEN
        self._errors[rule] = min(max(errors, 0), _MOST_ERRORS)
        if errors >= _TOO_MANY_ERRORS:
            self.unsure.add(rule)
        elif rule not in self._always_unsure:
            self.unsure.discard(rule)


def _is_same(ours: m.Piece | None, theirs: m.Piece | None) -> bool:
    """Compare two pieces, whatever the order of their cells, and whether a rotation is given."""
    if ours is None or theirs is None:
        return ours is theirs
    if ours.n != theirs.n or ours.shape != theirs.shape:
        return False
    return set(ours.cells or ()) == set(theirs.cells or ())
