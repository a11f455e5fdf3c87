"""Joining a game: waiting for the first board, and finding the line ending that words need."""

from time import monotonic

from tetris_suite.check.case import BrokenRuleError, InconclusiveError
from tetris_suite.check.engine.connections import EngineConnection
from tetris_suite.check.engine.geometry import airborne, bottom, left, right, top
from tetris_suite.check.engine.piece_driver import PieceDriver
from tetris_suite.protocol.dialect import LINE_ENDINGS

_WAIT_ALONE = 2.2
_WAIT_TOGETHER = 6.0


def starts_with_one_client(driver: PieceDriver) -> bool:
    # If it is known to need the chooser, this wait only keeps our connections in order.
    seconds = 0.2 if driver.findings.needs_both_seats else _WAIT_ALONE
    driver.links.wait(seconds, lambda: driver.cells or driver.player.closed)
    return bool(driver.cells)


def is_under_way(driver: PieceDriver) -> bool:
    """Some engines show the first piece at once, but hold it still until the chooser comes."""
    seen = driver.cells
    return driver.links.wait(_WAIT_ALONE, lambda: driver.cells != seen or driver.player.closed)


def await_board(driver: PieceDriver) -> None:
    player = driver.player
    driver.links.wait(_WAIT_TOGETHER, lambda: driver.cells or player.closed)
    if not driver.cells:
        raise BrokenRuleError(_silence(player), certain=True)


def await_line_ending(driver: PieceDriver) -> str:
    """A diff with no ending is known as such only when the next comes, or none for long."""
    stream, start = driver.player.stream, monotonic()
    driver.links.wait(0.2, lambda: stream.eol)
    seen = driver.cells
    driver.links.wait(start + 1.5 - monotonic(), lambda: stream.eol or driver.cells != seen)
    return stream.eol or "none"


def obeys(driver: PieceDriver, eol: str) -> bool:
    """Whether a word with this ending moves the piece. Any one word may meet a wall, or be dead."""
    driver.await_airborne()
    words = [b"LEFT", b"RIGHT"] if left(airborne(driver.cells)) else [b"RIGHT", b"LEFT"]
    if driver.may_span_grid:
        words = [b"RIGHT", b"ROTATE"]
    return any(_moves(driver, word + LINE_ENDINGS[eol]) for word in words)


def _moves(driver: PieceDriver, data: bytes) -> bool:
    driver.await_airborne()
    before = airborne(driver.cells)
    was_flat = driver.may_span_grid

    def has_moved() -> bool:
        now = airborne(driver.cells)
        if was_flat and len(now) > 1 and left(now) == right(now):
            return True
        if not now or top(now) > top(before):
            return False
        return (left(now) - left(before)) * (right(now) - right(before)) > 0

    driver.send(data)
    if driver.await_answer(has_moved):
        return True
    now = airborne(driver.cells)
    if not now or bottom(now) > bottom(before):
        raise InconclusiveError("the piece fell too fast")
    return False


def _silence(player: EngineConnection) -> str:
    heard = any(not chunk.sent for chunk in player.chunks)
    if heard and not player.stream.has_marker:
        what = "It sent something, but no filled cell as a record such as B03#."
    elif player.closed:
        what = "It closed the connection without sending a piece."
    else:
        what = "It sent no piece, even with both seats taken."
    return f"{what} If it needs a greeting, give that in a --dialect file."
