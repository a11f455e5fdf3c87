"""The first seconds of a game."""

from tetris_suite.check.case import BrokenRuleError, Cases, Finding, SkipError
from tetris_suite.check.engine import measure
from tetris_suite.check.engine.extended_client import reported_period
from tetris_suite.check.engine.harness import EngineHarness

CASES = Cases[EngineHarness]()


@CASES.add("It sends a piece to the first client")
def speaks(harness: EngineHarness) -> Finding:
    """The server will send the client diffs of the game board."""
    if harness.watch().findings.needs_both_seats:
        return Finding.dialect("The game waits until both seats are taken.")
    return Finding()


@CASES.add("The first client is the player", needs=["speaks"])
def obeys(harness: EngineHarness) -> Finding:
    """The client sends LEFT, RIGHT, DOWN and ROTATE, and they move the falling piece."""
    harness.play()
    if harness.dialect.greeting:
        return Finding.dialect(f"It was greeted with {harness.dialect.greeting!a}.")
    return Finding()


@CASES.add("Left alone, a piece falls", needs=["speaks"])
def gravity(harness: EngineHarness) -> None:
    """Gravity pulls the piece straight down, one row in each period."""
    try:
        measure.period(harness.play())
    except BrokenRuleError as fault:
        harness.findings.too_slow = fault.certain
        told = fault.certain and harness.findings.has_marker and reported_period(harness)
        if told and told > measure.LONGEST_PERIOD - 1:
            raise SkipError(f"Its period is {told:g} s, which is too long to wait for.") from None
        raise


@CASES.add("The first period is one second", needs=["gravity"])
def gravity_period(harness: EngineHarness) -> Finding:
    """Gravity starts at one row a second, unless the user has changed it."""
    period = measure.period(harness.play())
    return (Finding if 0.8 < period < 1.25 else Finding.dialect)(f"About {period:.2f} s.")
