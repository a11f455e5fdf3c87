"""Gravity while the player acts, and the period in which a landed piece can still move."""

from collections.abc import Callable
from contextlib import suppress

from tetris_suite.interop.check.case import Cases, Finding, InconclusiveError, SkipError
from tetris_suite.interop.check.engine import measure, planner, play
from tetris_suite.interop.check.engine.cases.moves import wiggle
from tetris_suite.interop.check.engine.connections import SHORT_WAIT, TIMEOUT
from tetris_suite.interop.check.engine.game import Game
from tetris_suite.interop.check.engine.geometry import NO_CELLS, STEPS, Cells, bottom, left, moved
from tetris_suite.interop.check.engine.harness import EngineHarness
from tetris_suite.interop.check.engine.long_game import fresh, ready

CASES = Cases[EngineHarness]()
Slides = Callable[[Game, Cells], list[str]]
"""Gives the words that would slide a landed piece in the way that a case wants."""

_SIDEWAYS = {"LEFT": "RIGHT", "RIGHT": "LEFT"}
_TOO_SLOW = "the engine answered too slowly to catch the last moment"
_ON_TIME = 0.2
"""In periods. A busy machine can make a board late, but never early."""


@CASES.add("A piece falls while it is being moved", needs=["floor"], tries=3)
def gravity_steady(harness: EngineHarness) -> None:
    """Gravity pulls the piece down one row in each period, whatever else the player does."""
    game = fresh(harness)
    start, began = game.piece, game.links.now()
    while bottom(game.held()) == bottom(start):
        if game.links.now() > began + 2 * game.findings.require_gravity() + SHORT_WAIT:
            what = "Moved from side to side, the piece did not fall in two periods."
            raise game.fault(what, game.stack | moved(game.piece, 0, -1))
        wiggle(game)
        game.wait(game.period / 5)


@CASES.add("A period passes before locking", needs=["floor"], tries=3)
def cement_period(harness: EngineHarness) -> Finding:
    """Once the block reaches ground-level another gravity-period elapses before it is locked."""
    game, resting, tick = _hover(harness, _slides)
    landed, locked = _landing_times(game, resting, tick)
    if abs(landed - 1) > _ON_TIME:
        raise InconclusiveError("the landing was seen too late to be timed")
    detail = f"Landed by gravity, a piece locks after {locked - landed:.1f} periods"
    if not game.findings.is_classic:
        return Finding.dialect(f"{detail}, under rules of its own.")
    if not 0.6 < locked - landed < 3.5:
        raise game.fault(f"{detail}.")
    if locked - landed > 1.6:
        return game.findings.dialect_unless_extended(f"{detail}.")
    game, landed, locked = _land_between_ticks(harness)
    if locked > 0.85:  # A lock on a fixed tick that was read late looks the same, but not twice.
        with suppress(InconclusiveError):
            if (again := _land_between_ticks(harness))[2] < locked:
                game, landed, locked = again
    detail += f"; by DOWN between two ticks, after {locked:.1f}."
    if locked == landed:
        raise game.fault(detail)
    if not 0.85 < locked < 1.45:
        return game.findings.dialect_unless_extended(f"It locks on its fixed ticks. {detail}")
    return Finding(detail)


def _land_between_ticks(harness: EngineHarness) -> tuple[Game, float, float]:
    """With the periods from DOWN until the piece was seen to land, and to lock."""
    game, resting, tick = _hover(harness, _slides)
    game.wait(tick + 0.4 * game.period - game.links.now())
    sent = game.links.now()
    game.send("DOWN")
    landed, locked = _landing_times(game, resting, sent)
    if (sent - tick) / game.period + landed > 1 - _ON_TIME:
        raise InconclusiveError("gravity may have landed the piece before DOWN could")
    return game, landed, locked


@CASES.add("A landed piece can still slide", needs=["cement-period"], tries=3)
def cement_slide(harness: EngineHarness) -> None:
    """The period before locking lets the player move the block at the last moment."""
    game, word, tick = _land_to_slide(harness, _slides)
    turn, resting = game.turn, game.piece
    expected = game.stack | moved(resting, *STEPS[word])
    game.send(word)
    game.model.make_optional()
    was_prompt = game.links.now() - tick < game.period / 2
    game.wait(TIMEOUT, lambda: game.piece != resting)
    if game.turn is turn and game.piece and left(game.piece) != left(resting):
        if not game.clearance:
            game.send(_SIDEWAYS[word])  # Back to where it helps to fill a row.
        return
    if not was_prompt:
        raise InconclusiveError(_TOO_SLOW)
    raise game.fault(f"The piece could not be moved {word} just after it landed.", expected)


@CASES.add("DOWN does not lock a landed piece", needs=["cement-slide"])
def cement_down(harness: EngineHarness) -> Finding:
    """A landed piece waits for its period, also if the player sends DOWN."""
    game, resting, tick = _hover(harness, _slides)
    game.send("DOWN")
    game.send("DOWN")
    game.wait(TIMEOUT, lambda: game.turn is not game.taken or game.piece in (resting, NO_CELLS))
    game.wait(TIMEOUT + game.period, lambda: game.piece != resting)
    if game.player.read_at < tick + min(game.period / 2, 2 * SHORT_WAIT):
        return Finding.dialect("DOWN locks it at once.")
    return Finding()


@CASES.add("A piece that slides off a ledge falls", needs=["cement-slide"], tries=3)
def cement_ledge(harness: EngineHarness) -> Finding:
    """Gravity pulls a block down until it touches another block or the floor."""
    game, word, _ = _land_to_slide(harness, _ledges)
    in_air = moved(game.piece, *STEPS[word])
    game.send(word)
    game.model.make_optional()
    game.wait(TIMEOUT, lambda: not game.piece or game.turn is not game.taken or game.clearance)
    if not game.piece or game.turn is not game.taken:
        raise InconclusiveError(_TOO_SLOW)
    game.wait(TIMEOUT + 3 * game.period, lambda: game.piece != in_air)
    if in_air <= game.stack:
        return Finding.dialect("It locks in the air, a period after it first landed.")
    game.held()
    return Finding()


def _land_to_slide(harness: EngineHarness, slides: Slides) -> tuple[Game, str, float]:
    """A piece that DOWN has landed just after a tick, a word that can slide it, and the tick."""
    game, resting, tick = _hover(harness, slides)
    if not (words := slides(game, resting)):
        play.land(game)
        raise InconclusiveError("the piece had no room to slide")
    turn = game.turn
    game.send("DOWN")
    game.wait(TIMEOUT, lambda: game.piece == resting or game.turn is not turn or not game.piece)
    if game.piece != resting and game.links.now() < tick + game.period / 2:
        raise game.fault("The piece was locked as it landed.", game.stack)
    game.held()
    return game, words[0], tick


def _hover(harness: EngineHarness, slides: Slides) -> tuple[Game, Cells, float]:
    """A piece that a tick has just brought to one row above its resting place, and that time."""
    game = ready(harness)
    if game.findings.require_gravity() < measure.SHORTEST_TIMED:
        raise SkipError("Its period is too short to be timed. Give it one of 0.1 s or more.")
    game = fresh(harness, 6)
    tidy = planner.tidy(game)

    def is_unfit(place: Cells) -> bool:
        """A clear may take time of its own."""
        return bool(game.grid.full_rows(game.stack | place)) or not slides(game, place)

    play.aim(game, lambda place: tidy(place) + 99 * is_unfit(place))
    # Each tick taken for an answer leaves a DOWN on its way, which might lock the piece.
    play.lower(game, 2 if game.period > 2 * SHORT_WAIT else 4)
    while game.clearance > 1:
        measure.await_fall(game)
    if game.clearance != 1:
        raise InconclusiveError("the piece fell too fast")
    return game, moved(game.held(), 0, -1), game.player.read_at


def _slides(game: Game, piece: Cells) -> list[str]:
    return [word for word in _SIDEWAYS if game.grid.fits(moved(piece, *STEPS[word]), game.stack)]


def _ledges(game: Game, piece: Cells) -> list[str]:
    fits, stack = game.grid.fits, game.stack
    return [w for w in _slides(game, piece) if fits(moved(piece, STEPS[w][0], -1), stack)]


def _landing_times(game: Game, resting: Cells, start: float) -> tuple[float, float]:
    """In periods from `start`: when it was seen to land, and when the board next changed."""
    player, period = game.player, game.period
    game.wait(TIMEOUT + period, lambda: resting <= player.stream.cells)
    landed = player.read_at
    has_locked = game.wait(4 * period, lambda: game.piece != resting)
    locked = player.read_at if has_locked else game.links.now()
    return (landed - start) / period, (locked - start) / period
