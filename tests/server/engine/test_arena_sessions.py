"""In the arena's engine, a connection leads only to its own seat, and nothing stops the clock."""

from functools import partial
from random import Random

import pytest

from tests.support.rooms import HOME, MARKER, FakeClient, FakeServer
from tetris_suite.core.protocol.dialect import Dialect
from tetris_suite.core.protocol.enums import Role
from tetris_suite.core.protocol.seat_channel import SeatEvent
from tetris_suite.server.engine.arena_sessions import EntrantSession, WatcherSession
from tetris_suite.server.engine.identity import Ends
from tetris_suite.server.room.seating import Seat
from tetris_suite.server.room.tied_seat import TiedSeat

TRICKS = [
    "HELLO 1 role=player board=1 name=red token=token9",
    "HELLO 1 role=player room=other boards=4 new=1 ready=0 pause-after=0.1 keepalive=0.1",
    "HELLO 1 role=chooser board=1",
    "HELLO 1 role=spectator listing=1 admin=key",
    "HELLO 1 role=spectator",
    "HELLO nonsense",
    *["PAUSE", "RESUME", "RESTART", "BYE", "UNDO", "CLOSE-CHOOSER", "ROOMS", "PING 1"],
    *["KICK id=1", "CLOSE room=main", "SCORES", "ONE", "LEFT", "x" * 2000],
]


class ArenaClient(FakeClient):
    def __init__(self, server, new_session):
        self.closed = False
        self._server = server
        self._received = b""
        self._connection = new_session(Ends(HOME, 5000, HOME, 7023), server.lobby, bool).connection
        self._connection.connection_made(self)


class Arena(FakeServer):
    """Its seats are red's and blue's: two players', or on one board a player's and a chooser's."""

    def __init__(self, boards=2, blues_dialect=None, **settings):
        super().__init__(players=3 - boards, boards=boards, countdown=0, **settings)
        self.events = []
        blues = Seat(Role.PLAYER, 2) if boards == 2 else Seat(Role.CHOOSER)
        self.seats = {
            name: TiedSeat(self.room, seat, name, dialect, partial(self._tell, name))
            for name, seat, dialect in [
                ("red", Seat(Role.PLAYER), Dialect()),
                ("blue", blues, blues_dialect or Dialect()),
            ]
        }

    def _tell(self, name, event):
        self.events.append((name, event))

    def enter(self, name, words="", says_hello=False):
        session = partial(EntrantSession, own=self.seats[name], says_hello=says_hello)
        return ArenaClient(self, session).say(words)

    def watch(self, words=""):
        return ArenaClient(self, WatcherSession).say(words)

    def player(self, name):
        return self.enter(name, "HELLO 1 role=player\n")

    def forfeit(self, name):
        self._live.run(lambda room: self.seats[name].forfeit())


def test_a_port_leads_to_its_own_board_under_its_teams_name_whatever_hello_says():
    arena = Arena()
    blue = arena.enter("blue", "HELLO 1 role=player board=1 room=other name=red ready=0\n")
    welcome = blue.last("WELCOME")
    assert (welcome["board"], welcome["room"], welcome["features"]) == ("2", "main", "flip")
    arena.enter("red")
    arena.wait(0.5)
    assert blue.last("MATCH")["names"] == "red,blue"
    assert arena.phase == ("playing", None)


@pytest.mark.parametrize("boards", [1, 2])
@pytest.mark.parametrize("role", ["chooser", "spectator", "player"])
def test_a_players_second_connection_gets_no_seat(boards, role):
    arena = Arena(boards)
    token = arena.player("red").last("WELCOME")["token"] if role != "player" else "wrong"
    arena.player("red")
    second = arena.enter("red", f"HELLO 1 role={role} token={token}\n")
    assert second.refusal().startswith("ERROR seat-taken")
    assert arena.enter("red", "ONE\n").refusal().startswith("ERROR seat-taken")
    assert arena.events == [("red", SeatEvent.SEATED)]


@pytest.mark.parametrize("seed", range(12))
def test_nothing_that_a_rival_or_a_watcher_does_changes_a_board_or_its_clock(seed):
    random = Random(seed)
    arena = Arena(height=40)
    red = arena.player("red")
    others = [arena.enter("blue"), arena.watch()]
    arena.wait(0.5)
    red.forget()
    for _ in range(100):
        client = random.choice(others)
        if client.closed or random.random() < 0.2:
            others.append(arena.enter("blue") if random.random() < 0.7 else arena.watch())
        elif random.random() < 0.1:
            client.vanish()
        else:
            client.say(random.choice(TRICKS) + "\n")
        arena.wait(0.1)
    pieces = [line.split()[3] for line in red.heard("PIECE")]
    assert pieces == [f"cells=E{y},F{y},E{y - 1},F{y - 1}" for y in range(39, 29, -1)]
    assert (arena.phase, list(arena.lobby.rooms)) == (("playing", None), ["main"])
    assert ("red", SeatEvent.QUIT) not in arena.events


@pytest.mark.parametrize("name", ["red", "blue"])
def test_on_one_board_neither_seat_can_pause_or_leave_the_game_waiting(name):
    arena = Arena(boards=1)
    clients = {"red": arena.player("red"), "blue": arena.enter("blue", "HELLO 1 role=chooser\n")}
    assert clients[name].forget().say("PAUSE\nCLOSE-CHOOSER\n").heard()[0].startswith("ERROR no-")
    clients[name].vanish()
    arena.wait(1)
    assert (arena.phase, arena.game.steps, arena.game.chooser_active) == (
        ("playing", None),
        1,
        True,
    )


def test_a_program_comes_back_to_its_board_in_either_protocol():
    arena = Arena(width=4, height=8)
    arena.player("red")
    first = arena.player("blue").say("DROP\n")
    token = first.last("WELCOME")["token"]
    second = arena.enter("blue", f"HELLO 1 role=player token={token}\n")
    assert (first.closed, second.last("STATUS")["pieces"]) == (True, "1")
    second.vanish()
    assert arena.enter("blue", "LEFT").heard() == [
        MARKER,
        "B08#C08#B07#C07#B02#C02#B01#C01#",
        "C08 C07 A08#A07#",
    ]


def test_each_seat_has_its_own_dialect():
    dialect = Dialect(eol="crlf", bottom_row=2, greeting="JOIN", lines={"welcome": "as {role}"})
    arena = Arena(blues_dialect=dialect)
    blue = arena.enter("blue", "JOIN\r\n")
    red = arena.enter("red")
    arena.wait(0.5)
    assert blue.text() == f"{MARKER}\r\nas player\r\nE21#F21#E20#F20#\r\n"
    assert red.text() == f"{MARKER}\nE20#F20#E19#F19#\n"


def test_our_own_bot_is_never_taken_for_a_quiz_protocol_one():
    arena = Arena()
    arena.enter("red", says_hello=True)
    arena.wait(5)
    assert arena.events == []


def test_the_arena_is_told_of_a_first_move_and_of_quitting():
    arena = Arena()
    red = arena.player("red").say("LEFT\nRESTART\n")  # The round has not begun.
    arena.player("blue").say("LEFT n=9\nBYE\n")
    red.say("LEFT\nLEFT\n")
    assert [(name, event.name) for name, event in arena.events[2:]] == [
        ("blue", "QUIT"),
        ("red", "MOVED"),
    ]
    assert arena.phase == ("playing", None)


def test_a_duellist_picks_only_for_its_rival_and_cannot_hold_up_its_turn():
    arena = Arena(duel="turns", gravity=3600)
    token = arena.player("blue").last("WELCOME")["token"]
    assert arena.enter("red", f"HELLO 1 role=chooser token={token}\n").closed
    chooser = arena.enter("blue", f"HELLO 1 role=chooser board=2 token={token}\n")
    assert chooser.last("WELCOME")["board"] == "1"
    red = arena.player("red").say("DROP\n")
    assert red.last("PIECE")["n"] == "2"
    picked = arena.game.offer[2]
    chooser.say("THREE\n")
    assert red.say("DROP\n").last("PIECE")["shape"] == picked


def test_a_rival_that_never_came_gives_up_its_turn():
    arena = Arena(duel="turns")
    blue = arena.player("blue")
    arena.forfeit("red")
    assert blue.last("STATUS")["phase"] == "playing"
