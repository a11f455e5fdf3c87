"""Seats bots for the players who ask, and ends them when those people have gone.

A room's bots belong to all of its players, so any of them can add more or send them away. Each bot
counts against the visitor who added it.

*Coming back.* A player's page keeps the names of its room's bots, the *lineup*, with its proof of
the seat. A page that returns gives them, and any that are missing are started again. An engine that
was restarted has kept their seats under those names, so the match goes on.

*Ending.* When a room's last page has gone, someone may still be playing there at a console, or the
engine may be keeping a seat for that page. Only the engine knows, so the gateway then asks it for
its rooms, until the bots are all that is left in this one.
"""

import asyncio
import contextlib
from collections.abc import Coroutine, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from tetris_suite.base.names import folded
from tetris_suite.bots.skills import SKILLS, Skill
from tetris_suite.client import ClientError, RoomInfo, View
from tetris_suite.client.listing import ROOMS
from tetris_suite.client.view import Link
from tetris_suite.core.protocol import messages as m
from tetris_suite.core.protocol.enums import Role
from tetris_suite.launcher.specs import BotSpec
from tetris_suite.web import bot_offer
from tetris_suite.web.bot_limits import BotLimits
from tetris_suite.web.bot_offer import BOTS
from tetris_suite.web.bot_process import BotProcess
from tetris_suite.web.config import GatewayConfig
from tetris_suite.web.engine import Engine
from tetris_suite.web.limits import Visitor
from tetris_suite.web.messages import Json, MessageType, PageMessage, bad_message
from tetris_suite.web.page_socket import PageSocket
from tetris_suite.web.seat import VisitorSeat

_LOOK_EVERY = 5
"""The engine is asked this often about a room without pages. A reload takes less time."""


class BotWish(NamedTuple):
    """A page says, as it joins, which bots it wants."""

    skill: str | None
    """Its address asks for bots of this skill in all the other seats."""
    lineup: dict[str, str] | None
    """It had bots of these names and skills when it was last here."""
    token: str | None

    @classmethod
    def of(cls, join: PageMessage) -> "BotWish":
        """Read the wish in a page's first message, or raise PageRefusalError."""
        names = join.texts("lineup")
        lineup = None if names is None else {name: _skill_of(name) for name in names}
        return cls(_skill_in(join, "bots"), lineup, join.text("token"))


@dataclass
class _Bot:
    process: BotProcess
    skill: str
    owner: Visitor
    has_sat_down: bool = False


@dataclass(eq=False)
class _Room:
    """A room is known here while it has bots of ours, or players' pages."""

    name: str
    password: str | None
    bots: dict[str, _Bot] = field(default_factory=dict)
    """The bots are kept by their names, until their processes have ended."""
    players: list["_Player"] = field(default_factory=list)
    has_had_bots: bool = False
    is_watched: bool = False

    @property
    def lineup(self) -> list[str]:
        return [name for name, bot in self.bots.items() if not bot.process.is_dismissed]

    @property
    def on_their_way(self) -> list[str]:
        return [name for name in self.lineup if not self.bots[name].has_sat_down]


@dataclass(eq=False)
class _Player:
    """A player is one page that has a player's seat."""

    page: PageSocket
    seat: VisitorSeat
    problem: str = ""
    """This is why the last bot that the page asked for has not come."""
    sent_offer: Json | None = None
    sent_lineup: list[str] | None = None


class BotRooms:
    """This class has all of the gateway's bots, by their rooms. They end with the event loop."""

    def __init__(self, config: GatewayConfig, engine: Engine) -> None:
        self._config = config
        self._engine = engine
        self._limits = BotLimits(config.limits.max_bots)
        self._rooms: list[_Room] = []
        self._places: dict[PageSocket, tuple[_Room, _Player]] = {}
        self._barred_names: set[str] = set()
        """The admin has removed bots of these names, so the engine lets in no more of them."""
        self._tasks: set[asyncio.Task[None]] = set()

    @contextlib.contextmanager
    def serving(self, page: PageSocket, seat: VisitorSeat, password: str | None) -> Iterator[None]:
        """Offer bots to a page until the block ends, if its seat is a player's."""
        if seat.view.role != Role.PLAYER:
            yield
            return
        room = self._room_of(seat, password)
        player = _Player(page, seat)
        room.players.append(player)
        self._places[page] = (room, player)
        seat.on_frame = lambda: self._send_news(room, player)
        try:
            yield
        finally:
            del self._places[page]
            room.players.remove(player)
            self._on_change(room)
            if room.bots and seat.has_left:
                self._start(self._dismiss_if_deserted([room]))

    async def grant(self, page: PageSocket, wish: BotWish) -> None:
        """Seat the bots that a page has asked for as it joined."""
        if page not in self._places:
            if wish.skill:
                page.send({"note": "Only a player can add a bot."})
            return
        room, player = self._places[page]
        is_back_in_seat = wish.token is not None and wish.token == player.seat.token
        if wish.lineup is not None and is_back_in_seat:
            await self._make_way_for(page.visitor, len(set(wish.lineup) - set(room.bots)))
            for name in wish.lineup:
                if name not in room.bots and self._seats_left(room, player, for_return=True):
                    self._seat(room, player, wish.lineup[name], name)
        elif wish.skill:
            await self._add(room, player, wish.skill, count=self._seats_left(room, player))

    async def on_request(self, page: PageSocket, request: PageMessage) -> None:
        """Add a bot, or send the room's bots away. Raise PageRefusalError if it is no player's."""
        if page not in self._places:
            raise bad_message("Only a player can add or remove a bot.")
        room, player = self._places[page]
        if request.type == MessageType.ADD_BOT:
            await self._add(room, player, _skill_in(request, "skill") or Skill.NORMAL, count=1)
        elif _may_remove(room, player):
            player.problem = ""
            self._dismiss(room)

    # Starting bots

    def _room_of(self, seat: VisitorSeat, password: str | None) -> _Room:
        name = seat.view.room or m.MAIN_ROOM
        for room in self._rooms:
            if folded(room.name) == folded(name):
                return room
        self._rooms.append(_Room(name, password))
        return self._rooms[-1]

    async def _add(self, room: _Room, player: _Player, skill: str, count: int) -> None:
        await self._make_way_for(player.page.visitor, count)
        for _ in range(min(count, self._seats_left(room, player))):
            self._seat(room, player, skill)

    def _seats_left(self, room: _Room, player: _Player, *, for_return: bool = False) -> int:
        """Count the seats that no bot has, or is on its way to."""
        view = player.seat.view
        seats = bot_offer.empty_seats(view) if for_return else bot_offer.free_seats(view)
        return max(0, seats - len(room.on_their_way))

    def _seat(self, room: _Room, player: _Player, skill: str, name: str | None = None) -> None:
        name = name or bot_offer.free_name(skill, taken={*room.bots, *self._barred_names})
        visitor = player.page.visitor
        refusal = self._limits.admit(visitor, self._owners)
        self._set_problem(player, refusal or "")
        if not refusal:
            spec = BotSpec(
                role=bot_offer.role_in(player.seat.view),
                host=self._config.engine_host,
                port=self._config.engine_port,
                room=room.name,
                name=name,
                skill=skill,
                stay=True,
                concedes=True,
                is_for_gateway=True,
            )
            room.bots[name] = _Bot(BotProcess(spec, room.password), skill, owner=visitor)
            room.has_had_bots = True
            self._start(self._run(room, name))
        self._on_change(room)

    async def _run(self, room: _Room, name: str) -> None:
        bot = room.bots[name]
        failure = await bot.process.run()
        del room.bots[name]
        if bot.process.was_removed and not bot.has_sat_down and room.players:
            self._barred_names.add(name)
            self._seat(room, room.players[0], bot.skill)
        elif failure and not bot.process.is_dismissed:
            for player in room.players:
                self._set_problem(player, f"{name} has gone. {failure}")
        self._on_change(room)

    @property
    def _owners(self) -> list[Visitor]:
        return [room.bots[name].owner for room in self._rooms for name in room.lineup]

    def _start(self, work: Coroutine[None, None, None]) -> None:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    # Ending bots

    def _on_change(self, room: _Room) -> None:
        for player in room.players:
            self._send_news(room, player)
        if room.players or room not in self._rooms:
            return
        if not room.bots:
            self._rooms.remove(room)
        elif not room.is_watched:
            room.is_watched = True
            self._start(self._watch(room))

    async def _watch(self, room: _Room) -> None:
        while room.bots and not room.players:
            await asyncio.sleep(_LOOK_EVERY)
            await self._dismiss_if_deserted([room])
        room.is_watched = False

    async def _make_way_for(self, visitor: Visitor, count: int) -> None:
        """Take bots from the rooms that a visitor has walked out of, if they are in the way."""
        if count and self._limits.why_no_room(visitor, self._owners + [visitor] * (count - 1)):
            own_rooms = [
                room
                for room in self._rooms
                if any(bot.owner == visitor for bot in room.bots.values())
            ]
            await self._dismiss_if_deserted(own_rooms, kept_seats_allowed=1)

    async def _dismiss_if_deserted(
        self, rooms: Sequence[_Room], *, kept_seats_allowed: int = 0
    ) -> None:
        rooms = [room for room in rooms if room.lineup and not room.players]
        if not rooms:
            return
        try:
            listed = await self._list_rooms(rooms[0].password)
        except ClientError:
            return  # Bots that cannot reach the engine end by themselves.
        for room in rooms:
            info = listed.get(folded(room.name))
            if not room.players and (info is None or _is_deserted(info, room, kept_seats_allowed)):
                self._dismiss(room)

    async def _list_rooms(self, password: str | None) -> dict[str, RoomInfo]:
        link = await self._engine.join_for_listing(password=password)
        with contextlib.closing(link):
            reply = await link.ask(ROOMS)
        reply.check_rooms()
        return {folded(info.name): info for info in reply.rooms}

    def _dismiss(self, room: _Room) -> None:
        for name in room.lineup:
            room.bots[name].process.dismiss()
        self._on_change(room)

    # Telling the pages

    def _set_problem(self, player: _Player, problem: str) -> None:
        if problem and problem != player.problem and player.seat.view.boards == 1:
            player.page.send({"note": problem})  # The offer of a chooser is only in the menu.
        player.problem = problem

    def _send_news(self, room: _Room, player: _Player) -> None:
        view = player.seat.view
        if view.link != Link.CONNECTED:
            return  # The page must keep the lineup of an engine that may come back.
        room.name = view.room or room.name  # The admin may have renamed it.
        _note_arrivals(room, view)
        if room.has_had_bots and room.lineup != player.sent_lineup:
            player.sent_lineup = room.lineup
            player.page.send({"seat": {"lineup": room.lineup}})
        offer = self._offer(room, player)
        if offer != player.sent_offer:
            player.sent_offer = offer
            player.page.send({"bots": offer})

    def _offer(self, room: _Room, player: _Player) -> Json | None:
        view = player.seat.view
        is_match = view.boards > 1
        offer: Json = {"title": "", "skills": [], "remove": "", "status": ""}
        if self._seats_left(room, player):
            offer["status"] = player.problem
            if self._config.limits.max_bots:
                choices = BOTS.rivals if is_match else BOTS.choosers
                offer["title"] = "Add a bot" if is_match else "Let a bot pick your pieces"
                offer["skills"] = [choice._asdict() for choice in choices]
        elif room.on_their_way:
            offer["status"] = f"On the way: {', '.join(room.on_their_way)}"
        if _may_remove(room, player):
            offer["remove"] = "Remove the bots" if len(room.lineup) > 1 else "Remove the bot"
        return offer if any(offer.values()) else None


def _skill_of(name: str) -> str:
    skill = bot_offer.skill_of(name)
    if skill is None:
        raise bad_message("Its lineup names a bot that is none of ours.")
    return skill


def _skill_in(message: PageMessage, name: str) -> str | None:
    skill = message.raw_text(name)
    if skill is not None and skill not in SKILLS:
        raise bad_message(f"A bot's skill is one of {', '.join(SKILLS)}.")
    return skill


def _note_arrivals(room: _Room, view: View) -> None:
    labels = [rival.name for rival in view.rivals.values() if rival.bot]
    if view.boards == 1 and view.seats and view.seats.chooser_bot:
        labels.append(view.seats.chooser)
    for label in labels:
        if bot := room.bots.get(bot_offer.name_in(label)):
            bot.has_sat_down = True


def _may_remove(room: _Room, player: _Player) -> bool:
    """Tell whether to offer that. A chooser is removed as any other is, from the menu."""
    view = player.seat.view
    return bool(room.lineup) and view.boards > 1 and bot_offer.is_between_matches(view)


def _is_deserted(info: RoomInfo, room: _Room, kept_seats_allowed: int) -> bool:
    """Tell whether nobody but the room's bots has a player's seat, or has one kept."""

    def others(labels: Sequence[str]) -> int:
        return sum(bot_offer.name_in(label) not in room.bots for label in labels if label)

    is_anyone_seated = others(info.players or (info.player,)) > 0
    return not is_anyone_seated and others(info.reserved or ()) <= kept_seats_allowed
