"""The first seconds of a game."""

from tetris_suite.check.case import Cases, Finding
from tetris_suite.check.engine.harness import EngineHarness

CASES = Cases[EngineHarness]()


@CASES.add("It sends a piece to the first client")
def speaks(harness: EngineHarness) -> Finding:
    """The server will send the client diffs of the game board."""
    harness.watch()
    if harness.findings.needs_both_seats:
        return Finding.dialect("The game waits until both seats are taken.")
    return Finding()


@CASES.add("The first client is the player", needs=["speaks"])
def obeys(harness: EngineHarness) -> Finding:
    """The client sends LEFT, RIGHT, DOWN and ROTATE, and they move the falling piece."""
    harness.control()
    if harness.dialect.greeting:
        return Finding.dialect(f"It was greeted with {harness.dialect.greeting!a}.")
    return Finding()


@CASES.add("Left alone, a piece falls", needs=["speaks"])
def gravity(harness: EngineHarness) -> None:
    """Gravity pulls the piece straight down, one row in each period."""
    harness.play().findings.require_gravity()


@CASES.add("The first period is one second", needs=["gravity"])
def gravity_period(harness: EngineHarness) -> Finding:
    """Gravity starts at one row a second, unless the user has changed it."""
    period = harness.play().findings.require_gravity()
    return (Finding if 0.8 < period < 1.25 else Finding.dialect)(f"About {period:.2f} s.")
