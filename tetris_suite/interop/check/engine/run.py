"""Running an engine's cases.

The cases that all others rest on come first. Most of a check is then spent in waiting for gravity,
so if we can start several copies of the engine, the lanes of `cases` run side by side, each on a
copy and a thread of its own. They share one `Findings`. Last come the cases that judge all that was
seen on the way.
"""

import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import partial
from itertools import chain
from threading import Thread

from tetris_suite.base.errors import TetrisError
from tetris_suite.interop.check.case import (
    BlockedError,
    BrokenRuleError,
    Case,
    CaseResult,
    CaseVerdict,
    Finding,
    SkipError,
    describe_failure,
    run_case,
    with_earlier_faults,
)
from tetris_suite.interop.check.engine.cases import CASES, EXTENDED, FIRST, LANES, LAST, LONG
from tetris_suite.interop.check.engine.causes import may_explain, put_down_to_causes
from tetris_suite.interop.check.engine.findings import Findings
from tetris_suite.interop.check.engine.harness import EngineHarness
from tetris_suite.interop.check.engine.target import CrashError

EngineCase = Case[EngineHarness]
OnProgress = Callable[[int | None], None]
"""This is told how many cases are done after each one, and None at the end."""

_PERIODS_KEPT = 24
"""On one engine, the long game leaves this much time for the cases after it."""
_SWITCH_INTERVAL = 0.001
_MORE_GAMES_PAST_A_FAULT = 2


def run(
    cases: Sequence[EngineCase], harness: EngineHarness, on_progress: OnProgress
) -> Iterator[CaseResult]:
    """Run the cases. Yield nothing until the end, as a later piece may break a rule that held."""
    engine_run = _EngineRun(cases, harness.findings, on_progress)
    try:
        engine_run.run_group(FIRST, harness)
        engine_run.run_lanes(harness)
        engine_run.run_group(LAST, harness)
    finally:
        on_progress(None)
    yield from engine_run.final_results()


class _EngineRun:
    """A run is the cases that were asked for, and their results so far."""

    def __init__(
        self, cases: Sequence[EngineCase], findings: Findings, on_progress: OnProgress
    ) -> None:
        self._cases = cases
        self._findings = findings
        self._on_progress = on_progress
        self._results: dict[str, CaseResult] = {}
        self._unmet: dict[str, SkipError] = {}
        self._crashes: dict[str, CrashError] = {}

    def run_group(
        self, group: Sequence[EngineCase], harness: EngineHarness, is_shared: bool = False
    ) -> None:
        """Run those of this group's cases that were asked for, in their usual order.

        `is_shared` says that the group is several lanes, which share one engine's time.
        """
        for case in self._cases:
            if case in group:
                harness.periods_kept = _PERIODS_KEPT if is_shared and case in LONG else 0
                self._run_case(case, harness)
                self._on_progress(len(self._results))

    def run_lanes(self, harness: EngineHarness) -> None:
        """Run the lanes side by side if each can have an engine, and otherwise on this one."""
        lanes = [lane for lane in LANES if any(case in lane for case in self._cases)]
        with ExitStack() as stack:
            others = _start_copies(harness, len(lanes) - 1, stack)
            if not others:
                every_case = list(chain.from_iterable(lanes))
                self.run_group(every_case, harness, is_shared=len(lanes) > 1)
            else:
                # One game's planning must not hold up the timing of another.
                sys.setswitchinterval(_SWITCH_INTERVAL)
                pairs = zip(lanes, [harness, *others], strict=True)
                _side_by_side([partial(self.run_group, lane, own) for lane, own in pairs])

    def _run_case(self, case: EngineCase, harness: EngineHarness) -> None:
        faults = self._findings.faults
        for case_id in list(faults):
            self._unmet[case_id] = BlockedError(case_id)
        if case.id in faults:
            return
        watched = replace(case, run=partial(self._run_watching_for_crash, case))
        result = run_case(watched, harness, self._unmet)
        # Another fault got in its way by chance, and a new game may not meet that one.
        for _ in range(_MORE_GAMES_PAST_A_FAULT):
            is_unrelated = result.cause not in (None, case.id, *may_explain(case.id))
            if not is_unrelated or case.id in faults or not harness.has_spare_time:
                break
            del self._unmet[case.id]
            result = run_case(watched, harness, self._unmet)
        self._results[case.id] = result
        if result.verdict == CaseVerdict.FAIL and case in EXTENDED:
            harness.target.close()  # The fault may have left the engine unfit for the next case.

    def _run_watching_for_crash(self, case: EngineCase, harness: EngineHarness) -> Finding | None:
        try:
            return case.run(harness)
        except BrokenRuleError as fault:
            fault.traffic = fault.traffic or harness.traffic()
            explained = harness.links.with_breakdown(fault)
            if isinstance(explained, CrashError):
                self._crashes[case.id] = explained
                harness.leave()
            raise explained from None

    def final_results(self) -> list[CaseResult]:
        """Return the results of the cases that were asked for, and of any that blocked them."""
        results = [self._with_faults_of_play(case) for case in CASES]
        asked_for = {case.id for case in self._cases}
        return put_down_to_causes(results, self._findings.faults | self._crashes, asked_for)

    def _with_faults_of_play(self, case: EngineCase) -> CaseResult:
        """Return a case's result, with whatever the play of other cases has shown of its rule."""
        not_run = CaseResult(case.id, case.title, CaseVerdict.SKIP, detail="", seconds=0)
        result = self._results.get(case.id, not_run)
        if fault := self._crashes.get(case.id) or self._findings.faults.get(case.id):
            detail = describe_failure(case, fault)
            return CaseResult(case.id, case.title, CaseVerdict.FAIL, detail, result.seconds)
        if result.verdict == CaseVerdict.FAIL:
            return result
        doubts = self._findings.doubts[case.id]
        return result._replace(detail=with_earlier_faults(result.detail, doubts))


def _start_copies(harness: EngineHarness, count: int, stack: ExitStack) -> list[EngineHarness]:
    """Start more copies of the engine, which end with the stack.

    Return none unless we start the engine, it obeys us, and it can run beside another copy.
    """
    if not harness.findings.eol:
        return []
    copies = []
    for _ in range(count):
        copy = harness.another()
        if copy is None:
            return []
        copies.append(stack.enter_context(closing(copy)))
    try:
        _side_by_side([copy.target.ensure_running for copy in copies])
    except TetrisError:
        stack.close()
        return []
    return copies


def _side_by_side(jobs: Sequence[Callable[[], None]]) -> None:
    """Run the jobs at once, and wait for each in turn. An error of a job is raised here.

    The threads are daemons, which an executor's cannot be, so that Ctrl-C need not wait for them.
    """

    def work(job: Callable[[], None], future: Future[None]) -> None:
        try:
            job()
            future.set_result(None)
        except Exception as error:
            future.set_exception(error)

    futures: list[Future[None]] = []
    for job in jobs:
        future: Future[None] = Future()
        futures.append(future)
        Thread(target=work, args=(job, future), daemon=True).start()
    for future in futures:
        future.result()
