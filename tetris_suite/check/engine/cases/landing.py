"""Gravity while the player acts, and the period in which a landed piece can still move."""

from time import monotonic

from tetris_suite.check.case import Cases, Finding, InconclusiveError, SkipError
from tetris_suite.check.engine import measure, planner, play
from tetris_suite.check.engine.cases.moves import wiggle
from tetris_suite.check.engine.connections import SHORT_WAIT, TIMEOUT
from tetris_suite.check.engine.game import Game
from tetris_suite.check.engine.geometry import STEPS, Cells, bottom, left, moved
from tetris_suite.check.engine.harness import EngineHarness
from tetris_suite.check.engine.long_game import fresh, ready

CASES = Cases[EngineHarness]()

_SIDEWAYS = {"LEFT": "RIGHT", "RIGHT": "LEFT"}


@CASES.add("A piece falls while it is being moved", needs=["floor"], tries=3)
def gravity_steady(harness: EngineHarness) -> None:
    """Gravity pulls the piece down one row in each period, whatever else the player does."""
    game = fresh(harness)
    start, began = game.piece, monotonic()
    while bottom(game.held()) == bottom(start):
        if monotonic() > began + 2 * game.findings.require_gravity() + SHORT_WAIT:
            what = "Moved from side to side, the piece did not fall in two periods."
            raise game.fault(what, game.stack | moved(game.piece, 0, -1))
        wiggle(game)
        game.wait(game.period / 5)


@CASES.add("A period passes before locking", needs=["floor"], tries=3)
def cement_period(harness: EngineHarness) -> Finding:
    """Once the block reaches ground-level another gravity-period elapses before it is locked."""
    game, resting = _hover(harness, 1)
    by_gravity = _periods_to_lock(game, resting)
    detail = f"Landed by gravity, a piece locks after {by_gravity:.1f} periods"
    if not game.findings.is_classic:
        return Finding.dialect(f"{detail}, under rules of its own.")
    if not 0.7 < by_gravity < 3.5:
        raise game.fault(f"{detail}.", game.stack | game.piece)
    if by_gravity > 1.6:
        return game.findings.dialect_unless_extended(f"{detail}.")
    game, resting = _hover(harness, 2)
    measure.await_fall(game)
    game.wait(game.period / 2)
    if game.clearance != 1:
        raise InconclusiveError("gravity landed the piece before DOWN could")
    game.send("DOWN")
    by_down = _periods_to_lock(game, resting)
    detail += f"; by DOWN, halfway through a period, after {by_down:.1f}."
    if by_down < 0.1:
        raise game.fault(detail, game.stack | game.piece)
    if not 0.75 < by_down < 1.25:
        return game.findings.dialect_unless_extended(f"It locks on its fixed ticks. {detail}")
    return Finding(detail)


@CASES.add("A landed piece can still slide", needs=["cement-period"], tries=3)
def cement_slide(harness: EngineHarness) -> None:
    """The period before locking lets the player move the block at the last moment."""
    game, resting = _hover(harness, 2)
    free = [w for w in _SIDEWAYS if game.grid.fits(moved(resting, *STEPS[w]), game.stack)]
    if not free:
        play.land(game)
        raise InconclusiveError("the piece had no room to slide")
    word, turn, expected = free[0], game.turn, game.stack | moved(resting, *STEPS[free[0]])
    measure.await_fall(game)  # Straight after a tick, the next one is furthest away.
    tick = monotonic()
    if game.clearance != 1:
        raise InconclusiveError("gravity landed the piece before DOWN could")
    game.send("DOWN")
    game.wait(TIMEOUT, lambda: game.piece == resting or game.turn is not turn or not game.piece)
    game.send(word)
    game.model.make_optional()
    was_prompt = monotonic() - tick < game.period / 2
    game.wait(TIMEOUT, lambda: game.piece != resting)
    if game.turn is turn and game.piece and left(game.piece) != left(resting):
        if not game.clearance:
            game.send(_SIDEWAYS[word])  # Back to where it helps to fill a row.
        return
    if not was_prompt:
        raise InconclusiveError("the engine answered too slowly to catch the last moment")
    raise game.fault(f"The piece could not be moved {word} just after it landed.", expected)


def _hover(harness: EngineHarness, rows: int) -> tuple[Game, Cells]:
    """A piece this far above its resting place, where it fills no row, as a clear may take time."""
    game = ready(harness)
    if game.findings.require_gravity() < measure.SHORTEST_TIMED:
        raise SkipError("Its period is too short to be timed. Give it one of 0.1 s or more.")
    game = fresh(harness, 6)
    tidy = planner.tidy(game)
    play.aim(game, lambda place: tidy(place) + 99 * len(game.grid.full_rows(game.stack | place)))
    # Each tick taken for an answer leaves a DOWN on its way, which might lock the piece.
    play.lower(game, rows + 2)
    game.wait(min(SHORT_WAIT, game.period / 2))
    play.lower(game, rows)
    if game.clearance != rows:
        raise InconclusiveError("the piece fell too fast")
    return game, game.grid.dropped(game.piece, game.stack)


def _periods_to_lock(game: Game, resting: Cells) -> float:
    """From when it lands until the board next changes, and an unseen piece may then be falling."""
    stream, period = game.player.stream, game.period
    game.wait(TIMEOUT + period, lambda: resting <= stream.cells)
    start = monotonic()
    game.wait(4 * period, lambda: game.piece != resting)
    return (monotonic() - start) / period
