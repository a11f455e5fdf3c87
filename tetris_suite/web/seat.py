"""One visitor in one room: their keys go to the engine, and what changes goes to their page.

All that the page shows is one *frame*, a JSON object. The first message has all of its parts, and
each later one only those that have changed.

The page does not wait for the engine before it shows a move. It numbers its keys, and applies those
that are still unanswered to the latest frame. For that, a frame must hold the effect of the keys up
to some number and of no others, or the page would apply a key twice. `client.key_pings` finds such
a view, and the frame has the number of its last key as `ack`.

In a duel the visitor also picks the rival's pieces, which takes a second link to the engine.
"""

import asyncio
import secrets
from collections.abc import Callable

from tetris_suite.bots.hint import Advice
from tetris_suite.client import ClientError, UnreachableError, View
from tetris_suite.client.view import Link, changed
from tetris_suite.core.protocol import messages as m
from tetris_suite.core.protocol.enums import Phase, Role, Word
from tetris_suite.screens.actions import (
    CHOOSER_SEAT_WORD,
    MOVE_ACTIONS,
    PICK_ACTIONS,
    KeyAction,
    actions_in,
)
from tetris_suite.screens.match_scene import MatchScenes
from tetris_suite.screens.scene import Scene
from tetris_suite.screens.seat_scenes import SeatScenes
from tetris_suite.web import frames
from tetris_suite.web.engine import Engine
from tetris_suite.web.engine_link import AsyncEngineLink, DeadlineTimer
from tetris_suite.web.hints import HintQueue
from tetris_suite.web.limits import Visitor
from tetris_suite.web.messages import Json, PageMessage, bad_message, refusal_for
from tetris_suite.web.page_socket import PageSocket
from tetris_suite.web.passwords import is_same_secret

_WORD_FOR_ACTION: dict[str, str] = {
    KeyAction.PAUSE: Word.PAUSE,
    KeyAction.RESUME: Word.RESUME,
    KeyAction.RESTART: Word.RESTART,
    **CHOOSER_SEAT_WORD,
}


class VisitorSeat:
    """A seat has the visitor's own link to the engine, and in a duel a second for their picks."""

    def __init__(
        self, hints: HintQueue, link: AsyncEngineLink, duel_link: AsyncEngineLink | None = None
    ) -> None:
        self.ticket = secrets.token_hex(16)
        """The visitor's next page finds the seat by this secret."""
        self.page: PageSocket | None = None
        self.view = link.view
        """This view has the effect of the keys up to `_ack`. The link's may be further on."""
        self._ack = 0
        self._last_key = 0

        self._link = link
        self._duel_link = duel_link
        self._links = [link]
        if duel_link:
            self._links.append(duel_link)
        self._chooser_link = link if link.view.role == Role.CHOOSER else duel_link
        """Picks are sent on this link. It is None for a visitor who does not choose."""
        self.has_left = False
        self.on_frame: Callable[[], None] = lambda: None
        """This is called after each whole frame has been sent."""
        self._hints = hints
        self._wants_hint = False
        """The bot is asked once the view has the effect of every key."""

        self._scenes = SeatScenes(frames.WORDING)
        self._match_scenes = MatchScenes()
        self._boards = frames.BoardEncoder()
        self._timer = DeadlineTimer(self._send_frame)

        # These say what the page has been sent.
        self._sent_frame: Json = {}
        self._sent_view: View | None = None
        self._sent_duel_view: View | None = None
        self._sent_welcome: m.Welcome | None = None

        for each in self._links:
            each.on_change = self._on_change

    @classmethod
    async def take(
        cls, engine: Engine, hints: HintQueue, hello: m.Hello, visitor: Visitor
    ) -> "VisitorSeat":
        """Join the engine for a visitor, or raise ClientError."""
        link = await engine.join(hello, visitor=visitor, reconnects=True)
        if not (link.view.duel and link.view.role == Role.PLAYER):
            return cls(hints, link)
        try:
            duel_hello = link.core.duel_chooser_hello
            duel_link = await engine.join(duel_hello, visitor=visitor, reconnects=True)
        except ClientError:
            link.close()
            raise
        return cls(hints, link, duel_link)

    @property
    def is_on_quiz_engine(self) -> bool:
        """The seat is still held, on an engine that cannot give it back once its link closes."""
        return not (self._link.view.extended or self._link.is_closed or self.has_left)

    @property
    def is_live(self) -> bool:
        """The seat's engine has yet to close the connection."""
        return self._link.view.link == Link.CONNECTED

    def is_for(self, hello: m.Hello) -> bool:
        """Tell whether this visitor has the seat's token, or has closed a page that had none."""
        if hello.role != self.view.role:
            return False
        if hello.token and self.token:
            return is_same_secret(hello.token, self.token)
        is_same_person = bool(hello.person) and hello.person == self._link.core.person
        return is_same_person and self.is_on_quiz_engine and not self.page

    @property
    def token(self) -> str | None:
        """An extended engine knows the seat by this secret."""
        welcome = self._link.core.welcome
        return welcome.token if welcome else None

    def is_playing(self) -> bool:
        """Tell whether the visitor has a piece falling."""
        return self.view.role == Role.PLAYER and self.view.status.phase == Phase.PLAYING

    def show_on(self, page: PageSocket) -> None:
        """Send a whole frame to a new page, and every change after that."""
        self.page = page
        self._link.core.restart_key_numbers()
        self._last_key = 0
        self._sent_frame = {}
        self._sent_view = None
        self._sent_welcome = None
        self._on_change()

    def close(self) -> None:
        """Drop the links. An extended engine then pauses the game, and keeps the seat."""
        self._hints.withdraw(self._on_hint)
        if self.has_left:
            return  # The links close by themselves, once BYE has gone out.
        for link in self._links:
            link.close()

    # From the page to the engine

    def on_key(self, key: PageMessage) -> None:
        """Act on a key or a button, or raise PageRefusalError if it is none of this seat's."""
        action = key.raw_text("action") or ""
        if action in MOVE_ACTIONS or action == KeyAction.UNDO:
            self._move(action.upper(), key)
        elif action == KeyAction.HINT:
            self._wants_hint = True
            self._on_change()
        elif action in PICK_ACTIONS and self._chooser_link:
            self._pick(self._chooser_link, action.upper(), offer_id=key.number("offer"))
        elif action in _WORD_FOR_ACTION:
            self._link.send(m.Command(_WORD_FOR_ACTION[action]))
        elif action == KeyAction.QUIT:
            self._leave()
        else:
            raise bad_message("There is no such action here.")

    def _move(self, word: str, key: PageMessage) -> None:
        repeat = 1 if key.number("repeat") else None
        move = m.Command(word, n=key.number("n"), repeat=repeat)
        self._last_key = key.number("seq") or 0
        self._link.send_key(move, number=self._last_key)

    def _pick(self, link: AsyncEngineLink, word: str, *, offer_id: int | None) -> None:
        if link.view.offer and link.view.offer.id == offer_id:
            self._scenes.picks.note(link.view, word)
        link.send(m.Command(word, offer=offer_id))

    def _leave(self) -> None:
        self.has_left = True
        for link in self._links:
            link.leave()
        if self.page:
            self.page.close()
            self.page = None

    # From the engine to the page

    def _on_change(self) -> None:
        error = self._error_to_show()
        if error and self.page:
            self.page.refuse(refusal_for(error))
            return
        self._ack, self.view = self._link.core.acknowledged
        if self._wants_hint and self._ack == self._last_key:
            self._ask_for_hint()
        if not self._has_news():
            return
        if self._has_only_moved():
            self._send_piece()
        else:
            self._send_frame()

    def _ask_for_hint(self) -> None:
        self._wants_hint = False
        may_ask = KeyAction.HINT in actions_in(self.view, chooses=False)
        if may_ask and self.is_playing() and self.view.piece:
            self._scenes.hint.ask(self.view)
            self._hints.ask(self._on_hint, self.view)
            self._send_frame()

    def _on_hint(self, advice: Advice | None) -> None:
        self._scenes.hint.answer(advice)
        self._send_frame()

    def _error_to_show(self) -> ClientError | None:
        for link in self._links:
            if link.error is None:
                continue
            # After a game its host may well quit, and the result should stay on the screen.
            is_plain_loss = not link.error.code
            if is_plain_loss and self.view.stopped:
                return UnreachableError(str(link.error))
            if is_plain_loss and self.view.status.phase == Phase.OVER:
                return None
            # A page tries again for as long as it is open, so it outwaits any restart.
            if is_plain_loss and self.view.link == Link.RECONNECTING:
                return UnreachableError(str(link.error))
            return link.error
        return None

    def _has_news(self) -> bool:
        if self._duel_link and self._duel_link.view is not self._sent_duel_view:
            return True
        return self.view is not self._sent_view or self._ack != self._sent_frame.get("ack")

    def _has_only_moved(self) -> bool:
        """Tell whether nothing but the piece has changed, which is so after most keys."""
        if self._sent_view is None or self._chooser_link:
            return False
        return changed(self.view, piece=self._sent_view.piece) == self._sent_view

    def _send_piece(self) -> None:
        """Send just the piece. That is far quicker than building a frame to see what differs."""
        if not self.page:
            return
        news: Json = {"ack": self._ack, "piece": frames.piece_data(self.view)}
        self.page.send(news)
        self._sent_frame |= news
        self._sent_view = self.view

    def _send_frame(self) -> None:
        if not self.page:
            return
        frame = self._build_frame(now=asyncio.get_running_loop().time())
        if news := frames.changed_parts(self._sent_frame, frame):
            self.page.send(news)
        self._sent_frame = frame
        self._sent_view = self.view
        if self._duel_link:
            self._sent_duel_view = self._duel_link.view
        # A scene also changes with time, as when a countdown runs or a note fades.
        self._timer.set(self._scenes.deadline)
        self._timer.set(self._match_scenes.deadline)
        self.on_frame()

    def _build_frame(self, now: float) -> Json:
        view = self.view
        chooser_view = self._chooser_link.view if self._chooser_link else None
        actions = actions_in(view, chooses=chooser_view is not None)
        own_scene = self._scenes.scene(view, chooser_view, actions, now, is_alone=True)

        # In a duel, the chooser's link shows the rival's board sooner than RIVAL lines do.
        fresher_scenes = {}
        if chooser_view and view.duel:
            fresher_scenes[chooser_view.board_number] = Scene(chooser_view, label="")
        scene = self._match_scenes.apply(own_scene, fresher_scenes, now)

        boards = self._boards.boards_in(scene)
        # The piece is a part by itself, so that a move does not send its whole board again.
        own_piece = boards[view.board_number].pop("piece")
        welcome = self._link.core.welcome
        is_new_result = self._scenes.result_guard.holds(view, now)
        frame: Json = {
            "ack": self._ack,
            "piece": own_piece,
            "seat": frames.proof_data(self.ticket, welcome),
            "game": frames.game_data(view),
            "state": frames.state_data(view, is_new_result=is_new_result),
            "actions": sorted(actions),
            "heading": scene.heading,
            "notes": scene.notes,
            "clock": frames.clock_data(scene),
            "notice": frames.notice_data(scene),
            "offer": frames.offer_data(own_scene),
            "clear": frames.clear_data(view),
            "replay": frames.replay_name(view),
            "guessed": sorted(view.guessed),
            "seats": frames.seats_data(view),
        }
        for number, board in boards.items():
            frame[f"board{number}"] = board
        if welcome is not self._sent_welcome:
            self._sent_welcome = welcome
            frame["moves"] = None
            if welcome and view.role == Role.PLAYER:
                frame["moves"] = frames.moves_data(welcome)
        return frame
