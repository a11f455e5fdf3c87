"""Judging one client on one engine: directly, and failing that through the proxy."""

import shlex
from contextlib import ExitStack
from typing import NamedTuple

from tetris_suite.base.command_hints import program
from tetris_suite.base.errors import LaunchError
from tetris_suite.base.sockets import DEFAULT_PORT, LOOPBACK
from tetris_suite.interop.matrix.play import KeyTester
from tetris_suite.interop.matrix.results import PairVerdict
from tetris_suite.interop.matrix.running_pair import (
    PairError,
    Program,
    RunningPair,
    as_cause,
    proxy_between,
)

# A pair fails only if it fails again with more time, as the machine may have been busy.
_PATIENCE = 1.5
_MORE_PATIENCE = 4.0
_PROXY_PORT = DEFAULT_PORT + 1


class Judgement(NamedTuple):
    """A judgement has the fields of a Pair that are not its teams' names."""

    verdict: PairVerdict
    detail: str
    command: str | None = None


class Trial(NamedTuple):
    """A trial is how one attempt at playing went."""

    works: bool
    detail: str
    has_started: bool = True
    """Both programs ran, and the client connected. Otherwise no proxy could help."""


def judge_pair(engine: Program, client: Program) -> Judgement:
    """Find whether the client plays on the engine, and whether it needs the proxy for that."""
    direct = _try_twice(engine, client, with_proxy=False)
    if direct.works:
        return Judgement(PairVerdict.DIRECT, direct.detail)
    if not direct.has_started:
        return Judgement(PairVerdict.FAIL, direct.detail)
    proxied = _try_twice(engine, client, with_proxy=True)
    if not proxied.works:
        detail = f"{direct.detail}\n\nThrough the proxy: {proxied.detail}"
        return Judgement(PairVerdict.FAIL, detail)
    proxy = proxy_between(engine, client, to=(LOOPBACK, DEFAULT_PORT), port=_PROXY_PORT)
    command = f"{program()} {shlex.join(proxy.argv())}"
    how = f"It works with the engine on port {DEFAULT_PORT}, the client on {_PROXY_PORT}, and:"
    detail = f"{how}\n{command}\n\nWithout the proxy: {direct.detail}"
    return Judgement(PairVerdict.PROXY, detail, command)


def _try_twice(engine: Program, client: Program, with_proxy: bool) -> Trial:
    trial = play_once(engine, client, with_proxy, _PATIENCE)
    if trial.works:
        return trial
    return play_once(engine, client, with_proxy, _MORE_PATIENCE)


def play_once(engine: Program, client: Program, with_proxy: bool, patience: float) -> Trial:
    """Start both programs, and try the client's keys. Each has `patience` seconds to work."""
    with ExitStack() as stack:
        try:
            pair = RunningPair(stack, engine, client, with_proxy)
            tester = KeyTester(pair, patience)
            tester.play()
            has_row_01 = any(y == 0 for _, y in tester.cells())
            if not with_proxy and has_row_01 and client.dialect.bottom_row == 2:
                raise PairError("The engine's bottom row is 01, which the client does not draw.")
        except LaunchError as error:
            return Trial(works=False, detail=as_cause(error), has_started=False)
        except PairError as error:
            detail = f"{error}\n{pair.traffic()}".strip()
            return Trial(works=False, detail=detail, has_started=bool(pair.relay.links))
    detail = "The keys moved the piece, and the client showed it."
    if pair.has_chooser:
        detail += " A second client had joined as the chooser."
    return Trial(works=True, detail=detail)
