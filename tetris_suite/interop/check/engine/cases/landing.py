"""The cases for gravity while the player acts, and for the period before a landed piece locks.

These go by the clock, so each starts from a known moment: just after a tick of gravity has brought
the piece to one row above its resting place. A busy machine can make a board late, but never early.
An attempt in which one came too late is inconclusive, and is made again.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from tetris_suite.core.protocol.enums import Word
from tetris_suite.interop.check.case import Cases, Finding, InconclusiveError, SkipError
from tetris_suite.interop.check.engine import measure, planner, steering
from tetris_suite.interop.check.engine.cases.basics import wiggle
from tetris_suite.interop.check.engine.game import FollowedGame
from tetris_suite.interop.check.engine.geometry import (
    OPPOSITE,
    SIDEWAYS,
    Cells,
    bottom,
    fallen,
    left,
    stepped,
)
from tetris_suite.interop.check.engine.harness import EngineHarness
from tetris_suite.interop.check.engine.play import game_with_room, measured_game
from tetris_suite.interop.check.engine.target import SHORT_WAIT, TIMEOUT

CASES = Cases[EngineHarness]()
UNTIDY = Cases[EngineHarness]()

_Slides = Callable[[FollowedGame, Cells], list[str]]
"""Such a function returns the words that would slide a landed piece as a case wants."""

# Times in periods
_ON_TIME = 0.2
_BETWEEN_TICKS = 0.4
_EARLIEST_LOCK = 0.6
_EARLIEST_FULL_PERIOD = 0.85
_AFTER_NEXT_TICK = 1.3
_LATEST_FULL_PERIOD = 1.45
_LATEST_NEXT_TICK = 1.6
_LATEST_LOCK = 3.5
_LONGEST_WAIT_FOR_LOCK = 4

_COST_OF_UNFIT_PLACE = 99
_TOO_SLOW = "the engine answered too slowly to catch the last moment"


class _Hover(NamedTuple):
    """A hover is a piece that the tick at `tick_at` brought to one row above its resting place."""

    game: FollowedGame
    resting: Cells
    tick_at: float


class _LockTimes(NamedTuple):
    """Lock times are the periods from some moment until a piece was seen to land, and to lock."""

    game: FollowedGame
    landed: float
    locked: float


@CASES.add("A piece falls while it is being moved", needs=["floor"], tries=3)
def gravity_steady(harness: EngineHarness) -> None:
    """Gravity pulls the piece down one row in each period, whatever else the player does."""
    game = game_with_room(harness)
    row = bottom(game.piece)
    deadline = game.now() + 2 * game.findings.require_gravity() + SHORT_WAIT
    while bottom(game.taken_piece()) == row:
        if game.now() > deadline:
            what = "Moved from side to side, the piece did not fall in two periods."
            raise game.fault(what, expected=game.stack | fallen(game.piece))
        wiggle(game)
        game.wait(game.period / 5)


@CASES.add("A period passes before locking", needs=["floor"], tries=3)
def cement_period(harness: EngineHarness) -> Finding:
    """Once the block reaches ground-level another gravity-period elapses before it is locked."""
    findings = harness.findings
    by_gravity = _land_by_gravity(harness)
    delay = by_gravity.locked - by_gravity.landed
    detail = f"Landed by gravity, a piece locks after {delay:.1f} periods"
    if not findings.is_classic:
        return Finding.dialect(f"{detail}, under rules of its own.")
    if not _EARLIEST_LOCK < delay < _LATEST_LOCK:
        raise by_gravity.game.fault(f"{detail}.")
    if delay > _LATEST_NEXT_TICK:
        return findings.dialect_unless_extended(f"{detail}.")

    by_down = _land_between_ticks(harness)
    # A lock on a fixed tick looks like a full period if we read it late, but hardly twice.
    if by_down.locked > _EARLIEST_FULL_PERIOD:
        with suppress(InconclusiveError):
            again = _land_between_ticks(harness)
            if again.locked < by_down.locked:
                by_down = again
    detail += f"; by DOWN between two ticks, after {by_down.locked:.1f}."
    if by_down.locked == by_down.landed:
        raise by_down.game.fault(detail)
    if not _EARLIEST_FULL_PERIOD < by_down.locked < _LATEST_FULL_PERIOD:
        return findings.dialect_unless_extended(f"It locks on its fixed ticks. {detail}")
    findings.locks_in_one_period = True
    return Finding(detail)


@CASES.add("A landed piece can still slide", needs=["cement-period"], tries=3)
def cement_slide(harness: EngineHarness) -> None:
    """The period before locking lets the player move the block at the last moment."""
    hover = _hover(harness, _slides)
    game = hover.game
    word = _land_to_slide(hover, _slides)
    resting = game.piece
    expected = game.stack | stepped(resting, word)
    game.send_optional(word)
    was_prompt = game.now() - hover.tick_at < game.period / 2
    game.wait(TIMEOUT, lambda: game.piece != resting)
    if game.has_taken_piece and left(game.piece) != left(resting):
        if not game.clearance:
            game.send(OPPOSITE[word])  # The piece goes back to where it helps to fill a row.
        return
    if not was_prompt:
        raise InconclusiveError(_TOO_SLOW)
    raise game.fault(f"The piece could not be moved {word} just after it landed.", expected)


@CASES.add("DOWN does not lock a landed piece", needs=["cement-slide"], tries=3)
def cement_down(harness: EngineHarness) -> Finding:
    """Once the block reaches ground-level another gravity-period elapses before it is locked. Only
    gravity locks it: a DOWN that has no room does nothing."""
    game, resting, tick_at = _hover(harness, _slides)
    stack = game.stack
    game.send(Word.DOWN)
    game.send(Word.DOWN)
    game.wait(TIMEOUT, lambda: game.piece == resting or not game.has_taken_piece)
    game.wait(TIMEOUT + game.period, lambda: game.piece != resting)
    if game.player.read_at >= tick_at + min(game.period / 2, 2 * SHORT_WAIT):
        return Finding()
    if not game.findings.is_classic:
        return Finding.dialect("DOWN locks it at once, under rules of its own.")
    raise game.fault("DOWN on a landed piece locked it at once.", expected=stack | resting)


@UNTIDY.add("A piece that slides off a ledge falls", needs=["cement-slide"], tries=3)
def cement_ledge(harness: EngineHarness) -> None:
    """Gravity pulls a block down until it touches another block or the floor. Before you lock one,
    test again whether it can fall."""
    if not _falls_off_ledge(harness, periods_of_rest=0):
        raise InconclusiveError(_TOO_SLOW)
    # Some engines notice a landing only at their next tick, and lock at the one after.
    if not harness.findings.locks_in_one_period:
        _falls_off_ledge(harness, periods_of_rest=_AFTER_NEXT_TICK)


def _falls_off_ledge(harness: EngineHarness, periods_of_rest: float) -> bool:
    """Slide a piece off a ledge after this rest, and return whether that was before it locked.

    The model then judges it, until it locks.
    """
    hover = _hover(harness, _slides_off_ledge)
    game = hover.game
    word = _land_to_slide(hover, _slides_off_ledge)
    if game.wait(periods_of_rest * game.period, lambda: not game.has_taken_piece):
        return False
    game.send_optional(word)
    game.wait(TIMEOUT, lambda: not game.has_taken_piece or game.clearance)
    if not game.has_taken_piece:
        return False
    game.wait(TIMEOUT + _LONGEST_WAIT_FOR_LOCK * game.period, lambda: not game.clearance)
    return True


def _slides(game: FollowedGame, piece: Cells) -> list[str]:
    return [word for word in SIDEWAYS if game.grid.fits(stepped(piece, word), game.stack)]


def _slides_off_ledge(game: FollowedGame, piece: Cells) -> list[str]:
    """Return the slides after which the piece falls two rows: a tick may come before any lock."""
    words = []
    for word in _slides(game, piece):
        in_air = stepped(piece, word)
        if bottom(in_air) - bottom(game.grid.dropped(in_air, game.stack)) > 1:
            words.append(word)
    return words


def _hover(harness: EngineHarness, slides: _Slides) -> _Hover:
    """Bring a piece to one row above a place from which it could slide, by a tick of gravity."""
    if measured_game(harness).findings.require_gravity() < measure.SHORTEST_TIMED:
        raise SkipError("Its period is too short to be timed. Give it one of 0.1 s or more.")
    game = game_with_room(harness, rows=6)
    tidy = planner.tidy(game)

    def cost(place: Cells) -> float:
        # A clear may take time of its own, which would spoil the timing.
        words = slides(game, place)
        if game.grid.full_rows(game.stack | place) or not words:
            return tidy(place) + _COST_OF_UNFIT_PLACE
        if slides is _slides_off_ledge:  # It will not stay here.
            return tidy(game.grid.dropped(stepped(place, words[0]), game.stack))
        return tidy(place)

    steering.aim(game, cost)
    # Each tick that we took for an answer leaves a DOWN on its way, which might lock the piece.
    # Gravity takes the last rows, so that the engine has time to read those.
    rows_for_gravity = 2 if game.period > 2 * SHORT_WAIT else 4
    steering.lower(game, clearance=rows_for_gravity)
    while game.clearance > 1:
        measure.await_fall(game)
    if game.clearance != 1:
        raise InconclusiveError("the piece fell too fast")
    return _Hover(game, resting=fallen(game.taken_piece()), tick_at=game.player.read_at)


def _land_by_gravity(harness: EngineHarness) -> _LockTimes:
    """Let a piece land by itself, and return its times from the tick before that."""
    hover = _hover(harness, _slides)
    times = _time_lock(hover, since=hover.tick_at)
    if abs(times.landed - 1) > _ON_TIME:
        raise InconclusiveError("the landing was seen too late to be timed")
    return times


def _land_between_ticks(harness: EngineHarness) -> _LockTimes:
    """Land a piece with DOWN between two ticks, and return its times from that DOWN."""
    hover = _hover(harness, _slides)
    game = hover.game
    game.wait(hover.tick_at + _BETWEEN_TICKS * game.period - game.now())
    sent_at = game.now()
    game.send(Word.DOWN)
    times = _time_lock(hover, since=sent_at)
    landed_after_tick = (sent_at - hover.tick_at) / game.period + times.landed
    if landed_after_tick > 1 - _ON_TIME:
        raise InconclusiveError("gravity may have landed the piece before DOWN could")
    return times


def _time_lock(hover: _Hover, since: float) -> _LockTimes:
    game, resting, _ = hover
    player = game.player
    period = game.period
    game.wait(TIMEOUT + period, lambda: resting <= player.stream.cells)
    landed_at = player.read_at
    has_locked = game.wait(_LONGEST_WAIT_FOR_LOCK * period, lambda: game.piece != resting)
    locked_at = player.read_at if has_locked else game.now()
    return _LockTimes(game, (landed_at - since) / period, (locked_at - since) / period)


def _land_to_slide(hover: _Hover, slides: _Slides) -> str:
    """Land the piece with DOWN at once, and return a word that can slide it."""
    game, resting, tick_at = hover
    words = slides(game, resting)
    if not words:
        steering.land(game)
        raise InconclusiveError("the piece had no room to slide")
    game.send(Word.DOWN)
    game.wait(TIMEOUT, lambda: game.piece == resting or not game.has_taken_piece)
    if game.piece != resting and game.now() < tick_at + game.period / 2:
        raise game.fault("The piece was locked as it landed.", expected=game.stack)
    game.taken_piece()  # If it locked later than that, we were just too slow.
    return words[0]
