"""Playing whole pieces. Every turn and landing is noted, for the cases that judge them."""

from collections import Counter
from time import monotonic

from tetris_suite.check.case import BrokenRuleError, DisturbedError, SkipError
from tetris_suite.check.engine import measure
from tetris_suite.check.engine.findings import Landing, Turn
from tetris_suite.check.engine.geometry import (
    Cells,
    airborne,
    bottom,
    cleared,
    clockwise,
    dropped,
    drops,
    full_rows,
    left,
    moved,
    orientations,
    right,
    top,
)
from tetris_suite.check.engine.piece_driver import GLANCE, PATIENCE, SIDEWAYS, TOO_SLOW, Pilot
from tetris_suite.check.engine.planner import Planner, best_place
from tetris_suite.rules.shapes import outline

_TURNS_TO_SEE = 4


def fresh(pilot: Pilot, rows: int = 8) -> Cells:
    """A piece with these rows to fall, or with as many as a new one has."""
    piece = pilot.take()
    if pilot.clearance < rows and top(piece) < pilot.ceiling - 2 and not pilot.findings.too_slow:
        if pilot.findings.floor is None and not pilot.stack:
            measure.floor(pilot)
        else:
            place(pilot)
        piece = pilot.take()
    if pilot.clearance < 2:
        if pilot.stack:
            pilot.give_up_if_near_top()
        pilot.lower_to(bottom(piece) - 1)
        raise DisturbedError("the piece had no room to fall")
    return piece


def ready(pilot: Pilot) -> Cells:
    """A piece in hand, on a grid that has been measured."""
    if pilot.findings.too_slow:
        raise SkipError(TOO_SLOW)
    measure.floor(pilot)
    measure.width(pilot)
    return pilot.take()


def place(pilot: Pilot) -> Landing:
    """Play the piece in hand to where it helps to fill a row."""
    aim(pilot)
    return land(pilot)


def aim(pilot: Pilot) -> None:
    ready(pilot)
    show_turns(pilot)
    bring_over(pilot, best_place)


def bring_over(pilot: Pilot, planner: Planner) -> None:
    """The column is planned afresh after turning, as a turn may have been refused."""
    grid = pilot.stack, measure.floor(pilot), measure.width(pilot)

    def plan(forms: list[Cells]) -> Cells:
        return planner((place for form in forms for place in drops(form, *grid)), *grid)

    turn_to(pilot, outline(plan(orientations(pilot.steady_piece()))))
    steer_to(pilot, left(plan([outline(pilot.steady_piece())])))


def steer_to(pilot: Pilot, column: int) -> None:
    for _ in range(26):
        gap = column - left(pilot.steady_piece())
        if not gap or pilot.clearance < 0 or not pilot.shift(1 if gap > 0 else -1):
            return


def turn_to(pilot: Pilot, form: Cells) -> None:
    for _ in range(3):
        if outline(pilot.steady_piece()) == form or not turn(pilot):
            return


def turn(pilot: Pilot) -> bool:
    """ROTATE, away from the top and the walls, where any pivot will do."""
    piece, width = pilot.steady_piece(), measure.width(pilot)
    shape, findings = pilot.shape or "", pilot.findings
    refusals = [t.worked for t in findings.turns if t.shape == shape].count(False)
    if shape == "O" or pilot.clearance < 1 or refusals >= _TURNS_TO_SEE or findings.cannot_turn:
        return False
    reach = 3 if shape == "I" else 2
    sides = min(left(piece), width - 1 - right(piece))
    if sides < reach:
        steer_to(pilot, (width - 1 - right(piece) + left(piece)) // 2)
    make_headroom(pilot, reach)
    piece = _surely_whole_piece(pilot) if findings.doubts_turns else pilot.steady_piece()
    margins = left(piece), width - 1 - right(piece), pilot.ceiling - top(piece), pilot.clearance
    has_room = min(margins) >= reach
    worked = pilot.press(
        "ROTATE", lambda now: outline(now) != outline(piece), PATIENCE if has_room else GLANCE
    )
    wanted = moved(clockwise(piece), left(piece), bottom(piece))
    # Half a diff can look like the same shape, turned another way.
    if worked and pilot.expect(lambda now: outline(now) == outline(wanted), GLANCE):
        findings.turns.append(Turn(shape, worked, None))
    elif worked and not findings.doubts_turns:
        findings.doubts_turns = True
    elif worked and outline(_surely_whole_piece(pilot)) == outline(piece):
        return False
    elif worked or (has_room and pilot.clearance >= 1):
        is_unmoved = pilot.is_whole and not worked
        what = "did nothing" if is_unmoved else "did not give a clockwise quarter turn"
        fault = pilot.misplaced(f"ROTATE on a free {shape} {what}.", wanted)
        if isinstance(fault, BrokenRuleError):
            findings.turns.append(Turn(shape, not is_unmoved, fault))
    return worked


def _surely_whole_piece(pilot: Pilot) -> Cells:
    """In the form in which it is most often seen over a short while."""
    forms = Counter([outline(pilot.steady_piece())])
    pilot.wait(GLANCE / 3, lambda: forms.update([outline(pilot.piece)] if pilot.is_whole else []))
    ((usual, _),) = forms.most_common(1)
    if not pilot.expect(lambda now: outline(now) == usual, GLANCE):
        raise DisturbedError("the piece turned by itself")
    return pilot.piece


def make_headroom(pilot: Pilot, rows: int) -> bool:
    excess = top(pilot.steady_piece()) + rows - pilot.ceiling
    pilot.lower_to(bottom(pilot.piece) - min(excess, pilot.clearance - 1))
    return top(pilot.piece) + rows <= pilot.ceiling


def resting_place(pilot: Pilot) -> Cells:
    return dropped(pilot.steady_piece(), pilot.stack, measure.floor(pilot))


def land(pilot: Pilot, push: bool = False) -> Landing:
    """With `push`, and the first time that there is the chance, it is pushed against the stack."""
    resting = resting_place(pilot)
    push |= not any(landing.was_pushed for landing in pilot.findings.landings)
    word = _word_into_stack(pilot, resting) if push else None
    try:
        pilot.lower_to(bottom(resting))
    except DisturbedError:
        if pilot.player.closed:
            raise
        word = None
    if word:
        pilot.send(pilot.word(word))
    return await_cementing(pilot, resting, was_pushed=bool(word))


def _word_into_stack(pilot: Pilot, resting: Cells) -> str | None:
    width = measure.width(pilot)
    for dx, word in SIDEWAYS.items():
        inside = left(resting) + dx >= 0 and right(resting) + dx < width
        if inside and moved(resting, dx, 0) & pilot.stack:
            return None if full_rows(pilot.stack | resting, width) else word
    return None


def await_cementing(pilot: Pilot, resting: Cells, was_pushed: bool = False) -> Landing:
    """Wait for the next piece, and compare the stack beneath it with the one that is due."""
    stack, width = pilot.stack, measure.width(pilot)
    landed = stack | resting
    full, expected = full_rows(landed, width), cleared(landed, width)
    was_seen_to_land = resting <= pilot.cells
    pilot.shape = None
    if top(expected) >= pilot.ceiling - 2:
        pilot.is_spent = True
        raise DisturbedError("the stack reached the top")

    def next_piece() -> Cells:
        air = airborne(pilot.cells)
        return air if top(air) > top(landed) else frozenset()

    def actual() -> Cells:
        return pilot.cells - next_piece()

    start, period = monotonic(), pilot.findings.period or 1
    # The next piece may be out of sight, above the grid.
    if not pilot.wait(1.15 * period, next_piece) and resting <= pilot.cells and not full:
        pilot.send(pilot.word("DOWN"))
    if not pilot.wait(pilot.cementing_patience, next_piece):
        pilot.is_spent = True
        raise pilot.fault("The piece landed, but no other followed it.", expected, certain=True)
    lingered = bool(full) and (monotonic() - start > 1.5 * period or actual() == landed)
    # Full rows may stay on show for a period after the next piece has come.
    is_news = bool(full) and not full_rows(stack, width)
    pilot.wait(GLANCE + 2.5 * period * is_news, lambda: actual() == expected)
    fault = None
    if actual() != expected:
        if not was_seen_to_land or _could_follow(
            actual(), stack, resting, measure.floor(pilot), width
        ):
            raise DisturbedError("the piece did not land where it was aimed")
        what = "After the piece was cemented, the stack was not as it should be."
        fault = pilot.fault(what, expected | next_piece())
    stayed = bool(full_rows(actual(), width))
    has_above = bool(full) and top(landed) > min(full) + len(full) - 1
    on_stack = bool(moved(resting, 0, -1) & stack)
    landing = Landing(on_stack, was_pushed, bool(full), has_above, stayed, lingered, fault)
    pilot.findings.landings.append(landing)
    return landing


def _could_follow(actual: Cells, stack: Cells, piece: Cells, floor: int, width: int) -> bool:
    """Whether the piece could have come to rest elsewhere, as after a word that was read late."""
    places = (
        moved(form, x, y)
        for form in orientations(piece)
        for x in range(width - right(form))
        for y in range(floor, top(stack) + floor + 2)
    )
    return any(
        cleared(stack | place, width) == actual
        for place in places
        if not place & stack and dropped(place, stack, floor) == place
    )


def show_turns(pilot: Pilot) -> None:
    """Take each shape once through all its turns, so that a wrong one is seen."""
    seen = sum(turn.shape == pilot.shape for turn in pilot.findings.turns)
    for _ in range(_TURNS_TO_SEE - seen):
        if pilot.clearance < 6 or pilot.shape == "O":
            return
        turn(pilot)
