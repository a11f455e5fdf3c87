"""Picks mutants at random, and keeps those that break a rule."""

import contextlib
import multiprocessing
import resource
import signal
import sys
from collections import Counter
from collections.abc import Iterable
from random import Random

from benchmarks.checker import oracle
from benchmarks.checker.mutants import ENGINES, Mutant

Kept = dict[Mutant, str]  # with the rule that each breaks


def shuffled(mutants: Iterable[Mutant], seed: int) -> list[Mutant]:
    """By name, so that a change to one function leaves the rest of the sample as it was."""
    return sorted(mutants, key=lambda mutant: Random(f"{seed} {mutant.name}").random())


def keep(candidates: list[Mutant], count: int) -> Kept:
    """The first of them that break a rule."""
    kept: Kept = {}
    if not count:
        return kept
    for engine, path in ENGINES.items():
        if (verdict := oracle.judge(engine, path.read_text())) != oracle.ALLOWED:
            sys.exit(f"The oracle rejects {path.name} itself: {verdict}")
    left_out: Counter[str] = Counter()
    with multiprocessing.Pool(initializer=limit_worker) as pool:
        for mutant, verdict in zip(candidates, pool.imap(judge, candidates), strict=True):
            if verdict in (oracle.NO_START, oracle.ALLOWED):
                left_out[verdict] += 1
            else:
                kept[mutant] = verdict
            if len(kept) == count:
                break
    counts = "".join(f"{number} {verdict}, " for verdict, number in sorted(left_out.items()))
    judged = len(kept) + left_out.total()
    print(f"{judged} of {len(candidates)} mutants judged: {counts}{len(kept)} kept")
    return kept


def judge(mutant: Mutant) -> str:
    return oracle.judge(mutant.engine, mutant.source)


def limit_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    with contextlib.suppress(ValueError):  # macOS refuses it.
        resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))
