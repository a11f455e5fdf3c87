"""The cases for a match of two boards, on an engine that has versus rooms."""

from contextlib import suppress

from tetris_suite.core.protocol.enums import ErrorCode, Outcome, Phase, Role, Wait, Word
from tetris_suite.interop.check.case import (
    Cases,
    InconclusiveError,
    NotOfferedError,
    SkipError,
    require,
)
from tetris_suite.interop.check.engine.cases.extended import NEEDS
from tetris_suite.interop.check.engine.extended_client import ExtendedClient
from tetris_suite.interop.check.engine.extended_game import (
    LONGEST_COUNTDOWN,
    MAIN,
    CaseRoom,
    ExtendedGame,
)
from tetris_suite.interop.check.engine.geometry import airborne
from tetris_suite.interop.check.engine.harness import EngineHarness
from tetris_suite.interop.check.engine.target import TIMEOUT

CASES = Cases[EngineHarness]()

_MATCH_SETTINGS = "boards=2 first-to=1 rules=classic mode=marathon"
_ROWS_SENT = {2: 1, 3: 2, 4: 4}
"""For each number of lines that attacks, this gives the rows of garbage."""
_MOST_PIECES = 60
_LOCKS_FOR_GARBAGE = 3
_GARBAGE_DELAY = 0.7


@CASES.add("Players get a board each", needs=NEEDS)
def versus_seats(harness: EngineHarness) -> None:
    """A match waits until each board has a player. WELCOME names the board, and no more can sit."""
    room = _versus_room(harness)
    player = room.player
    is_first = player.shows("WELCOME", seconds=0, board=1, boards=2)
    require(is_first, "WELCOME is not for board 1 of 2.")
    is_waiting = player.shows("STATUS", phase=Phase.WAITING, wait=Wait.PLAYERS)
    require(is_waiting, "With one player, STATUS does not say waiting, wait=players.")
    rival = room.join(Role.PLAYER, "name=bob")
    is_second = rival.shows("WELCOME", seconds=0, board=2, boards=2)
    require(is_second, "The second player is not on board 2.")
    require(player.shows("RIVAL", board=2, name="bob"), "RIVAL does not name bob on board 2.")
    require(room.refusal(Role.PLAYER) == ErrorCode.SEAT_TAKEN, "A third player got no seat-taken.")


@CASES.add("A clear of several lines sends garbage", needs=["versus-seats", "ext-drop"])
def versus_garbage(harness: EngineHarness) -> None:
    """Two, three or four lines send 1, 2 or 4 rows, with one hole. RIVAL shows the other board."""
    room = _versus_room(harness)
    rival = _start_match(room)
    game = ExtendedGame(room, spectator=room.join(Role.SPECTATOR))
    game.judge.judges_counts = False  # In a match, the level goes by the clock.
    rivals_shapes = [piece["shape"] for piece in rival.all("PIECE") if "shape" in piece]
    lines = _clear_several_lines(room, game)
    rows = _ROWS_SENT[lines]
    is_same_deal = rivals_shapes and rivals_shapes[0] == game.judge.turns[0].shape
    require(is_same_deal, "The boards got different first pieces.")
    is_told = rival.shows("ATTACK", **{"from": 1, "to": 2, "rows": rows})
    require(is_told, f"{lines} lines gave no ATTACK from=1 to=2 rows={rows}.")
    is_shown = rival.shows("RIVAL", board=1, rows=game.judge.lines)
    require(is_shown, f"RIVAL does not show board 1's {game.judge.lines} lines.")
    require({"rows": str(rows)} in rival.all("INCOMING"), f"It sent no INCOMING rows={rows}.")
    _receive_garbage(rival, rows)
    _require_one_hole(rival, rows)


@CASES.add("A pause stops both boards, and BYE forfeits", needs=["versus-seats"])
def versus_end(harness: EngineHarness) -> None:
    """A player's PAUSE stops every board. Its BYE forfeits: ROUND names the other as the winner."""
    room = _versus_room(harness)
    rival = _start_match(room)
    room.player.do(Word.PAUSE)
    require(rival.shows("STATUS", phase=Phase.PAUSED), "The other board was not paused.")
    before = rival.piece()
    rival.do(Word.DOWN)
    require(rival.piece() == before, "The other board's piece moved in the pause.")
    room.player.say(Word.BYE)
    require(rival.shows("ROUND", winner=2, final=1), "It sent no ROUND with winner=2 final=1.")
    is_told = rival.shows("STATUS", phase=Phase.OVER, reason=Outcome.WON)
    require(is_told, "The winner's STATUS does not say over, reason=won.")


def _versus_room(harness: EngineHarness) -> CaseRoom:
    room = CaseRoom(harness, _MATCH_SETTINGS)
    if "boards" not in room.player.fields("WELCOME") or room.name == MAIN:
        raise NotOfferedError("It has no versus rooms.")
    return room


def _start_match(room: CaseRoom) -> ExtendedClient:
    """Seat a second player, and return it once the match has started."""
    rival = room.join(Role.PLAYER)
    counts_down = rival.fields("STATUS").get("countdown")
    if counts_down and rival.number("STATUS", "countdown") > LONGEST_COUNTDOWN:
        raise SkipError(f"Its countdown is too long. Give it one of {LONGEST_COUNTDOWN} s or less.")
    starts = rival.shows("STATUS", seconds=LONGEST_COUNTDOWN + TIMEOUT, phase=Phase.PLAYING)
    require(starts, "With both seats taken, the match did not start.")
    room.player.do()
    return rival


def _clear_several_lines(room: CaseRoom, game: ExtendedGame) -> int:
    """Play until one piece clears enough lines to attack, and return how many it cleared."""
    for _ in range(_MOST_PIECES):
        require(not room.player.all("ATTACK"), "It sent an ATTACK for less than two lines.")
        with suppress(InconclusiveError):
            game.place(wanted=set(_ROWS_SENT))
        if game.is_used_up:
            break
        if len(game.judge.last_rows) in _ROWS_SENT:
            return len(game.judge.last_rows)
    raise InconclusiveError("the checker cleared no two lines at once")


def _receive_garbage(rival: ExtendedClient, rows: int) -> None:
    """Lock the rival's pieces until the garbage enters, as it does at a lock after its delay."""
    for _ in range(_LOCKS_FOR_GARBAGE):
        if not rival.shows("GARBAGE", seconds=_GARBAGE_DELAY, rows=rows):
            rival.do(Word.DROP)
    if rival.last("STATUS", "phase") != Phase.PLAYING:
        raise InconclusiveError("the other board's game had ended")
    has_entered = rival.shows("GARBAGE", rows=rows)
    require(has_entered, f"After three locks, it sent no GARBAGE rows={rows}.")


def _require_one_hole(rival: ExtendedClient, rows: int) -> None:
    board = rival.link.stream.cells
    stack = board - airborne(board)
    columns_of_holes = []
    for x in range(rival.number("WELCOME", "width")):
        columns_of_holes += [x for y in range(rows) if (x, y) not in stack]
    is_sound = len(columns_of_holes) == rows and len(set(columns_of_holes)) == 1
    require(is_sound, f"The bottom {rows} rows are not full but for one column.")
