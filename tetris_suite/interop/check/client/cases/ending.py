"""The engine closing the connection."""

from tetris_suite.interop.check.case import BrokenRuleError, Cases, Finding, SkipError
from tetris_suite.interop.check.client.harness import ClientHarness
from tetris_suite.interop.check.evidence import quoted
from tetris_suite.interop.check.logged_socket import changes
from tetris_suite.launcher.child import plain_lines

CASES = Cases[ClientHarness]()

_CRASHES = ("Traceback (most recent call last)", "panicked at", "Exception in thread", "panic: ")


@CASES.add("It tolerates the end of the stream", needs=["speaks"], tries=2)
def end_of_stream(harness: ClientHarness) -> Finding:
    """An engine may disconnect at game over. The client may exit or stay, but not crash or spin."""
    client = harness.playing()
    if not (terminal := client.terminal):
        raise SkipError("With --listen, what it does then cannot be seen. Use --cmd.")

    def watch() -> tuple[float, bool]:
        """The processor time that it takes in a while, and whether it is busy throughout."""
        samples = []
        for _ in range(10):
            has_drawn = changes(lambda: terminal.bytes_drawn)
            client.wait(0.05, lambda: terminal.child.status is not None)
            seconds, is_running = terminal.activity()
            samples.append((seconds, is_running or has_drawn()))
        return samples[-1][0] - samples[0][0], all(is_running for _, is_running in samples)

    usual, was_busy = watch()
    client.wire.close()
    is_spinning = all(
        used > 0.1 + 3 * usual or (is_busy and not was_busy)
        for used, is_busy in (watch() for _ in range(3))
    )
    status = terminal.child.status
    output = terminal.child.output(None) + plain_lines(terminal.output)
    if status and status < 0:
        raise BrokenRuleError(f"Signal {-status} killed it when the stream ended.", certain=True)
    if any(sign in line for line in output for sign in _CRASHES):
        last = quoted((terminal.child.output() or output)[-1].encode())
        raise BrokenRuleError(f"It crashed when the stream ended: {last}.", certain=True)
    if status is None and is_spinning:
        raise BrokenRuleError("It kept a processor busy after the stream ended.")
    return Finding("It stays open." if status is None else f"It exits with status {status}.")
