"""Runs an engine's cases: first those that all others rest on, and then several engines at once."""

import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import ExitStack, closing
from threading import Thread

from tetris_suite.base.errors import TetrisError
from tetris_suite.interop.check.case import (
    FAIL,
    SKIP,
    Case,
    CaseResult,
    blocked,
    describe_failure,
    run_case,
)
from tetris_suite.interop.check.engine.cases import EXTENDED, FIRST, LANES, LAST, LONG
from tetris_suite.interop.check.engine.harness import EngineHarness

EngineCase = Case[EngineHarness]

# On one engine, the long game leaves this much time for the cases after it.
_PERIODS_KEPT = 24


def run(
    cases: Sequence[EngineCase], harness: EngineHarness, on_progress: Callable[[int | None], None]
) -> Iterator[CaseResult]:
    """Nothing is given until the end, as any later piece may break a rule that had held."""
    sys.setswitchinterval(0.001)  # So that one game's planning does not spoil another's timing.
    results: dict[str, CaseResult] = {}
    blocked_by: dict[str, str] = {}

    def run_on(harness: EngineHarness, group: Sequence[EngineCase], is_alone: bool = False) -> None:
        for case in (case for case in cases if case in group):
            faults = list(harness.findings.faults)
            blocked_by.update(zip(faults, faults, strict=True))
            harness.periods_kept = _PERIODS_KEPT * (is_alone and case in LONG)
            if case.id not in faults:
                results[case.id] = run_case(case, harness, blocked_by)
                if results[case.id].verdict == FAIL and case in EXTENDED:
                    harness.target.close()  # The fault may have left it unfit for the next case.
            on_progress(len(results))

    lanes = [lane for lane in LANES if any(case in lane for case in cases)]
    with ExitStack() as stack:
        stack.callback(on_progress, None)
        run_on(harness, FIRST)
        others = _more_engines(harness, len(lanes) - 1, stack.enter_context(ExitStack()))
        if len(others) < len(lanes) - 1:
            run_on(harness, [case for lane in lanes for case in lane], is_alone=True)
        else:
            for lane in [
                _start(run_on, *pair) for pair in zip([harness, *others], lanes, strict=False)
            ]:
                lane.result()
        run_on(harness, LAST)
    yield from _with_faults(cases, results, harness)


def _more_engines(harness: EngineHarness, count: int, stack: ExitStack) -> list[EngineHarness]:
    """None unless we start the engine, it obeys, and it can run beside another copy."""
    others = []
    for _ in range(count if harness.findings.eol else 0):
        if not (target := harness.target.another()):
            break
        other = EngineHarness(target, harness.dialect, harness.findings, harness.is_quick)
        others.append(stack.enter_context(closing(other)))
    try:
        for start in [_start(other.target.ensure_running) for other in others]:
            start.result()
    except TetrisError:
        stack.close()
        return []
    return others


def _start(function: Callable[..., None], *arguments: object) -> Future[None]:
    """In a daemon thread, so that Ctrl-C need not wait for it."""
    future: Future[None] = Future()

    def call() -> None:
        try:
            function(*arguments)
            future.set_result(None)
        except Exception as error:
            future.set_exception(error)

    Thread(target=call, daemon=True).start()
    return future


def _with_faults(
    cases: Sequence[EngineCase], results: dict[str, CaseResult], harness: EngineHarness
) -> Iterator[CaseResult]:
    findings, ids = harness.findings, {case.id for case in cases}
    reporters: dict[Exception, str] = {}
    for name, fault in findings.faults.items():
        if name in ids:
            reporters.setdefault(fault, name)
    for case in cases:
        result = results.get(case.id) or CaseResult(case.id, case.title, SKIP, "", 0)
        if (own := findings.faults.get(case.id)) and reporters[own] != case.id:
            result = result._replace(verdict=SKIP, detail=str(blocked(reporters[own])))
        elif own:
            result = result._replace(verdict=FAIL, detail=describe_failure(case, own), offered=True)
        elif result.verdict != FAIL:
            doubts = (f"Seen on an earlier try: {what}" for what in findings.doubts[case.id])
            result = result._replace(detail="\n".join(filter(None, [result.detail, *doubts])))
        yield result
