"""Keeps a simulation in step with the engine, and learns which rules the engine does not share.

Times are microseconds, and say when a key would have had to be sent to meet that event.
"""

from typing import NamedTuple

from tetris_suite.client.simulation import RULE_OF, RulePart, Simulation, TimedKey
from tetris_suite.client.view import View
from tetris_suite.core.protocol import messages as m
from tetris_suite.core.protocol.enums import Phase

# Two errors end a rule's use. A right prediction forgives a little, as a chooser who joins can
# change the next piece; and more for gravity, as any jitter can make a fall look late.
_TOO_MANY_ERRORS, _MOST_ERRORS = 1.5, 3
_FORGIVEN = dict.fromkeys(RulePart, 0.01) | {RulePart.GRAVITY: 0.125}


class _Line(NamedTuple):
    piece: m.Piece
    at: int


class Follower:
    """Give it every message, and call `settle` where it is known which keys have been handled."""

    def __init__(self, welcome: m.Welcome) -> None:
        self.base = Simulation(welcome)
        """The engine's state at the last `settle`."""
        self.is_whole = True
        """The stream has not stopped among the lines of one change."""
        self.unsure = {RulePart.SPAWN} if welcome.max_pps else set()
        self._always_unsure = self.unsure.copy()
        self._errors = dict.fromkeys(RulePart, 0.0)
        self._last = _Line(m.Piece(), 0)
        self._lines: list[_Line] = []
        self._game: int | None = None
        self._pieces: int | None = None
        self._margin = self._status_at = 0

    def note(self, message: m.EngineMessage, at: int) -> None:
        if isinstance(message, m.Piece):
            last = self._last.piece
            # After a lock, NEXT may be still to come, and STATUS is.
            self.is_whole = not last.cells or (message.n == last.n and bool(message.cells))
            if message != last:
                self._last = _Line(message, at)
                self._lines.append(self._last)
        elif isinstance(message, (m.Diff, m.Status)):
            self.is_whole = isinstance(message, m.Status)
            self._status_at = at if self.is_whole else self._status_at

    def settle(self, view: View, key: TimedKey | None, *, tolerance: int) -> None:
        """`key` is the one that the engine has handled since the last call, if any."""
        base, lines, self._lines, self._margin = self.base, self._lines, [], tolerance
        word = key.command.word if key and base.falling and base.takes(key.command) else None
        if key and (word == "DROP" or (word == "HOLD" and view.held != base.held)):
            self._follow_change_of_piece(key, lines, view)
        else:
            self._follow_move(key, lines, view)
        base.adopt(view, self._status_at)
        if (
            not base.falling
            or not _is_same(base.piece, view.piece)
            or view.status.game != self._game
        ):
            base.put(view.piece or m.Piece(self._last.piece.n), self._last.at, is_timed=False)
        base.piece, base.number = view.piece, self._last.piece.n + (not view.piece)
        self._game, self._pieces, self.is_whole = view.status.game, view.status.pieces, True

    def check_clock(self, at: int) -> None:
        """The engine has answered all that was sent until then, so what was due has come."""
        base = self.base
        if base.is_timed and base.falling and base.falling.deadline + self._margin < at:
            if not base.falling.resting:
                self._judge(RulePart.GRAVITY, False)
            base.is_timed = False

    def _follow_change_of_piece(self, key: TimedKey, lines: list[_Line], view: View) -> None:
        # Otherwise another piece has locked too, or a new round has begun.
        locked = (view.status.pieces or 0) - (self._pieces or 0)
        is_alone = view.status.pieces is None or locked == (key.command.word == "DROP")
        base, is_judged = self.base, is_alone and self._is_all_known(view)
        base.press(key)
        if is_judged and key.command.word == "DROP" and base.garbage == view.garbage:
            self._judge(RulePart.DROP, base.cells == view.board)
        if is_judged and base.piece:
            told = [view.piece, *(line.piece for line in lines)]
            self._judge(RulePart.SPAWN, any(_is_same(base.piece, piece) for piece in told))
        for line in lines[-1:]:
            self._follow_time(line)

    def _follow_move(self, key: TimedKey | None, lines: list[_Line], view: View) -> None:
        """A key and its PING are sent together, so any line that the key caused is the last."""
        base = self.base
        for line in lines[:-1]:
            self._follow_time(line)
        word = key.command.word if key and base.falling and base.takes(key.command) else None
        is_move = word not in (None, "DROP", "HOLD")
        for line in lines[-1:]:
            is_same_piece = line.piece.cells and line.piece.n == base.number
            if not (is_move and is_same_piece and (word == "DOWN" or not self._is_fall(line))):
                self._follow_time(line)
                return
        if key and word and is_move:
            base.press(key)
            if self._is_all_known(view):
                self._judge(RULE_OF[word], _is_same(base.piece, view.piece))

    def _follow_time(self, line: _Line) -> None:
        """A change that no key caused."""
        base, piece, due = self.base, line.piece, self.base.falls_at
        if _is_same(base.piece, piece):
            return
        if self._is_fall(line):
            is_on_time = due is not None and abs(line.at - due) <= self._margin
            if due is not None:
                self._judge(
                    RulePart.GRAVITY, is_on_time or line.at < due
                )  # Early moves nothing back.
            if due is not None and is_on_time:
                base.fall_until(due)
            else:
                base.put(piece, line.at, is_timed=True)
            return
        if base.falling and piece.n + (not piece.cells) - 1 == base.number:
            base.lock()
        base.put(piece, line.at, is_timed=not base.piece)

    def _is_fall(self, line: _Line) -> bool:
        old, new = self.base.piece, line.piece
        if not (old and old.cells and old.n == new.n and new.turn in (None, old.turn)):
            return False
        return {(x, y - 1) for x, y in old.cells} == set(new.cells or ())

    def _is_all_known(self, view: View) -> bool:
        """Over a stack that reaches the top row, there may be cells that no diff has shown."""
        top, boards = view.height - 1, (view.board, self.base.cells)
        is_high = any((x, top) in board for board in boards for x in range(view.width))
        return view.status.phase == Phase.PLAYING and not is_high

    def _judge(self, rule: RulePart, is_right: bool) -> None:
        errors = self._errors[rule] + (-_FORGIVEN[rule] if is_right else 1)
        self._errors[rule] = min(max(errors, 0), _MOST_ERRORS)
        if errors >= _TOO_MANY_ERRORS:
            self.unsure.add(rule)
        elif rule not in self._always_unsure:
            self.unsure.discard(rule)


def _is_same(ours: m.Piece | None, theirs: m.Piece | None) -> bool:
    if not (ours and theirs):
        return ours is theirs
    return (ours.n, ours.shape, {*(ours.cells or ())}) == (
        theirs.n,
        theirs.shape,
        {*(theirs.cells or ())},
    )
