import pytest

from tests.support.connections import connection_after
from tetris_suite.arena.config import Entrant, GameConfig
from tetris_suite.arena.referee import GameReferee
from tetris_suite.arena.results import Ruling

OURS = Entrant(skill="normal")
FOREIGN = Entrant(template="./bot")
BOTH = "SEATS player=ann chooser=bob"
NO_CHOOSER = "SEATS player=ann chooser="


def status(pieces, phase="playing", game=1):
    return f"STATUS phase={phase} score={10 * pieces} rows=0 pieces={pieces} game={game}"


def tell(referee, board, *lines, chunk=4096):
    data = "".join(f"{line}\n" for line in lines).encode()
    connection = connection_after(b"C10 A10 F10 E10 \nWELCOME 1 role=spectator\n")
    for start in range(0, len(data), chunk):
        for message in connection.receive(data[start : start + chunk], 0):
            referee.note(board, message)


def new_referee(*players, chooser=None):
    return GameReferee(GameConfig(players, max_pieces=5, chooser=chooser), seed=1)


def with_chooser(*lines, player=FOREIGN, chunk=4096):
    referee = new_referee(player, chooser=OURS)
    tell(referee, 1, status(0, "waiting", game=0), BOTH, *lines, chunk=chunk)
    while referee.seat_to_start():
        pass
    return referee


def in_round(first_board, second_board):
    referee = new_referee(OURS, OURS)
    tell(referee, 1, NO_CHOOSER, *first_board)
    tell(referee, 2, NO_CHOOSER, *second_board)
    while referee.seat_to_start():
        pass
    return referee


def stall_after_patience(referee):
    assert referee.stall(now=0) is None
    assert referee.stall(now=10) is None
    return referee.stall(now=10.1)


@pytest.mark.parametrize("chunk", [1, 4096])
def test_the_score_is_that_at_the_last_piece_however_far_the_game_ran_on(chunk):
    lines = [*map(status, range(9)), status(9, "over reason=top-out")]
    result = with_chooser(*lines, chunk=chunk).result()
    assert (result.reason, result.boards[0].score) == ("max-pieces", 50)


@pytest.mark.parametrize(
    ("last", "ending"),
    [
        (status(4, "over reason=blocked"), "blocked"),
        (status(5, "over reason=blocked"), "max-pieces"),
        (status(5, "over reason=top-out"), "top-out"),
        (status(0, game=2), "quit"),
    ],
)
def test_how_a_game_ends(last, ending):
    assert with_chooser(status(3)).result() is None
    assert with_chooser(status(3), last).result().reason == ending


def test_play_without_the_chooser_counts_only_if_it_comes_back():
    lines = status(1), NO_CHOOSER, status(5)
    referee = with_chooser(*lines)
    assert (referee.result(), referee.figures[0].pieces) == (None, 1)
    assert with_chooser(*lines, BOTH).result().reason == "max-pieces"


@pytest.mark.parametrize(
    ("lines", "player", "culprit"),
    [
        (["OFFER id=2 shapes=O,S,T"], FOREIGN, "player"),
        (["OFFER id=2 shapes=O,S,T"], OURS, "chooser"),
        (["OFFER id=2 shapes=O,S,T", status(2)], FOREIGN, "chooser"),
        (["OFFER id=2 shapes=O,S,T pick=1"], OURS, "player"),
        ([status(1, "paused reason=chooser")], FOREIGN, "chooser"),
        ([status(1, "paused reason=player")], FOREIGN, "player"),
        ([NO_CHOOSER], FOREIGN, "chooser"),
        (["SEATS player= chooser=bob"], FOREIGN, "player"),
    ],
)
def test_who_is_holding_the_game_up(lines, player, culprit):
    result = stall_after_patience(with_chooser(status(1), *lines, player=player))
    assert result.full_reason == f"{culprit}-stalled"
    assert result.detail == f"the {culprit} stalled for 10 s"


def test_a_chooser_that_leaves_before_the_game_starts_is_the_one_that_stalls():
    assert stall_after_patience(with_chooser(NO_CHOOSER)).culprit == "chooser"


def test_each_piece_gives_the_player_its_time_again():
    referee = with_chooser(status(1))
    assert referee.stall(now=0) is None
    tell(referee, 1, status(2))
    assert referee.stall(now=9) is None
    assert referee.stall(now=18) is None
    assert referee.stall(now=20).reason == "stalled"


@pytest.mark.parametrize(("chooser", "first"), [(OURS, "chooser"), (FOREIGN, "player")])
def test_a_program_starts_once_the_one_before_is_seated(chooser, first):
    referee = new_referee(FOREIGN, chooser=chooser)
    assert referee.seat_to_start().role == first
    assert referee.seat_to_start() is None
    tell(referee, 1, f"SEATS {first}=ann")
    second = referee.seat_to_start().role
    assert second != first
    result = stall_after_patience(referee)
    assert result.detail.startswith(f"the {second} took no seat within 10 s")


def test_a_round_is_decided_once_both_boards_know_the_winner():
    won = "ROUND n=1 winner=2 wins=0,1"
    lost = [status(3, "over reason=top-out"), won]
    assert in_round(lost, [status(4)]).result() is None
    referee = in_round(lost, [status(4), won])
    result = referee.result()
    assert (result.winner, result.reason, referee.loser(result).board) == (2, "top-out", 1)
    assert [board.pieces for board in result.boards] == [3, 4]


def test_a_drawn_round_keeps_its_own_figures():
    lines = [
        status(2),
        "ROUND n=1 winner=0 wins=0,0",
        status(3, "waiting"),
        status(0, "waiting"),
        status(4, game=2),
    ]
    result = in_round(lines, lines).result()
    assert (result.winner, result.reason, result.boards[0].score) == (None, "draw", 30)


def test_a_round_is_a_draw_at_the_limit():
    result = in_round([status(2)], [status(5)]).result()
    assert (result.winner, result.reason) == (None, "max-pieces")


@pytest.mark.parametrize(
    ("first_board", "second_board", "winner"),
    [
        ("waiting", "playing", 1),
        ("paused paused-by=1", "paused paused-by=1", 2),
        ("paused paused-by=2", "paused paused-by=2", 1),
    ],
)
def test_in_a_round_only_a_player_who_could_move_can_stall(first_board, second_board, winner):
    result = stall_after_patience(in_round([status(1, first_board)], [status(1, second_board)]))
    assert (result.winner, result.full_reason) == (winner, "stalled")
    assert result.detail == "the player placed no piece for 10 s"


def test_nobody_stalls_in_a_countdown():
    assert stall_after_patience(in_round([status(0, "waiting")], [status(0, "waiting")])) is None


def test_a_program_that_cannot_start_loses_a_round_as_by_a_crash():
    referee = new_referee(FOREIGN, OURS)
    result = referee.forfeit(referee.seat_to_start(), Ruling.NOT_STARTED, "why")
    assert (result.winner, result.reason) == (2, "crashed")
