"""Sitting down at a game: getting the engine to speak, and finding the ending that it needs."""

from time import monotonic

from tetris_suite.check.case import BrokenRuleError, DisturbedError
from tetris_suite.check.engine.connections import Link
from tetris_suite.check.engine.geometry import airborne, bottom, left, right, top
from tetris_suite.check.engine.piece_driver import Pilot
from tetris_suite.protocol.dialect import LINE_ENDINGS

_WAIT_ALONE = 2.2
_WAIT_TOGETHER = 6.0


def speaks_alone(pilot: Pilot) -> bool:
    # If it is known to need the chooser, this only keeps the order of our arrivals plain.
    seconds = 0.2 if pilot.findings.needs_both_seats else _WAIT_ALONE
    pilot.table.wait(seconds, lambda: pilot.cells or pilot.player.closed)
    return bool(pilot.cells)


def is_under_way(pilot: Pilot) -> bool:
    """Some engines show the first piece at once, but hold it still until the chooser comes."""
    seen = pilot.cells
    return pilot.table.wait(_WAIT_ALONE, lambda: pilot.cells != seen or pilot.player.closed)


def await_board(pilot: Pilot) -> None:
    player = pilot.player
    pilot.table.wait(_WAIT_TOGETHER, lambda: pilot.cells or player.closed)
    if not pilot.cells:
        raise BrokenRuleError(_silence(player), certain=True)


def await_line_ending(pilot: Pilot) -> str:
    """A diff with no ending is known as such only when the next comes, or none for long."""
    stream, start = pilot.player.stream, monotonic()
    pilot.table.wait(0.2, lambda: stream.eol)
    seen = pilot.cells
    pilot.table.wait(start + 1.5 - monotonic(), lambda: stream.eol or pilot.cells != seen)
    return stream.eol or "none"


def obeys(pilot: Pilot, eol: str) -> bool:
    """Whether a word with this ending moves the piece. Any one word may meet a wall, or be dead."""
    pilot.await_airborne()
    words = [b"LEFT", b"RIGHT"] if left(airborne(pilot.cells)) else [b"RIGHT", b"LEFT"]
    if pilot.may_span_grid:
        words = [b"RIGHT", b"ROTATE"]
    return any(_moves(pilot, word + LINE_ENDINGS[eol]) for word in words)


def _moves(pilot: Pilot, data: bytes) -> bool:
    pilot.await_airborne()
    before = airborne(pilot.cells)
    was_flat = pilot.may_span_grid

    def has_moved() -> bool:
        now = airborne(pilot.cells)
        if was_flat and len(now) > 1 and left(now) == right(now):
            return True
        if not now or top(now) > top(before):
            return False
        return (left(now) - left(before)) * (right(now) - right(before)) > 0

    pilot.send(data)
    if pilot.await_answer(has_moved):
        return True
    now = airborne(pilot.cells)
    if not now or bottom(now) > bottom(before):
        raise DisturbedError("the piece fell too fast")
    return False


def _silence(player: Link) -> str:
    heard = any(not chunk.sent for chunk in player.chunks)
    if heard and not player.stream.marked:
        what = "It sent something, but no filled cell as a record such as B03#."
    elif player.closed:
        what = "It hung up without sending a piece."
    else:
        what = "It sent no piece, even with both seats taken."
    return f"{what} If it needs a greeting, give that in a --dialect file."
