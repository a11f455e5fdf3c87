"""The cases that take many pieces: the stack, the picks, the counts and the seven shapes.

They share one long game. The model and the judge of facts find the faults as it goes, so each case
only plays on until its rule has been put to the test. Often an earlier case has done that already.
"""

from collections.abc import Sequence
from functools import partial

from tetris_suite.core.protocol.messages import PICKS
from tetris_suite.core.rules.shapes import SHAPES
from tetris_suite.interop.check.case import (
    BrokenRuleError,
    Cases,
    Finding,
    NotOfferedError,
    SkipError,
)
from tetris_suite.interop.check.engine import measure
from tetris_suite.interop.check.engine.cases.rotation import shapes_rotated
from tetris_suite.interop.check.engine.cases.seats import seated_chooser
from tetris_suite.interop.check.engine.facts import offer_in
from tetris_suite.interop.check.engine.findings import FALLBACK, LAGS, LINES_A_LEVEL, SPEEDUP
from tetris_suite.interop.check.engine.game import FollowedGame, GameLostError
from tetris_suite.interop.check.engine.geometry import SIDEWAYS
from tetris_suite.interop.check.engine.harness import EngineHarness
from tetris_suite.interop.check.engine.play import measured_game, place_tidily, play_on, play_until
from tetris_suite.interop.check.engine.steering import FALLBACKS_TO_SEE, PICKS_TO_SEE, PUSHES_TO_SEE
from tetris_suite.interop.check.engine.target import SHORT_WAIT
from tetris_suite.interop.check.logged_socket import Condition

CASES = Cases[EngineHarness]()

_LATE_CLEARS_TO_SEE = 6
_PIECES_FOR_AN_OFFER = 3
_PIECES_FOR_A_COUNT = 3
_PIECES_FOR_A_PREVIEW = 5
_PREVIEWS_TO_SEE = 14
_FIRST_LINES_OF_LEVELS = range(LINES_A_LEVEL, 6 * LINES_A_LEVEL, LINES_A_LEVEL)
_PIECES_FOR_ALL_SHAPES = 80
"""A fair deal leaves out a shape for this long once in 32,000 games."""


def _not_told() -> NotOfferedError:
    return NotOfferedError("It does not send that as text, which is optional (docs/protocol.md).")


# The stack


@CASES.add("A piece lands on the stack, which stays", needs=["floor"])
def stacking(harness: EngineHarness) -> None:
    """A block falls until any portion of it touches another block, and is locked there."""
    seen = harness.findings.seen
    play_until(harness, lambda: seen.has_landed_on_stack, "land a piece on the stack")


@CASES.add("Locked cells stop a sideways move", needs=["stacking"])
def stack_blocks(harness: EngineHarness) -> None:
    """A locked block stays in place, and no other can enter its cells."""
    pushes = harness.findings.seen.pushes_into_stack

    def is_seen() -> bool:
        return all(pushes[word] >= PUSHES_TO_SEE for word in SIDEWAYS)

    play_until(harness, is_seen, "push a piece against the stack from each side")


@CASES.add("A full row is cleared", needs=["stacking"])
def row_clear(harness: EngineHarness) -> Finding:
    """Each time a complete horizontal row is completed, its contents disappear."""
    seen = harness.findings.seen

    def is_seen() -> bool:
        # A busy machine can make one clear late, but cannot make one prompt.
        if "row-drop" in harness.findings.faults:  # It was cleared, but no more will be filled.
            return True
        return seen.prompt_clears > 0 or seen.late_clears >= _LATE_CLEARS_TO_SEE

    play_until(harness, is_seen, "fill a row")
    if seen.late_clears and not seen.prompt_clears:
        return Finding.dialect("A full row stays on show for a period.")
    return Finding()


@CASES.add("The rows above it drop", needs=["row-clear"])
def row_drop(harness: EngineHarness) -> None:
    """The contents of the rows above a complete row drop down to fill the vacated spaces."""
    seen = harness.findings.seen
    play_until(harness, lambda: seen.has_dropped_rows, "fill a row beneath other cells")


@CASES.add("Several full rows are cleared at once", needs=["row-drop"])
def multi_clear(harness: EngineHarness) -> None:
    """One block can complete several rows, and all of them then disappear."""
    _clear_several(harness)


def _clear_several(harness: EngineHarness) -> None:
    seen = harness.findings.seen
    play_until(harness, lambda: seen.has_cleared_several, "fill two rows at once")


# Picks and the preview


@CASES.add("A pick decides a piece to come", needs=["chooser-words", "floor"])
def chooser_picks(harness: EngineHarness) -> Finding:
    """The second user selects which block will drop next, from three."""
    hits_wanted = dict.fromkeys(PICKS, PICKS_TO_SEE)
    lag = _follow_picks(harness, PICKS, hits_wanted, f"follow {PICKS_TO_SEE} picks of each word")
    if lag > 1:
        return harness.findings.dialect_unless_extended("A pick governs the piece after next.")
    return Finding()


@CASES.add("With no pick, one of the three comes at random", needs=["chooser-picks"])
def chooser_fallback(harness: EngineHarness) -> None:
    """If the second user does not pick in time, one of the three blocks is chosen at random."""
    hits_wanted = {FALLBACK: FALLBACKS_TO_SEE}
    lag = _follow_picks(harness, [*PICKS, FALLBACK], hits_wanted, "follow enough offers")
    places = harness.findings.picks.places(FALLBACK, lag)
    if len(set(places)) == 1:
        word = PICKS[places[0]]
        raise BrokenRuleError(f"With no pick, the piece was number {word}, {len(places)} times.")


@CASES.add("The preview shows the piece that comes", needs=["floor"])
def preview(harness: EngineHarness) -> None:
    """The interface shows the next block, so an engine that names it must name the right one."""
    seen = harness.findings.seen
    play_until(harness, lambda: seen.longest_game > _PIECES_FOR_A_PREVIEW, "play five pieces")
    if not seen.previews.hits and not seen.previews.misses:
        raise _not_told()

    def is_settled() -> bool:
        return seen.previews.proof >= _PREVIEWS_TO_SEE or seen.previews.fault is not None

    play_until(harness, is_settled, "follow enough previews")


def require_offers(harness: EngineHarness) -> None:
    """Skip the case unless the engine tells the chooser what is on offer."""
    picks = harness.findings.picks
    for lag in LAGS:
        if any(picks.tally(word, lag).hits for word in PICKS):
            return
    for _ in range(_PIECES_FOR_AN_OFFER):  # Some engines make their first offer with a new piece.
        seated_chooser(harness)
        game = measured_game(harness)
        if game.wait(SHORT_WAIT, lambda: offer_in(harness.play().read_facts())):
            return
        place_tidily(game)
    raise _not_told()


def _follow_picks(
    harness: EngineHarness, kinds: Sequence[str], hits_wanted: dict[str, int], aim: str
) -> int:
    """Play with a chooser until there are enough hits, and return the lag that explains `kinds`."""
    picks = harness.findings.picks
    require_offers(harness)

    def is_settled() -> bool:
        lag = picks.lag(kinds)
        if lag is None:
            return True
        return all(picks.tally(kind, lag).proof >= hits for kind, hits in hits_wanted.items())

    play_until(harness, is_settled, aim, place=partial(_place_with_chooser, harness))
    lag = picks.lag(kinds)
    if lag is None:
        raise picks.closest_fault(kinds)
    return lag


def _place_with_chooser(harness: EngineHarness, game: FollowedGame) -> None:
    seated_chooser(harness)
    place_tidily(measured_game(harness))


# The speed, and the counts if the engine gives them


@CASES.add("Gravity speeds up after ten lines", needs=["row-drop"])
def speed_up(harness: EngineHarness) -> None:
    """After every ten lines the level rises. At level n the period is the first over 1.3^(n-1)."""
    findings = harness.findings
    seen = findings.seen
    period = findings.period or harness.play().findings.require_gravity()
    findings.require_classic()
    if not measure.SHORTEST_TIMED * SPEEDUP < period < measure.LONGEST_PERIOD / 2:
        raise SkipError("Its period cannot be timed closely. Give it one of 0.1 to 2 s.")
    _play_to_new_level(harness, "speed-up", name="period", judged_at=seen.period_judged_at)

    def has_seen_another_level() -> bool:
        if "speed-up" in findings.faults:
            return True
        return seen.most_lines > 2 * LINES_A_LEVEL and not seen.wrong_periods_in_a_row

    # A second new level tells 1.3 from its neighbours, and a clear of each size may come with it.
    play_on(harness, has_seen_another_level)


@CASES.add("It counts the lines", needs=["multi-clear"])
def lines(harness: EngineHarness) -> None:
    """An engine that gives the number of lines counts each complete row once."""
    judged_at = harness.findings.seen.lines_judged_at
    _require_count(harness, is_given=lambda: judged_at)
    _play_to_new_level(harness, "lines", name="lines", judged_at=judged_at)
    _clear_several(harness)


@CASES.add("The level rises after ten lines", needs=["row-drop"])
def level(harness: EngineHarness) -> Finding:
    """The game starts at level 1, and the level rises by one after every ten lines."""
    findings = harness.findings
    judged_at = findings.seen.level_judged_at
    _require_count(harness, is_given=lambda: judged_at)
    _play_to_new_level(harness, "level", name="level", judged_at=judged_at)
    if findings.first_level > 1:
        return Finding.dialect(f"It starts at level {findings.first_level}.")
    return Finding()


@CASES.add("The score counts edges and lines", needs=["multi-clear"])
def score(harness: EngineHarness) -> Finding:
    """A block scores 1 for each edge that touches another or the border. Each line scores the
    level times the number of cells that were cleared together."""
    findings = harness.findings
    scores = findings.scores
    _require_count(harness, is_given=lambda: scores.has_any)

    def is_settled() -> bool:
        # Only these two kinds of clear can tell the readings apart.
        has_both = scores.has_several_lines and scores.has_line_at_later_level
        return has_both or scores.reading is None

    _play_counting(harness, is_settled, "score two lines at once, and a line at level 2")
    reading = scores.reading
    if reading is None:
        raise findings.faults["score"]
    notes = []
    if reading.power == 1:
        notes.append("For k lines it scores 10 x k x level.")
    if reading.at_new_level:
        notes.append("A clear is scored at the level that it leads to.")
    if notes:
        return findings.dialect_unless_extended(" ".join(notes), certain=True)
    return Finding()


def _require_count(harness: EngineHarness, is_given: Condition) -> None:
    """Skip the case unless the engine gives this count. Some give it only at a clear."""
    seen = harness.findings.seen
    if not harness.has_connected:
        harness.play()
    harness.findings.require_classic()
    _play_counting(harness, lambda: is_given() or seen.has_judged_after_clear, "fill a row")
    if not is_given():
        raise _not_told()


def _play_to_new_level(harness: EngineHarness, case: str, name: str, judged_at: set[int]) -> None:
    """Play until a count has been judged at the very line that begins a level."""

    def is_seen() -> bool:
        return case in harness.findings.faults or not judged_at.isdisjoint(_FIRST_LINES_OF_LEVELS)

    _play_counting(harness, is_seen, f"see the {name} after exactly ten lines")


def _play_counting(harness: EngineHarness, is_seen: Condition, aim: str) -> None:
    """Play until the condition holds, in games whose every line we have seen."""

    def place(game: FollowedGame) -> None:
        has_lost_count = not game.judge.knows_lines and game.piece_number > _PIECES_FOR_A_COUNT
        is_too_late = game.judge.lines > _FIRST_LINES_OF_LEVELS[-1]
        if harness.target.is_spawned and (has_lost_count or is_too_late):
            game.is_used_up = True
            raise GameLostError("it lost count of the lines")
        place_tidily(game)

    play_until(harness, is_seen, aim, place)


# The seven shapes


@CASES.add("Each piece is one of the seven shapes", needs=["floor"])
def shapes(harness: EngineHarness) -> None:
    """There are seven block shapes, which cannot be changed."""
    _never_dealt(harness)  # The model judges each piece as it comes.


@CASES.add("All seven shapes are dealt", needs=["shapes"])
def shapes_dealt(harness: EngineHarness) -> None:
    """Blocks come at random, in seven shapes."""
    if missing := _never_dealt(harness):
        raise BrokenRuleError(f"In a game of {_PIECES_FOR_ALL_SHAPES} pieces, no {missing} came.")


@CASES.add("Every shape rotates clockwise", needs=["shapes-dealt", "rotate-clockwise"])
def rotate_every_shape(harness: EngineHarness) -> None:
    """The player can rotate the block clockwise 90 degrees, whichever of the seven it is."""
    play_until(harness, lambda: shapes_rotated(harness) == set(SHAPES), "rotate all seven shapes")


def _never_dealt(harness: EngineHarness) -> str:
    """Play until every shape has come, and return the names of any that never do."""
    seen = harness.findings.seen

    def is_settled() -> bool:
        # Several short games prove nothing, as an engine may deal the same pieces in each.
        return seen.shapes == set(SHAPES) or seen.longest_game >= _PIECES_FOR_ALL_SHAPES

    play_until(harness, is_settled, "see all seven shapes")
    return " or ".join(shape for shape in SHAPES if shape not in seen.shapes)
