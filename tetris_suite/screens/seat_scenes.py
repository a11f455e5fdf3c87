"""Makes the scenes of one person's own board."""

from tetris_suite.client import View
from tetris_suite.client.view import changed
from tetris_suite.core.protocol.enums import Duel, Phase, Role, Wait
from tetris_suite.core.protocol.messages import MAIN_ROOM
from tetris_suite.screens.actions import PICK_ACTIONS
from tetris_suite.screens.effects import Effects
from tetris_suite.screens.guards import ResultGuard
from tetris_suite.screens.key_count import KeyCount
from tetris_suite.screens.picks import Picks
from tetris_suite.screens.scene import Scene
from tetris_suite.screens.wording import Wording


class SeatScenes:
    def __init__(self, wording: Wording) -> None:
        self.wording = wording
        self.key_count = KeyCount()
        self.picks = Picks()
        self.result_guard = ResultGuard()
        self._effects = Effects()

    @property
    def deadline(self) -> float | None:
        """When the scene last given will change by itself."""
        times = self._effects.deadline, self.picks.deadline, self.result_guard.deadline
        return min(filter(None, times), default=None)

    def scene(
        self, view: View, chooser: View | None, actions: frozenset[str], now: float, is_alone: bool
    ) -> Scene:
        """`chooser` is the view of their chooser's seat. `is_alone`: no rival is at this screen."""
        wording, has_two_seats = self.wording, chooser and view.role == Role.PLAYER
        if chooser and has_two_seats:
            view = changed(view, offer=chooser.offer, guessed=view.guessed | chooser.guessed)
        watches_chooser = view.role == Role.SPECTATOR and view.seats and view.seats.chooser
        is_moving = view.duel == Duel.TURNS and view.status.phase == Phase.PLAYING
        role = "Player and chooser" if has_two_seats else view.role.capitalize()
        scene = Scene(
            view,
            role if view.room in (None, MAIN_ROOM) else f"Room {view.room}",
            () if view.boards > 1 and view.status.phase == Phase.OVER else wording.keys(actions),
            wording.hints(actions.difference(PICK_ACTIONS) if is_moving else actions),
            wording.pick_keys() if chooser or watches_chooser else None,
            page=wording.waiting_page(view, actions),
            needs_two_boards=bool(view.duel and chooser) or not is_alone,
        )
        scene = self._effects.apply(scene, now, "remove-chooser" in actions and view.boards == 1)
        if chooser and view.status.wait != Wait.PLAYERS:
            scene = self.picks.apply(scene, chooser, now)
        picked = self.picks.result if view.role == Role.CHOOSER else ()
        self.key_count.follow(view.status)
        keys_a_piece = self.key_count.per_piece if view.role == Role.PLAYER else None
        notice = wording.notice(view, actions, picked, is_alone, keys_a_piece)
        return scene._replace(notice=notice) if notice else scene
