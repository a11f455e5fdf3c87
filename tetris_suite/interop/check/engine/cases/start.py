"""The first seconds of a game."""

from tetris_suite.interop.check.case import CannotRunError, Cases, Finding, InconclusiveError
from tetris_suite.interop.check.engine.harness import EngineHarness

CASES = Cases[EngineHarness]()

_TRIES = 12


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
    for tries_left in reversed(range(_TRIES)):
        try:
            harness.play().findings.require_gravity()
            return
        except InconclusiveError as reason:
            if (
                not tries_left
            ):  # Every later case would be skipped, which must not look like a pass.
                raise CannotRunError(
                    f"no piece could be followed as it fell, in {_TRIES} tries. In the last, "
                    f"{reason}. Check the engine's gravity, or give it a longer period."
                ) from None


@CASES.add("The first period is one second", needs=["gravity"])
def gravity_period(harness: EngineHarness) -> Finding:
    """Gravity starts at one row a second, unless the user has changed it."""
    period = harness.play().findings.require_gravity()
    return (Finding if 0.8 < period < 1.25 else Finding.dialect)(f"About {period:.2f} s.")
