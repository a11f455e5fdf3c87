"""One visitor in one room: their keys go to the engine, and what changes goes to their page."""

import asyncio
import secrets
from collections import deque
from operator import is_not

from tetris_suite.client import ClientError, View
from tetris_suite.client.view import Link
from tetris_suite.core.protocol import messages as m
from tetris_suite.core.protocol.enums import Phase, Role, Wait
from tetris_suite.screens.actions import (
    CHOOSER_SEAT_WORD,
    MOVE_ACTIONS,
    PICK_ACTIONS,
    actions_in,
    may_resume,
)
from tetris_suite.screens.match_scene import MatchScenes
from tetris_suite.screens.scene import Scene
from tetris_suite.screens.seat_scenes import SeatScenes
from tetris_suite.web import frames
from tetris_suite.web.engine import Engine
from tetris_suite.web.engine_link import EngineLink
from tetris_suite.web.errors import for_visitor
from tetris_suite.web.limits import Visitor
from tetris_suite.web.page_socket import Message, PageSocket, bad_message

_WORD_OF = {action: action.upper() for action in ("pause", "resume", "restart")} | CHOOSER_SEAT_WORD


class Seat:
    """`links` are the visitor's own, and in a duel their chooser's."""

    def __init__(self, links: list[EngineLink]) -> None:
        self.ticket = secrets.token_hex(16)
        """By this the visitor's next page finds the seat."""
        self.page: PageSocket | None = None
        self.view = links[0].view
        """It has the effect of just the keys up to `_ack`, as the page applies the others."""
        self._links, self._main = links, links[0]
        self._chooser = links[-1] if links[-1].view.role == Role.CHOOSER else None
        self._scenes, self._match = SeatScenes(frames.WORDING), MatchScenes()
        self._boards = frames.Boards()
        self._unanswered: deque[tuple[int, int]] = deque()
        """The number of each key's PING, and the page's own number for the key."""
        self._ack = 0
        self._sent: frames.Json = {}
        self._shown: tuple[View, ...] = ()
        self._welcome: m.Welcome | None = None
        self._timer: asyncio.TimerHandle | None = None
        for link in links:
            link.on_change = self._on_change

    @classmethod
    async def take(cls, engine: Engine, hello: m.Hello, visitor: Visitor) -> "Seat":
        """Raises ClientError."""
        links = [main := await engine.join(hello, visitor, reconnects=True)]
        if main.view.duel and main.view.role == Role.PLAYER:
            try:
                links.append(
                    await engine.join(main.core.duel_chooser_hello, visitor, reconnects=True)
                )
            except ClientError:
                main.close()
                raise
        return cls(links)

    @property
    def has_no_token(self) -> bool:
        """The seat lasts only as long as its link, which is still open."""
        return bool(self._links) and not (self._main.view.extended or self._main.is_closed)

    @property
    def is_playing(self) -> bool:
        return self.view.role == Role.PLAYER and self.view.status.phase == Phase.PLAYING

    def show_on(self, page: PageSocket) -> None:
        self.page, self._sent, self._shown, self._welcome, self._ack = page, {}, (), None, 0
        self._on_change()

    def close(self) -> None:
        for link in self._links:
            link.close()

    def leave(self) -> None:
        for link in self._links:
            link.leave()
        self._links = []
        if self.page:
            self.page.close()
        self.page = None

    def on_key(self, key: Message) -> None:
        action, main = key.secret("action") or "", self._main
        if action in MOVE_ACTIONS:
            self._move(action.upper(), key)
        elif action in PICK_ACTIONS and self._chooser:
            view, offer = self._chooser.view, key.number("offer")
            if view.offer and view.offer.id == offer:
                self._scenes.picks.note(view, action.upper())
            self._chooser.send(m.Command(action.upper(), offer=offer))
        elif action in _WORD_OF:
            main.send(m.Command(_WORD_OF[action]))
        elif action == "quit":
            self.leave()
        else:
            raise bad_message("There is no such action here.")

    def _move(self, word: str, key: Message) -> None:
        main, number = self._main, key.number("seq") or 0
        self._scenes.key_count.count(bool(key.number("repeat")), has_releases=True)
        if main.view.extended and main.view.link == Link.CONNECTED:
            self._unanswered.append((main.core.heartbeat.pings + 1, number))
        else:
            self._ack = number
        main.send(m.Command(word, key.number("n")), pings=True)

    def _on_change(self) -> None:
        main, unanswered = self._main, self._unanswered
        error = main.error or (self._chooser.error if self._chooser else None)
        # After the game the host may well go, and the result should stay.
        if error and self.page and (error.code or self.view.status.phase != Phase.OVER):
            self.page.refuse(for_visitor(error))
            return
        is_broken = main.view.link != Link.CONNECTED or main.view.stalled
        if not unanswered:
            self.view = main.view
        while unanswered and (is_broken or unanswered[0][0] <= main.pongs):
            self._ack, self.view = unanswered.popleft()[1], main.view
        views = self.view, *(link.view for link in self._links[1:])
        if self._ack != self._sent.get("ack") or any(map(is_not, views, self._shown)):
            before, self._shown = self._shown, views
            self._publish(not self._chooser and _only_piece_differs(self.view, before))

    def _publish(self, is_only_piece: bool = False) -> None:
        if not self.page:
            return
        if is_only_piece:  # As after most keys.
            news: frames.Json = {"ack": self._ack, "piece": frames.piece_data(self.view)}
            self.page.send(news)
            self._sent |= news
            return
        loop = asyncio.get_running_loop()
        frame, sent = self._frame(loop.time()), self._sent
        if news := {name: v for name, v in frame.items() if name not in sent or sent[name] != v}:
            self.page.send(news)
        self._sent = frame
        due = min(filter(None, (self._scenes.deadline, self._match.deadline)), default=None)
        if due and (not self._timer or due < self._timer.when()):
            if self._timer:
                self._timer.cancel()
            self._timer = loop.call_at(due, self._on_timer)

    def _on_timer(self) -> None:
        self._timer = None
        self._publish()

    def _frame(self, now: float) -> frames.Json:
        view, welcome = self.view, self._main.core.welcome
        chooser = self._chooser.view if self._chooser else None
        actions = actions_in(view, bool(chooser))
        scene = self._scenes.scene(view, chooser, actions, now, is_alone=True)
        offer = frames.offer_data(scene)
        # A duel's second connection sees the rival's board sooner than RIVAL lines show it.
        ours = {chooser.board_number: Scene(chooser, "")} if chooser and view.duel else {}
        scene = self._match.apply(scene, ours, now)
        boards = self._boards.of(scene)
        frame: frames.Json = {
            "ack": self._ack,
            "piece": boards[view.board_number].pop("piece"),
            "seat": {"ticket": self.ticket, "token": welcome and welcome.token},
            "game": frames.game_data(view),
            "state": {
                "link": view.link,
                "phase": view.status.phase,
                "isRivalsTurn": view.status.wait == Wait.TURN,
                "pauses": view.status.pauses,
                "mayResume": may_resume(view),
                "isNewResult": self._scenes.result_guard.holds(view, now),
                "game": view.status.game,
            },
            "actions": sorted(actions),
            "heading": scene.heading,
            "notes": scene.notes,
            "notice": frames.notice_data(scene),
            "offer": offer,
            "guessed": sorted(view.guessed),
            "seats": view.seats and vars(view.seats),
            **{f"board{number}": board for number, board in boards.items()},
        }
        if welcome is not self._welcome:
            self._welcome = welcome
            predicts = view.role == Role.PLAYER
            frame["moves"] = frames.moves_data(welcome) if welcome and predicts else None
        return frame


def _only_piece_differs(view: View, before: tuple[View, ...]) -> bool:
    return bool(before) and vars(view) | {"piece": before[0].piece} == vars(before[0])
