import pytest

from tests.support.connections import connection_after
from tetris_suite.arena.config import Entrant, GameConfig
from tetris_suite.arena.referee import GameReferee
from tetris_suite.arena.results import Ruling
from tetris_suite.core.protocol.seat_channel import SeatEvent

OURS = Entrant(skill="normal")
FOREIGN = Entrant(template="./bot")


def status(pieces, phase="playing", game=1):
    return f"STATUS phase={phase} score={10 * pieces} rows=0 pieces={pieces} game={game}"


def tell(referee, board, *lines, chunk=4096):
    data = "".join(f"{line}\n" for line in lines).encode()
    connection = connection_after(b"C10 A10 F10 E10 \nWELCOME 1 role=spectator\n")
    for start in range(0, len(data), chunk):
        for message in connection.receive(data[start : start + chunk], 0):
            referee.note(board, message)


def new_referee(*players, chooser=None, absent=(), idle=(), max_pieces=5):
    """A referee and its seats. All have been taken and used, but those of these numbers."""
    config = GameConfig(players, max_pieces, chooser=chooser)
    referee = GameReferee(config, seed=1)
    for number, seat in enumerate(config.seats(), start=1):
        if number not in absent:
            referee.note_event(seat, SeatEvent.SEATED)
        if number not in (*absent, *idle):
            referee.note_event(seat, SeatEvent.MOVED)
    return referee, config.seats()


def with_chooser(*lines, player=FOREIGN, chunk=4096):
    referee, _ = new_referee(player, chooser=OURS)
    tell(referee, 1, status(0, "waiting", game=0), *lines, chunk=chunk)
    return referee


def in_round(first_board, second_board, **keywords):
    referee, _ = new_referee(OURS, OURS, **keywords)
    tell(referee, 1, *first_board)
    tell(referee, 2, *second_board)
    return referee


def stall_after_patience(referee):
    for now in (0, 10):
        referee.rule_on_stalls(now)
        assert not referee.forfeits
    referee.rule_on_stalls(now=10.1)
    return referee.result()


def verdict(referee):
    result = referee.result()
    return result.winner, [(forfeit.board, forfeit.reason) for forfeit in result.forfeits]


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
    ],
)
def test_how_a_game_ends(last, ending):
    assert with_chooser(status(3)).result() is None
    assert with_chooser(status(3), last).result().reason == ending


@pytest.mark.parametrize(
    ("lines", "player", "culprit"),
    [
        (["OFFER id=2 shapes=O,S,T"], FOREIGN, "player"),
        (["OFFER id=2 shapes=O,S,T"], OURS, "chooser"),
        (["OFFER id=2 shapes=O,S,T", status(2)], FOREIGN, "chooser"),
        (["OFFER id=2 shapes=O,S,T pick=1"], OURS, "player"),
    ],
)
def test_who_is_holding_the_game_up(lines, player, culprit):
    result = stall_after_patience(with_chooser(status(1), *lines, player=player))
    assert result.full_reason == f"{culprit}-stalled"
    assert result.detail == f"the {culprit} stalled for 10 s"


def test_each_piece_gives_the_player_its_time_again():
    referee = with_chooser(status(1))
    referee.rule_on_stalls(now=0)
    tell(referee, 1, status(2))
    referee.rule_on_stalls(now=9)
    referee.rule_on_stalls(now=18)
    assert referee.result() is None
    referee.rule_on_stalls(now=20)
    assert referee.result().reason == "stalled"


@pytest.mark.parametrize(("absent", "role"), [(1, "player"), (2, "chooser")])
def test_a_program_that_takes_no_seat_is_the_one_that_stalls(absent, role):
    referee, _ = new_referee(FOREIGN, chooser=FOREIGN, absent=[absent])
    assert stall_after_patience(referee).detail == f"the {role} took no seat within 10 s"


def test_a_round_is_decided_once_both_boards_know_the_winner():
    won = "ROUND n=1 winner=2 wins=0,1"
    lost = [status(3, "over reason=top-out"), won]
    assert in_round(lost, [status(4)]).result() is None
    referee = in_round(lost, [status(4), won])
    result = referee.result()
    assert (result.winner, result.reason) == (2, "top-out")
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


def test_in_a_duel_in_turns_the_limit_ends_only_that_turn():
    config = GameConfig([OURS, OURS], max_pieces=5, engine_options=[{"duel": "turns"}])
    referee = GameReferee(config, seed=1)
    for seat in config.seats():
        referee.note_event(seat, SeatEvent.MOVED)
    tell(referee, 1, status(5))
    assert (referee.result(), referee.seats_to_go_without) == (None, config.seats()[:1])
    for board in (1, 2):
        tell(referee, board, "ROUND n=1 winner=2 wins=0,1 final=1")
    assert (referee.result().winner, referee.result().reason) == (2, Ruling.LOST)


def test_in_a_round_only_a_player_who_could_move_can_stall():
    referee = in_round([status(1, "waiting")], [status(1)])
    stall_after_patience(referee)
    [forfeit] = referee.forfeits.values()
    assert (forfeit.board, forfeit.detail) == (2, "the player placed no piece for 10 s")


def test_nobody_stalls_in_a_countdown():
    referee = in_round([status(0, "waiting")], [status(0, "waiting")])
    assert (stall_after_patience(referee), referee.forfeits) == (None, {})


@pytest.mark.parametrize("absent", [(), (1, 2)])
def test_two_that_stall_both_lose(absent):
    referee = in_round([status(0)], [status(0)], absent=absent)
    stall_after_patience(referee)
    assert verdict(referee) == (None, [(1, "stalled"), (2, "stalled")])


@pytest.mark.parametrize(("first", "second"), [(1, 2), (2, 1)])
class TestAfterACrash:
    @pytest.fixture
    def referee(self, first):
        referee, self.seats = new_referee(OURS, OURS, max_pieces=99)
        tell(referee, 1, status(3))
        tell(referee, 2, status(3))
        referee.forfeit(self.seats[first - 1], Ruling.CRASHED)
        return referee

    def test_the_rival_wins_by_playing_on(self, referee, first, second):
        tell(referee, second, status(12))
        assert referee.result() is None
        tell(referee, second, status(13))
        assert verdict(referee) == (second, [(first, "crashed")])

    def test_a_rival_that_crashes_too_loses_too(self, referee, second):
        referee.forfeit(self.seats[second - 1], Ruling.CRASHED)
        assert verdict(referee) == (None, [(1, "crashed"), (2, "crashed")])

    def test_the_abandoned_board_cannot_win_by_lasting_longer(self, referee, first, second):
        for board in (1, 2):
            tell(referee, board, f"ROUND n=1 winner={first} wins=0,0")
        assert verdict(referee) == (second, [(first, "crashed")])


@pytest.mark.parametrize(("idle", "winner"), [([1], 2), ([1, 2], None)])
def test_a_player_that_never_moved_cannot_win_by_lasting_longer(idle, winner):
    lines = [status(2), "ROUND n=1 winner=1 wins=1,0"]
    referee = in_round(lines, lines, idle=idle)
    assert verdict(referee) == (winner, [(board, "stalled") for board in idle])
    assert referee.result().idle_boards == idle


def test_the_limit_gives_no_draw_to_a_player_that_has_yet_to_move():
    assert in_round([status(5)], [status(0)], idle=[2]).result() is None


def test_a_program_that_cannot_start_loses_a_round_as_by_a_crash():
    referee, seats = new_referee(FOREIGN, OURS)
    referee.forfeit(seats[0], Ruling.NOT_STARTED, "why")
    tell(referee, 2, status(5))
    assert verdict(referee) == (2, [(1, "crashed")])
