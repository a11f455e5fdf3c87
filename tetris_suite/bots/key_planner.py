"""Which keys to press next. It is given views, and knows no clock or socket."""

from dataclasses import dataclass

from tetris_suite.bots.grid_size import GridSize, clearance
from tetris_suite.bots.reach import RotationRule
from tetris_suite.bots.situation import Situation, situation_in
from tetris_suite.bots.strategies import choose_placement, random_for
from tetris_suite.client import View

_ROTATE_KEYS = ("ROTATE", "CCW")
# Past these counts the engine must rotate pieces in some other way, so stop trying.
_MAX_ROTATIONS, _MAX_REFUSED = 12, 3
# Another engine's pivot may move a cell this many rows up.
_ROOM_TO_ROTATE = 2


@dataclass
class _PiecePlan:
    """What is remembered about one piece."""

    name: tuple[int | None, int]
    target: int = 0
    chosen_for: object = None
    rotations: int = 0
    refused: int = 0
    is_stuck: bool = False
    has_yet_to_slide: bool = False


class KeyPlanner:
    def __init__(self, skill: str, seed: int) -> None:
        self._skill = skill
        self._seed = seed
        self._grid_size = GridSize()
        self._plan = _PiecePlan((None, 0))
        self._may_slide = True

    def keys(self, view: View) -> list[str]:
        """From here to the chosen place. With none, there is nothing to do but wait."""
        if not view.piece:
            return []
        if (name := (view.status.game, view.piece.n)) != self._plan.name:
            # An engine that locked a piece before it could slide would do so again.
            self._may_slide &= not self._plan.has_yet_to_slide
            self._plan = _PiecePlan(name)
        if not view.extended:
            view = self._grid_size.corrected(view)
        situation = situation_in(view)._replace(may_slide=self._may_slide)
        if not situation.piece:
            return []
        to_land = ["DROP"] if view.extended else ["DOWN"]
        if self._plan.is_stuck:
            # A key did nothing. It may work one row lower.
            self._plan.is_stuck = False
            return to_land if view.shadow == view.cells else ["DOWN"]
        if not view.extended and self._grid_size.should_probe(view):
            return ["RIGHT"]
        route = self._route(view, situation)
        if situation.rule is RotationRule.UNKNOWN and "ROTATE" in route:
            is_at_top = max(y for _, y in view.cells) >= view.height - _ROOM_TO_ROTATE
            if is_at_top and clearance(view) > _ROOM_TO_ROTATE:
                return ["DOWN"]
            return route[: route.index("ROTATE") + 1]
        if view.extended:
            return route + to_land
        return route or ([] if view.shadow == view.cells else to_land)

    def note(self, view: View, keys: list[str], had_effect: bool) -> None:
        """These keys were pressed for the piece in this view."""
        plan = self._plan
        plan.rotations += any(key in _ROTATE_KEYS for key in keys)
        if had_effect:
            return
        plan.is_stuck = True
        plan.refused += keys[0] in _ROTATE_KEYS
        if keys[0] == "RIGHT" and not view.extended:
            self._grid_size.note_stop(view)

    def _route(self, view: View, situation: Situation) -> list[str]:
        plan = self._plan
        if plan.rotations > _MAX_ROTATIONS or plan.refused >= _MAX_REFUSED:
            situation = situation._replace(rule=RotationRule.NONE)
        preview = view.next[0] if view.next and view.next[0] not in view.guessed else None
        facts = situation.grid, situation.board, preview
        route = situation.route_to(plan.target) if plan.chosen_for == facts else None
        if route is None:
            random = random_for(self._seed, plan.name[1])
            plan.target = choose_placement(self._skill, situation, preview, random).cells
            plan.chosen_for = facts
            route = situation.route_to(plan.target)
        if not view.extended:
            plan.has_yet_to_slide = bool(route) and situation.is_covered(plan.target)
        return list(route or ())
