"""This module adds what only practice has to a scene: the bot's hint, and the shorter way.

The hint is worked out elsewhere, and takes a moment. Whoever asks the bot tells a `BotHint` of the
question and then of the answer, and it decides for how long that answer still applies.
"""

from collections.abc import Mapping, Sequence
from typing import Protocol

from tetris_suite.client import View
from tetris_suite.core.protocol.enums import Phase, WallMove, Word
from tetris_suite.core.protocol.messages import Cell
from tetris_suite.screens.actions import KeyAction
from tetris_suite.screens.scene import Scene
from tetris_suite.screens.stats import counted

_HELD_KEYS: dict[str, str] = {WallMove.LEFT: KeyAction.LEFT, WallMove.RIGHT: KeyAction.RIGHT}
_STEP_NAMES: dict[str, str] = {Word.CCW.lower(): "CCW", Word.FLIP.lower(): "half turn"}
"""A step whose key is not known is called by its action's name, or else by one of these."""


class Placement(Protocol):
    """A placement has the facts of a `bots.hint.Advice`, which this package may not import."""

    @property
    def shape(self) -> str: ...
    @property
    def cells(self) -> tuple[Cell, ...]: ...
    @property
    def holds(self) -> bool: ...
    @property
    def spins(self) -> bool: ...


class BotHint:
    """A bot's hint is for one piece. It lasts until that is placed, or held against the advice."""

    def __init__(self) -> None:
        self._asked_in: View | None = None
        self._placement: Placement | None = None
        self._note = ""
        """This is shown while there is no placement."""

    def ask(self, view: View) -> None:
        """Note that the bot has been asked about this view."""
        self._asked_in = view
        self._placement = None
        self._note = "Hint: thinking..."

    def answer(self, placement: Placement | None) -> None:
        """Note the answer to the last question. None says that the bot could give none."""
        self._placement = placement
        self._note = "No hint came. Try again."

    def apply(self, scene: Scene) -> Scene:
        """Return the scene with the hint, if one applies to its view."""
        view = scene.view
        if self._asked_in is None:
            return scene
        has_held = view.held != self._asked_in.held
        is_against_advice = has_held and self._placement and not self._placement.holds
        if is_against_advice or not _is_same_turn(view, self._asked_in):
            self._asked_in = None
            return scene
        if view.status.phase != Phase.PLAYING:
            return scene
        if self._placement is None:
            return scene._replace(notes=(*scene.notes, self._note))
        note = _hint_note(self._placement, has_held=has_held)
        return scene._replace(suggestion=self._placement.cells, notes=(*scene.notes, note))


def _is_same_turn(view: View, earlier: View) -> bool:
    """Say whether no piece has locked or been taken back since an earlier view."""
    return view.status.game == earlier.status.game and view.board == earlier.board


def _hint_note(placement: Placement, *, has_held: bool) -> str:
    verb = "spin" if placement.spins else "put"
    if placement.holds and not has_held:
        return f"Hint: hold, then {verb} the {placement.shape} there"
    return f"Hint: {verb} the {placement.shape} there"


def fault_notes(
    extra: int, shorter: Sequence[str], key_names: Mapping[str, str] | None = None
) -> tuple[str, str]:
    """Say by how much a piece took too many keys, and then give the shorter way.

    `key_names` has the name of a person's key for each action. Without one, the action is named.
    """
    names = {**_STEP_NAMES, **(key_names or {})}
    steps = []
    for step in shorter:
        action = _HELD_KEYS.get(step, step.lower())
        name = names.get(action, action)
        steps.append(f"hold {name}" if step in _HELD_KEYS else name)
    return counted(extra, "key") + " too many", "Shorter: " + ", ".join(steps)
