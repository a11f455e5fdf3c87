"""Steering one piece, from its spawn until it locks.

The model judges all that happens on the way. This module only notes what was put to the test.
"""

from tetris_suite.core.protocol.enums import Role, Word
from tetris_suite.core.protocol.messages import PICKS
from tetris_suite.core.rules.shapes import outline, shape_of
from tetris_suite.interop.check.case import InconclusiveError, SkipError
from tetris_suite.interop.check.engine import blame, planner
from tetris_suite.interop.check.engine.facts import MOVES_TO_SETTLE, offer_in
from tetris_suite.interop.check.engine.findings import FALLBACK
from tetris_suite.interop.check.engine.game import FollowedGame
from tetris_suite.interop.check.engine.geometry import (
    SIDEWAYS,
    Cells,
    left,
    moved,
    orientations,
    right,
    stepped,
    top,
)
from tetris_suite.interop.check.engine.target import SHORT_WAIT, TIMEOUT
from tetris_suite.interop.check.logged_socket import changes

ROTATIONS_TO_SEE = 4
PUSHES_TO_SEE = 3
# Chance matches a pick once in three, so each of these is met by luck under once in 1,000 checks.
PICKS_TO_SEE = 7
FALLBACKS_TO_SEE = 9

_HEADROOM = 4
"""With this many rows above it, any piece can rotate about any pivot."""
_FEWEST_ROWS = 8
_PERIODS_TO_LOCK = 1.2
_PERIODS_TO_LATE_CLEAR = 1.7
_SECONDS_OF_SLACK = 0.05


def take(game: FollowedGame) -> Cells:
    """Begin to steer the falling piece, or the next one if this has landed. Return its cells."""
    game.catch_up()
    game.judge_last_pick()
    if not game.clearance:
        await_next(game)
    _await_clear(game)
    if game.grid.ceiling + 1 < _FEWEST_ROWS and game.piece_number > 1:
        raise SkipError(f"The checker cannot play on a grid of under {_FEWEST_ROWS} rows.")
    game.taken_turn = game.turn
    return game.taken_piece()


def await_next(game: FollowedGame) -> None:
    """Let the piece fall and lock, and wait until all of the next one is in sight."""
    stream = game.player.stream
    last_turn = game.turn if game.piece else None
    if game.piece and game.findings.too_slow:
        game.findings.require_gravity()

    def has_come() -> bool:
        return bool(game.piece) and game.turn is not last_turn

    def is_partly_in() -> bool:
        return not game.piece and len(stream.cells) > len(game.stack)

    def is_in_sight() -> bool:
        return has_come() or is_partly_in()

    falling_time = game.clearance * game.period
    locking_time = _PERIODS_TO_LOCK * game.period
    if not game.wait(falling_time + locking_time + _SECONDS_OF_SLACK, is_in_sight):
        game.send(Word.DOWN)  # The next piece may be waiting above the grid.
    game.wait(falling_time + 2 * TIMEOUT + 3 * game.period, is_in_sight)
    for _ in range(_HEADROOM):
        if is_partly_in() and not game.wait(SHORT_WAIT / 10, has_come):
            has_changed = changes(lambda: stream.cells)
            game.send(Word.DOWN)
            game.wait(TIMEOUT, has_changed)
    last_chance = TIMEOUT if is_partly_in() else 0
    if not game.wait(last_chance, has_come):
        game.give_up(game.blame_for_stop("No new piece came."))
    _await_clear(game)


def _await_clear(game: FollowedGame) -> None:
    """Wait for full rows to go. They may stay on show for a period after the next piece comes."""
    grid = game.grid
    if not grid.width:
        return
    if not game.wait(TIMEOUT + 2 * game.period, lambda: not grid.full_rows(game.stack)):
        game.give_up(blame.for_standstill(game.model, game.findings, "The next piece came."))


def steer_to(game: FollowedGame, column: int) -> None:
    """Move the piece until its left side is in this column, or something is in its way."""
    while left(game.taken_piece()) != column:
        word = Word.RIGHT if left(game.piece) < column else Word.LEFT
        if not game.press(word):
            return


def lower(game: FollowedGame, clearance: int) -> None:
    """Move the piece down until it has only this many rows left to fall."""
    while game.taken_piece() and game.clearance > clearance:
        if not game.press(Word.DOWN) and game.grid.floor is not None:
            raise InconclusiveError("the piece would not go down")
        _pick(game)  # An offer may be written after the piece's first diff, but not after the next.


def _pick(game: FollowedGame) -> None:
    """If we have a chooser, send each pick in turn, and none at times so as to see the fallback."""
    turn = game.judge.turns[-1]
    chooser = game.links.find(Role.CHOOSER)
    if not chooser or not chooser.has_picked or turn.pick or game.clearance <= MOVES_TO_SETTLE:
        return
    facts = game.read_facts()
    if not offer_in(facts):
        return
    choices: list[str | None] = list(PICKS)
    if game.findings.picks.tally(FALLBACK, lag=1).proof < FALLBACKS_TO_SEE:
        choices.append(None)
    if word := choices[game.piece_number % len(choices)]:
        turn.note_pick(word, kind=word, facts=facts)
        game.send_pick(chooser, word)


def rotate(game: FollowedGame) -> bool:
    """Rotate the piece once, where any pivot has room if that can be. Return whether it rotated."""
    word = game.rotation_word
    shape = shape_of(game.taken_piece()) or ""
    if shape != "O":
        _make_room_to_rotate(game, shape)
    has_rotated = game.press(word)
    if has_rotated or shape == "O":
        game.findings.seen.rotations[word, shape] += 1
    return has_rotated


def _make_room_to_rotate(game: FollowedGame, shape: str) -> None:
    """Move the piece away from the top, and then towards the middle."""
    headroom = _HEADROOM if shape == "I" else _HEADROOM - 1
    for _ in range(2 * _HEADROOM):
        piece = game.taken_piece()
        if game.model.must_move(game.rotation_word):
            return
        if top(piece) > game.grid.ceiling - headroom and game.clearance > 1:
            game.press(Word.DOWN)
            continue
        off_centre = left(piece) + right(piece) - game.grid.furthest
        towards_centre = Word.LEFT if off_centre > 0 else Word.RIGHT
        if abs(off_centre) <= 1 or not game.press(towards_centre):
            return


def try_rotations(game: FollowedGame) -> None:
    """Take each shape once through all its rotations, so that a wrong one is seen."""
    shape = shape_of(game.taken_piece()) or ""
    if game.findings.seen.rotations[game.rotation_word, shape] >= ROTATIONS_TO_SEE:
        return
    for _ in range(ROTATIONS_TO_SEE):
        if game.clearance > _HEADROOM:
            rotate(game)


def aim(game: FollowedGame, cost: planner.Cost) -> None:
    """Rotate the piece and move it sideways, so that it will land where the cost is lowest."""
    best_form = outline(min(_places_in_any_form(game), key=cost))
    for _ in range(3):
        if outline(game.taken_piece()) == best_form or not rotate(game):
            break
    # The column is planned only now, as the rotation may have been refused.
    best = min(planner.places(game.grid, game.stack, game.taken_piece()), key=cost)
    steer_to(game, left(best))


def _places_in_any_form(game: FollowedGame) -> list[Cells]:
    grid = game.grid
    piece = game.taken_piece()
    places = list(planner.places(grid, game.stack, piece))
    # We take it that a rotation leaves the piece near the middle, and clear of the top.
    column = grid.furthest // 2 - 1
    row = min(top(piece), grid.ceiling - _HEADROOM + 1)
    for form in orientations(piece)[1:]:
        start = moved(form, column, row - top(form))
        places += planner.places(grid, game.stack, start)
    return places


def land(game: FollowedGame) -> None:
    """Land the piece, push it against the stack and the ground, and wait for the next."""
    seen = game.findings.seen
    lower(game, clearance=0)
    late_at = game.now() + _PERIODS_TO_LATE_CLEAR * game.period
    if seen.has_landed_on_stack:
        _push_against_stack(game)
    game.send(Word.DOWN)
    await_next(game)
    if not game.judge.last_rows:
        return
    if game.now() > late_at:
        seen.late_clears += 1
    else:
        seen.prompt_clears += 1


def _push_against_stack(game: FollowedGame) -> None:
    pushes = game.findings.seen.pushes_into_stack
    for word in SIDEWAYS:
        place = stepped(game.taken_piece(), word)
        only_stack_blocks = game.grid.fits(place) and place & game.stack
        if only_stack_blocks and pushes[word] < PUSHES_TO_SEE:
            game.press(word)
            pushes[word] += 1
