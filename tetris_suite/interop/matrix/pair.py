"""Judges one client on one engine: directly, and failing that through the proxy."""

import shlex
from collections.abc import Sequence
from contextlib import ExitStack
from typing import NamedTuple

from tetris_suite.base.command_hints import program
from tetris_suite.base.errors import LaunchError
from tetris_suite.base.sockets import DEFAULT_PORT, LOOPBACK
from tetris_suite.interop.check.case import FAIL
from tetris_suite.interop.matrix.play import Player
from tetris_suite.interop.matrix.results import DIRECT, PROXY
from tetris_suite.interop.matrix.running_pair import PairError, Program, RunningPair, as_cause

# A pair fails only if it fails again with more time, as the machine may have been busy.
_PATIENCE = (1.5, 4.0)
_PROXY_PORT = DEFAULT_PORT + 1


class Verdict(NamedTuple):
    verdict: str
    detail: str
    command: str | None = None


class Trial(NamedTuple):
    works: bool
    detail: str
    has_started: bool = True


def judge_pair(engine: Program, client: Program, proxy_options: Sequence[str]) -> Verdict:
    def trial(proxy: Sequence[str] | None) -> Trial:
        for seconds in _PATIENCE:
            if (result := play_once(engine, client, proxy, seconds)).works:
                break
        return result

    direct = trial(None)
    if direct.works or not direct.has_started:
        return Verdict(DIRECT if direct.works else FAIL, direct.detail)
    proxied = trial(proxy_options)
    if not proxied.works:
        return Verdict(FAIL, f"{direct.detail}\n\nThrough the proxy: {proxied.detail}")
    where = ["--port", str(_PROXY_PORT), "--to", f"{LOOPBACK}:{DEFAULT_PORT}"]
    command = f"{program()} proxy {shlex.join([*where, *proxy_options])}"
    how = f"It works with the engine on port {DEFAULT_PORT}, the client on {_PROXY_PORT}, and:"
    return Verdict(PROXY, f"{how}\n{command}\n\nWithout the proxy: {direct.detail}", command)


def play_once(
    engine: Program, client: Program, proxy: Sequence[str] | None, patience: float
) -> Trial:
    """`proxy` is its dialect options, or None. A key has `patience` seconds to take effect."""
    with ExitStack() as stack:
        try:
            pair = RunningPair(stack, engine, client, proxy)
            player = Player(pair, patience)
            player.play()
            has_row_01 = any(y == 0 for _, y in player.cells())
            if proxy is None and has_row_01 and client.dialect.bottom_row == 2:
                raise PairError("The engine's bottom row is 01, which the client does not draw.")
        except LaunchError as error:
            return Trial(False, as_cause(error), has_started=False)
        except PairError as error:
            return Trial(False, f"{error}\n{pair.traffic()}".strip(), bool(pair.relay.links))
    second = " A second client had joined as the chooser." * pair.has_chooser
    return Trial(True, f"The keys moved the piece, and the client showed it.{second}")
