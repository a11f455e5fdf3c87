"""The RIVAL lines, by which each client sees the other boards."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from tetris_suite.core.game.game import Game
from tetris_suite.core.game.stage import Stage
from tetris_suite.core.protocol import messages as m
from tetris_suite.core.rules.board import EMPTY

RIVAL_INTERVAL = 60_000
"""RIVAL lines are this far apart in game time, to keep a board's under 20 a second."""
_EMPTY_STACK = (EMPTY,)
"""An empty board is sent as one empty row, as no stack at all means that it is unchanged."""


def rival(board: int, game: Game | None, stage: Stage, seats: m.Seats, wins: int) -> m.Rival:
    """Describe a board as the others see it."""
    return m.Rival(
        board=board,
        name=seats.player,
        bot=seats.player_bot,
        chooser=seats.chooser or None,
        phase=stage.phase,
        wait=stage.wait,
        wins=wins,
        **_fields_of_game(game),
    )


def _fields_of_game(game: Game | None) -> dict[str, Any]:
    if game is None:
        return {"stack": _EMPTY_STACK}
    piece = game.piece
    visible_height = min(game.board.stack_height, game.board.height)
    return {
        "score": game.score,
        "rows": game.lines,
        "level": game.level,
        "incoming": game.garbage.waiting,
        "garbage": game.garbage_rows,
        "shape": piece.shape if piece else None,
        "cells": tuple(piece.cells) if piece else None,
        "next": game.preview or None,
        "held": game.held,
        "stack": game.board.rows[:visible_height] or _EMPTY_STACK,
    }


class RivalChanges:
    """This remembers what was last sent of each board, so that only changes are sent."""

    def __init__(self) -> None:
        self._sent: dict[int, m.Rival] = {}

    def forget(self) -> None:
        """Send every board whole next time, as a newcomer has seen a state between two sendings."""
        self._sent = {}

    def since_last(self, rivals: Iterable[m.Rival]) -> list[m.Rival]:
        """Give the boards that have changed, each without its stack if that has not."""
        changed = []
        for current in rivals:
            last = self._sent.get(current.board)
            self._sent[current.board] = current
            if last == current:
                continue
            if last and last.stack == current.stack:
                changed.append(replace(current, stack=None))
            else:
                changed.append(current)
        return changed
