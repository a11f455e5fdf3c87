"""The cases for the extended protocol's commands and seats, on an engine that sends the marker.

Each case has a new game, and is a short exchange of lines that needs no model.
"""

from itertools import pairwise

from tetris_suite.core.protocol.enums import Ending, ErrorCode, Feature, Pause, Phase, Role, Word
from tetris_suite.core.protocol.messages import PICKS
from tetris_suite.core.rules.shapes import outline
from tetris_suite.interop.check.case import (
    BrokenRuleError,
    Cases,
    InconclusiveError,
    NotOfferedError,
    SkipError,
    require,
)
from tetris_suite.interop.check.engine.extended_client import ExtendedClient, verbs_among
from tetris_suite.interop.check.engine.extended_game import MAIN, CaseRoom, SeatedRoom
from tetris_suite.interop.check.engine.geometry import PIECE_SIZE, columns_of, left
from tetris_suite.interop.check.engine.harness import EngineHarness
from tetris_suite.interop.check.engine.target import TIMEOUT
from tetris_suite.interop.check.evidence import side_by_side
from tetris_suite.interop.check.logged_socket import changes

CASES = Cases[EngineHarness]()
NEEDS = ["ext-welcome", "obeys", "gravity", "floor"]
"""Every later case of the extended protocol needs these."""
LONGEST_PERIOD_WAITED = 5

_STATE = ["WELCOME", "PIECE", "NEXT", "OFFER", "STATUS", "SEATS"]
_LONGEST_LINE = 1024
_FLIP_PIECES = 5
_MOST_PAUSES_LIFTED = 3
"""Once the player has lifted this many, the chooser's PAUSE may be ignored."""
_PLAYERS_OWN = (Word.LEFT, Word.RIGHT, Word.DOWN, Word.ROTATE, Word.CCW, Word.DROP, Word.RESTART)
_FORBIDDEN = {
    Role.PLAYER: PICKS,
    Role.CHOOSER: _PLAYERS_OWN,
    Role.SPECTATOR: (*_PLAYERS_OWN, *PICKS, Word.PAUSE, Word.RESUME),
}


def _phase(client: ExtendedClient) -> str:
    return client.last("STATUS", "phase")


def _token(client: ExtendedClient) -> str:
    return client.last("WELCOME", "token")


# Joining, and the form of lines


@CASES.add("HELLO gets WELCOME, and PING gets PONG", needs=["speaks"], tries=2)
def ext_welcome(harness: EngineHarness) -> None:
    """WELCOME answers HELLO with the version, role, room, grid, rules and a token."""
    room = SeatedRoom(harness)
    of_later_version = room.connect(Role.SPECTATOR)
    of_later_version.hello(f"role=spectator room={room.name}", version="12")
    without_room = room.connect(Role.SPECTATOR)
    without_room.hello("role=spectator")
    is_in_main = without_room.shows("WELCOME", seconds=0, room=MAIN)
    require(is_in_main, "HELLO with no room got no WELCOME to main.")
    for client in (room.player, room.chooser, of_later_version):
        require("1" in client.fields("WELCOME"), "It sent no WELCOME with version 1.")
        require(client.last("WELCOME", "role") == client.link.who, "WELCOME names another role.")
        require(client.last("WELCOME", "room") == room.name, "WELCOME names another room.")
        width = client.number("WELCOME", "width")
        require(harness.findings.grid.width in (None, width), f"The grid is not {width} wide.")
        client.number("WELCOME", "height")
        require(client.last("WELCOME", "rules") and _token(client), "No token.")


@CASES.add("The whole state follows WELCOME", needs=NEEDS)
def ext_state(harness: EngineHarness) -> None:
    """After WELCOME come the board, PIECE, NEXT, OFFER, STATUS and SEATS, in that order."""
    room = SeatedRoom(harness)
    room.drop()
    room.player.do(Word.PAUSE)
    late = room.join(Role.SPECTATOR)
    first_of_each = list(dict.fromkeys(verbs_among(late.lines, _STATE)))
    require(first_of_each == _STATE, f"A spectator was sent {', '.join(first_of_each)}.")
    expected = room.player.link.stream.board
    actual = late.link.stream.board
    if actual != expected:
        what = "The spectator's board is not the player's."
        raise BrokenRuleError(what, boards=side_by_side(expected, actual))


@CASES.add("Lines keep to the grammar", needs=NEEDS)
def ext_grammar(harness: EngineHarness) -> None:
    """A line is a diff, or a verb and key=value fields with percent-encoded values. An engine takes
    CRLF and any letter case, and ignores unknown verbs and fields, and malformed values."""
    room = SeatedRoom(harness, chooser_fields="name=Bob name=Ann%20%C3%A9 later=1")
    player = room.player
    start = left(room.first_piece())
    player.do("LATER on=1", "", "HOLD n=9999", "HELLO 1 role=spectator", "LEFT n=x")
    require(not player.all("ERROR"), "A line that it should have ignored got an ERROR.")
    require(left(room.first_piece()) == start, "A line that it should have ignored was obeyed.")
    for line, column in (("RIGHT later=1", start + 1), ("left\r", start)):
        player.do(line)
        require(left(room.first_piece()) == column, f"{line!a} did not move the piece.")
    name = room.chooser.last("SEATS", "chooser")
    require(name.upper() == "ANN%20%C3%A9", f"The name came back as {name!a}.")


# Commands


@CASES.add("A move for another piece is ignored", needs=NEEDS)
def ext_stale_move(harness: EngineHarness) -> None:
    """A move with n=17 is ignored unless piece 17 is the one falling."""
    room = SeatedRoom(harness)
    start = left(room.first_piece())
    room.player.do("RIGHT n=9999", "RIGHT n=0", "LEFT n=1", Word.PAUSE)
    require(left(room.first_piece()) == max(start - 1, 0), "Only LEFT n=1 should have moved it.")


@CASES.add("FLIP rotates 180 degrees", needs=NEEDS)
def ext_flip(harness: EngineHarness) -> None:
    """On an engine that names the feature flip, FLIP rotates the piece by a half turn."""
    room = SeatedRoom(harness)
    player = room.player
    if Feature.FLIP not in player.fields("WELCOME").get("features", "").split(","):
        raise NotOfferedError("Its WELCOME does not name the feature flip.")
    for _ in range(_FLIP_PIECES):
        player.do(Word.DOWN, Word.DOWN, Word.DOWN)
        number = player.number("PIECE", "n")
        before = player.piece()
        player.do(Word.FLIP)
        after = player.piece()
        if before and after and player.number("PIECE", "n") == number:
            flipped = outline([(-x, -y) for x, y in before])
            require(outline(after) == flipped, "FLIP did not rotate the piece 180 degrees.")
            if flipped != outline(before):  # Only a J, an L or a T shows that it moved at all.
                return
        side = Word.LEFT if number % 2 else Word.RIGHT
        player.do(side, side, side)
        room.drop()
    raise InconclusiveError("no J, L or T came")


@CASES.add("PAUSE holds the game", needs=NEEDS)
def ext_pause(harness: EngineHarness) -> None:
    """Either seat may pause. Gravity and moves wait for RESUME; the chooser lifts only its own."""
    room = SeatedRoom(harness)
    player = room.player
    chooser = room.chooser
    period = min(player.number("STATUS", "period") / 1000, LONGEST_PERIOD_WAITED)
    past_a_tick = 1.5 * period
    _pause_and_resume(room, pauser=player, resumer=player, seconds=past_a_tick)
    _pause_and_resume(room, pauser=chooser, resumer=chooser, seconds=past_a_tick)
    for _ in range(_MOST_PAUSES_LIFTED):
        _pause_and_resume(room, pauser=chooser, resumer=player, seconds=0)
    _pause_and_resume(room, pauser=player, resumer=player, seconds=past_a_tick)
    if period < LONGEST_PERIOD_WAITED:
        falls = player.wait(changes(player.piece), TIMEOUT + 2 * period)
        require(falls, "After RESUME, the piece did not fall.")
    player.do(Word.RESTART)
    chooser.do(Word.PAUSE)
    require(player.shows("STATUS", phase=Phase.PAUSED), "In a new game, the chooser cannot pause.")
    chooser.link.close()
    require(player.shows("STATUS", phase=Phase.PLAYING), "The pause outlasted the chooser.")


def _pause_and_resume(
    room: SeatedRoom, pauser: ExtendedClient, resumer: ExtendedClient, seconds: float
) -> None:
    """Pause the game for this long, and fail the case if the piece moves meanwhile."""
    player = room.player
    who = pauser.link.who
    pauser.do(Word.PAUSE)
    is_told = player.shows("STATUS", phase=Phase.PAUSED, reason=who)
    require(is_told, f"After the {who}'s PAUSE, STATUS does not say paused, reason={who}.")
    before = player.piece()
    if pauser is player:
        room.chooser.do(Word.RESUME)  # This must not lift the player's pause.
    player.do(Word.DOWN, Word.LEFT)
    player.wait(changes(player.piece), seconds)
    require(player.piece() == before, f"The piece moved in the {who}'s pause.")
    resumer.do(Word.RESUME)
    is_told = player.shows("STATUS", phase=Phase.PLAYING)
    require(is_told, f"The {resumer.link.who}'s RESUME did not lift the {who}'s pause.")


@CASES.add("RESTART begins a new game", needs=NEEDS)
def ext_restart(harness: EngineHarness) -> None:
    """RESTART from the player gives a new game, with everyone still connected."""
    room = SeatedRoom(harness)
    player = room.player
    room.drop()
    player.do(Word.RESTART)
    room.chooser.do()
    counts = [status.get("pieces") for status in player.all("STATUS")]
    went_back = any(before != "0" and after == "0" for before, after in pairwise(counts))
    require(went_back, "STATUS did not go back to pieces=0.")
    if player.last("STATUS", "pieces") == "0":  # With fast gravity, a piece may have locked since.
        require(player.number("STATUS", "score") == 0, "The score did not go back to 0.")
        require(len(player.link.stream.cells) <= PIECE_SIZE, "The board was not emptied.")


@CASES.add("Game over shows in STATUS", needs=NEEDS)
def ext_over(harness: EngineHarness) -> None:
    """At game over STATUS gives the reason, PIECE has no cells, and every connection stays open."""
    room = SeatedRoom(harness)
    player = room.player
    _drop_until_over(room)
    reason = player.last("STATUS", "reason")
    require(reason in (Ending.TOP_OUT, Ending.BLOCKED), f"The reason for game over is {reason!a}.")
    require(not player.piece(), "PIECE still has cells.")
    room.chooser.do(Word.RESTART)
    require(_phase(room.chooser) == Phase.OVER, "The chooser's RESTART counted.")
    player.do(Word.RESTART)
    require(_phase(player) != Phase.OVER, "RESTART began no new game.")


@CASES.add("Anyone may restart a bot's finished game", needs=[*NEEDS, "ext-over"])
def ext_bot_restart(harness: EngineHarness) -> None:
    """While a bot player is seated and its game is over, anyone may send RESTART."""
    room = SeatedRoom(harness, player_fields="bot=checker")
    _drop_until_over(room)
    room.chooser.do(Word.RESTART)
    require(_phase(room.chooser) != Phase.OVER, "RESTART began no new game.")


def _drop_until_over(room: SeatedRoom) -> None:
    player = room.player
    for _ in range(2 * player.number("WELCOME", "height")):
        if _phase(player) == Phase.OVER:
            return
        room.drop()
    if player.number("STATUS", "rows"):
        raise InconclusiveError("the pieces filled rows")
    raise BrokenRuleError("Pieces were dropped in one place, but STATUS never said over.")


@CASES.add("Before a game, the state is waiting", needs=NEEDS, tries=2)
def ext_waiting(harness: EngineHarness) -> None:
    """A client that comes before any player is sent phase=waiting, and PIECE with no cells."""
    # We need a room that has had no player: another room if there can be one, or a new engine.
    room = CaseRoom(harness)
    if room.name != MAIN:
        room.name += "-b"
    elif harness.target.is_spawned:
        harness.leave()
        harness.target.restart()
        room.links = harness.links
    else:
        raise SkipError("Its one room has had a game. With --cmd, a fresh engine is started.")
    first = room.join(Role.SPECTATOR)
    require(_phase(first) == Phase.WAITING, "STATUS does not say waiting.")
    require(not first.piece(), "PIECE has cells.")


@CASES.add("Errors have their codes", needs=NEEDS)
def ext_errors(harness: EngineHarness) -> None:
    """wrong-seat leaves the connection open. seat-taken, bad-hello and too-long close it."""
    room = SeatedRoom(harness)
    chooser = room.chooser
    longest = "LATER ".ljust(_LONGEST_LINE, "x")
    chooser.do(Word.LEFT, longest, f"{longest}\r")
    is_refused = ErrorCode.WRONG_SEAT in chooser.fields("ERROR")
    require(is_refused, "The chooser's LEFT got no wrong-seat.")
    without_version = room.connect(Role.SPECTATOR)
    without_version.hello("role=spectator", version="0")
    second_player, _ = room.hello(Role.PLAYER)
    second_chooser, _ = room.hello(Role.CHOOSER)
    umpire, _ = room.hello("umpire")
    chooser.say(longest + "x")
    _require_closed_with(second_player, ErrorCode.SEAT_TAKEN)
    _require_closed_with(second_chooser, ErrorCode.SEAT_TAKEN)
    _require_closed_with(umpire, ErrorCode.BAD_HELLO)
    _require_closed_with(without_version, ErrorCode.BAD_HELLO)
    _require_closed_with(chooser, ErrorCode.TOO_LONG)


def _require_closed_with(client: ExtendedClient, code: ErrorCode) -> None:
    is_closed = client.is_disconnected()
    require(code in client.fields("ERROR"), f"It sent no ERROR {code}.")
    require(is_closed, f"The connection was left open after {code}.")


# Seats


@CASES.add("SEATS tells who is there", needs=NEEDS)
def ext_seats(harness: EngineHarness) -> None:
    """SEATS is sent when someone joins or leaves. A seat with no name is free."""
    room = SeatedRoom(harness, chooser_fields="name=bob")
    player = room.player
    spectator = room.join(Role.SPECTATOR)
    is_told = player.shows("SEATS", player="guest", chooser="bob", spectators=1)
    require(is_told, "SEATS does not show guest, bob and one spectator.")
    room.chooser.say(Word.BYE)
    spectator.link.close()
    require(player.shows("SEATS", spectators=0), "SEATS still counts a spectator who left.")
    is_free = player.wait(lambda: not player.fields("SEATS").get("chooser"))
    require(is_free, "SEATS still names a chooser who left.")
    require(_phase(player) != Phase.OVER, "The chooser's BYE ended the game.")


@CASES.add("Each role has its own commands", needs=NEEDS)
def ext_roles(harness: EngineHarness) -> None:
    """A command that belongs to another role does nothing, and gets ERROR wrong-seat."""
    room = SeatedRoom(harness)
    chooser = room.chooser
    clients = {
        Role.PLAYER: room.player,
        Role.CHOOSER: chooser,
        Role.SPECTATOR: room.join(Role.SPECTATOR),
    }

    def all_but_gravity() -> object:
        chooser.do()
        return columns_of(chooser.piece()), chooser.latest.get("OFFER"), _phase(chooser)

    before = all_but_gravity()
    for role, words in _FORBIDDEN.items():
        for word in words:
            answer = clients[role].do(word)
            is_refused = any(line.startswith(f"ERROR {ErrorCode.WRONG_SEAT} ") for line in answer)
            after = all_but_gravity()
            room.first_piece()  # If gravity has locked it, the attempt is inconclusive.
            require(after == before, f"The {role}'s {word} changed the game.")
            require(is_refused, f"The {role}'s {word} got no wrong-seat.")


@CASES.add("A token takes its seat back", needs=NEEDS)
def ext_token(harness: EngineHarness) -> None:
    """The right token takes its seat back, closes the old connection, and leaves a pause. A lost
    player's game is paused."""
    room = SeatedRoom(harness)
    room.drop()
    _take_chooser_back(room)
    _take_player_back(room)
    _lose_player(room)


def _take_chooser_back(room: SeatedRoom) -> None:
    old = room.chooser
    room.chooser = room.join(Role.CHOOSER, f"token={_token(old)}")
    require(old.is_disconnected(), "The chooser's old connection was left open.")
    require(_phase(room.chooser) != Phase.PAUSED, "The chooser's return paused it.")


def _take_player_back(room: SeatedRoom) -> None:
    old = room.player
    token = _token(old)
    require(room.refusal(Role.PLAYER, "token=wrong"), "A wrong token took the player's seat.")
    room.player = room.join(Role.PLAYER, f"token={token}")
    require(old.is_disconnected(), "The old connection was left open.")
    require(_token(room.player) == token, "The resumed seat got another token.")
    require(_phase(room.player) == Phase.PAUSED, "The game did not wait for RESUME.")
    room.player.do(Word.RESUME, Word.DOWN)
    require(_phase(room.player) == Phase.PLAYING, "RESUME did not lift that pause.")


def _lose_player(room: SeatedRoom) -> None:
    """Drop the player's connection twice. First it comes back, and then a stranger comes."""
    token = _token(room.player)
    room.player.link.close()
    is_told = room.chooser.shows("STATUS", phase=Phase.PAUSED, reason=Pause.NO_PLAYER)
    require(is_told, "Without its player, STATUS does not say paused, reason=no-player.")
    again = room.join(Role.PLAYER, f"token={token}")
    require(again.number("STATUS", "pieces"), "The game was not kept for its lost player.")
    again.do(Word.PAUSE)
    again.link.close()
    room.chooser.shows("STATUS", reason=Pause.NO_PLAYER)
    stranger = room.join(Role.PLAYER)
    require(_token(stranger) != token, "A new player got the last one's token.")
    require(stranger.shows("STATUS", phase=Phase.PLAYING), "A new player was left in a pause.")


@CASES.add("The player's BYE ends the game", needs=NEEDS)
def ext_bye(harness: EngineHarness) -> None:
    """BYE closes the connection, and from the player it ends the game."""
    room = SeatedRoom(harness)
    room.player.say(Word.BYE)
    require(room.player.is_disconnected(), "The connection was left open.")
    is_told = room.chooser.shows("STATUS", phase=Phase.OVER, reason=Ending.QUIT)
    require(is_told, "STATUS does not say over, reason=quit.")
    token = _token(room.player)
    again = room.join(Role.PLAYER, f"token={token}")
    require(_token(again) != token, "The token was still good after BYE.")
    require(_phase(again) != Phase.OVER, "A new player got no new game.")


@CASES.add("HELLO can take a silent client's seat", needs=NEEDS, tries=2)
def ext_quiz_seats(harness: EngineHarness) -> None:
    """HELLO takes a seat from a quiz-protocol client that has sent no word of that role, which
    then gets the other seat. A client's own HELLO gives up the seat that it had."""
    # A quiz-protocol client cannot name a room, so this case needs `main`, with its seats free.
    room = SeatedRoom(harness)
    harness.leave()
    room.links = harness.links
    room.name = MAIN
    observer = room.join(Role.SPECTATOR)
    silent = room.connect("silent")
    is_seated = observer.wait(lambda: observer.fields("SEATS").get("player"))
    require(is_seated, "No seat was given.")
    room.join(Role.PLAYER, "name=ann")
    is_moved = observer.shows("SEATS", player="ann", chooser="classic")
    require(is_moved, "SEATS does not show the silent client, named classic, as the chooser.")
    silent.say("hello there", Word.TWO)
    require(observer.shows("OFFER", pick=2), "Its TWO was not taken as a pick.")
    require(room.refusal(Role.CHOOSER) == ErrorCode.SEAT_TAKEN, "After its pick, it lost its seat.")
    silent.say("hello 1 role=spectator")
    require(silent.shows("WELCOME", role=Role.SPECTATOR), "Its hello 1 got no WELCOME.")
    room.join(Role.CHOOSER)
