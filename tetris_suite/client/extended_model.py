"""Build views from an extended engine's messages.

Most messages just replace one field of the view. Diffs are the exception: they describe the filled
cells with the falling piece among them, so the board is those cells less the ones in PIECE.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from tetris_suite.client.view import Link, View, changed, is_undone
from tetris_suite.core.protocol import messages as m
from tetris_suite.core.protocol.enums import GLYPHS, Feature, Phase, Wait

_CELLS_IN_PIECE = 4
_MAX_PREVIEW = 32
_ATTACKS_KEPT = 8
_SHAPE_OF_GLYPH = {glyph: shape for shape, glyph in GLYPHS.items()}

_Changes = dict[str, Any]
"""New values for fields of a view. They are gathered, so that many messages make one new view."""


class ExtendedModel:
    """A model lasts for one WELCOME. It shows nothing until the whole game has come."""

    def __init__(self, welcome: m.Welcome) -> None:
        self.welcome = welcome
        self.is_complete = False
        self._filled: dict[m.Cell, str] = {}
        self._partial = _view_of(welcome)

    def update(self, view: View, messages: list[m.EngineMessage]) -> View:
        """Return the view after these messages."""
        if self.is_complete:
            return self._updated(view, messages)
        self._partial = self._updated(changed(self._partial, messages=view.messages), messages)
        self.is_complete = any(isinstance(message, m.Status) for message in messages)
        return self._partial if self.is_complete else view

    def _updated(self, view: View, messages: list[m.EngineMessage]) -> View:
        changes: _Changes = {}
        for message in messages:
            self._read(message, view, changes)
        board = self._board_without(changes.get("piece", view.piece))
        if board != view.board:  # Otherwise keep the same object, which is quick to compare.
            changes["board"] = board
        if not changes:
            return view
        return changed(view, **changes)

    def _read(self, message: m.EngineMessage, view: View, changes: _Changes) -> None:
        """Add the effect of one message to `changes`. The commonest kinds come first."""
        match message:
            case m.Diff():
                self._apply(message, view)
            case m.Piece():
                changes["piece"] = message if _is_falling(message) else None
            case m.Status():
                changes |= _status_changes(changes.get("status", view.status), message)
            case m.Next():
                changes["next"] = message.shapes[:_MAX_PREVIEW]
            case m.Rival():
                changes["rivals"] = _with_rival(changes.get("rivals", view.rivals), message, view)
            case m.Offer() if len(message.shapes) == len(m.PICKS):
                changes["offer"] = message
                if message.pick is None:
                    piece = changes.get("piece", view.piece)
                    changes["at_offer"] = (self._board_without(piece), piece)
            case m.Offered() if (
                len(message.shapes) == len(m.PICKS) and message.board <= view.boards
            ):
                offer = m.Offer(message.id, message.shapes, message.pick)
                offers = changes.get("rival_offers", view.rival_offers)
                changes["rival_offers"] = {**offers, message.board: offer}
            case m.Held():
                changes["held"] = message
            case m.Clear():
                changes["clear"] = message
            case m.Finesse():
                changes["finesse"] = message
            case m.Seats():
                changes["seats"] = message
                if message.room:
                    changes["room"] = message.room
            case m.Result():
                changes["result"] = message
            case m.Rank():
                changes["rank"] = message
            case m.Saved():
                changes["replay"] = message.replay
            case m.Incoming():
                changes["incoming"] = message.rows
            case m.Garbage():
                changes["garbage"] = message.rows
            case m.Attack():
                attacks = (*changes.get("attacks", view.attacks), message)
                changes["attacks"] = attacks[-_ATTACKS_KEPT:]
            case m.Round():
                changes["round"] = message
            case m.Match():
                changes["match"] = message
                if message.winner is None:  # No round has ended, so this is a new match.
                    changes["round"] = None

    def _apply(self, diff: m.Diff, view: View) -> None:
        filled = self._filled
        for cell, glyph in diff.records:
            if glyph not in _SHAPE_OF_GLYPH:
                filled.pop(cell, None)
            elif cell[0] < view.width and 0 <= cell[1] < view.height:
                filled[cell] = _SHAPE_OF_GLYPH[glyph]

    def _board_without(self, piece: m.Piece | None) -> dict[m.Cell, str]:
        board = self._filled.copy()
        if piece and piece.cells:
            for cell in piece.cells:
                board.pop(cell, None)
        return board


def _view_of(welcome: m.Welcome) -> View:
    features = welcome.features or ()
    board_number = welcome.board or 1
    return View(
        role=welcome.role,
        link=Link.CONNECTED,
        extended=True,
        width=welcome.width,
        height=welcome.height,
        width_known=True,
        room=welcome.room,
        rules=welcome.rules,
        mode=welcome.mode,
        preview=welcome.preview,
        kicks=welcome.kicks,
        lock_delay=welcome.lock_delay,
        max_pps=welcome.max_pps,
        dig=welcome.dig,
        dealing=welcome.dealing,
        can_undo=Feature.UNDO in features,
        can_flip=Feature.FLIP in features,
        can_pause_bots=Feature.BOT_PAUSE in features,
        can_close_chooser=Feature.CLOSE_CHOOSER in features,
        boards=max(welcome.boards or 1, board_number),
        board_number=board_number,
        duel=welcome.duel,
        first_to=welcome.first_to,
    )


def _is_falling(piece: m.Piece) -> bool:
    return bool(piece.shape) and 0 < len(piece.cells or ()) <= _CELLS_IN_PIECE


def _status_changes(before: m.Status, status: m.Status) -> _Changes:
    """Set the status, and clear what it shows to be out of date, as no line takes those back."""
    changes: _Changes = {"status": status}
    if status.phase in (Phase.WAITING, Phase.OVER):
        changes["offer"] = None
    if status.phase != Phase.OVER:
        changes["result"] = None
        changes["rank"] = None
    if status.phase == Phase.PLAYING or status.game != before.game:
        changes["replay"] = None
    if status.pieces == 0 or is_undone(before, status):
        changes["clear"] = None
    is_before_game = status.phase == Phase.WAITING and not status.time
    if is_before_game and status.wait != Wait.RESUME:  # A pause at the very start has no time yet.
        changes["held"] = None
        changes["finesse"] = None
    return changes


def _with_rival(rivals: Mapping[int, m.Rival], new: m.Rival, view: View) -> Mapping[int, m.Rival]:
    if new.board > view.boards or new.board == view.board_number:
        return rivals
    stack = new.stack
    if stack is None and new.board in rivals:  # The line leaves out a stack that is unchanged.
        stack = rivals[new.board].stack
    if stack:
        stack = stack[: view.height]
    return {**rivals, new.board: replace(new, stack=stack)}
