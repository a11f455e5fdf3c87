"""A match of two boards, on an engine that has versus rooms."""

from contextlib import suppress

from tetris_suite.core.protocol.enums import Phase, Role
from tetris_suite.interop.check.case import Cases, InconclusiveError, NotOfferedError, SkipError
from tetris_suite.interop.check.engine.cases.extended import NEEDS
from tetris_suite.interop.check.engine.connections import TIMEOUT
from tetris_suite.interop.check.engine.extended_client import ExtendedClient
from tetris_suite.interop.check.engine.extended_game import ExtendedGame
from tetris_suite.interop.check.engine.extended_room import MAIN, Room, require
from tetris_suite.interop.check.engine.geometry import airborne
from tetris_suite.interop.check.engine.harness import EngineHarness

CASES = Cases[EngineHarness]()

_ROWS_SENT = (0, 0, 1, 2, 4)
_MOST_PIECES = 60
_LONGEST_COUNTDOWN = 10


@CASES.add("Players get a board each", needs=NEEDS)
def versus_seats(harness: EngineHarness) -> None:
    """A match waits until each board has a player. WELCOME names the board, and no more can sit."""
    room = _match(harness)
    require(room.player.shows("WELCOME", 0, board=1, boards=2), "WELCOME is not for board 1 of 2.")
    is_waiting = room.player.shows("STATUS", phase=Phase.WAITING, wait="players")
    require(is_waiting, "With one player, STATUS does not say waiting, wait=players.")
    rival = room.join(Role.PLAYER, "name=bob")
    require(rival.shows("WELCOME", 0, board=2, boards=2), "The second player is not on board 2.")
    require(room.player.shows("RIVAL", board=2, name="bob"), "RIVAL does not name bob on board 2.")
    require(room.hello(Role.PLAYER)[1] == "seat-taken", "A third player got no seat-taken.")


@CASES.add("A clear of several lines sends garbage", needs=["versus-seats", "ext-drop"])
def versus_garbage(harness: EngineHarness) -> None:
    """Two, three or four lines send 1, 2 or 4 rows, with one hole. RIVAL shows the other board."""
    room, rival = _started(harness)
    game = ExtendedGame(room, room.join(Role.SPECTATOR))
    game.referee.judges_counts = False  # In a match, the level goes by the clock.
    first = rival.all("PIECE")
    for _ in range(_MOST_PIECES):
        if len(game.referee.cleared) > 1 or game.is_used_up:
            break
        require(not room.player.all("ATTACK"), "It sent an ATTACK for less than two lines.")
        with suppress(InconclusiveError):
            game.place(wanted={2, 3, 4})
    if game.is_used_up or not (rows := _ROWS_SENT[len(game.referee.cleared)]):
        raise InconclusiveError("the checker cleared no two lines at once")
    shape = next((piece["shape"] for piece in first if "shape" in piece), None)
    require(shape == game.referee.turns[0].shape, "The boards got different first pieces.")
    is_told = rival.shows("ATTACK", **{"from": 1, "to": 2, "rows": rows})
    require(is_told, f"{len(game.referee.cleared)} lines gave no ATTACK from=1 to=2 rows={rows}.")
    is_shown = rival.shows("RIVAL", board=1, rows=game.referee.lines)
    require(is_shown, f"RIVAL does not show board 1's {game.referee.lines} lines.")
    require({"rows": str(rows)} in rival.all("INCOMING"), f"It sent no INCOMING rows={rows}.")
    _receive_garbage(rival, rows)


@CASES.add("A pause stops both boards, and BYE forfeits", needs=["versus-seats"])
def versus_end(harness: EngineHarness) -> None:
    """A player's PAUSE stops every board. Its BYE forfeits: ROUND names the other as the winner."""
    room, rival = _started(harness)
    room.player.do("PAUSE")
    require(rival.shows("STATUS", phase=Phase.PAUSED), "The other board was not paused.")
    before = rival.piece()
    rival.do("DOWN")
    require(rival.piece() == before, "The other board's piece moved in the pause.")
    room.player.say("BYE")
    require(rival.shows("ROUND", winner=2, final=1), "It sent no ROUND with winner=2 final=1.")
    is_told = rival.shows("STATUS", phase=Phase.OVER, reason="won")
    require(is_told, "The winner's STATUS does not say over, reason=won.")


def _match(harness: EngineHarness) -> Room:
    room = Room(harness, "boards=2 first-to=1 rules=classic mode=marathon")
    if "boards" not in room.player.latest["WELCOME"] or room.name == MAIN:
        raise NotOfferedError("It has no versus rooms.")
    return room


def _started(harness: EngineHarness) -> tuple[Room, ExtendedClient]:
    room = _match(harness)
    rival = room.join(Role.PLAYER)
    counts_down = rival.latest.get("STATUS", {}).get("countdown")
    if counts_down and rival.number("STATUS", "countdown") > _LONGEST_COUNTDOWN:
        raise SkipError(
            f"Its countdown is too long. Give it one of {_LONGEST_COUNTDOWN} s or less."
        )
    starts = rival.shows("STATUS", _LONGEST_COUNTDOWN + TIMEOUT, phase=Phase.PLAYING)
    require(starts, "With both seats taken, the match did not start.")
    room.player.do()
    return room, rival


def _receive_garbage(rival: ExtendedClient, rows: int) -> None:
    """It enters at a lock, once it has waited for its delay."""
    for _ in range(3):
        if not rival.shows("GARBAGE", 0.7, rows=rows):
            rival.do("DROP")
    if rival.last("STATUS", "phase") != Phase.PLAYING:
        raise InconclusiveError("the other board's game had ended")
    require(
        rival.shows("GARBAGE", rows=rows), f"After three locks, it sent no GARBAGE rows={rows}."
    )
    cells = rival.link.stream.cells - airborne(rival.link.stream.cells)
    columns = range(rival.number("WELCOME", "width"))
    holes = [(x, y) for x in columns for y in range(rows) if (x, y) not in cells]
    is_sound = len(holes) == rows and len({x for x, _ in holes}) == 1
    require(is_sound, f"The bottom {rows} rows are not full but for one column.")
