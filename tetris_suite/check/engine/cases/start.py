"""The first seconds of a game."""

from tetris_suite.check.case import (
    DIALECT,
    PASS,
    PASSED,
    BrokenRuleError,
    Cases,
    Finding,
    SkipError,
)
from tetris_suite.check.engine import measure
from tetris_suite.check.engine.extended_client import told_period
from tetris_suite.check.engine.harness import EngineBench

CASES = Cases[EngineBench]()


@CASES.add("It sends a piece to the first client")
def speaks(bench: EngineBench) -> Finding:
    """The server will send the client diffs of the game board."""
    if bench.watch().findings.needs_both_seats:
        return Finding(DIALECT, "The game waits until both seats are taken.")
    return PASSED


@CASES.add("The first client is the player", needs=["speaks"])
def obeys(bench: EngineBench) -> Finding:
    """The client sends LEFT, RIGHT, DOWN and ROTATE, and they move the falling piece."""
    bench.play()
    if bench.dialect.greeting:
        return Finding(DIALECT, f"It was greeted with {bench.dialect.greeting!a}.")
    return PASSED


@CASES.add("Left alone, a piece falls", needs=["speaks"])
def gravity(bench: EngineBench) -> Finding:
    """Gravity pulls the piece straight down, one row in each period."""
    try:
        _period(bench)
    except BrokenRuleError as fault:
        bench.findings.too_slow = fault.certain
        told = fault.certain and bench.findings.marked and told_period(bench)
        if told and told > measure.LONGEST_PERIOD - 1:
            raise SkipError(f"Its period is {told:g} s, which is too long to wait for.") from None
        raise
    return PASSED


@CASES.add("The first period is one second", needs=["gravity"])
def gravity_period(bench: EngineBench) -> Finding:
    """Gravity starts at one row a second, unless the user has changed it."""
    period = _period(bench)
    return Finding(PASS if 0.8 < period < 1.25 else DIALECT, f"About {period:.2f} s.")


def _period(bench: EngineBench) -> float:
    return measure.period(bench.play())
