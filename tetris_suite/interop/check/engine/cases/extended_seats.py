"""Seats in the extended protocol: who has them, who may send what, and leaving."""

from tetris_suite.core.protocol.enums import Phase, Role
from tetris_suite.interop.check.case import Cases
from tetris_suite.interop.check.engine.cases.extended import NEEDS
from tetris_suite.interop.check.engine.extended_room import MAIN, SeatedRoom, require
from tetris_suite.interop.check.engine.harness import EngineHarness

CASES = Cases[EngineHarness]()

_MOVES = ("LEFT", "RIGHT", "DOWN", "ROTATE", "CCW", "DROP", "RESTART")
_FORBIDDEN = {
    Role.PLAYER: ("ONE", "TWO", "THREE"),
    Role.CHOOSER: _MOVES,
    Role.SPECTATOR: (*_MOVES, "ONE", "TWO", "THREE", "PAUSE", "RESUME"),
}


@CASES.add("SEATS tells who is there", needs=NEEDS)
def ext_seats(harness: EngineHarness) -> None:
    """SEATS is sent when someone joins or leaves. A seat with no name is free."""
    room = SeatedRoom(harness, "name=bob")
    spectator = room.join(Role.SPECTATOR)
    is_told = room.player.shows("SEATS", player="guest", chooser="bob", spectators=1)
    require(is_told, "SEATS does not show guest, bob and one spectator.")
    room.chooser.say("BYE")
    spectator.link.close()
    require(room.player.shows("SEATS", spectators=0), "SEATS still counts a spectator who left.")
    is_free = room.player.wait(lambda: not room.player.latest["SEATS"].get("chooser"))
    require(is_free, "SEATS still names a chooser who left.")
    require(room.player.last("STATUS", "phase") != Phase.OVER, "The chooser's BYE ended the game.")


@CASES.add("Each role has its own commands", needs=NEEDS)
def ext_roles(harness: EngineHarness) -> None:
    """A command that belongs to another role does nothing, and gets ERROR wrong-seat."""
    room = SeatedRoom(harness)
    clients = {"player": room.player, "chooser": room.chooser}
    clients["spectator"] = room.join(Role.SPECTATOR)

    def state() -> object:
        room.chooser.do()
        piece, offer = room.chooser.piece(), room.chooser.latest.get("OFFER")
        return {x for x, _ in piece}, offer, room.chooser.last("STATUS", "phase")

    before = state()
    for role, words in _FORBIDDEN.items():
        for word in words:
            refused = any(line.startswith("ERROR wrong-seat ") for line in clients[role].do(word))
            now = state()
            room.first_piece()
            require(now == before, f"The {role}'s {word} changed the game.")
            require(refused, f"The {role}'s {word} got no wrong-seat.")


@CASES.add("A token takes its seat back", needs=NEEDS)
def ext_token(harness: EngineHarness) -> None:
    """The right token takes its seat back, closes the old connection, and leaves a pause. A lost
    player's game is paused."""
    room = SeatedRoom(harness)
    room.drop()
    old = room.chooser
    room.chooser = room.join(Role.CHOOSER, f"token={old.last('WELCOME', 'token')}")
    require(old.is_disconnected(), "The chooser's old connection was left open.")
    require(room.chooser.last("STATUS", "phase") != Phase.PAUSED, "The chooser's return paused it.")
    token = room.player.last("WELCOME", "token")
    require(room.hello(Role.PLAYER, "token=wrong")[1], "A wrong token took the player's seat.")
    again = room.join(Role.PLAYER, f"token={token}")
    require(room.player.is_disconnected(), "The old connection was left open.")
    require(again.last("WELCOME", "token") == token, "The resumed seat got another token.")
    require(again.last("STATUS", "phase") == Phase.PAUSED, "The game did not wait for RESUME.")
    again.do("RESUME", "DOWN")
    require(again.last("STATUS", "phase") == Phase.PLAYING, "RESUME did not lift that pause.")
    again.link.close()
    is_told = room.chooser.shows("STATUS", phase=Phase.PAUSED, reason="no-player")
    require(is_told, "Without its player, STATUS does not say paused, reason=no-player.")
    again = room.join(Role.PLAYER, f"token={token}")
    require(again.number("STATUS", "pieces"), "The game was not kept for its lost player.")
    again.do("PAUSE")
    again.link.close()
    room.chooser.shows("STATUS", reason="no-player")
    stranger = room.join(Role.PLAYER)
    require(stranger.last("WELCOME", "token") != token, "A new player got the last one's token.")
    require(stranger.shows("STATUS", phase=Phase.PLAYING), "A new player was left in a pause.")


@CASES.add("The player's BYE ends the game", needs=NEEDS)
def ext_bye(harness: EngineHarness) -> None:
    """BYE closes the connection, and from the player it ends the game."""
    room = SeatedRoom(harness)
    room.player.say("BYE")
    require(room.player.is_disconnected(), "The connection was left open.")
    is_told = room.chooser.shows("STATUS", phase=Phase.OVER, reason="quit")
    require(is_told, "STATUS does not say over, reason=quit.")
    token = room.player.last("WELCOME", "token")
    again = room.join(Role.PLAYER, f"token={token}")
    require(again.last("WELCOME", "token") != token, "The token was still good after BYE.")
    require(again.last("STATUS", "phase") != Phase.OVER, "A new player got no new game.")


@CASES.add("HELLO can take a silent client's seat", needs=NEEDS, tries=2)
def ext_quiz_seats(harness: EngineHarness) -> None:
    """HELLO takes a seat from a quiz-protocol client that has sent no word of that role, which
    then gets the other seat. A client's own HELLO gives up the seat that it had."""
    room = SeatedRoom(harness)
    harness.leave()
    room.links, room.name = harness.links, MAIN
    observer, silent = room.join(Role.SPECTATOR), room.connect("silent")
    require(
        observer.wait(lambda: observer.latest.get("SEATS", {}).get("player")), "No seat was given."
    )
    room.join(Role.PLAYER, "name=ann")
    is_moved = observer.shows("SEATS", player="ann", chooser="classic")
    require(is_moved, "SEATS does not show the silent client, named classic, as the chooser.")
    silent.say("hello there", "TWO")
    require(observer.shows("OFFER", pick=2), "Its TWO was not taken as a pick.")
    require(room.hello(Role.CHOOSER)[1] == "seat-taken", "After its pick, it lost its seat.")
    silent.say("hello 1 role=spectator")
    require(silent.shows("WELCOME", role=Role.SPECTATOR), "Its hello 1 got no WELCOME.")
    room.join(Role.CHOOSER)
