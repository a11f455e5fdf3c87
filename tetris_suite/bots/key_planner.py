"""Which keys to press next. It is given views, and knows no clock or socket."""

from dataclasses import dataclass

from tetris_suite.bots.grid_size import Survey, clearance
from tetris_suite.bots.reach import Turning
from tetris_suite.bots.situation import Situation, situation_in
from tetris_suite.bots.strategies import choose_placement, luck_for
from tetris_suite.client import View

_TURNS = ("ROTATE", "CCW")
# Past these the engine plainly turns pieces in some other way, and trying on would never end.
_MOST_TURNS, _MOST_REFUSED_TURNS = 12, 3
# A pivot of another engine's may swing a cell this far up.
_ROOM_TO_TURN = 2


@dataclass
class _Flight:
    """What is remembered about one piece."""

    name: tuple[int | None, int]
    target: int = 0
    chosen_for: object = None
    turns: int = 0
    refused_turns: int = 0
    is_stuck: bool = False
    has_yet_to_slide: bool = False


class Pilot:
    def __init__(self, skill: str, seed: int) -> None:
        self._skill = skill
        self._seed = seed
        self._survey = Survey()
        self._flight = _Flight((None, 0))
        self._may_slide = True

    def keys(self, view: View) -> list[str]:
        """From here to the chosen place. With none, there is nothing to do but wait."""
        if not view.piece:
            return []
        if (name := (view.status.game, view.piece.n)) != self._flight.name:
            # An engine that cemented a piece before it could slide would do so again.
            self._may_slide &= not self._flight.has_yet_to_slide
            self._flight = _Flight(name)
        if not view.extended:
            view = self._survey.corrected(view)
        situation = situation_in(view)._replace(may_slide=self._may_slide)
        if not situation.piece:
            return []
        to_land = ["DROP"] if view.extended else ["DOWN"]
        if self._flight.is_stuck:
            # A key did nothing. It may work one row lower.
            self._flight.is_stuck = False
            return to_land if view.shadow == view.cells else ["DOWN"]
        if not view.extended and self._survey.should_probe(view):
            return ["RIGHT"]
        route = self._route(view, situation)
        if situation.turning is Turning.UNKNOWN and "ROTATE" in route:
            is_at_top = max(y for _, y in view.cells) >= view.height - _ROOM_TO_TURN
            if is_at_top and clearance(view) > _ROOM_TO_TURN:
                return ["DOWN"]
            return route[: route.index("ROTATE") + 1]
        if view.extended:
            return route + to_land
        return route or ([] if view.shadow == view.cells else to_land)

    def note(self, view: View, keys: list[str], had_effect: bool) -> None:
        """These keys were pressed for the piece in this view."""
        flight = self._flight
        flight.turns += any(key in _TURNS for key in keys)
        if had_effect:
            return
        flight.is_stuck = True
        flight.refused_turns += keys[0] in _TURNS
        if keys[0] == "RIGHT" and not view.extended:
            self._survey.note_stop(view)

    def _route(self, view: View, situation: Situation) -> list[str]:
        flight = self._flight
        if flight.turns > _MOST_TURNS or flight.refused_turns >= _MOST_REFUSED_TURNS:
            situation = situation._replace(turning=Turning.NONE)
        preview = view.next[0] if view.next and view.next[0] not in view.guessed else None
        facts = situation.grid, situation.board, preview
        route = situation.route_to(flight.target) if flight.chosen_for == facts else None
        if route is None:
            luck = luck_for(self._seed, flight.name[1])
            flight.target = choose_placement(self._skill, situation, preview, luck).cells
            flight.chosen_for = facts
            route = situation.route_to(flight.target)
        if not view.extended:
            flight.has_yet_to_slide = bool(route) and situation.is_covered(flight.target)
        return list(route or ())
