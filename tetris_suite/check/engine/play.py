"""Playing whole pieces. Every rotation and landing is noted, for the cases that judge them."""

from collections import Counter
from time import monotonic

from tetris_suite.check.case import BrokenRuleError, InconclusiveError
from tetris_suite.check.engine import geometry, measure
from tetris_suite.check.engine.findings import Rotation, SeenLanding
from tetris_suite.check.engine.geometry import Cells, bottom, full_rows, left, moved, right, top
from tetris_suite.check.engine.piece_driver import SHORT_WAIT, SIDEWAYS, TIMEOUT, PieceDriver
from tetris_suite.check.engine.planner import Planner, best_place
from tetris_suite.rules.shapes import outline

_ROTATIONS_TO_SEE = 4


def fresh(driver: PieceDriver, rows: int = 8) -> Cells:
    """A piece with these rows to fall, or with as many as a new one has."""
    piece = driver.take()
    if driver.clearance < rows and top(piece) < driver.ceiling - 2 and not driver.findings.too_slow:
        if driver.findings.floor is None and not driver.stack:
            measure.floor(driver)
        else:
            place(driver)
        piece = driver.take()
    if driver.clearance < 2:
        if driver.stack:
            driver.give_up_if_near_top()
        driver.lower_to(bottom(piece) - 1)
        raise InconclusiveError("the piece had no room to fall")
    return piece


def ready(driver: PieceDriver) -> Cells:
    """A falling piece, on a grid that has been measured."""
    driver.findings.require_gravity()
    measure.floor(driver)
    measure.width(driver)
    return driver.take()


def place(driver: PieceDriver) -> SeenLanding:
    """Play the falling piece to where it helps to fill a row."""
    aim(driver)
    return land(driver)


def aim(driver: PieceDriver) -> None:
    ready(driver)
    try_rotations(driver)
    bring_over(driver, best_place)


def bring_over(driver: PieceDriver, planner: Planner) -> None:
    """The column is planned again after rotating, as the rotation may have been refused."""
    grid = driver.stack, measure.floor(driver), measure.width(driver)

    def plan(forms: list[Cells]) -> Cells:
        return planner((place for form in forms for place in geometry.drops(form, *grid)), *grid)

    rotate_to(driver, outline(plan(geometry.orientations(driver.steady_piece()))))
    steer_to(driver, left(plan([outline(driver.steady_piece())])))


def steer_to(driver: PieceDriver, column: int) -> None:
    for _ in range(26):
        gap = column - left(driver.steady_piece())
        if not gap or driver.clearance < 0 or not driver.shift(1 if gap > 0 else -1):
            return


def rotate_to(driver: PieceDriver, form: Cells) -> None:
    for _ in range(3):
        if outline(driver.steady_piece()) == form or not rotate(driver):
            return


def rotate(driver: PieceDriver) -> bool:
    """ROTATE, away from the top and the walls, where any pivot will do."""
    piece, width = driver.steady_piece(), measure.width(driver)
    shape, findings = driver.shape or "", driver.findings
    refusals = [t.worked for t in findings.rotations if t.shape == shape].count(False)
    is_hopeless = refusals >= _ROTATIONS_TO_SEE or findings.cannot_rotate
    if shape == "O" or driver.clearance < 1 or is_hopeless:
        return False
    reach = 3 if shape == "I" else 2
    sides = min(left(piece), width - 1 - right(piece))
    if sides < reach:
        steer_to(driver, (width - 1 - right(piece) + left(piece)) // 2)
    make_headroom(driver, reach)
    piece = _surely_whole_piece(driver) if findings.doubts_rotations else driver.steady_piece()
    margins = left(piece), width - 1 - right(piece), driver.ceiling - top(piece), driver.clearance
    has_room = min(margins) >= reach
    seconds = TIMEOUT if has_room else SHORT_WAIT
    worked = driver.press("ROTATE", lambda now: outline(now) != outline(piece), seconds)
    wanted = moved(geometry.clockwise(piece), left(piece), bottom(piece))
    # Half a diff can look like the same shape, rotated another way.
    if worked and driver.expect(lambda now: outline(now) == outline(wanted), SHORT_WAIT):
        findings.rotations.append(Rotation(shape, worked, None))
    elif worked and not findings.doubts_rotations:
        findings.doubts_rotations = True
    elif worked and outline(_surely_whole_piece(driver)) == outline(piece):
        return False
    elif worked or (has_room and driver.clearance >= 1):
        is_unmoved = driver.is_whole and not worked
        what = "did nothing" if is_unmoved else "did not rotate it 90 degrees clockwise"
        fault = driver.misplaced(f"ROTATE on a free {shape} {what}.", wanted)
        if isinstance(fault, BrokenRuleError):
            findings.rotations.append(Rotation(shape, not is_unmoved, fault))
    return worked


def _surely_whole_piece(driver: PieceDriver) -> Cells:
    """In the form in which it is most often seen over a short while."""
    forms = Counter([outline(driver.steady_piece())])
    driver.wait(
        SHORT_WAIT / 3, lambda: forms.update([outline(driver.piece)] if driver.is_whole else [])
    )
    ((usual, _),) = forms.most_common(1)
    if not driver.expect(lambda now: outline(now) == usual, SHORT_WAIT):
        raise InconclusiveError("the piece rotated by itself")
    return driver.piece


def make_headroom(driver: PieceDriver, rows: int) -> bool:
    excess = top(driver.steady_piece()) + rows - driver.ceiling
    driver.lower_to(bottom(driver.piece) - min(excess, driver.clearance - 1))
    return top(driver.piece) + rows <= driver.ceiling


def resting_place(driver: PieceDriver) -> Cells:
    return geometry.dropped(driver.steady_piece(), driver.stack, measure.floor(driver))


def land(driver: PieceDriver, push: bool = False) -> SeenLanding:
    """With `push`, and the first time that there is the chance, it is pushed against the stack."""
    resting = resting_place(driver)
    push |= not any(landing.was_pushed for landing in driver.findings.landings)
    word = _word_into_stack(driver, resting) if push else None
    try:
        driver.lower_to(bottom(resting))
    except InconclusiveError:
        if driver.player.closed:
            raise
        word = None
    if word:
        driver.send(driver.word(word))
    return await_lock(driver, resting, was_pushed=bool(word))


def _word_into_stack(driver: PieceDriver, resting: Cells) -> str | None:
    width = measure.width(driver)
    for dx, word in SIDEWAYS.items():
        inside = left(resting) + dx >= 0 and right(resting) + dx < width
        if inside and moved(resting, dx, 0) & driver.stack:
            return None if full_rows(driver.stack | resting, width) else word
    return None


def await_lock(driver: PieceDriver, resting: Cells, was_pushed: bool = False) -> SeenLanding:
    """Wait for the next piece, and compare the stack beneath it with the one that is due."""
    stack, width = driver.stack, measure.width(driver)
    landed = stack | resting
    full, expected = full_rows(landed, width), geometry.cleared(landed, width)
    was_seen_to_land = resting <= driver.cells
    driver.shape = None
    if top(expected) >= driver.ceiling - 2:
        driver.is_used_up = True
        raise InconclusiveError("the stack reached the top")

    def next_piece() -> Cells:
        air = geometry.airborne(driver.cells)
        return air if top(air) > top(landed) else frozenset()

    def actual() -> Cells:
        return driver.cells - next_piece()

    start, period = monotonic(), driver.findings.period or 1
    # The next piece may be out of sight, above the grid.
    if not driver.wait(1.15 * period, next_piece) and resting <= driver.cells and not full:
        driver.send(driver.word("DOWN"))
    if not driver.wait(driver.lock_timeout, next_piece):
        driver.is_used_up = True
        raise driver.fault("The piece landed, but no other followed it.", expected, certain=True)
    cleared_late = bool(full) and (monotonic() - start > 1.5 * period or actual() == landed)
    # Full rows may stay on show for a period after the next piece has come.
    is_news = bool(full) and not full_rows(stack, width)
    driver.wait(SHORT_WAIT + 2.5 * period * is_news, lambda: actual() == expected)
    fault = None
    if actual() != expected:
        floor = measure.floor(driver)
        if not was_seen_to_land or _could_follow(actual(), stack, resting, floor, width):
            raise InconclusiveError("the piece did not land where it was aimed")
        what = "After the piece was locked, the stack was not as it should be."
        fault = driver.fault(what, expected | next_piece())
    stayed = bool(full_rows(actual(), width))
    has_above = bool(full) and top(landed) > min(full) + len(full) - 1
    # A piece that also touches the floor would have stopped there without the stack.
    on_stack = bottom(resting) > measure.floor(driver)
    landing = SeenLanding(on_stack, was_pushed, bool(full), has_above, stayed, cleared_late, fault)
    driver.findings.landings.append(landing)
    return landing


def _could_follow(actual: Cells, stack: Cells, piece: Cells, floor: int, width: int) -> bool:
    """Whether the piece could have come to rest elsewhere, as after a word that was read late."""
    places = (
        moved(form, x, y)
        for form in geometry.orientations(piece)
        for x in range(width - right(form))
        for y in range(floor, top(stack) + floor + 2)
    )
    return any(
        geometry.cleared(stack | place, width) == actual
        for place in places
        if not place & stack and geometry.dropped(place, stack, floor) == place
    )


def try_rotations(driver: PieceDriver) -> None:
    """Take each shape once through all its rotations, so that a wrong one is seen."""
    seen = sum(rotation.shape == driver.shape for rotation in driver.findings.rotations)
    for _ in range(_ROTATIONS_TO_SEE - seen):
        if driver.clearance < 6 or driver.shape == "O":
            return
        rotate(driver)
