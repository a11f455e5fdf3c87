"""Which keys to press next. It is given views, and knows no clock or socket."""

from dataclasses import dataclass

from tetris_suite.bots.grid_size import GridSize, clearance
from tetris_suite.bots.reach import RotationRule, Route
from tetris_suite.bots.situation import Situation, situation_in
from tetris_suite.bots.strategy import Strategy, Target
from tetris_suite.client import Held, View
from tetris_suite.client.view import changed

_ROTATE_KEYS = ("ROTATE", "CCW")
# Past these counts the engine must rotate pieces in some other way, so stop trying.
_MAX_ROTATIONS, _MAX_REFUSED = 12, 3
# Another engine's pivot may move a cell this many rows up.
_ROOM_TO_ROTATE = 2


@dataclass
class _PiecePlan:
    """What is remembered about one piece."""

    name: tuple[int | None, int]
    target: Target | None = None
    chosen_for: object = None
    rotations: int = 0
    refused: int = 0
    is_stuck: bool = False
    has_yet_to_slide: bool = False
    has_just_rotated: bool = False
    hold_failed: bool = False


class KeyPlanner:
    def __init__(self, strategy: Strategy) -> None:
        self._strategy = strategy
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
            before, self._plan = self._plan, _PiecePlan(name)
            if before.target and before.target.holds:  # A first hold brings the next piece.
                self._plan.target, self._plan.chosen_for = before.target, before.chosen_for
        if not view.extended:
            view = self._grid_size.corrected(view)
        situation = situation_in(view)._replace(may_slide=self._may_slide)
        if not situation.piece:
            return []
        if self._plan.hold_failed and view.held:
            view = changed(view, held=Held(view.held.shape, ready=False))
        to_land = ["DROP"] if view.extended else ["DOWN"]
        if self._plan.is_stuck:
            # A key did nothing. It may work one row lower.
            self._plan.is_stuck = False
            return to_land if view.shadow == view.cells else ["DOWN"]
        if not view.extended and self._grid_size.should_probe(view):
            return ["RIGHT"]
        route = self._route(view, situation)
        if route == ["HOLD"]:
            return route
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
        plan.has_just_rotated = had_effect and keys[-1] in _ROTATE_KEYS
        if had_effect:
            return
        plan.is_stuck = True
        plan.hold_failed |= keys == ["HOLD"]
        plan.refused += keys[0] in _ROTATE_KEYS
        if keys[0] == "RIGHT" and not view.extended:
            self._grid_size.note_stop(view)

    def _route(self, view: View, situation: Situation) -> list[str]:
        plan = self._plan
        if plan.rotations > _MAX_ROTATIONS or plan.refused >= _MAX_REFUSED:
            situation = situation._replace(rule=RotationRule.NONE)
        facts = situation.grid, situation.board, self._strategy.depends_on(view)
        route = self._to_target(view, situation) if plan.chosen_for == facts else None
        if route is None:
            plan.target, plan.chosen_for = self._strategy.choose(view, situation), facts
            route = ("HOLD",) if plan.target.holds else self._to_target(view, situation)
        if not view.extended and plan.target:
            plan.has_yet_to_slide = bool(route) and situation.is_covered(plan.target.cells)
        return list(route or ())

    def _to_target(self, view: View, situation: Situation) -> Route | None:
        plan, target = self._plan, self._plan.target
        if not (target and situation.piece):
            return None
        if target.holds and view.held and view.held.ready:
            return ("HOLD",)
        if target.shape != situation.piece.shape:
            return None
        is_there = situation.grid.board(view.cells) == target.cells
        if target.spins and not (is_there and plan.has_just_rotated):
            return situation.route_to(target.cells, spins=True) or situation.route_to(target.cells)
        return situation.route_to(target.cells)
