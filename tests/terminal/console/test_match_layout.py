"""What a console draws for a match, from the lines that a real room sends."""

import re
from dataclasses import replace
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from prompt_toolkit.data_structures import Size

from tests.support.matches import DOUBLE, TOP_OUT, Picture, match_server, start_match
from tests.support.screens import FULL, HUGE, Screen, client_with
from tetris_suite.client import Attack, Match, Rival, Seats, Status, View


class Seat(Picture):
    def send(self, word, offer=None):
        self.client.say(f"{word} offer={offer}\n")


def two_players(**values):
    """Unlike those of `start_match`, they keep all that they were sent."""
    server = match_server(width=10, height=20, **values)
    return server, server.hello("player", name="ann"), server.hello("player", name="bob")


def test_two_boards_with_garbage_its_meter_and_an_attack():
    server = match_server(garbage_delay=0, height=6)
    ann, bob = server.hello("player", name="ann"), Picture(server.hello("player", name="bob"))
    ann.say(DOUBLE)
    bob.client.say("LEFT\nDROP\n")
    ann.say(DOUBLE * 2 + "DROP\n")
    server.wait(0.1)
    lines = Screen(bob, ascii=True).text(Size(24, 56)).splitlines()
    assert [line[16:39] for line in lines[1:9]] == [
        " .- bob --.  .- ann --.",
        " | .#### .|  | .#### .|",
        " | .#### .|  | .#### .|",
        " | .:::: .|  | .:::: .|",
        " |#### . .|  | .:::: .|",
        "!|#### . .|  | .#### .|",
        "!| .XXXXXX|  | .#### .|",
        " ' Wins 0 '  ' Wins 0 '",
    ]
    assert lines[-1].strip().endswith("ann sends 1 to bob")


def test_garbage_is_grey_and_the_target_of_an_attack_stands_out_for_a_while():
    server, ann, bob = start_match(garbage_delay=0)
    ann.say(DOUBLE)
    screen = Screen(Picture(server.hello("spectator", board=2)))
    bob.say("DROP\n")
    ann.say(DOUBLE)
    spans = [span for row in screen.canvas(now=1).rows for span in row]
    assert spans.count((screen.style.frame, "▓")) == 6
    assert (screen.style.alert, "╭") in spans
    assert (screen.style.alert, "╭") not in [s for row in screen.canvas(now=4).rows for s in row]


@pytest.mark.parametrize(
    ("boards", "size", "shown"),
    [(2, FULL, 2), (2, Size(23, 60), 2), (8, Size(30, 120), 8), (8, FULL, 7), (8, Size(23, 39), 1)],
)
def test_as_many_boards_as_fit_are_drawn(boards, size, shown):
    server, *_ = start_match(boards=boards, width=10, height=20)
    text = Screen(Picture(server.hello("spectator"))).text(size)
    assert text.count("╭") == shown
    assert ("1 not shown" in text) == (shown == 7)


def test_a_small_board_is_half_blocks_and_those_that_are_out_make_way():
    server, _, bob, cat, *_ = start_match(boards=8, width=10, height=20, pieces="I")
    bob.say("DROP\n" * 20)
    cat.say("DROP\n")
    screen = Screen(Picture(server.hello("spectator")))
    assert "│   ▄▄▄▄   │" in screen.text()
    assert "bob" not in screen.text()
    assert re.search("KNOCKED.*OUT.*8th", screen.words(Size(30, 120)))
    screen.match.chosen_board = 2
    assert re.search("─ bob ─.*KNOCKED OUT", screen.words())


def test_the_screens_of_a_match_from_the_first_seat_to_the_rematch():
    server = match_server(countdown=3, width=10, height=20, pieces="I", first_to=1)
    ann = Picture(server.hello("player", name="ann"))
    screen = Screen(ann)
    assert re.search(
        "Waiting for 1 more player.*Joined so far: ann.*To play.* join 127", screen.words()
    )
    bob = server.hello("player", name="ann")
    server.wait(1)
    assert re.search(r"ann ─.* ann \(2\) .*ROUND 1.*Starts in 2", screen.words())
    server.wait(2)
    bob.say("PAUSE\n")
    assert re.search(
        r"ann \(2\) paused.*Resumes in 30 s.*You have 2 pauses.*P resume", screen.words()
    )
    bob.say("RESUME\n")
    server.wait(13)
    ann.client.say("DROP\n" * 5)
    bob.say("DROP\n" * 20 + "RESTART\n")
    expected = r"YOU WIN!.*won the match 1-0.*a rematch: ann \(2\).*Wins Lines Attack Pieces/s"
    assert re.search(
        rf"{expected}.*ann 1 0 0 0.50.*ann \(2\) 0 0 0 2.00.*R rematch", screen.words()
    )


@pytest.mark.parametrize("size", [FULL, Size(23, 78)])
def test_every_player_is_told_of_a_chooser_at_any_board(size):
    server, ann, bob = two_players()
    server.hello("chooser", name="eve", board=2)
    server.wait(0.1)
    for player in (ann, bob):
        assert "Versus, round 1. eve picks for bob" in Screen(Picture(player)).words(size)


@pytest.mark.parametrize(("mode", "figure"), [("sprint", "╰0 lines"), ("ultra", "╰2 pts")])
def test_a_race_shows_who_leads_and_its_result_has_the_figure_that_decides(mode, figure):
    server, ann, bob = two_players(mode=mode, first_to=1)
    screen = Screen(Picture(ann))
    bob.say("DROP\n")
    server.wait(7)
    assert figure in screen.text(Size(24, 60))
    bob.say("DROP\n" * 20)
    headings, row = ("Lines Played", "0 0:07.00") if mode == "sprint" else ("Score Lines", "0 0")
    assert f"Wins {headings} Pieces/s Keys/piece Finesse faults ann 1 {row} " in screen.words()


def test_the_result_is_in_order_of_wins_then_of_the_last_round_with_forfeits_last():
    server = match_server(boards=5, first_to=2)
    names = "ann", "bob", "cat", "dan", "eve"
    ann, bob, cat, dan, eve = (server.hello("player", name=name) for name in names)
    screen = Screen(Picture(ann))
    for losers in ([bob, cat, dan, eve], [bob, cat, dan, ann], [bob, cat, dan, eve]):
        for loser in losers:
            server.wait(1)
            loser.say("BYE\n" if loser is eve and server.match.summary.round == 3 else TOP_OUT)
    rows = re.findall(r"\d\. \w+", screen.words(HUGE).partition("Attack/min")[2])
    assert rows == ["1. ann", "2. dan", "3. cat", "4. bob", "5. eve"]


def test_a_player_who_comes_back_too_late_is_told_so():
    server, ann, bob = two_players(first_to=1)
    bob.vanish()
    server.wait(31)
    late = Picture(server.hello("player", name="bob", token="token2"))
    assert "You were away too long" in Screen(late).words()
    server.wait(0.1)
    assert re.search("by forfeit.*bob was away too long", Screen(Picture(ann)).words())


def test_a_duel_in_turns_says_who_starts():
    *_, bob = two_players(duel="turns", countdown=3)
    assert "ann plays first" in Screen(Picture(bob)).words()


def test_a_window_that_is_too_small_says_how_long_its_pause_lasts():
    _, ann, _ = two_players()
    ann.say("PAUSE\n")
    assert "Resumes in 30 s. You have 1 pause" in Screen(Picture(ann)).words(Size(15, 30))


def test_a_chooser_has_a_goal_a_time_bar_word_of_a_late_pick_and_a_result():
    server = match_server(boards=1, gravity=1, pieces="OO", width=10)
    ann, bob = server.hello("player"), Seat(server.hello("chooser"))
    screen = Screen(bob, ascii=True)
    assert re.search(r"^ Goal: make the player top out early.*={14} 7 s", screen.words(now=1))
    server.wait(3)
    assert re.search(r"={11}\.{3} 4 s", screen.words(now=4))
    ann.say("DROP\n")
    assert ("1.0 s" in screen.words(now=4), "0.4 s" in screen.words(now=4.6)) == (True, True)

    late = next(w for w, s in zip(("ONE", "TWO"), bob.view.offer.shapes, strict=False) if s != "O")
    slow = SimpleNamespace(say=lambda line: (server.wait(1), real.say(line)), text=bob.client.text)
    real, bob.client = bob.client, slow
    screen.controls.pick(late)
    assert "Too late: your pick missed its piece" in screen.words(now=5)
    assert bob.view.offer.pick is None
    bob.client = real
    screen.controls.pick("ONE")
    ann.say("DROP\n")
    assert "Too late" not in screen.words(now=8)
    ann.say("BYE\n")
    assert re.search("As chooser:.*Allowed 0 lines.*Picked 1 of 2", screen.words(now=9))


numbers = st.integers(0, 12)
tuples = st.lists(numbers, max_size=4).map(tuple)
names = st.sampled_from(["", "ann", "猫" * 40, "{0}", "a 1"])
statuses = st.builds(
    Status,
    phase=st.sampled_from(["waiting", "playing", "paused", "over", None]),
    reason=st.sampled_from([None, "player", "stalled", "{}"]),
    wait=st.sampled_from([None, "players", "countdown", "resume", "turn", "knocked-out", "new"]),
    countdown=st.none() | st.sampled_from([0, 3, 60, 10**17]),
    paused_by=st.none() | numbers,
)
odd_views = st.builds(
    View,
    role=st.sampled_from(["player", "chooser", "spectator"]),
    link=st.just("connected"),
    extended=st.just(True),
    width=st.sampled_from([1, 4, 10, 26]),
    height=st.sampled_from([1, 5, 20]),
    boards=st.sampled_from([2, 3, 99]),
    board_number=st.sampled_from([1, 2]),
    duel=st.sampled_from([None, "turns", "live"]),
    status=statuses,
    seats=st.none() | st.builds(Seats, names),
    incoming=st.sampled_from([0, 10**17]),
    attacks=st.lists(st.builds(Attack, numbers, numbers, numbers), max_size=2).map(tuple),
    match=st.none()
    | st.builds(
        Match, numbers, st.tuples(names), tuples, tuples, winner=st.none() | numbers, rematch=tuples
    ),
)


@pytest.mark.slow
@given(
    odd_views,
    names,
    st.sampled_from([FULL, Size(23, 39), Size(60, 200), Size(1, 1)]),
    st.booleans(),
)
def test_whatever_another_engine_says_of_a_match_can_be_drawn(view, name, size, in_ascii):
    board = 3 - view.board_number
    rival = Rival(board, name, shape="T", cells=((25, 150),) * 9, stack=("T" * 26,) * 3, garbage=99)
    screen = Screen(client_with(replace(view, rivals={board: rival})), ascii=in_ascii)
    for screen.match.chosen_board in (1, 2):
        assert {len(row) for row in screen.canvas(size).rows} == {size.columns}


@pytest.mark.parametrize(("size", "rivals"), [(FULL, "Rows left 12"), (Size(24, 60), "╰12 left")])
def test_a_race_to_dig_shows_each_boards_rows(size, rivals):
    server, ann, _ = two_players(mode="dig", dig=12)
    server.wait(0.2)
    words = Screen(Picture(ann)).words(size)
    assert "Race to dig 12 rows" in words
    assert rivals in words.replace("Rows left 12", "", 1)
