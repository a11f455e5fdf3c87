"""Game over."""

from time import monotonic

from tetris_suite.check.case import (
    DIALECT,
    PASS,
    Cases,
    DisturbedError,
    Finding,
    SkipError,
)
from tetris_suite.check.engine import measure, play
from tetris_suite.check.engine.dialect_inference import says_game_over
from tetris_suite.check.engine.geometry import (
    airborne,
    drops,
    left,
    orientations,
    right,
    top,
)
from tetris_suite.check.engine.harness import EngineBench
from tetris_suite.check.engine.piece_driver import Pilot
from tetris_suite.check.logged_socket import changes
from tetris_suite.rules.shapes import outline

CASES = Cases[EngineBench]()

_PERIODS_PAST_THE_TOP = 12
_CHANGES_PAST_THE_TOP = 6


@CASES.add("The game ends when the stack reaches the top", needs=["stacking"])
def game_over(bench: EngineBench) -> Finding:
    """The game is finished when one of the blocks touches the top of the grid."""
    pilot = bench.play()
    period = measure.period(pilot)
    try:
        for _ in range(pilot.ceiling):
            if not _raise_tower(pilot):
                break
    except DisturbedError:
        if not pilot.is_near_top:
            raise
    pilot.is_spent = True
    return _await_end(pilot, period)


def _raise_tower(pilot: Pilot) -> bool:
    """Stand a piece on end beneath the place where pieces appear. False if there is no room."""
    piece = play.ready(pilot)
    if pilot.is_near_top:
        return False
    middle = (left(piece) + right(piece)) // 2
    if top(piece) < pilot.ceiling - 2:  # An earlier case has moved it.
        middle = (measure.width(pilot) - 1) // 2
    play.show_turns(pilot)
    play.turn_to(pilot, max(orientations(piece), key=top))
    places = drops(
        outline(pilot.steady_piece()), pilot.stack, measure.floor(pilot), measure.width(pilot)
    )
    place = max((p for p in places if left(p) <= middle <= right(p)), key=top)
    play.steer_to(pilot, left(place))
    if top(play.resting_place(pilot)) >= pilot.ceiling - 4:
        return False
    play.land(pilot)
    return True


def _await_end(pilot: Pilot, period: float) -> Finding:
    """So near the top a piece cannot be told from the stack. Push down whatever moves."""
    player, stream = pilot.player, pilot.player.stream
    start = below_top_at = monotonic()
    steps, tower = 0, len(pilot.cells)

    def is_told() -> bool:
        return player.closed or any(map(says_game_over, stream.texts))

    def moves_on() -> bool:
        has_changed = changes(stream.board.copy)
        pilot.send(pilot.word("DOWN"))
        return pilot.table.wait(0.7 + 2.2 * period, lambda: has_changed() or is_told())

    while monotonic() - start < 20 + 30 * period:
        if not moves_on():
            return Finding(PASS, "The board stood still.")
        if is_told():
            return Finding(PASS, "It hung up." if player.closed else "It said so.")
        if not pilot.table.wait(0.1, lambda: len(pilot.cells) > tower / 3):
            return Finding(DIALECT, "It wipes the board at game over.")
        steps += 1
        if top(pilot.cells) < pilot.ceiling or airborne(pilot.cells):
            below_top_at, steps = monotonic(), 0
        elif (
            steps > _CHANGES_PAST_THE_TOP
            and monotonic() - below_top_at > 2 + _PERIODS_PAST_THE_TOP * period
        ):
            what = "The stack reached the top row, but pieces kept coming."
            raise pilot.fault(what, frozenset(c for c in pilot.cells if c[1] < pilot.ceiling), True)
    raise SkipError("The checker could not build a stack to the top.")
