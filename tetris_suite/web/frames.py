"""Turns the scenes that `screens` makes into the JSON that the page draws.

The page decides nothing about the game. What a screen says is decided in `screens`, for the console
and the page alike, and even the shapes and wall kicks are sent from here. `messages.d.ts` has a
type for each result: `Piece` for `piece_data`, and so on.
"""

from functools import lru_cache

from tetris_suite.client import View
from tetris_suite.client.view import Link
from tetris_suite.core.protocol import messages as m
from tetris_suite.core.protocol.enums import Phase, Role
from tetris_suite.core.rules.board import EMPTY, Board
from tetris_suite.core.rules.rotation import TURNS, kick_offsets
from tetris_suite.core.rules.rule_sets import rule_set_named, spawn_outline
from tetris_suite.core.rules.settings import Settings
from tetris_suite.core.rules.shapes import ROTATIONS, SHAPES, Tetromino, placed
from tetris_suite.screens.actions import (
    PICK_ACTIONS,
    KeyAction,
    is_own_turn,
    is_paused,
    is_starting,
    leaving_loses,
    may_resume,
    restarts_at_once,
)
from tetris_suite.screens.match_wording import board_to_follow, is_out
from tetris_suite.screens.result_wording import is_unfinished_race
from tetris_suite.screens.scene import Notice, NoticeKind, Scene
from tetris_suite.screens.standings import deciding_label, outcome_of, standing
from tetris_suite.screens.stats import (
    SECOND_IN_MS,
    UNKNOWN,
    clock_step,
    game_name,
    mode_of,
    stats_of,
)
from tetris_suite.screens.wording import Wording
from tetris_suite.web.messages import Json

_GARBAGE = "G"
_CLOCK_LABEL = "Time"
_BUTTON_ACTIONS = (KeyAction.PAUSE, KeyAction.RESTART, KeyAction.QUIT)

WORDING = Wording({action: (action,) for action in (*_BUTTON_ACTIONS, *PICK_ACTIONS)})
"""A console's hint names a key. Here each action is its own key, and so a hint names a button."""


class BoardEncoder:
    """An encoder describes the boards of one room. It keeps their rows, which seldom change."""

    def __init__(self) -> None:
        self._last_views: dict[int, View] = {}
        self._last_rows: dict[int, list[str]] = {}

    def boards_in(self, scene: Scene) -> dict[int, Json]:
        """Return the scene's own board and those of its rivals, by their numbers."""
        scenes = (scene, *scene.others)
        return {each.view.board_number: self._board_data(each) for each in scenes}

    def _board_data(self, scene: Scene) -> Json:
        view = scene.view
        return {
            "name": _player_name(scene),
            "chooser": view.seats.chooser if view.seats and not view.duel else "",
            "rows": self._rows_of(view),
            "piece": piece_data(view),
            "next": view.next,
            "held": _held_data(view),
            "stats": stats_of(scene),
            "wins": scene.wins,
            "standing": _standing(scene),
            "decides": deciding_label(view),
            "place": scene.place,
            "notice": scene.board_notice._asdict() if scene.board_notice else None,
            "offer": _watched_offer(view),
            "suggestion": scene.suggestion,
            "incoming": view.incoming,
            "isHit": scene.is_hit,
            "flash": scene.flash,
            "isOut": is_out(view),
        }

    def _rows_of(self, view: View) -> list[str]:
        number = view.board_number
        last = self._last_views.get(number)
        if last is None or last.board is not view.board or last.garbage != view.garbage:
            self._last_views[number] = view
            self._last_rows[number] = _rows_data(view)
        return self._last_rows[number]


def _rows_data(view: View) -> list[str]:
    """Spell out the stack, from its bottom row to its top one."""
    height = max((y + 1 for _, y in view.board), default=0)
    grid = [[EMPTY] * view.width for _ in range(height)]
    for (x, y), shape in view.board.items():
        if 0 <= x < view.width and y >= 0:
            grid[y][x] = _GARBAGE if y < view.garbage else shape
    return ["".join(row) for row in grid]


def _player_name(scene: Scene) -> str:
    if scene.view.boards > 1:
        return scene.label
    if scene.view.seats:
        return scene.view.seats.player
    return ""


def _standing(scene: Scene) -> str:
    """Return the one figure that is shown over a small board."""
    view = scene.view
    if view.boards > 1 or mode_of(view).is_won_by_time:
        return standing(view, scene.wins)
    return UNKNOWN if view.status.score is None else str(view.status.score)


def _watches_match(view: View) -> bool:
    return view.role == Role.SPECTATOR and view.boards > 1


def _watched_offer(view: View) -> Json | None:
    """Describe a board's offer for a match's spectator, who has no buttons to show it on."""
    if not (_watches_match(view) and view.offer and view.seats and view.seats.chooser):
        return None
    return {"shapes": view.offer.shapes, "pick": view.offer.pick}


def _held_data(view: View) -> Json | None:
    held = view.held
    if view.status.phase == Phase.WAITING and rule_set_named(view.rules).hold:
        held = held or m.Held()  # With its panel there already, Next does not move at the start.
    if held is None:
        return None
    return {"shape": held.shape, "ready": held.ready}


def piece_data(view: View) -> Json | None:
    """Describe the falling piece, if there is one."""
    piece = view.piece
    if not (piece and piece.shape and piece.cells):
        return None
    tetromino = placed(piece.shape, piece.cells, piece.turn or 0)
    box = _box_data(tetromino) if tetromino else None
    return {"n": piece.n, "shape": piece.shape, "cells": piece.cells, "box": box}


def _box_data(piece: Tetromino) -> Json:
    return {"x": piece.x, "y": piece.y, "turn": piece.rotation}


def proof_data(ticket: str, welcome: m.Welcome | None) -> Json:
    """Give what a page has to show when it comes back, perhaps to another gateway and engine."""
    if welcome is None:
        return {"ticket": ticket}
    return {"ticket": ticket, "token": welcome.token, "settings": welcome.room_settings}


def game_data(view: View) -> Json:
    """Describe what stays the same throughout a game, and so decides the page's layout."""
    return {
        "role": view.role,
        "room": view.room,
        "name": game_name(view),
        "rules": view.rules,
        "width": view.width,
        "height": view.height,
        "boards": view.boards,
        "own": view.board_number,
        "firstTo": view.first_to,
        "isDuel": bool(view.duel),
        "hasPreview": view.preview != 0,
        "pictures": _pictures(view.rules),
    }


@lru_cache(maxsize=4)
def _pictures(rules: str | None) -> Json:
    return {shape: sorted(spawn_outline(shape, rules)) for shape in SHAPES}


def state_data(view: View, *, is_new_result: bool) -> Json:
    """Give the facts from which the page decides what a key does."""
    return {
        "link": view.link,
        "phase": view.status.phase,
        "focus": board_to_follow(view),
        "isPaused": is_paused(view),
        "isStarting": is_starting(view),
        "isStopped": view.stopped,
        "outcome": outcome_of(view),
        "pauses": view.status.pauses,
        "leavingForfeits": view.boards > 1 and leaving_loses(view),
        "mayResume": may_resume(view),
        "restartsAtOnce": _restarts_at_once(view),
        "isNewResult": is_new_result,
        "game": view.status.game,
    }


def _restarts_at_once(view: View) -> bool:
    if view.status.phase == Phase.OVER:
        return view.boards == 1 and is_unfinished_race(view)  # Its result is not worth guarding.
    return restarts_at_once(view)


def clock_data(scene: Scene) -> Json | None:
    """Describe a clock that runs in fractions of a second, which are too many to send."""
    if not scene.is_clock_running or clock_step(mode_of(scene.view)) == SECOND_IN_MS:
        return None
    return {"label": _CLOCK_LABEL, "ms": scene.milliseconds}


def replay_name(view: View) -> str | None:
    """Name the replay of the result that is on show, while the engine can be asked for it."""
    is_reachable = view.link == Link.CONNECTED and not view.stopped
    return view.replay if is_reachable and view.status.phase == Phase.OVER else None


def clear_data(view: View) -> Json | None:
    """Describe the latest line clear, for the page's sounds."""
    clear = view.clear
    if clear is None:
        return None
    return {"n": clear.n, "lines": len(clear.rows), "isSpecial": bool(clear.spin or clear.perfect)}


def seats_data(view: View) -> Json | None:
    """Say who else is in the room, if the engine has told."""
    if view.seats is None:
        return None
    return {"chooser": view.seats.chooser, "spectators": view.seats.spectators}


def offer_data(scene: Scene) -> Json | None:
    """Describe the chooser's three buttons, or return None if this visitor is not shown them."""
    view = scene.view
    has_ended = view.status.phase == Phase.OVER or view.stopped
    if scene.pick_keys is None or has_ended or _watches_match(view) or is_own_turn(view):
        return None
    data: Json = {"id": None, "shapes": None, "pick": None, "time": None}
    if offer := view.offer:
        data.update(id=offer.id, shapes=offer.shapes, pick=offer.pick)
    if time := scene.pick_time:
        data["time"] = {"share": time.share, "text": time.text, "isShort": time.is_short}
    data["isHiddenByEngine"] = not (view.extended or data["shapes"])
    return data


def notice_data(scene: Scene) -> Json | None:
    """Describe the box over the game, if there is one.

    Where the console shows a whole page of text while it waits for people, the browser shows a
    notice with an invitation in it.
    """
    notice = scene.notice
    if scene.page:
        page = scene.page
        notice = Notice(page.title, lines=page.lines, hints=page.hints, kind=NoticeKind.WAITING)
    if notice is None:
        return None
    return {
        "kind": notice.kind,
        "board": scene.view.board_number if notice.kind == NoticeKind.RIVALS_TURN else None,
        "title": notice.title,
        "lines": notice.lines,
        "number": notice.number,
        "table": notice.table,
        "caption": notice.caption,
        "banner": notice.banner,
        "headline": notice.headline,
        "figures": notice.figures,
        "buttons": _button_labels(notice),
        "isWide": notice.is_result or notice.kind == NoticeKind.WAITING,
    }


def room_notice(view: View) -> str | None:
    """Return the title of what concerns a whole room, for a wall that watches it."""
    no_actions: frozenset[str] = frozenset()
    notice = WORDING.waiting_page(view, no_actions) or WORDING.notice(view, no_actions)
    return notice.title if notice else None


def _button_labels(notice: Notice) -> dict[str, str]:
    labels = {}
    for hint in notice.hints:
        action = hint.keys[0]
        if action in _BUTTON_ACTIONS:
            labels[action] = hint.meaning
    return labels


def moves_data(welcome: m.Welcome) -> Json:
    """Give the rules by which the page shows a move before the engine has answered it."""
    rules = rule_set_named(welcome.rules)
    board = Board.empty(welcome.width, welcome.height, rules.hidden_rows)
    has_kicks = welcome.kicks
    if has_kicks is None:
        has_kicks = Settings.of({"rules": rules.name}).kicks

    spawns = {}
    # With a limit on its pace, the engine may keep the next piece waiting, so none is predicted.
    if not welcome.max_pps:
        for shape in SHAPES:
            if piece := rules.spawn(board, shape):
                spawns[shape] = _box_data(piece)

    kicks = None
    if has_kicks:
        kicks = {shape: _kicks_of(shape) for shape in SHAPES}
    return {
        "width": board.width,
        "rows": len(board.rows),
        "rotations": ROTATIONS,
        "turns": {word.lower(): step for word, step in TURNS.items()},
        "kicks": kicks,
        "spawns": spawns,
    }


def _kicks_of(shape: str) -> list[Json]:
    """List, for each rotation that a shape can be in, the offsets that each action tries."""
    kicks: list[Json] = []
    for rotation in range(len(ROTATIONS[shape])):
        piece = Tetromino(shape, rotation, x=0, y=0)
        kicks.append({word.lower(): kick_offsets(piece, step) for word, step in TURNS.items()})
    return kicks


def changed_parts(before: Json, after: Json) -> Json:
    """Return the parts of a frame that a page lacks, if it was last sent the one before."""
    return {
        name: part for name, part in after.items() if name not in before or before[name] != part
    }
