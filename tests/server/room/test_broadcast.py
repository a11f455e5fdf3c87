"""Who hears what, in which form."""

import logging

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.rooms import MARKER, FakeServer
from tetris_suite.core.protocol.dialect import TEXT_LINES, Dialect
from tetris_suite.server.room.broadcast import SpectatorBuffer

TEXT = Dialect(lines=TEXT_LINES, roles={"spectator": "viewer"})
GREETS = Dialect(greeting="I AM {role}", lines={"welcome": "seat {role}"})


def test_the_state_follows_welcome_in_order_and_the_player_sees_no_offer():
    server = FakeServer(rules="modern")
    assert server.hello("player").verbs() == "WELCOME diff PIECE HELD NEXT STATUS SEATS"
    for role in ("chooser", "spectator"):
        assert server.hello(role).verbs() == "WELCOME diff PIECE HELD NEXT OFFER STATUS SEATS"


def test_one_change_is_one_write_with_the_diff_first():
    server = FakeServer(width=4, pieces="IO")
    player, writes = server.hello("player"), []
    player.write = writes.append
    player.say("DROP\n")
    assert writes == [
        b"A20 D20 B20#C20#B19#C19#\n"
        b"CLEAR n=1 rows=1 points=10\n"
        b"PIECE n=2 shape=O cells=B20,C20,B19,C19 turn=0\n"
        b"NEXT shapes=I\n"
        b"STATUS phase=playing score=10 rows=1 level=1 pieces=1 period=1000 time=0 game=1\n"
    ]


def test_a_blocked_move_sends_nothing():
    player = FakeServer().hello("player").say("LEFT\n" * 4).forget()
    assert player.say("LEFT\nHOLD\nRESUME\n").heard() == []


def test_hidden_cells_are_in_piece_and_never_in_a_diff():
    heard = FakeServer(rules="modern").hello("player").heard()
    assert heard[1:3] == ["E20#F20#", "PIECE n=1 shape=O cells=E21,F21,E20,F20 turn=0"]


def test_modern_clears_are_told():
    player = FakeServer(rules="modern", width=4, pieces="I").hello("player")
    assert player.say("DROP\nDROP\nHOLD\n").heard(("CLEAR", "HELD"))[1:] == [
        "CLEAR n=1 rows=1 points=900 perfect=1",
        "CLEAR n=2 rows=1 points=950 combo=1 perfect=1",
        "HELD shape=I ready=0",
    ]


def test_no_offer_is_dealt_for_a_piece_that_never_fell():
    server = FakeServer(rules="modern", height=5)
    player, watcher = server.hello("player"), server.hello("spectator")
    player.say("DROP\n" * 3)
    assert server.phase == ("over", "blocked")
    assert watcher.last("OFFER")["id"] == "3"


def test_a_quiz_client_hears_only_diffs_and_no_complaints():
    server = FakeServer()
    player, chooser, spectator = server.silent(3)
    spectator.say("LEFT ONE")
    chooser.say("LEFT ONE")
    player.say("TWO DOWN")
    for client in (player, chooser, spectator):
        assert client.text() == f"{MARKER}\nE20#F20#E19#F19#\nE20 F20 E18#F18#\n"


@pytest.mark.parametrize(
    ("role", "word"), [("player", "ONE"), ("chooser", "RESTART"), ("spectator", "DROP")]
)
def test_an_extended_client_is_told_of_another_seats_word(role, word):
    client = FakeServer().hello(role).forget().say(f"{word}\n")
    assert client.heard() == [f"ERROR wrong-seat A {role} may not send {word}."]
    assert not client.closed


def test_a_spectators_pong_comes_after_what_went_before():
    server = FakeServer()
    player, watcher = server.hello("player"), server.hello("spectator").forget()
    player.say("LEFT\n")
    assert watcher.say("PING x\n").verbs() == "diff PIECE PONG"


def test_a_dialect_changes_quiz_connections_only():
    server = FakeServer(dialect=Dialect("none", 2, glyphs={"S": "%", "Z": "@"}), pieces="S")
    assert server.silent(1)[0].text() == f"{MARKER}E21%F21%D20%E20%"
    lines = server.connect("HELLO 1 role=spectator\n").text().split("\n")
    assert (lines[0], lines[1][:7], lines[2]) == (
        *(f"{MARKER}E21%F21%D20%E20%", "WELCOME", "E20@F20@D19@E19@"),
    )


def test_the_text_dialect_through_a_whole_game():
    server = FakeServer(dialect=TEXT, height=4)
    clients = server.silent(3)
    server.wait(4)
    player, chooser, spectator = (
        [line for line in client.heard() if line[0].islower()] for client in clients
    )
    assert player == [
        *("seat player", "next #", "score 0 level 1 rows 0"),
        *("score 2 level 1 rows 0", "score 6 level 1 rows 0", "game over"),
    ]
    assert (chooser[0], spectator[0], spectator[-1]) == ("seat chooser", "seat viewer", "game over")
    assert sum(line.startswith("choices ") for line in chooser) == 2


@pytest.mark.parametrize("chooser_first", [True, False])
@pytest.mark.parametrize("greeting", ["", "I AM chooser\n"])
def test_a_quiz_chooser_is_active_only_from_its_pick_until_it_leaves(greeting, chooser_first):
    server = FakeServer(dialect=GREETS)
    waiting = server.connect()
    if not chooser_first:
        waiting.say("HELLO 1 role=player\n")
    chooser = server.connect(greeting + "LEFT\n")
    player = waiting.say("HELLO 1 role=player\n")
    assert (chooser.role, server.game.preview) == ("chooser", ("O",))
    chooser.say("ONE\n")
    assert player.say("DROP\n").last("NEXT") == {"shapes": ""}
    assert player.say("RESTART\n").last("NEXT") == {"shapes": ""}
    chooser.vanish()
    assert player.last("NEXT") == {"shapes": "O"}


@pytest.mark.parametrize(("dialect", "hints"), [(Dialect(), 1), (GREETS, 1), (TEXT, 0)])
def test_a_chooser_that_picks_blind_gets_one_hint_in_the_log(dialect, hints, caplog):
    caplog.set_level(logging.INFO)
    server = FakeServer(dialect=dialect)
    server.hello("player")
    server.connect("I AM chooser\nONE\nTWO\n")
    assert caplog.text.count("--dialect text") == hints


def test_a_greeting_seats_whatever_the_order():
    server = FakeServer(dialect=GREETS)
    wishes = ["spectator", "chooser", "player", "player"]
    assert [server.connect(f"I AM {wish}\n").heard("seat") for wish in wishes] == [
        *(["seat spectator"], ["seat chooser"], ["seat player"], ["seat spectator"])
    ]


def test_a_greeting_displaces_a_silent_holder_and_is_not_displaced():
    server = FakeServer(dialect=GREETS)
    server.hello("player").vanish()
    (silent,) = server.silent(1)
    assert (server.connect("I AM player\n").role, silent.role) == ("player", "chooser")
    assert server.hello("player", token="token1").refusal().startswith("ERROR seat-taken")


def test_a_late_greeting_moves_a_client_that_was_seated_by_order():
    server = FakeServer(dialect=GREETS)
    (late,) = server.silent(1)
    assert late.say("I AM chooser\n").heard("seat") == ["seat player", "seat chooser"]
    assert server.phase == ("waiting", None)


def test_a_greeting_without_a_role_seats_by_order_at_once():
    server = FakeServer(dialect=Dialect(greeting="HI"))
    assert [server.connect("HI\n").role for _ in range(3)] == ["player", "chooser", "spectator"]


class Link:
    def __init__(self):
        self.writes = []
        self.send = self.writes.append


def buffer_of(count):
    buffer, links = SpectatorBuffer(), [Link() for _ in range(count)]
    for link in links:
        buffer.add(link)
    return buffer, links


def test_spectators_are_served_a_few_at_a_time_and_the_late_ones_in_one_write():
    buffer, links = buffer_of(3)
    buffer.post(b"a")
    assert buffer.serve(2)
    assert [link.writes for link in links] == [[b"a"], [b"a"], []]
    buffer.post(b"b")
    assert (buffer.serve(2), buffer.is_behind) == (False, True)
    assert (buffer.serve(3), buffer.is_behind) == (False, False)
    assert [link.writes for link in links] == [[b"a", b"b"], [b"a", b"b"], [b"ab"]]


@pytest.mark.slow
@given(st.lists(st.tuples(st.sampled_from(["add", "remove", "post", "serve"]), st.integers(0, 3))))
def test_each_gets_exactly_what_was_posted_while_it_was_there(steps):
    buffer, links = buffer_of(4)
    present, expected = set(links), dict.fromkeys(links, b"")
    for number, (step, index) in enumerate(steps):
        link = links[index]
        if step == "add" and link not in present:
            buffer.add(link)
            present.add(link)
        elif step == "remove":
            buffer.remove(link)
            present.discard(link)
        elif step == "post":
            buffer.post(data := b"%d," % number)
            expected |= {link: expected[link] + data for link in present}
        elif step == "serve":
            buffer.serve(index)
    while buffer.is_behind:
        buffer.serve(1)
    assert {link: b"".join(link.writes) for link in links} == expected
