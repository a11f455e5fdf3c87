"""Adds the other boards of a match, and the attacks between them, to a scene."""

from collections.abc import Mapping

from tetris_suite.client import Attack, Held, Piece, Rival, Status, View
from tetris_suite.client.view import changed
from tetris_suite.screens.match_wording import heading, names_of, out_notice, wins_of
from tetris_suite.screens.scene import Scene

_ATTACK_TEXT_TIME = 2.0


class MatchScenes:
    def __init__(self) -> None:
        self.deadline: float | None = None
        """When the scene last given will change by itself."""
        self.steps = 0
        """How many boards after the view's own the large one is."""
        self._views: dict[int, tuple[Rival, View]] = {}
        self._attacks: list[tuple[Attack, float]] = []

    def apply(self, scene: Scene, ours: Mapping[int, Scene], now: float) -> Scene:
        """`ours` are other boards that this console has a connection to, and so sees sooner."""
        view = scene.view
        if view.boards == 1:
            return scene
        names, attacks = names_of(view), self._recent_attacks(view, now)
        boards = {}
        for board, name in names.items():
            own = scene if board == view.board_number else ours.get(board)
            if own is None:
                rival = self._view_of(view, view.rivals.get(board) or Rival(board))
                own = Scene(rival, "", notice=out_notice(rival))
            is_hit = any(attack.to == board for attack in attacks)
            boards[board] = own._replace(label=name, wins=wins_of(view, board), is_hit=is_hit)
        large = boards.pop((view.board_number - 1 + self.steps) % view.boards + 1)
        room_notice = None if out_notice(view) == scene.notice else scene.notice
        if large.view is not view:
            followed = boards[view.board_number]
            boards[view.board_number] = followed._replace(notice=out_notice(view), keys=())
            scene = scene._replace(pick_keys=None, milliseconds=None)
        notes = [
            f"{names[a.from_]} sends {a.rows} to {names[a.to]}"
            # A line that is too long loses its first notes, so ours come last.
            for a in sorted(attacks, key=lambda a: view.board_number in (a.from_, a.to))
            if a.from_ in names and a.to in names
        ]
        return scene._replace(
            **{name: getattr(large, name) for name in ("view", "label", "wins", "is_hit", "flash")},
            notice=room_notice or large.notice,
            heading=". ".join(filter(None, (heading(view), scene.heading))),
            notes=(*scene.notes, *notes),
            others=tuple(boards.values()),
        )

    def _recent_attacks(self, view: View, now: float) -> list[Attack]:
        # Two attacks may be equal, so they are told apart by identity.
        seen = {id(attack): at for attack, at in self._attacks}
        self._attacks = [(attack, seen.get(id(attack), now)) for attack in view.attacks]
        recent = [(a, at) for a, at in self._attacks if now < at + _ATTACK_TEXT_TIME]
        self.deadline = recent[0][1] + _ATTACK_TEXT_TIME if recent else None
        return [attack for attack, _ in recent]

    def _view_of(self, view: View, rival: Rival) -> View:
        if rival.board not in self._views or self._views[rival.board][0] is not rival:
            self._views[rival.board] = rival, _view_of(view, rival)
        return self._views[rival.board][1]


def _view_of(view: View, rival: Rival) -> View:
    return changed(
        view,
        board_number=rival.board,
        board=rival.locked,
        piece=Piece(0, rival.shape, rival.cells and rival.cells[:4]) if rival.shape else None,
        next=rival.next or (),
        offer=None,
        held=Held(rival.held) if view.rules == "modern" else None,
        status=Status(rival.phase, None, rival.score, rival.rows, rival.level, wait=rival.wait),
        incoming=rival.incoming,
        garbage=rival.garbage,
    )
