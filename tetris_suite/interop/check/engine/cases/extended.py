"""The extended protocol's commands, on an engine that sends the marker. A new game for each."""

from itertools import pairwise

from tetris_suite.core.protocol.enums import Feature, Phase, Role
from tetris_suite.core.rules.shapes import outline
from tetris_suite.interop.check.case import (
    BrokenRuleError,
    Cases,
    InconclusiveError,
    NotOfferedError,
    SkipError,
)
from tetris_suite.interop.check.engine.connections import TIMEOUT
from tetris_suite.interop.check.engine.extended_client import ExtendedClient, verb_of
from tetris_suite.interop.check.engine.extended_room import MAIN, Room, SeatedRoom, require
from tetris_suite.interop.check.engine.geometry import left
from tetris_suite.interop.check.engine.harness import EngineHarness
from tetris_suite.interop.check.evidence import side_by_side
from tetris_suite.interop.check.logged_socket import changes

CASES = Cases[EngineHarness]()

NEEDS = ["ext-welcome", "obeys", "gravity", "floor"]
_STATE = ("WELCOME", "PIECE", "NEXT", "OFFER", "STATUS", "SEATS")
_LONGEST_LINE = 1024
_FLIP_PIECES = 5
_PAUSES_LIFTED = 3
"""After this many, the chooser's PAUSE may be ignored."""


@CASES.add("HELLO gets WELCOME, and PING gets PONG", needs=["speaks"], tries=2)
def ext_welcome(harness: EngineHarness) -> None:
    """WELCOME answers HELLO with the version, role, room, grid, rules and a token."""
    room = SeatedRoom(harness)
    later = room.connect(Role.SPECTATOR)
    later.hello(f"role=spectator room={room.name}", version="12")
    unnamed = room.connect(Role.SPECTATOR)
    unnamed.hello("role=spectator")
    require(unnamed.shows("WELCOME", 0, room=MAIN), "HELLO with no room got no WELCOME to main.")
    for client in (room.player, room.chooser, later):
        require("1" in client.latest.get("WELCOME", ()), "It sent no WELCOME with version 1.")
        require(client.last("WELCOME", "role") == client.link.who, "WELCOME names another role.")
        require(client.last("WELCOME", "room") == room.name, "WELCOME names another room.")
        width = client.number("WELCOME", "width")
        require(harness.findings.grid.width in (None, width), f"The grid is not {width} wide.")
        client.number("WELCOME", "height")
        require(client.last("WELCOME", "rules") and client.last("WELCOME", "token"), "No token.")


@CASES.add("The whole state follows WELCOME", needs=NEEDS)
def ext_state(harness: EngineHarness) -> None:
    """After WELCOME come the board, PIECE, NEXT, OFFER, STATUS and SEATS, in that order."""
    room = SeatedRoom(harness)
    room.drop()
    room.player.do("PAUSE")
    late = room.join(Role.SPECTATOR)
    state = tuple(verb for verb in dict.fromkeys(map(verb_of, late.lines)) if verb in _STATE)
    require(state == _STATE, f"A spectator was sent {', '.join(state)}.")
    expected, actual = room.player.link.stream.board, late.link.stream.board
    if actual != expected:
        what = "The spectator's board is not the player's."
        raise BrokenRuleError(what, side_by_side(expected, actual))


@CASES.add("Lines keep to the grammar", needs=NEEDS)
def ext_grammar(harness: EngineHarness) -> None:
    """A line is a diff, or a verb and key=value fields with percent-encoded values. An engine takes
    CRLF and any letter case, and ignores unknown verbs and fields, and malformed values."""
    room = SeatedRoom(harness, "name=Bob name=Ann%20%C3%A9 later=1")
    player, start = room.player, left(room.first_piece())
    player.do("LATER on=1", "", "HOLD n=9999", "HELLO 1 role=spectator", "LEFT n=x")
    require(not player.all("ERROR"), "A line that it should have ignored got an ERROR.")
    require(left(room.first_piece()) == start, "A line that it should have ignored was obeyed.")
    for line, column in (("RIGHT later=1", start + 1), ("left\r", start)):
        player.do(line)
        require(left(room.first_piece()) == column, f"{line!a} did not move the piece.")
    name = room.chooser.last("SEATS", "chooser")
    require(name.upper() == "ANN%20%C3%A9", f"The name came back as {name!a}.")


@CASES.add("A move for another piece is ignored", needs=NEEDS)
def ext_stale_move(harness: EngineHarness) -> None:
    """A move with n=17 is ignored unless piece 17 is the one falling."""
    room = SeatedRoom(harness)
    start = left(room.first_piece())
    room.player.do("RIGHT n=9999", "RIGHT n=0", "LEFT n=1", "PAUSE")
    require(left(room.first_piece()) == max(start - 1, 0), "Only LEFT n=1 should have moved it.")


@CASES.add("FLIP rotates 180 degrees", needs=NEEDS)
def ext_flip(harness: EngineHarness) -> None:
    """On an engine that names the feature flip, FLIP rotates the piece by a half turn."""
    room = SeatedRoom(harness)
    player = room.player
    if Feature.FLIP not in player.latest["WELCOME"].get("features", "").split(","):
        raise NotOfferedError("Its WELCOME does not name the feature flip.")
    for _ in range(_FLIP_PIECES):
        player.do(*["DOWN"] * 3)
        number, before = player.number("PIECE", "n"), player.piece()
        player.do("FLIP")
        due = outline(frozenset((-x, -y) for x, y in before)) if before else before
        if before and player.piece() and player.number("PIECE", "n") == number:
            require(outline(player.piece()) == due, "FLIP did not rotate the piece 180 degrees.")
            if due != outline(before):  # Only a J, an L or a T shows that it moved at all.
                return
        player.do(*["LEFT" if number % 2 else "RIGHT"] * 3)
        room.drop()
    raise InconclusiveError("no J, L or T came")


@CASES.add("PAUSE holds the game", needs=NEEDS)
def ext_pause(harness: EngineHarness) -> None:
    """Either seat may pause. Gravity and moves wait for RESUME; the chooser lifts only its own."""
    room = SeatedRoom(harness)
    player, chooser = room.player, room.chooser
    seconds = min(player.number("STATUS", "period") / 1000, 5)
    lifted = [(chooser, player)] * _PAUSES_LIFTED
    for pauser, resumer in ((player, player), (chooser, chooser), *lifted, (player, player)):
        who = pauser.link.who
        pauser.do("PAUSE")
        is_told = player.shows("STATUS", phase=Phase.PAUSED, reason=who)
        require(is_told, f"After the {who}'s PAUSE, STATUS does not say paused, reason={who}.")
        before = player.piece()
        if pauser is player:
            chooser.do("RESUME")
        player.do("DOWN", "LEFT")
        player.wait(changes(player.piece), 1.5 * seconds * (pauser is resumer))
        require(player.piece() == before, f"The piece moved in the {who}'s pause.")
        resumer.do("RESUME")
        is_told = player.shows("STATUS", phase=Phase.PLAYING)
        require(is_told, f"The {resumer.link.who}'s RESUME did not lift the {who}'s pause.")
    falls = seconds == 5 or player.wait(changes(player.piece), TIMEOUT + 2 * seconds)
    require(falls, "After RESUME, the piece did not fall.")
    player.do("RESTART")
    chooser.do("PAUSE")
    require(player.shows("STATUS", phase=Phase.PAUSED), "In a new game, the chooser cannot pause.")
    chooser.link.close()
    require(player.shows("STATUS", phase=Phase.PLAYING), "The pause outlasted the chooser.")


@CASES.add("RESTART begins a new game", needs=NEEDS)
def ext_restart(harness: EngineHarness) -> None:
    """RESTART from the player gives a new game, with everyone still connected."""
    room = SeatedRoom(harness)
    room.drop()
    room.player.do("RESTART")
    room.chooser.do()
    counts = [status.get("pieces") for status in room.player.all("STATUS")]
    restarted = any(before != "0" == after for before, after in pairwise(counts))
    require(restarted, "STATUS did not go back to pieces=0.")
    if room.player.last("STATUS", "pieces") == "0":
        require(room.player.number("STATUS", "score") == 0, "The score did not go back to 0.")
        require(len(room.player.link.stream.cells) <= 4, "The board was not emptied.")


@CASES.add("Game over shows in STATUS", needs=NEEDS)
def ext_over(harness: EngineHarness) -> None:
    """At game over STATUS gives the reason, PIECE has no cells, and every connection stays open."""
    room = SeatedRoom(harness)
    player = _play_to_the_end(room)
    reason = player.last("STATUS", "reason")
    require(reason in ("top-out", "blocked"), f"The reason for game over is {reason!a}.")
    require(not player.piece(), "PIECE still has cells.")
    room.chooser.do("RESTART")
    require(room.chooser.last("STATUS", "phase") == Phase.OVER, "The chooser's RESTART counted.")
    player.do("RESTART")
    require(player.last("STATUS", "phase") != Phase.OVER, "RESTART began no new game.")


@CASES.add("Anyone may restart a bot's finished game", needs=[*NEEDS, "ext-over"])
def ext_bot_restart(harness: EngineHarness) -> None:
    """While a bot player is seated and its game is over, anyone may send RESTART."""
    room = SeatedRoom(harness, player_fields="bot=checker")
    _play_to_the_end(room)
    room.chooser.do("RESTART")
    require(room.chooser.last("STATUS", "phase") != Phase.OVER, "RESTART began no new game.")


@CASES.add("Before a game, the state is waiting", needs=NEEDS, tries=2)
def ext_waiting(harness: EngineHarness) -> None:
    """A client that comes before any player is sent phase=waiting, and PIECE with no cells."""
    room = Room(harness)
    if room.name != MAIN:
        room.name += "-b"
    elif harness.target.is_spawned:
        harness.leave()
        harness.target.restart()
        room.links = harness.links
    else:
        raise SkipError("Its one room has had a game. With --cmd, a fresh engine is started.")
    first = room.join(Role.SPECTATOR)
    require(first.last("STATUS", "phase") == Phase.WAITING, "STATUS does not say waiting.")
    require(not first.piece(), "PIECE has cells.")


@CASES.add("Errors have their codes", needs=NEEDS)
def ext_errors(harness: EngineHarness) -> None:
    """wrong-seat leaves the connection open. seat-taken, bad-hello and too-long close it."""
    room = SeatedRoom(harness)
    chooser, longest = room.chooser, "LATER " + "x" * (_LONGEST_LINE - len("LATER "))
    chooser.do("LEFT", longest, f"{longest}\r")
    require(
        "wrong-seat" in chooser.latest.get("ERROR", ()), "The chooser's LEFT got no wrong-seat."
    )
    unnumbered = room.connect(Role.SPECTATOR)
    unnumbered.hello("role=spectator", version="0")
    due = [(room.hello(role)[0], "seat-taken") for role in (Role.PLAYER, Role.CHOOSER)]
    due += [(room.hello("umpire")[0], "bad-hello"), (unnumbered, "bad-hello")]
    chooser.say(longest + "x")
    for client, code in [*due, (chooser, "too-long")]:
        is_closed = client.is_disconnected()
        require(code in client.latest.get("ERROR", ()), f"It sent no ERROR {code}.")
        require(is_closed, f"The connection was left open after {code}.")


def _play_to_the_end(room: SeatedRoom) -> ExtendedClient:
    player = room.player
    for _ in range(2 * player.number("WELCOME", "height")):
        if player.last("STATUS", "phase") == Phase.OVER:
            return player
        room.drop()
    if player.number("STATUS", "rows"):
        raise InconclusiveError("the pieces filled rows")
    raise BrokenRuleError("Pieces were dropped in one place, but STATUS never said over.")
