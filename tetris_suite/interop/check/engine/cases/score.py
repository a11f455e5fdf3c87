"""What follows from clearing lines: the speed, and the counts if the engine gives them."""

from tetris_suite.interop.check.case import Cases, Finding, SkipError
from tetris_suite.interop.check.engine import measure
from tetris_suite.interop.check.engine.cases.stack import clears_seen
from tetris_suite.interop.check.engine.findings import LINES_A_LEVEL, SPEEDUP, not_seen
from tetris_suite.interop.check.engine.harness import EngineHarness
from tetris_suite.interop.check.engine.long_game import play_on, play_until

CASES = Cases[EngineHarness]()


@CASES.add("Gravity speeds up after ten lines", needs=["row-drop"])
def speed_up(harness: EngineHarness) -> None:
    """After every ten lines the level rises. At level n the period is the first over 1.3^(n-1)."""
    findings, seen = harness.findings, harness.findings.seen
    period = findings.period or harness.play().findings.require_gravity()
    findings.require_classic()
    if not measure.SHORTEST_TIMED * SPEEDUP < period < measure.LONGEST_PERIOD / 2:
        raise SkipError("Its period cannot be timed closely. Give it one of 0.1 to 2 s.")

    _follow_new_level(harness, "period", "speed-up")

    def has_seen_more() -> bool:
        is_settled = seen["most lines"] > 2 * LINES_A_LEVEL and not seen["wrong periods"]
        return is_settled or "speed-up" in findings.faults

    # A second new level tells 1.3 from its neighbours, and a clear of each size may come with it.
    play_on(harness, has_seen_more)


@CASES.add("It counts the lines", needs=["row-drop"])
def lines(harness: EngineHarness) -> None:
    """An engine that gives the number of lines counts each complete row once."""
    _require_said(harness, "lines", "line count")
    _follow_new_level(harness, "lines", "lines")
    play_until(harness, lambda: clears_seen(harness) - {1}, "fill two rows at once")


@CASES.add("The level rises after ten lines", needs=["row-drop"])
def level(harness: EngineHarness) -> Finding:
    """The game starts at level 1, and the level rises by one after every ten lines."""
    _require_said(harness, "level", "level")
    _follow_new_level(harness, "level", "level")
    if (first := harness.findings.first_level) > 1:
        return Finding.dialect(f"It starts at level {first}.")
    return Finding()


@CASES.add("The score counts edges and lines", needs=["row-drop"])
def score(harness: EngineHarness) -> Finding:
    """A block scores 1 for each edge that touches another or the border. Each line scores the
    level times the number of cells that were cleared together."""
    findings, seen = harness.findings, harness.findings.seen
    _require_said(harness, "scored", "score")

    def is_settled() -> bool:
        return not findings.scorings() or bool(seen["scored lines"] and seen["scored level"])

    play_until(harness, is_settled, "score two lines at once, and a line at level 2")
    if not findings.scorings():
        raise findings.faults["score"]
    power, is_after = findings.scorings()[0]
    notes = ["For k lines it scores 10 x k x level."] * (power == 1)
    notes += ["A clear is scored at the level that it leads to."] * is_after
    return findings.dialect_unless_extended(" ".join(notes), True) if notes else Finding()


def _follow_new_level(harness: EngineHarness, key: str, case: str) -> None:
    """Until it has been seen at the very line that begins a level."""
    findings = harness.findings

    def is_seen() -> bool:
        firsts = range(LINES_A_LEVEL, 6 * LINES_A_LEVEL, LINES_A_LEVEL)
        return case in findings.faults or any(findings.seen[key, lines] for lines in firsts)

    play_until(harness, is_seen, f"see the {key} after exactly ten lines")


def _require_said(harness: EngineHarness, key: str, name: str) -> None:
    """Some engines give their counts only at a clear."""
    seen = harness.findings.seen
    if not harness.findings.streams:
        harness.play()
    harness.findings.require_classic()
    play_until(harness, lambda: seen[key] or seen["judged after clear"], "fill a row")
    if not seen[key]:
        raise not_seen(name, "score 12 level 1 rows 0")
