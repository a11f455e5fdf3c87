"""Game over."""

from time import monotonic

from tetris_suite.check.case import Cases, Finding, InconclusiveError, SkipError
from tetris_suite.check.engine import measure, play
from tetris_suite.check.engine.dialect_inference import says_game_over
from tetris_suite.check.engine.geometry import airborne, drops, left, orientations, right, top
from tetris_suite.check.engine.harness import EngineHarness
from tetris_suite.check.engine.piece_driver import PieceDriver
from tetris_suite.check.logged_socket import changes
from tetris_suite.rules.shapes import outline

CASES = Cases[EngineHarness]()

_PERIODS_PAST_THE_TOP = 12
_CHANGES_PAST_THE_TOP = 6


@CASES.add("The game ends when the stack reaches the top", needs=["stacking"])
def game_over(harness: EngineHarness) -> Finding:
    """The game is finished when one of the blocks touches the top of the grid."""
    driver = harness.play()
    period = measure.period(driver)
    try:
        for _ in range(driver.ceiling):
            if not _raise_tower(driver):
                break
    except InconclusiveError:
        if not driver.is_near_top:
            raise
    driver.is_used_up = True
    return _await_end(driver, period)


def _raise_tower(driver: PieceDriver) -> bool:
    """Stand a piece on end beneath the place where pieces appear. False if there is no room."""
    piece = play.ready(driver)
    if driver.is_near_top:
        return False
    middle = (left(piece) + right(piece)) // 2
    if top(piece) < driver.ceiling - 2:  # An earlier case has moved it.
        middle = (measure.width(driver) - 1) // 2
    play.try_rotations(driver)
    play.rotate_to(driver, max(orientations(piece), key=top))
    form = outline(driver.steady_piece())
    places = drops(form, driver.stack, measure.floor(driver), measure.width(driver))
    place = max((p for p in places if left(p) <= middle <= right(p)), key=top)
    play.steer_to(driver, left(place))
    if top(play.resting_place(driver)) >= driver.ceiling - 4:
        return False
    play.land(driver)
    return True


def _await_end(driver: PieceDriver, period: float) -> Finding:
    """So near the top a piece cannot be told from the stack. Push down whatever moves."""
    player, stream = driver.player, driver.player.stream
    start = below_top_at = monotonic()
    longest_at_top = 2 + _PERIODS_PAST_THE_TOP * period
    steps, tower = 0, len(driver.cells)

    def is_told() -> bool:
        return player.closed or any(map(says_game_over, stream.texts))

    def moves_on() -> bool:
        has_changed = changes(stream.board.copy)
        driver.send(driver.word("DOWN"))
        return driver.links.wait(0.7 + 2.2 * period, lambda: has_changed() or is_told())

    while monotonic() - start < 20 + 30 * period:
        if not moves_on():
            return Finding("The board stood still.")
        if is_told():
            return Finding("It closed the connection." if player.closed else "It said so.")
        if not driver.links.wait(0.1, lambda: len(driver.cells) > tower / 3):
            return Finding.dialect("It wipes the board at game over.")
        steps += 1
        if top(driver.cells) < driver.ceiling or airborne(driver.cells):
            below_top_at, steps = monotonic(), 0
        elif steps > _CHANGES_PAST_THE_TOP and monotonic() - below_top_at > longest_at_top:
            what = "The stack reached the top row, but pieces kept coming."
            below_top = frozenset(cell for cell in driver.cells if cell[1] < driver.ceiling)
            raise driver.fault(what, below_top, certain=True)
    raise SkipError("The checker could not build a stack to the top.")
