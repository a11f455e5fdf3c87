"""Scenes as the data that the page draws. `page/types.js` describes it from the other side."""

from collections.abc import Mapping
from functools import lru_cache

from tetris_suite.client import View
from tetris_suite.core.protocol import messages as m
from tetris_suite.core.protocol.enums import Wait
from tetris_suite.core.rules.board import EMPTY, Board
from tetris_suite.core.rules.rotation import TURNS, kick_offsets
from tetris_suite.core.rules.rule_sets import RULE_SETS, spawn_outline
from tetris_suite.core.rules.settings import Settings
from tetris_suite.core.rules.shapes import ROTATIONS, SHAPES, Tetromino, placed
from tetris_suite.screens.actions import PICK_ACTIONS
from tetris_suite.screens.scene import Notice, Scene
from tetris_suite.screens.stats import game_name, stats_of
from tetris_suite.screens.wording import Wording

Json = dict[str, object]

_GARBAGE = "G"
_BUTTONS = ("pause", "restart", "quit")
WORDING = Wording({action: (action,) for action in (*_BUTTONS, *PICK_ACTIONS)})
"""Each hint's key is its action, of which the page makes a button."""


class Boards:
    """It keeps each board's rows, which seldom change."""

    def __init__(self) -> None:
        self._rows: dict[int, tuple[object, int, list[str]]] = {}

    def of(self, scene: Scene) -> dict[int, Json]:
        return {each.view.board_number: self._board(each) for each in (scene, *scene.others)}

    def _board(self, scene: Scene) -> Json:
        view, held = scene.view, scene.view.held
        return {
            "name": scene.label if view.boards > 1 else view.seats.player if view.seats else "",
            "rows": self._rows_of(view),
            "piece": piece_data(view),
            "next": view.next,
            "held": held and {"shape": held.shape, "ready": held.ready},
            "stats": stats_of(scene),
            "wins": scene.wins,
            "incoming": view.incoming,
            "isHit": scene.is_hit,
            "flash": scene.flash,
            "isOut": view.status.wait in (Wait.KNOCKED_OUT, Wait.FORFEITED),
        }

    def _rows_of(self, view: View) -> list[str]:
        """From the bottom."""
        kept = self._rows.get(view.board_number)
        if not (kept and kept[0] is view.board and kept[1] == view.garbage):
            top = max((y + 1 for _, y in view.board), default=0)
            grid = [[EMPTY] * view.width for _ in range(top)]
            for (x, y), shape in view.board.items():
                if 0 <= x < view.width and y >= 0:
                    grid[y][x] = _GARBAGE if y < view.garbage else shape
            kept = view.board, view.garbage, ["".join(row) for row in grid]
            self._rows[view.board_number] = kept
        return kept[2]


def game_data(view: View) -> Json:
    return {
        "role": view.role,
        "room": view.room,
        "name": game_name(view),
        "width": view.width,
        "height": view.height,
        "boards": view.boards,
        "own": view.board_number,
        "firstTo": view.first_to,
        "isDuel": bool(view.duel),
        "hasPreview": view.preview != 0,
        "pictures": _pictures(view.rules),
    }


def offer_data(scene: Scene) -> Json | None:
    if scene.pick_keys is None:
        return None
    offer, time = scene.view.offer, scene.pick_time
    return {
        "id": offer and offer.id,
        "shapes": offer and offer.shapes,
        "pick": offer and offer.pick,
        "time": time and {"share": time.share, "text": time.text, "isShort": time.is_short},
    }


def notice_data(scene: Scene) -> Json | None:
    """A page of the console's is a notice here, with an invitation beside it."""
    page = scene.page
    if not (notice := Notice(page.title, page.lines, page.hints) if page else scene.notice):
        return None
    buttons = {keys[0]: text for keys, text in notice.hints if keys[0] in _BUTTONS}
    shown = ("title", "lines", "number", "table", "caption", "banner", "headline", "figures")
    return {name: getattr(notice, name) for name in shown} | {
        "buttons": buttons,
        "invites": bool(page),
    }


def moves_data(welcome: m.Welcome) -> Json:
    """What the page needs to show a move before the engine has answered it."""
    usual = Settings.of({"rules": welcome.rules} if welcome.rules in RULE_SETS else {})
    rules, has_kicks = (
        RULE_SETS[usual.rules],
        usual.kicks if welcome.kicks is None else welcome.kicks,
    )
    board = Board.empty(welcome.width, welcome.height, rules.hidden_rows)
    # With a limit on its pace, the engine may keep the next piece waiting.
    spawned = [] if welcome.max_pps else [rules.spawn(board, shape) for shape in SHAPES]
    return {
        "width": board.width,
        "rows": len(board.rows),
        "rotations": ROTATIONS,
        "turns": {word.lower(): step for word, step in TURNS.items()},
        "kicks": {
            shape: [
                {
                    word.lower(): kick_offsets(Tetromino(shape, turn, 0, 0), step) * has_kicks
                    for word, step in TURNS.items()
                }
                for turn in range(4)
            ]
            for shape in SHAPES
        },
        "spawns": {piece.shape: _box(piece) for piece in spawned if piece},
    }


@lru_cache(maxsize=4)
def _pictures(rules: str | None) -> Mapping[str, object]:
    return {shape: sorted(spawn_outline(shape, rules)) for shape in SHAPES}


def piece_data(view: View) -> Json | None:
    if not ((piece := view.piece) and piece.shape and piece.cells):
        return None
    found = placed(piece.shape, piece.cells, piece.turn or 0)
    box = _box(found) if found else None
    return {"n": piece.n, "shape": piece.shape, "cells": piece.cells, "box": box}


def _box(piece: Tetromino) -> Json:
    return {"x": piece.x, "y": piece.y, "turn": piece.rotation}
