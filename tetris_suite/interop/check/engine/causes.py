"""Telling causes from symptoms, so that one slip in an engine gives one fault in its report.

A slip often breaks several rules: with no test of who sent a word, both the spectator and the
chooser steer. Which of them is seen first depends on chance and on the machine. So once all cases
have run, each fault is put down to an earlier one that would explain it, if there is one:

- a case that it needs, directly or not;
- one that `_EXPLAINED_BY` names for it, or a case that this one needs;
- or a crash in the same place.

Two slips that happen to be related in this way are reported one after the other, as each is fixed.
"""

from collections.abc import Collection, Mapping, Sequence
from functools import cache

from tetris_suite.interop.check.case import BlockedError, BrokenRuleError, CaseResult, CaseVerdict
from tetris_suite.interop.check.engine.cases import CASES
from tetris_suite.interop.check.engine.cases.basics import WALLS
from tetris_suite.interop.check.engine.target import CrashError

_OFF_THE_GRID = (*WALLS, "floor", "rotate-at-wall", "grid-size")
_ROTATIONS = ("rotate-clockwise", "rotate-every-shape", "rotate-at-wall", "rotate-at-stack")

_EXPLAINED_BY: Mapping[str, Sequence[str]] = {
    "move-left": ["gravity"],
    "move-right": ["move-left"],
    "move-down": ["move-left", "move-right", "move-rate"],
    "left-wall": ["right-wall"],
    "late-join": ["chooser-sees"],
    "floor": WALLS,
    "rotate-at-wall": ["rotate-every-shape"],
    "rotate-at-stack": ["rotate-at-wall", "rotate-every-shape", "stacking"],
    "stacking": ["shapes"],
    "row-clear": ["grid-size"],
    "chooser-fallback": ["shapes"],
    "preview": ["chooser-picks", "chooser-fallback", "shapes"],
    "level": ["lines"],
    "speed-up": ["level", "lines"],
    "score": ["level", "lines", *WALLS, "rotate-at-stack", "stack-blocks"],
    "chooser-steers": ["spectator-steers"],
    "only-chooser-picks": ["spectator-steers", "chooser-steers", "chooser-picks"],
    "player-picks": ["unknown-word"],
    "lower-case": ["ext-welcome"],
    "joined-words": ["ext-welcome"],
    "console": ["ext-welcome"],
    "chooser-leaves": ["spectator-leaves"],
    "game-goes-on": ["grid-size"],
    "top-row": ["game-over"],
    "one-form": [*_ROTATIONS, "stack-blocks"],
    "record-form": _OFF_THE_GRID,
}
_RANK_AMONG_TWINS = {"unknown-word": -1, "game-over": 1}
"""A word from the wrong seat is unknown to many engines. A thread may die long before the end."""


def may_explain(case: str) -> list[str]:
    """Return the cases whose fault would explain one of this case."""
    causes = list(_all_needs(case))
    for cause in _EXPLAINED_BY.get(case, ()):
        causes += [cause, *_all_needs(cause)]
    return causes


@cache
def _all_needs(case: str) -> list[str]:
    needs = next(one.needs for one in CASES if one.id == case)
    further = [need_of_need for need in needs for need_of_need in _all_needs(need)]
    return list(dict.fromkeys([*needs, *further]))


def put_down_to_causes(
    results: Sequence[CaseResult], faults: Mapping[str, BrokenRuleError], asked_for: Collection[str]
) -> list[CaseResult]:
    """Return the results that were asked for, with each symptom blocked by its cause.

    A cause is among them even if it was not asked for. `faults` are in the order of their finding.
    """
    twins = _twins(faults, asked_for)
    failed = {result.id for result in results if result.verdict == CaseVerdict.FAIL} - twins.keys()
    shown = {}
    for result in results:
        has_held = result.verdict in (CaseVerdict.PASS, CaseVerdict.DIALECT)
        nearest = result.cause or result.id
        cause = _first_cause(twins.get(nearest, nearest), failed)
        if has_held or not result.offered or cause == result.id:
            shown[result.id] = result
        else:
            shown[result.id] = result.skipped(BlockedError(cause))
    causes = {shown[case].cause for case in asked_for}
    return [result for result in shown.values() if result.id in asked_for or result.id in causes]


def _first_cause(case: str, failed: Collection[str]) -> str:
    """Return the failed case that this one comes down to, or else this one."""
    for cause in may_explain(case):
        if cause in failed:
            return _first_cause(cause, failed)
    return case


def _twins(faults: Mapping[str, BrokenRuleError], asked_for: Collection[str]) -> dict[str, str]:
    """Map each case that failed by another's very fault, or crashed in its place, to that other.

    Of such cases, one that was asked for stands for the rest, and then the first that was seen.
    """

    def rank(case: str) -> tuple[bool, int]:
        return case not in asked_for, _RANK_AMONG_TWINS.get(case, 0)

    first_with: dict[object, str] = {}
    twins = {}
    for case in sorted(faults, key=rank):
        fault = faults[case]
        place = fault.place if isinstance(fault, CrashError) else ""
        first = first_with.setdefault(place or fault, case)
        if first != case:
            twins[case] = first
    return twins
