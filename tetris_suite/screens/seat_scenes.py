"""This module makes the scenes of one person's own board.

`SeatScenes.scene` is where the parts of this package meet. It starts from a view and the keys on
offer, and then adds the passing effects, the chooser's side, and the notice. In a match,
`match_scene` goes on to add the other boards.
"""

from tetris_suite.client import View
from tetris_suite.client.view import changed
from tetris_suite.core.protocol.enums import Pause, Phase, Role, Wait
from tetris_suite.core.protocol.messages import MAIN_ROOM
from tetris_suite.screens.actions import KeyAction
from tetris_suite.screens.effects import Effects, earliest
from tetris_suite.screens.guards import ResultGuard
from tetris_suite.screens.picks import Picks
from tetris_suite.screens.practice import BotHint, fault_notes
from tetris_suite.screens.scene import Notice, Scene
from tetris_suite.screens.wording import Wording


class SeatScenes:
    """`SeatScenes` makes one person's scenes, and keeps what lasts from one to the next."""

    def __init__(self, wording: Wording) -> None:
        self.wording = wording
        self.key_names: dict[str, str] = {}
        """The shorter way calls each action's key by this name, or else by the action's own."""
        self.hint = BotHint()
        self.picks = Picks()
        self.result_guard = ResultGuard()
        self._effects = Effects()
        self._old_messages: tuple[str, ...] = ()
        """The view had these messages when its game was last running."""

    @property
    def deadline(self) -> float | None:
        """The scene that was last returned will change by itself at this time."""
        return earliest(self._effects.deadline, self.picks.deadline, self.result_guard.deadline)

    def scene(
        self,
        view: View,
        chooser: View | None,
        actions: frozenset[str],
        now: float,
        *,
        is_alone: bool,
    ) -> Scene:
        """Return what this person's screen shows at this time.

        `chooser` is the view from their chooser's seat, if they have one. A player can have one
        too, as in a duel. `is_alone` says that no rival is at the same screen.
        """
        if chooser and view.role == Role.PLAYER:
            view = changed(view, offer=chooser.offer, guessed=view.guessed | chooser.guessed)
        scene = self._bare_scene(view, actions, chooses=chooser is not None, is_alone=is_alone)

        may_remove_chooser = KeyAction.REMOVE_CHOOSER in actions and view.boards == 1
        scene = self._effects.apply(scene, now, may_remove_chooser=may_remove_chooser)
        if chooser and view.status.wait != Wait.PLAYERS:
            scene = self.picks.apply(scene, chooser, now)
        scene = self.hint.apply(self._with_shorter_way(scene))

        notice = self._notice(view, actions, is_alone)
        if notice:
            scene = scene._replace(notice=notice)
        return scene

    def _bare_scene(
        self, view: View, actions: frozenset[str], *, chooses: bool, is_alone: bool
    ) -> Scene:
        """Return the parts of the scene that do not depend on time."""
        wording = self.wording
        is_match_over = view.boards > 1 and view.status.phase == Phase.OVER
        keys = () if is_match_over else wording.keys(actions)

        watches_chooser = view.role == Role.SPECTATOR and view.seats and view.seats.chooser
        pick_keys = wording.pick_keys() if chooses or watches_chooser else None
        picks_for_rival = bool(view.duel) and chooses
        return Scene(
            view,
            label=_label(view, chooses),
            keys=keys,
            hints=wording.hints(actions),
            pick_keys=pick_keys,
            page=wording.waiting_page(view, actions),
            needs_two_boards=picks_for_rival or not is_alone,
        )

    def _with_shorter_way(self, scene: Scene) -> Scene:
        finesse = scene.view.finesse
        if not (finesse and finesse.extra and finesse.shorter):
            return scene
        if scene.view.status.phase != Phase.PLAYING:
            return scene
        notes = fault_notes(finesse.extra, finesse.shorter, self.key_names)
        return scene._replace(notes=(*scene.notes, *notes))

    def _notice(self, view: View, actions: frozenset[str], is_alone: bool) -> Notice | None:
        picks = self.picks.result if view.role == Role.CHOOSER else ()
        news = self._news(view)
        return self.wording.notice(view, actions, picks=picks, is_alone=is_alone, news=news)

    def _news(self, view: View) -> tuple[str, ...]:
        """Return what the engine has said of a game that came back paused, such as of damage."""
        if view.status.phase == Phase.PLAYING:
            self._old_messages = view.messages
        is_own_pause = view.boards == 1 and view.status.reason == Pause.PLAYER
        if is_own_pause and view.messages is not self._old_messages:
            return view.messages
        return ()


def _label(view: View, chooses: bool) -> str:
    if view.room not in (None, MAIN_ROOM):
        return f"Room {view.room}"
    if chooses and view.role == Role.PLAYER:
        return "Player and chooser"
    return view.role.capitalize()
