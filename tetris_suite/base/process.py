"""How one of our own processes sets itself up: garbage collection, imports, signals and limits."""

import contextlib
import gc
import importlib
import os
import resource
import signal
import sys
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import asyncio

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)

_USUAL_THRESHOLDS = gc.get_threshold()
_THRESHOLD_AT_START = 200_000
"""No command makes this many objects as it starts."""
_LOW_PRIORITY = 10
"""At the very lowest, a busy machine would drop a bot for silence, and hold hints up."""


def defer_collection() -> None:
    """Collect garbage seldom for now. Importing makes many objects and no garbage."""
    gc.set_threshold(_THRESHOLD_AT_START)


def resume_collection() -> None:
    """Collect garbage as usual from now on, but never scan the objects that start-up made."""
    gc.freeze()
    gc.set_threshold(*_USUAL_THRESHOLDS)


def import_asyncio_without_tls() -> None:
    """Import asyncio as a Python that has no `ssl` module would, for a process that needs no TLS.

    asyncio otherwise loads OpenSSL's TLS library, which takes a twentieth of a start and over a
    megabyte. `ssl` itself can still be imported afterwards, for a plain socket.
    """
    if "ssl" in sys.modules:
        return
    sys.modules["ssl"] = None  # type: ignore[assignment]  # Importing it now raises ImportError.
    try:
        importlib.import_module("asyncio")
    finally:
        del sys.modules["ssl"]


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


def lower_priority(pid: int) -> None:
    """Have a child of ours give way to the processes that people's keys pass through."""
    with contextlib.suppress(OSError):
        os.setpriority(os.PRIO_PROCESS, pid, _LOW_PRIORITY)
