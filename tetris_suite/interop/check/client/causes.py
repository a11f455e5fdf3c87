"""Blaming a client's crash on the case in which it came, and on no later one.

Many cases send the bytes that bring on one crash. A crash is known again by the place in the
source at which it was raised, so the first of those cases fails, and the others are blocked.
"""

from dataclasses import replace

from tetris_suite.interop.check.case import BlockedError, BrokenRuleError, Case, Finding, SkipError
from tetris_suite.interop.check.client.harness import ClientHarness
from tetris_suite.interop.check.client.pty_process import PtyProcess
from tetris_suite.launcher import tracebacks

_TIME_TO_END = 0.5


def minding_crashes(case: Case[ClientHarness]) -> Case[ClientHarness]:
    """Return the case, changed so that it fails if the client crashes, whatever else it finds."""

    def run(harness: ClientHarness) -> Finding | None:
        if harness.client and harness.client.is_spoilt:
            harness.close()  # Its crash was an earlier case's.
        try:
            finding = case.run(harness)
        except (BrokenRuleError, SkipError) as ending:
            fault = ending if isinstance(ending, BrokenRuleError) else None
            _blame_crash(case.id, harness, fault)
            raise
        _blame_crash(case.id, harness, fault=None)
        return finding

    return replace(case, run=run)


def _blame_crash(case_id: str, harness: ClientHarness, fault: BrokenRuleError | None) -> None:
    """Raise the error for a client that has crashed, or whose fault was to exit."""
    client = harness.client
    if client is None or client.terminal is None:
        return
    terminal = client.terminal
    if client.has_quit:
        client.wait(_TIME_TO_END, until=lambda: terminal.child.has_ended)
    if terminal.has_crashed:
        client.await_idle()  # It may still be writing its traceback.
    elif not (fault and terminal.child.has_ended):
        return

    client.is_spoilt = True
    cause = harness.causes.setdefault(_place_of_ending(terminal), case_id)
    if cause != case_id:
        raise BlockedError(cause)
    crash = terminal.crash()
    status = terminal.child.status or 0
    if status < 0:
        what = f"It crashed: signal {-status} killed it."
    elif fault and not terminal.has_crashed:
        what = f"{fault} Its exit status was {status}."
    else:
        what = f"It crashed: {crash.error_line}"
    error = BrokenRuleError(what, certain=True)
    error.output = crash.lines
    raise error


def _place_of_ending(terminal: PtyProcess) -> str:
    """Return words that are the same whenever the client ends for the same reason."""
    lines = terminal.last_words()
    place = tracebacks.place("\n".join(lines))
    return place or " ".join([f"status {terminal.child.status}", *lines[-1:]])
