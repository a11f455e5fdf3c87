"""Steering whole pieces. The model judges all that happens; this notes what was put to the test."""

from tetris_suite.core.protocol.enums import Role
from tetris_suite.core.protocol.messages import PICKS
from tetris_suite.core.rules.shapes import outline, shape_of
from tetris_suite.interop.check.case import InconclusiveError, SkipError
from tetris_suite.interop.check.engine import blame, planner
from tetris_suite.interop.check.engine.connections import SHORT_WAIT, TIMEOUT
from tetris_suite.interop.check.engine.game import Game
from tetris_suite.interop.check.engine.geometry import (
    STEPS,
    Cells,
    left,
    moved,
    orientations,
    right,
    top,
)
from tetris_suite.interop.check.logged_socket import changes

ROTATIONS_TO_SEE = 4
PUSHES_TO_SEE = 3
# Chance matches a pick once in three, so each of these is met by luck under once in 1,000 checks.
PICKS_TO_SEE, FALLBACKS_TO_SEE = 7, 9
_HEADROOM = 4
_FEWEST_ROWS = 8


def take(game: Game) -> Cells:
    """The falling piece if it is still in the air; otherwise wait for the next."""
    game.wait(0)
    if not game.clearance:
        await_next(game)
    _await_clear(game)
    if game.grid.ceiling + 1 < _FEWEST_ROWS and len(game.referee.turns) > 1:
        raise SkipError(f"The checker cannot play on a grid of under {_FEWEST_ROWS} rows.")
    game.taken = game.turn
    return game.held()


def await_next(game: Game) -> None:
    last, stream = game.turn if game.piece else None, game.player.stream
    if game.piece and game.findings.too_slow:
        game.findings.require_gravity()

    def has_come() -> bool:
        return bool(game.piece) and game.turn is not last

    def is_in_part() -> bool:
        return not game.piece and len(stream.cells) > len(game.stack)

    # The next piece may be above the grid, wholly or in part.
    falls = game.clearance * game.period
    if not game.wait(falls + 1.2 * game.period + 0.05, lambda: has_come() or is_in_part()):
        game.send("DOWN")
    game.wait(falls + 2 * TIMEOUT + 3 * game.period, lambda: has_come() or is_in_part())
    for _ in range(_HEADROOM):
        if is_in_part() and not game.wait(SHORT_WAIT / 10, has_come):
            has_changed = changes(lambda: stream.cells)
            game.send("DOWN")
            game.wait(TIMEOUT, has_changed)
    if not game.wait(TIMEOUT * is_in_part(), has_come):
        game.lose(blame.for_standstill(game.model, "No new piece came."))
    _await_clear(game)


def _await_clear(game: Game) -> None:
    """Full rows may stay on show for a period after the next piece has come."""
    grid, seconds = game.grid, TIMEOUT + 2 * game.period
    if grid.width and not game.wait(seconds, lambda: not grid.full_rows(game.stack)):
        game.lose(blame.for_standstill(game.model, "The next piece came."))


def steer_to(game: Game, column: int) -> None:
    while gap := column - left(game.held()):
        if not game.press("RIGHT" if gap > 0 else "LEFT"):
            return


def lower(game: Game, clearance: int) -> None:
    while game.held() and game.clearance > clearance:
        if not game.press("DOWN") and game.grid.floor is not None:
            raise InconclusiveError("the piece would not go down")
        _pick(game)  # An offer may be written after the piece's first diff, but not the next.


def _pick(game: Game) -> None:
    """If there is a chooser, it sends each word in turn, and sometimes none."""
    turn, chooser = game.referee.turns[-1], game.links.find(Role.CHOOSER)
    if chooser and not turn.pick and game.clearance > 3 and "three" in (facts := game.read_facts()):
        has_fallbacks = game.findings.hits("fallback", 1) >= FALLBACKS_TO_SEE
        words = PICKS if has_fallbacks else (*PICKS, "")
        if word := words[len(game.referee.turns) % len(words)]:
            turn.note_pick(word, word, facts)
            chooser.send(game.word(word))


def rotate(game: Game) -> bool:
    """Away from the top and the walls if it can be, where any pivot will do."""
    word, shape = game.rotation, shape_of(game.held())
    for _ in range(2 * _HEADROOM if shape != "O" else 0):
        piece = game.held()
        off_centre = left(piece) + right(piece) - game.grid.furthest
        if game.model.must_move(game.model.state, word):
            break
        if top(piece) > game.grid.ceiling - _HEADROOM + (shape != "I") and game.clearance > 1:
            game.press("DOWN")
        elif abs(off_centre) <= 1 or not game.press("LEFT" if off_centre > 0 else "RIGHT"):
            break
    has_rotated = game.press(word)
    game.findings.seen[word, shape] += has_rotated or shape == "O"
    return has_rotated


def try_rotations(game: Game) -> None:
    """Take each shape once through all its rotations, so that a wrong one is seen."""
    if game.findings.seen[game.rotation, shape_of(game.held())] < ROTATIONS_TO_SEE:
        for _ in range(ROTATIONS_TO_SEE):
            if game.clearance > _HEADROOM:
                rotate(game)


def aim(game: Game, cost: planner.Cost) -> None:
    """The column is planned again after rotating, as the rotation may have been refused."""
    grid, stack, piece = game.grid, game.stack, game.held()
    middle, row = grid.furthest // 2 - 1, min(top(piece), grid.ceiling - _HEADROOM + 1)
    starts = [piece, *(moved(form, middle, row - top(form)) for form in orientations(piece)[1:])]
    best = min((p for start in starts for p in planner.places(grid, stack, start)), key=cost)
    for _ in range(3):
        if outline(game.held()) == outline(best) or not rotate(game):
            break
    steer_to(game, left(min(planner.places(grid, game.stack, game.held()), key=cost)))


def land(game: Game) -> None:
    """Once it rests, it is pushed against the stack and the ground, which must hold it."""
    lower(game, 0)
    landed_at, period = game.links.now(), game.period
    for word in ("LEFT", "RIGHT") if game.findings.seen["on stack"] else ():
        place = moved(game.held(), *STEPS[word])
        is_by_stack = game.grid.fits(place) and not place.isdisjoint(game.stack)
        if is_by_stack and game.findings.seen["pushed", word] < PUSHES_TO_SEE:
            game.press(word)
            game.findings.seen["pushed", word] += 1
    game.send("DOWN")
    await_next(game)
    if game.referee.cleared:
        game.findings.seen["cleared late", game.links.now() > landed_at + 1.7 * period] += 1
