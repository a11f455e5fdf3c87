"""Builds a view from an extended engine's messages."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from tetris_suite.client.view import Link, View, changed
from tetris_suite.core.protocol import messages as m
from tetris_suite.core.protocol.enums import Feature, Phase

_MAX_PREVIEW = 32
_ATTACKS_KEPT = 8
_SHAPE_OF_GLYPH = {glyph: shape for shape, glyph in m.GLYPHS.items()}
_FIELD_OF = {m.Offer: "offer", m.Held: "held", m.Seats: "seats", m.Clear: "clear", m.Rank: "rank"}
_FIELD_OF |= {m.Round: "round", m.Result: "result"}


class ExtendedModel:
    """Shows nothing after WELCOME until the whole state has come, which STATUS is the sign of."""

    def __init__(self, welcome: m.Welcome) -> None:
        self.welcome = welcome
        self.is_complete = False
        self._filled: dict[m.Cell, str] = {}
        self._partial = View(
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
            can_flip=Feature.FLIP in (welcome.features or ()),
            can_pause_bots=Feature.BOT_PAUSE in (welcome.features or ()),
            can_close_chooser=Feature.CLOSE_CHOOSER in (welcome.features or ()),
            boards=max(welcome.boards or 1, welcome.board or 1),
            board_number=welcome.board or 1,
            duel=welcome.duel,
            first_to=welcome.first_to,
        )

    def update(self, view: View, messages: list[m.EngineMessage]) -> View:
        if self.is_complete:
            return self._updated(view, messages)
        self._partial = self._updated(changed(self._partial, messages=view.messages), messages)
        self.is_complete = any(isinstance(message, m.Status) for message in messages)
        return self._partial if self.is_complete else view

    def _updated(self, view: View, messages: list[m.EngineMessage]) -> View:
        changes: dict[str, Any] = {}
        for message in messages:
            if isinstance(message, m.Diff):
                self._apply(message, view)
            elif isinstance(message, m.Piece):
                size = len(message.cells or ())
                changes["piece"] = message if message.shape and 0 < size <= 4 else None
            elif isinstance(message, m.Next):
                changes["next"] = message.shapes[:_MAX_PREVIEW]
            elif isinstance(message, m.Status):
                changes |= self._status_changes(message)
            elif isinstance(message, m.Rival):
                changes["rivals"] = _with_rival(view, changes.get("rivals", view.rivals), message)
            elif isinstance(message, m.Attack):
                attacks = changes.get("attacks", view.attacks)
                changes["attacks"] = (*attacks, message)[-_ATTACKS_KEPT:]
            elif isinstance(message, m.Incoming):
                changes["incoming"] = message.rows
            elif isinstance(message, m.Garbage):
                changes["garbage"] = message.rows
            elif isinstance(message, m.Match):
                changes |= {"match": message} | ({"round": None} if message.winner is None else {})
            elif isinstance(message, m.Offer) and len(message.shapes) != 3:
                continue
            elif name := _FIELD_OF.get(type(message)):
                changes[name] = message
                if isinstance(message, m.Seats) and message.room:
                    changes["room"] = message.room
                if isinstance(message, m.Offer) and message.pick is None:
                    piece = changes.get("piece", view.piece)
                    changes["at_offer"] = self._board_without(piece), piece

        board = self._board_without(changes.get("piece", view.piece))
        if board != view.board:  # Otherwise keep the same object, which is quick to compare.
            changes["board"] = board
        return changed(view, **changes) if changes else view

    def _board_without(self, piece: m.Piece | None) -> dict[m.Cell, str]:
        board = self._filled.copy()
        for cell in (piece and piece.cells) or ():
            board.pop(cell, None)
        return board

    def _apply(self, diff: m.Diff, view: View) -> None:
        for (x, y), glyph in diff.records:
            if (shape := _SHAPE_OF_GLYPH.get(glyph)) and x < view.width and 0 <= y < view.height:
                self._filled[x, y] = shape
            else:
                self._filled.pop((x, y), None)

    def _status_changes(self, status: m.Status) -> dict[str, object]:
        changes: dict[str, object] = {"status": status}
        if status.phase in (Phase.WAITING, Phase.OVER):
            changes["offer"] = None
        if status.phase != Phase.OVER:
            changes["result"] = changes["rank"] = None
        if status.pieces == 0:
            changes["clear"] = None
        if status.phase == Phase.WAITING and not status.time:
            changes["held"] = None
        return changes


def _with_rival(view: View, rivals: Mapping[int, m.Rival], new: m.Rival) -> Mapping[int, m.Rival]:
    if new.board > view.boards or new.board == view.board_number:
        return rivals
    stack = rivals[new.board].stack if new.stack is None and new.board in rivals else new.stack
    return {**rivals, new.board: replace(new, stack=stack and stack[: view.height])}
