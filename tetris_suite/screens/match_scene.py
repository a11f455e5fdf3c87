"""This module adds the other boards of a match, and the attacks between them, to a scene.

A client has a full `View` of one board only. Of each other board it gets a RIVAL line, from which
this module makes a view, so that one piece of code can draw them all.

One board is drawn large, and the rest go in the scene's `others`. The large one is usually the
view's own, but a spectator can step through them. What concerns the whole room, such as the keys
and a pause's notice, stays on the large board whichever that is.
"""

from collections.abc import Mapping
from typing import NamedTuple

from tetris_suite.client import Attack, Held, Piece, Rival, Status, View
from tetris_suite.client.view import changed
from tetris_suite.core.rules.rule_sets import rule_set_named
from tetris_suite.screens.match_wording import heading, left_to_dig, names_of, out_notice, wins_of
from tetris_suite.screens.scene import Scene

_ATTACK_TEXT_TIME = 2.0
_CELLS_IN_A_PIECE = 4


class _ShownAttack(NamedTuple):
    attack: Attack
    shown_until: float


class _RivalView(NamedTuple):
    """A rival's view is kept with the line that it was made from, until the next one comes."""

    line: Rival
    view: View


class MatchScenes:
    """`MatchScenes` turns the scenes of one board into scenes of its whole match."""

    def __init__(self) -> None:
        self.deadline: float | None = None
        """The scene that was last returned will change by itself at this time."""
        self.steps = 0
        """The large board is this many boards after the view's own."""
        self._rival_views: dict[int, _RivalView] = {}
        self._attacks: list[_ShownAttack] = []

    def apply(self, scene: Scene, ours: Mapping[int, Scene], now: float) -> Scene:
        """Return the scene with its match's other boards. A solo game's scene is left as it is.

        `ours` has a scene for each other board to which this console has a connection. Those are
        used in place of RIVAL lines, which come later.
        """
        view = scene.view
        if view.boards == 1:
            return scene
        names = names_of(view)
        attacks = self._recent_attacks(view, now)
        hit_boards = {attack.to for attack in attacks}

        boards = {}
        for number, name in names.items():
            if number == view.board_number:
                board = scene
            else:
                board = ours.get(number) or self._rival_scene(view, number)
            is_hit = number in hit_boards
            boards[number] = board._replace(label=name, wins=wins_of(view, number), is_hit=is_hit)

        large_number = (view.board_number - 1 + self.steps) % view.boards + 1
        large = boards.pop(large_number)
        own_notice = out_notice(view)
        if large_number != view.board_number:
            # The view's own board is now a small one, and its offer and clock go with it.
            small = boards[view.board_number]
            boards[view.board_number] = small._replace(notice=own_notice, keys=())
            scene = scene._replace(
                pick_keys=None, milliseconds=None, is_clock_running=False, figures=(), suggestion=()
            )

        # Being out concerns one board. Any other notice concerns the room.
        is_about_room = scene.notice is not None and scene.notice != own_notice
        notice = scene.notice if is_about_room else large.notice
        headings = [text for text in (heading(view), scene.heading) if text]
        return scene._replace(
            view=large.view,
            label=large.label,
            wins=large.wins,
            is_hit=large.is_hit,
            flash=large.flash,
            notice=notice,
            heading=". ".join(headings),
            notes=(*scene.notes, *_attack_notes(attacks, names, view.board_number)),
            others=tuple(boards.values()),
        )

    def _recent_attacks(self, view: View, now: float) -> list[Attack]:
        """Return the attacks that are still shown, oldest first, and set the deadline by them."""
        # Two attacks may be equal, so they are told apart by identity.
        known = {id(shown.attack): shown for shown in self._attacks}
        self._attacks = [
            known.get(id(attack)) or _ShownAttack(attack, shown_until=now + _ATTACK_TEXT_TIME)
            for attack in view.attacks
        ]
        recent = [shown for shown in self._attacks if now < shown.shown_until]
        self.deadline = recent[0].shown_until if recent else None
        return [shown.attack for shown in recent]

    def _rival_scene(self, view: View, number: int) -> Scene:
        line = view.rivals.get(number) or Rival(number)
        kept = self._rival_views.get(number)
        if kept is None or kept.line is not line:
            kept = _RivalView(line, _view_of_rival(view, line))
            self._rival_views[number] = kept
        return Scene(kept.view, label="", notice=out_notice(kept.view))


def _view_of_rival(view: View, rival: Rival) -> View:
    """Return the view that someone at the rival's board has, as far as its line tells."""
    piece = None
    if rival.shape:
        # Another team's engine may send more cells than a piece has.
        cells = rival.cells[:_CELLS_IN_A_PIECE] if rival.cells else rival.cells
        piece = Piece(shape=rival.shape, cells=cells)
    held = Held(rival.held) if rule_set_named(view.rules).hold else None
    status = Status(
        phase=rival.phase,
        score=rival.score,
        rows=rival.rows,
        level=rival.level,
        wait=rival.wait,
        dig=left_to_dig(view, rival),
    )
    return changed(
        view,
        board_number=rival.board,
        board=rival.locked,
        piece=piece,
        next=rival.next or (),
        offer=None,
        held=held,
        status=status,
        incoming=rival.incoming,
        garbage=rival.garbage,
    )


def _attack_notes(attacks: list[Attack], names: Mapping[int, str], own_board: int) -> list[str]:
    """Return a note for each attack. Our own board's come last, so they are the last to be cut."""
    between_others = []
    our_own = []
    for attack in attacks:
        if attack.from_ not in names or attack.to not in names:
            continue
        note = f"{names[attack.from_]} sends {attack.rows} to {names[attack.to]}"
        if own_board in (attack.from_, attack.to):
            our_own.append(note)
        else:
            between_others.append(note)
    return between_others + our_own
