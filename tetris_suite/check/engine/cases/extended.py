"""The extended protocol, on an engine that sends the capability marker. A room for each case."""

import re
from itertools import pairwise

from tetris_suite.check.case import BrokenRuleError, Cases, InconclusiveError
from tetris_suite.check.engine.extended_client import ExtendedClient, PrivateRoom, cells_of
from tetris_suite.check.engine.geometry import Cells, clockwise, left
from tetris_suite.check.engine.harness import EngineHarness
from tetris_suite.check.evidence import quoted, side_by_side
from tetris_suite.protocol.enums import Phase, Role
from tetris_suite.rules.shapes import outline, shape_of

CASES = Cases[EngineHarness]()

_NEEDS = ["ext-welcome"]
_LINE = re.compile(
    r"(?:[A-Z]\d\d[ #@%*&+$])+|PONG(?: .*)?|ERROR [a-z0-9-]+ .+"
    r"|(?:WELCOME \d+|[A-Za-z]{2,})(?: [a-z0-9-]+=(?:[!-$&-~]|%[0-9A-Fa-f]{2})*)*"
)
_STATE = ("WELCOME", "PIECE", "NEXT", "OFFER", "STATUS", "SEATS")


@CASES.add("HELLO gets WELCOME, and PING gets PONG", needs=["speaks"], tries=2)
def ext_welcome(harness: EngineHarness) -> None:
    """WELCOME answers HELLO with the version, role, room, grid, rules and a token."""
    room = PrivateRoom(harness)
    for client in (room.player, room.chooser, room.join(Role.SPECTATOR)):
        _require(client.hears("WELCOME 1 "), "WELCOME does not name version 1.")
        _require(client.last("WELCOME", "role") == client.link.who, "WELCOME names another role.")
        for field in ("width", "height"):
            client.number("WELCOME", field)
        for field in ("room", "rules", "token"):
            client.last("WELCOME", field)


@CASES.add("The whole state follows WELCOME", needs=_NEEDS)
def ext_state(harness: EngineHarness) -> None:
    """After WELCOME come the board, PIECE, NEXT, OFFER, STATUS and SEATS, in that order."""
    room = PrivateRoom(harness)
    _drop(room)
    room.player.do("PAUSE")
    late = room.join(Role.SPECTATOR)
    verbs = list(dict.fromkeys(line.split(" ")[0] for line in late.lines))
    state = tuple(verb for verb in verbs if verb in _STATE)
    _require(state == _STATE, f"A spectator was sent {', '.join(state)}.")
    expected, actual = room.player.link.stream.board, late.link.stream.board
    if actual != expected:
        what = "The spectator's board is not the player's."
        raise BrokenRuleError(what, side_by_side(expected, actual))


@CASES.add("Lines keep to the grammar", needs=_NEEDS)
def ext_grammar(harness: EngineHarness) -> None:
    """A line is a diff, or a verb and key=value fields with percent-encoded values."""
    room = PrivateRoom(harness)
    room.chooser.say("BYE")
    room.chooser.is_disconnected()
    chooser = room.join(Role.CHOOSER, "name=Ann%20%C3%A9 later=1")
    room.player.do("LATER on=1", "LEFT later=1")
    for line in room.player.lines + chooser.lines:
        _require(_LINE.fullmatch(line), f"This line does not: {quoted(line.encode('latin-1'))}.")
    _require(not room.player.all("ERROR"), "An unknown verb or field was not ignored.")
    name = chooser.last("SEATS", "chooser")
    _require(name.upper() == "ANN%20%C3%A9", f"The name came back as {name!a}.")


@CASES.add("PIECE agrees with the diffs", needs=_NEEDS)
def ext_piece(harness: EngineHarness) -> None:
    """PIECE follows each diff that moves the piece, with its shape and its cells."""
    player = PrivateRoom(harness).player
    player.do("DOWN", "DOWN", "LEFT", "PAUSE")
    _first_piece_only(player)
    piece, board = _piece(player), player.link.stream.board
    if piece != board.keys():
        boards = side_by_side(dict.fromkeys(piece, "#"), board)
        raise BrokenRuleError("The diffs did not draw the cells of PIECE.", boards)
    _require(shape_of(piece) == player.last("PIECE", "shape"), "Its cells are of another shape.")


@CASES.add("CCW rotates counter-clockwise", needs=_NEEDS)
def ext_ccw(harness: EngineHarness) -> None:
    """CCW rotates the piece 90 degrees counter-clockwise."""
    room = PrivateRoom(harness)
    player = room.player
    for _ in range(12):
        if shape_of(_piece(player)) in ("J", "L", "T"):
            player.do("DOWN", "DOWN")
            before, number = _piece(player), player.number("PIECE", "n")
            player.do("CCW")
            if player.number("PIECE", "n") != number:
                break
            _require(clockwise(_piece(player)) == outline(before), "It did not rotate that way.")
            return
        offer = room.chooser.last("OFFER", "shapes").split(",")
        room.chooser.do(dict(zip(offer, ("ONE", "TWO", "THREE"), strict=False)).get("T", "ONE"))
        if player.number("PIECE", "n") % 3:
            _drop(room)
        else:
            player.do("RESTART")
        room.chooser.do()
    raise InconclusiveError("no piece came that could show it")


@CASES.add("DROP locks at once", needs=_NEEDS)
def ext_drop(harness: EngineHarness) -> None:
    """DROP lands and locks the piece at once. STATUS counts it, and the next piece comes."""
    room = PrivateRoom(harness)
    _drop(room)
    _require(room.player.number("STATUS", "pieces") >= 1, "STATUS counts no locked piece.")
    _require(room.player.number("PIECE", "n") >= 2, "No second piece came.")


@CASES.add("A move for another piece is ignored", needs=_NEEDS)
def ext_stale_move(harness: EngineHarness) -> None:
    """A move with n=17 is ignored unless piece 17 is the one falling."""
    player = PrivateRoom(harness).player
    start = left(_piece(player))
    player.do("RIGHT n=9999", "LEFT n=1", "PAUSE")
    _first_piece_only(player)
    _require(left(_piece(player)) == max(start - 1, 0), "Only LEFT n=1 should have moved it.")


@CASES.add("The first pick is final, and falls next", needs=_NEEDS)
def ext_pick(harness: EngineHarness) -> None:
    """The first pick on an open offer is final: OFFER repeats it, and it is the next piece."""
    room = PrivateRoom(harness)
    chooser, player = room.chooser, room.player
    offer = chooser.last("OFFER", "shapes").split(",")
    _require(len(offer) == 3, "OFFER does not name three shapes.")
    chooser.do("ONE offer=9999", f"TWO offer={chooser.number('OFFER', 'id')}", "THREE")
    _first_piece_only(chooser)
    _require(chooser.last("OFFER", "pick") == "2", "OFFER does not show pick=2.")
    player.do("DROP n=1")
    came = [piece.get("shape") for piece in player.all("PIECE") if piece.get("n") == "2"]
    _require(offer[1] in came, f"The pick was {offer[1]!a}, but it was not piece 2.")
    _require(not player.all("OFFER"), "The player was sent the offer.")


@CASES.add("PAUSE holds the game", needs=_NEEDS)
def ext_pause(harness: EngineHarness) -> None:
    """Either seat may pause. Moves are ignored until RESUME, and the chooser lifts only its own."""
    room = PrivateRoom(harness)
    player = room.player
    player.do("PAUSE")
    _require(player.last("STATUS", "phase") == Phase.PAUSED, "STATUS does not say paused.")
    before = _piece(player)
    room.chooser.do("RESUME")
    player.do("DOWN")
    _require(_piece(player) == before, "The piece moved in the player's pause.")
    player.do("RESUME")
    _require(player.last("STATUS", "phase") == Phase.PLAYING, "RESUME did not lift the pause.")


@CASES.add("RESTART begins a new game", needs=_NEEDS)
def ext_restart(harness: EngineHarness) -> None:
    """RESTART from the player gives a new game, with everyone still connected."""
    room = PrivateRoom(harness)
    _drop(room)
    room.player.do("RESTART")
    room.chooser.do()
    counts = [status.get("pieces") for status in room.player.all("STATUS")]
    restarted = any(before != "0" == after for before, after in pairwise(counts))
    _require(restarted, "STATUS did not go back to pieces=0.")


@CASES.add("A token takes its seat back", needs=_NEEDS)
def ext_token(harness: EngineHarness) -> None:
    """The right token takes its seat back, closes the old connection, and leaves a pause."""
    room = PrivateRoom(harness)
    again = room.join(Role.PLAYER, f"token={room.player.last('WELCOME', 'token')}")
    _require(room.player.is_disconnected(), "The old connection was left open.")
    _require(again.last("STATUS", "phase") == Phase.PAUSED, "The game did not wait for RESUME.")


@CASES.add("The player's BYE ends the game", needs=_NEEDS)
def ext_bye(harness: EngineHarness) -> None:
    """BYE closes the connection, and from the player it ends the game."""
    room = PrivateRoom(harness)
    room.player.say("BYE")
    _require(room.player.is_disconnected(), "The connection was left open.")
    room.chooser.do()
    _require(room.chooser.last("STATUS", "phase") == Phase.OVER, "STATUS does not say over.")


@CASES.add("Errors have their codes", needs=_NEEDS)
def ext_errors(harness: EngineHarness) -> None:
    """wrong-seat leaves the connection open. seat-taken, bad-hello and too-long close it."""
    room = PrivateRoom(harness)
    room.chooser.do("LEFT")
    _require(room.chooser.hears("ERROR wrong-seat "), "The chooser's LEFT got no wrong-seat.")
    rival, stranger = room.send_hello(Role.PLAYER), room.send_hello("umpire")
    room.chooser.say("PING " + "x" * 1100)
    due = {"seat-taken": rival, "bad-hello": stranger, "too-long": room.chooser}
    for code, client in due.items():
        _require(client.hears(f"ERROR {code} "), f"It sent no ERROR {code}.")
        _require(client.is_disconnected(), f"The connection was left open after {code}.")


def _require(condition: object, otherwise: str) -> None:
    if not condition:
        raise BrokenRuleError(otherwise)


def _piece(client: ExtendedClient) -> Cells:
    is_between_pieces = any("cells" not in piece for piece in client.all("PIECE")[-1:])
    if is_between_pieces and client.number("STATUS", "pieces"):
        raise InconclusiveError("the piece fell too fast")
    cells = cells_of(client.last("PIECE", "cells"))
    _require(len(cells) == 4, "PIECE does not name four cells.")
    return cells


def _first_piece_only(client: ExtendedClient) -> None:
    if client.number("PIECE", "n") != 1:
        raise InconclusiveError("the piece fell too fast")


def _drop(room: PrivateRoom) -> None:
    room.chooser.do("ONE")  # Or the next piece would wait for the pick.
    room.player.do("DROP")
