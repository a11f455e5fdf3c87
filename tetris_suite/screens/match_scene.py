"""This module adds the other boards of a match, and the attacks between them, to a scene.

A client has a full `View` of one board only. Of each other board it gets a RIVAL line, from which
this module makes a view, so that one piece of code can draw them all.

One board is drawn large, and the rest go in the scene's `others`. The large one is usually the
view's own, but a spectator, or a player who is out, can step through them. What concerns the whole
room, such as the keys and a pause's notice, stays on the large board whichever that is. What
concerns one board, such as its place and its offer, stays with that board.
"""

from collections.abc import Mapping
from typing import NamedTuple

from tetris_suite.client import Attack, Held, Piece, Rival, Seats, Status, View
from tetris_suite.client.view import changed
from tetris_suite.core.protocol.enums import Phase, Role
from tetris_suite.core.rules.rule_sets import rule_set_named
from tetris_suite.screens.effects import earliest
from tetris_suite.screens.match_wording import (
    board_to_follow,
    heading,
    is_out,
    left_to_dig,
    names_of,
    seated,
    wins_of,
)
from tetris_suite.screens.scene import BoardNotice, NoticeKind, Page, Scene
from tetris_suite.screens.standings import (
    FORFEITED,
    KNOCKED_OUT,
    LEFT,
    board_notice,
    final_places,
    place_in_round,
)

_ATTACK_TEXT_TIME = 2.0
_DEPARTURE_TEXT_TIME = 5.0
_CELLS_IN_A_PIECE = 4
_NUMBERS_OF_PICKS = ("1", "2", "3")
_DEPARTURES = {KNOCKED_OUT: "{} is out", FORFEITED: "{} has forfeited", LEFT: "{} has left"}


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
        self.chosen_board: int | None = None
        """Someone who is only watching has asked to see this board large."""
        self._rival_views: dict[int, _RivalView] = {}
        self._attacks: list[_ShownAttack] = []
        self._departures = _Departures()
        self._players = 0
        self._has_lost_player = False

    def step(self, view: View, boards: int) -> None:
        """Make the board large that is this many after the one that is large now."""
        self.chosen_board = (self.large_number(view) - 1 + boards) % view.boards + 1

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

        places = final_places(view)
        boards = {}
        for number, name in names.items():
            if number == view.board_number:
                board = scene
            else:
                board = ours.get(number) or self._rival_scene(view, number)
            is_asked_to_pick = board.notice and board.notice.kind is NoticeKind.RIVALS_TURN
            boards[number] = board._replace(
                label=name,
                wins=wins_of(view, number),
                is_hit=number in hit_boards,
                board_notice=None if is_asked_to_pick else board_notice(board.view),
                place=places.get(number) or place_in_round(board.view),
            )

        departures = self._departures.notes(view, boards, now)
        self.deadline = earliest(self.deadline, self._departures.deadline)
        headings = [text for text in (heading(view), scene.heading) if text]

        if view.role != Role.SPECTATOR and not is_out(view):
            self.chosen_board = None
        large = boards.pop(self.large_number(view))
        if own := boards.get(view.board_number):
            boards[view.board_number] = own._replace(notice=None, keys=())
        return large._replace(
            keys=scene.keys,
            hints=scene.hints,
            round_trip=scene.round_trip,
            notice=scene.notice,
            page=self._with_news_of_leaving(scene.page, view),
            heading=". ".join(headings),
            notes=(*scene.notes, *_attack_notes(attacks, names, view.board_number), *departures),
            others=tuple(boards.values()),
        )

    def large_number(self, view: View) -> int:
        """Return the number of the board that is drawn large."""
        if self.chosen_board and self.chosen_board <= view.boards:
            return self.chosen_board
        # Two boards stand side by side, and should not change places.
        return board_to_follow(view) if view.boards > 2 else view.board_number

    def _with_news_of_leaving(self, page: Page | None, view: View) -> Page | None:
        """Tell those who wait for players that one has gone, until another comes.

        The line has no name, as the admin may have removed that player for their name.
        """
        players = sum(bool(name) for name in seated(view).values())
        if players != self._players:
            self._has_lost_player = players < self._players
            self._players = players
        if not (page and self._has_lost_player):
            return page
        return page._replace(lines=(*page.lines, "A player has left."))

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
        if kept is None or kept.line is not line or kept.view.match is not view.match:
            kept = _RivalView(line, _view_of_rival(view, line))
            self._rival_views[number] = kept
        offer = view.rival_offers.get(number)
        if offer and line.chooser and line.phase in (Phase.PLAYING, Phase.PAUSED):
            return Scene(changed(kept.view, offer=offer), label="", pick_keys=_NUMBERS_OF_PICKS)
        return Scene(kept.view, label="")


class _Departures:
    """`Departures` tells, for a while, of each other board that has gone out or been left."""

    def __init__(self) -> None:
        self.deadline: float | None = None
        self._notices: dict[int, BoardNotice | None] = {}
        self._shown_until: dict[int, float] = {}

    def notes(self, view: View, boards: Mapping[int, Scene], now: float) -> list[str]:
        """Return a note for each of these boards that has just had such a notice."""
        notes = []
        self.deadline = None
        for number, board in boards.items():
            notice = board.board_notice
            if notice != self._notices.get(number, notice):
                self._shown_until[number] = now + _DEPARTURE_TEXT_TIME
            self._notices[number] = notice
            is_own = number == view.board_number and view.role == Role.PLAYER
            if notice in _DEPARTURES and not is_own and now < self._shown_until.get(number, now):
                notes.append(_DEPARTURES[notice].format(board.label))
                self.deadline = earliest(self.deadline, self._shown_until[number])
        return notes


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
        place=rival.place,
    )
    return changed(
        view,
        board_number=rival.board,
        board=rival.locked,
        piece=piece,
        next=rival.next or (),
        offer=None,
        held=held,
        seats=Seats(player=rival.name, chooser=rival.chooser or ""),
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
