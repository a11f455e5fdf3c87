"""Telling causes from symptoms, so that one slip in an engine gives one fault in its report.

A slip often breaks several rules: with no test of who sent a word, both the spectator and the
chooser steer. Which of them is seen first depends on chance and on the machine. So once all cases
have run, each fault is put down to an earlier one that would explain it, if there is one:

- a case that it needs, directly or not;
- one that `_EXPLAINED_BY` names for it;
- or a crash in the same place.

Two slips that happen to be related in this way are reported one after the other, as each is fixed.
"""

from collections.abc import Collection, Mapping, Sequence
from functools import cache

from tetris_suite.interop.check.engine.cases import CASES

_OFF_THE_GRID = ("left-wall", "right-wall", "floor", "rotate-at-wall", "grid-size")
_ROTATIONS = ("rotate-clockwise", "rotate-every-shape", "rotate-at-wall", "rotate-at-stack")
_CLEARS = ("row-clear", "row-drop", "multi-clear", "grid-size")

_EXPLAINED_BY: Mapping[str, Sequence[str]] = {
    "move-left": ["gravity"],
    "move-right": ["move-left"],
    "move-down": ["move-left", "move-right", "move-rate"],
    "left-wall": ["right-wall"],
    "late-join": ["chooser-sees"],
    "rotate-at-wall": ["rotate-every-shape"],
    "rotate-at-stack": ["rotate-at-wall", "rotate-every-shape", "stacking"],
    "stacking": ["rotate-at-wall"],
    "chooser-fallback": ["shapes"],
    "preview": ["chooser-picks", "chooser-fallback", "shapes", "glyphs"],
    "lines": _CLEARS,
    "level": ["lines"],
    "speed-up": ["level"],
    "score": ["level", "rotate-at-stack", "stack-blocks"],
    "chooser-steers": ["spectator-steers"],
    "only-chooser-picks": ["chooser-steers", "chooser-picks"],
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


@cache
def may_explain(case: str) -> list[str]:
    """Return the cases whose fault would explain one of this case, the nearest first."""
    needs = next(one.needs for one in CASES if one.id == case)
    direct = [*needs, *_EXPLAINED_BY.get(case, ())]
    indirect = [further for cause in direct for further in may_explain(cause)]
    return list(dict.fromkeys(direct + indirect))


def first_cause(case: str, failed: Collection[str]) -> str:
    """Return the failed case that this one comes down to, or else this one."""
    for cause in may_explain(case):
        if cause in failed:
            return first_cause(cause, failed)
    return case
