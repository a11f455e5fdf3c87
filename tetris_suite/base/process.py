"""How one of our own processes sets itself up: its garbage collector, signals and limits."""

import contextlib
import gc
import resource
import signal
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import asyncio

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)

_USUAL_THRESHOLDS = gc.get_threshold()
_THRESHOLD_AT_START = 20_000


def defer_collection() -> None:
    """Collect garbage seldom for now. Importing makes many objects and no garbage."""
    gc.set_threshold(_THRESHOLD_AT_START)


def resume_collection() -> None:
    """Collect garbage as usual from now on, but never scan the objects that start-up made."""
    gc.freeze()
    gc.set_threshold(*_USUAL_THRESHOLDS)


def stop_event() -> "asyncio.Event":
    """Return an event that is set when a signal tells this server to stop."""
    import asyncio

    stop = asyncio.Event()
    for number in STOP_SIGNALS:
        if number == signal.SIGHUP and signal.getsignal(number) == signal.SIG_IGN:
            continue  # The server runs under nohup, and is meant to outlive its terminal.
        asyncio.get_running_loop().add_signal_handler(number, stop.set)
    return stop


def raise_descriptor_limit(wanted: int) -> None:
    """Allow this many open files, or as many as the system will. Some shells allow only 256."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if hard != resource.RLIM_INFINITY:
        wanted = min(wanted, hard)
    if soft != resource.RLIM_INFINITY and soft < wanted:
        with contextlib.suppress(OSError, ValueError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
