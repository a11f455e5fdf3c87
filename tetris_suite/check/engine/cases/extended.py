"""The extended protocol's commands, on an engine that sends the marker. A new game for each."""

from itertools import pairwise

from tetris_suite.check.case import BrokenRuleError, Cases, InconclusiveError
from tetris_suite.check.engine.extended_client import verb_of
from tetris_suite.check.engine.extended_room import SeatedRoom, require
from tetris_suite.check.engine.geometry import left
from tetris_suite.check.engine.harness import EngineHarness
from tetris_suite.check.evidence import side_by_side
from tetris_suite.protocol.enums import Phase, Role

CASES = Cases[EngineHarness]()

NEEDS = ["ext-welcome"]
_STATE = ("WELCOME", "PIECE", "NEXT", "OFFER", "STATUS", "SEATS")
_LONGEST_LINE = 1024
_MOVES = ("LEFT", "RIGHT", "DOWN", "ROTATE", "CCW", "DROP", "RESTART")
_FORBIDDEN = {
    Role.PLAYER: ("ONE", "TWO", "THREE"),
    Role.CHOOSER: _MOVES,
    Role.SPECTATOR: (*_MOVES, "ONE", "TWO", "THREE", "PAUSE", "RESUME"),
}


@CASES.add("HELLO gets WELCOME, and PING gets PONG", needs=["speaks"], tries=2)
def ext_welcome(harness: EngineHarness) -> None:
    """WELCOME answers HELLO with the version, role, room, grid, rules and a token."""
    room = SeatedRoom(harness)
    later = room.connect(Role.SPECTATOR)
    later.hello(f"role=spectator room={room.name}", version="2")
    for client in (room.player, room.chooser, later):
        require(client.lines[0].startswith("WELCOME 1 "), "WELCOME does not name version 1.")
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


@CASES.add("A move for another piece is ignored", needs=NEEDS)
def ext_stale_move(harness: EngineHarness) -> None:
    """A move with n=17 is ignored unless piece 17 is the one falling."""
    room = SeatedRoom(harness)
    start = left(room.first_piece())
    room.player.do("RIGHT n=9999", "RIGHT n=0", "LEFT n=1", "PAUSE")
    require(left(room.first_piece()) == max(start - 1, 0), "Only LEFT n=1 should have moved it.")


@CASES.add("Each role has its own commands", needs=NEEDS)
def ext_roles(harness: EngineHarness) -> None:
    """A command that belongs to another role does nothing, and gets ERROR wrong-seat."""
    room = SeatedRoom(harness)
    clients = {"player": room.player, "chooser": room.chooser}
    clients["spectator"] = room.join(Role.SPECTATOR)

    def state() -> object:
        room.chooser.do()
        piece, offer = room.chooser.piece(), room.chooser.latest["OFFER"]
        return {x for x, _ in piece}, offer, room.chooser.last("STATUS", "phase")

    before = state()
    for role, words in _FORBIDDEN.items():
        for word in words:
            refused = any(line.startswith("ERROR wrong-seat ") for line in clients[role].do(word))
            now = state()
            room.first_piece()
            require(now == before, f"The {role}'s {word} changed the game.")
            require(refused, f"The {role}'s {word} got no wrong-seat.")


@CASES.add("PAUSE holds the game", needs=NEEDS)
def ext_pause(harness: EngineHarness) -> None:
    """Either seat may pause. Gravity and moves wait for RESUME; the chooser lifts only its own."""
    room = SeatedRoom(harness)
    player, chooser = room.player, room.chooser
    seconds = min(player.number("STATUS", "period") / 1000, 5)
    for pauser, resumer in ((player, player), (chooser, chooser), (chooser, player)):
        who = pauser.link.who
        pauser.do("PAUSE")
        is_told = player.shows("STATUS", phase=Phase.PAUSED, reason=who)
        require(is_told, f"After the {who}'s PAUSE, STATUS does not say paused, reason={who}.")
        before = room.first_piece()
        if pauser is player:
            chooser.do("RESUME")
        player.do("DOWN", "LEFT")
        player.wait(lambda: player.piece() != before, 1.5 * seconds * (pauser is resumer))  # noqa: B023
        require(player.piece() == before, f"The piece moved in the {who}'s pause.")
        resumer.do("RESUME")
        is_told = player.shows("STATUS", phase=Phase.PLAYING)
        require(is_told, f"The {resumer.link.who}'s RESUME did not lift the {who}'s pause.")
    falls = seconds == 5 or player.wait(lambda: player.piece() != before, 2.5 + seconds)
    require(falls, "After RESUME, the piece did not fall.")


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


@CASES.add("A token takes its seat back", needs=NEEDS)
def ext_token(harness: EngineHarness) -> None:
    """The right token takes its seat back, closes the old connection, and leaves a pause. A lost
    player's game is paused."""
    room = SeatedRoom(harness)
    token = room.player.last("WELCOME", "token")
    require(room.hello(Role.PLAYER, "token=wrong")[1], "A wrong token took the player's seat.")
    again = room.join(Role.PLAYER, f"token={token}")
    require(room.player.is_disconnected(), "The old connection was left open.")
    require(again.last("WELCOME", "token") == token, "The resumed seat got another token.")
    require(again.last("STATUS", "phase") == Phase.PAUSED, "The game did not wait for RESUME.")
    again.do("RESUME")
    require(again.last("STATUS", "phase") == Phase.PLAYING, "RESUME did not lift that pause.")
    again.link.close()
    is_told = room.chooser.shows("STATUS", phase=Phase.PAUSED, reason="no-player")
    require(is_told, "Without its player, STATUS does not say paused, reason=no-player.")


@CASES.add("The player's BYE ends the game", needs=NEEDS)
def ext_bye(harness: EngineHarness) -> None:
    """BYE closes the connection, and from the player it ends the game."""
    room = SeatedRoom(harness)
    room.player.say("BYE")
    require(room.player.is_disconnected(), "The connection was left open.")
    is_told = room.chooser.shows("STATUS", phase=Phase.OVER, reason="quit")
    require(is_told, "STATUS does not say over, reason=quit.")


@CASES.add("Game over shows in STATUS", needs=NEEDS)
def ext_over(harness: EngineHarness) -> None:
    """At game over STATUS gives the reason, PIECE has no cells, and every connection stays open."""
    room = SeatedRoom(harness)
    player = room.player
    for _ in range(2 * player.number("WELCOME", "height")):
        if player.last("STATUS", "phase") == Phase.OVER:
            reason = player.last("STATUS", "reason")
            require(reason in ("top-out", "blocked"), f"The reason for game over is {reason!a}.")
            require(not player.piece(), "PIECE still has cells.")
            player.do("RESTART")
            require(player.last("STATUS", "phase") != Phase.OVER, "RESTART began no new game.")
            return
        room.drop()
    if player.number("STATUS", "rows"):
        raise InconclusiveError("the pieces filled rows")
    raise BrokenRuleError("Pieces were dropped in one place, but STATUS never said over.")


@CASES.add("Errors have their codes", needs=NEEDS)
def ext_errors(harness: EngineHarness) -> None:
    """wrong-seat leaves the connection open. seat-taken, bad-hello and too-long close it."""
    room = SeatedRoom(harness)
    chooser, longest = room.chooser, "LATER " + "x" * (_LONGEST_LINE - len("LATER "))
    chooser.do("LEFT", longest)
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
