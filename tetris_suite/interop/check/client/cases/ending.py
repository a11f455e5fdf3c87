"""What a client does when the engine closes the connection."""

from typing import NamedTuple

from tetris_suite.interop.check.case import BrokenRuleError, Cases, Finding, SkipError
from tetris_suite.interop.check.client.connection import ClientConnection
from tetris_suite.interop.check.client.harness import ClientHarness
from tetris_suite.interop.check.client.pty_process import PtyProcess
from tetris_suite.interop.check.logged_socket import changes

CASES = Cases[ClientHarness]()


class _Load(NamedTuple):
    """A load is how much a client did in half a second."""

    seconds: float
    """The client used this much processor time."""
    is_busy: bool
    """The client was running or drawing each time that we looked."""


@CASES.add("It tolerates the end of the stream", needs=["speaks"], tries=2)
def end_of_stream(harness: ClientHarness) -> Finding:
    """An engine may close the connection at game over, and a read then gives no bytes. The client
    may exit or stay, but must not crash, or go on reading for ever.
    """
    client = harness.playing()
    terminal = client.terminal
    if terminal is None:
        raise SkipError("With --listen, what it does then cannot be seen. Use --cmd.")

    usual = _watch(client, terminal)
    client.wire.close()
    is_spinning = all(_is_much_more(_watch(client, terminal), usual) for _ in range(3))

    status = terminal.child.status
    if status is not None:
        return Finding(f"It exits with status {status}.")
    if is_spinning:
        raise BrokenRuleError("It kept a processor busy after the stream ended.")
    return Finding("It stays open.")


def _watch(client: ClientConnection, terminal: PtyProcess) -> _Load:
    samples = []
    is_busy = True
    for _ in range(10):
        has_drawn = changes(lambda: terminal.bytes_drawn)
        client.wait(0.05, until=lambda: terminal.child.has_ended)
        activity = terminal.activity()
        samples.append(activity.seconds)
        if not activity.is_running and not has_drawn():
            is_busy = False
    return _Load(seconds=samples[-1] - samples[0], is_busy=is_busy)


def _is_much_more(load: _Load, usual: _Load) -> bool:
    """Compare two loads. On a busy machine, a client that spins may get little processor time."""
    return load.seconds > 0.1 + 3 * usual.seconds or (load.is_busy and not usual.is_busy)
