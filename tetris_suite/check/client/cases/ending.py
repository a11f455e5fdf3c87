"""The engine hanging up."""

from tetris_suite.check.case import (
    PASS,
    BrokenRuleError,
    Cases,
    Finding,
    SkipError,
)
from tetris_suite.check.client.harness import ClientBench
from tetris_suite.check.evidence import quoted
from tetris_suite.check.logged_socket import changes
from tetris_suite.launcher.child import plain_lines

CASES = Cases[ClientBench]()

_CRASHES = ("Traceback (most recent call last)", "panicked at", "Exception in thread", "panic: ")


@CASES.add("It bears the end of the stream", needs=["speaks"], sightings=2)
def end_of_stream(bench: ClientBench) -> Finding:
    """An engine may hang up at game over. The client may exit or stay, but not crash or spin."""
    visit = bench.playing()
    if not (terminal := visit.terminal):
        raise SkipError("With --listen, what it does then cannot be seen.")

    def watch() -> tuple[float, bool]:
        """The processor time that it takes in a while, and whether it never once rests."""
        samples = []
        for _ in range(10):
            has_drawn = changes(lambda: terminal.bytes_drawn)
            visit.wait(0.05, lambda: terminal.part.status is not None)
            seconds, is_running = terminal.activity()
            samples.append((seconds, is_running or has_drawn()))
        return samples[-1][0] - samples[0][0], all(is_running for _, is_running in samples)

    usual, was_restless = watch()
    visit.wire.close()
    is_spinning = all(
        used > 0.1 + 3 * usual or (is_restless and not was_restless)
        for used, is_restless in (watch() for _ in range(3))
    )
    status = terminal.part.status
    output = terminal.part.output(None) + plain_lines(terminal.output)
    if (status or 0) < 0:
        raise BrokenRuleError(f"It was killed by signal {-(status or 0)} when the stream ended.")
    if any(sign in line for line in output for sign in _CRASHES):
        last = (terminal.part.output() or output)[-1]
        raise BrokenRuleError(f"It crashed when the stream ended: {quoted(last.encode())}.")
    if status is None and is_spinning:
        raise BrokenRuleError("It kept a processor busy after the stream ended.")
    return Finding(PASS, "It stays open." if status is None else f"It exits with status {status}.")
