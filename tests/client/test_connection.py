import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.connections import connection_after, view_after
from tests.support.pictures import names
from tests.support.streams import cut, cuts, one_by_one, streams_of
from tetris_suite.client import ClientError, ConnectionLostError, RefusedError
from tetris_suite.client.connection import ClientCore
from tetris_suite.core.protocol import messages as m
from tetris_suite.core.protocol.dialect import TEXT_LINES, Dialect

MARKER = b"C10 A10 F10 E10 \n"


PIECE = b"E20#F20#E19#F19#"


WELCOME = MARKER + b"J01+\nWELCOME 1 role=player width=6 height=8 room=den token=t\n"


STATE = (
    b"C08#D08#C07#D07#A01$\nPIECE n=2 shape=O cells=C08,D08,C07,D07\nNEXT shapes=J\n"
    b"OFFER id=2 shapes=J,S,T\nSTATUS phase=playing score=8 pieces=1\n"
)


def sent(connection, words="", now=0, **numbers):
    for word in words.split():
        connection.send(m.Command(word, **numbers), now)
    data = bytes(connection.outgoing)
    connection.outgoing.clear()
    return data


def sent_in_turn(connection, words):
    """Each write, up to the last word that was waiting for its turn."""
    writes = [sent(connection, words)]
    while connection.deadline:
        connection.wake(connection.deadline)
        writes.append(sent(connection))
    return writes


@pytest.mark.parametrize("ending", [b"\n", b"\r\n"])
def test_it_answers_in_the_engines_line_ending(ending):
    connection = connection_after(PIECE + ending)
    assert sent(connection) == b""
    assert sent(connection, "LEFT DOWN") == b"LEFT" + ending + b"DOWN" + ending


def test_records_that_get_no_line_ending_get_none_back():
    connection = connection_after()
    connection.receive(PIECE[:8], 10)
    connection.receive(PIECE[8:], 10.3)
    assert (connection.deadline, connection.view.link) == (10.4, "connecting")
    connection.wake(10.4)
    assert names(connection.view.cells) == "E19 E20 F19 F20"
    assert sent_in_turn(connection, "LEFT DOWN") == [b"LEFT", b"DOWN"]


def test_words_with_no_line_ending_go_one_at_a_time():
    connection = connection_after(PIECE, dialect=Dialect("none"))
    writes = [sent(connection, "LEFT DOWN ROTATE", now=5)]
    while connection.deadline:
        connection.wake(last := connection.deadline)
        writes.append(sent(connection))
    assert (writes, last) == ([b"LEFT", b"DOWN", b"ROTATE"], pytest.approx(5.02))


def test_a_stripped_blank_needs_no_line_ending_to_erase():
    connection = connection_after(PIECE, b"D20#D19#F20 F19", dialect=Dialect("none"))
    assert names(connection.view.cells) == "D19 D20 E19 E20"
    connection.receive(b"D20 E20 D18#E18", 0)
    connection.receive(b"#", 0)
    assert names(connection.view.cells) == "D18 D19 E18 E19"


def test_a_line_ending_in_a_later_write_is_waited_for():
    connection = connection_after(PIECE, b"\r", b"\n")
    assert (connection.deadline, sent(connection, "LEFT")) == (None, b"LEFT\r\n")


def test_before_the_engine_speaks_only_one_bare_word_goes():
    connection = connection_after()
    assert sent(connection, "LEFT DOWN") == b"LEFT"
    connection.receive(b"hi\r\n", 0)
    assert sent(connection) == b"\r\nDOWN\r\n"


def test_a_dialects_line_ending_holds_whatever_comes():
    connection = connection_after(b"hi\n", PIECE, dialect=Dialect("none"))
    assert sent_in_turn(connection, "LEFT DOWN") == [b"LEFT", b"DOWN"]
    assert len(connection.view.cells) == 4


def test_words_can_be_ended_for_an_engine_that_ends_no_diff():
    connection = connection_after(PIECE, dialect=Dialect("lf"))
    connection.wake(1)
    assert sent(connection, "LEFT DOWN") == b"LEFT\nDOWN\n"
    assert len(connection.view.cells) == 4


@pytest.mark.parametrize(("eol", "ending"), [(None, b"\n"), ("crlf", b"\r\n"), ("none", b"")])
def test_a_greeting_goes_at_once(eol, ending):
    dialect = Dialect(eol, greeting="I AM {role}", roles={"spectator": "viewer"})
    assert sent(connection_after(role="spectator", dialect=dialect)) == b"I AM viewer" + ending


@pytest.mark.parametrize(
    ("role", "data"), [("player", b"LEFT\n"), ("chooser", b"ONE\n"), ("spectator", b"")]
)
def test_a_quiz_engine_gets_only_the_quizs_words_for_the_role(role, data):
    connection = connection_after(PIECE + b"\n", role=role)
    connection.ping(0)
    assert sent(connection, "DROP CCW HOLD LEFT PAUSE RESUME RESTART ONE ROOMS BYE") == data


def test_on_a_quiz_engine_the_client_itself_checks_the_numbers():
    player = connection_after(PIECE + b"\n")
    assert sent(player, "LEFT", n=2) + sent(player, "DOWN", n=1) == b"DOWN\n"
    chooser = connection_after(b"choices # + $\nchoices + $ #\n", role="chooser")
    assert sent(chooser, "ONE", offer=1) + sent(chooser, "TWO", offer=2) == b"TWO\n"
    assert chooser.view.offer == m.Offer(2, ("I", "T", "O"), 2)


def test_hello_answers_the_marker_and_nothing_else():
    assert sent(connection_after(*one_by_one(MARKER))) == b"HELLO 1 role=player\n"
    assert sent(connection_after(b"C10 A10 F10 E11 \n", MARKER)) == b""


def test_hello_starts_a_fresh_line_and_no_key_is_lost():
    connection = connection_after()
    assert sent(connection, "LEFT DOWN") == b"LEFT"
    connection.receive(MARKER, 0)
    assert sent(connection, "DROP", n=1) == b"\nHELLO 1 role=player\nDOWN\nDROP n=1\n"


def test_the_state_after_welcome_is_shown_only_when_it_is_whole():
    connection = connection_after(WELCOME, STATE[:-1])
    assert connection.view.link == "connecting"
    connection.receive(b"\n", 0)
    view = connection.view
    assert (view.link, view.extended, view.room) == ("connected", True, "den")
    assert (view.width, view.height, view.board, view.next) == (6, 8, {(0, 0): "T"}, ("J",))
    assert (view.piece.n, names(view.shadow), view.status.score) == (2, "C01 C02 D01 D02", 8)


def test_a_cell_outside_the_grid_is_ignored():
    assert view_after(WELCOME, STATE, b"G01#A09#A00#\n").board == {(0, 0): "T"}


def test_the_end_of_a_game_and_the_start_of_the_next_clear_what_was_theirs():
    connection = connection_after(
        WELCOME, STATE, b"CLEAR n=2 rows=1\nPIECE n=2\nSTATUS phase=over\n"
    )
    connection.receive(b"RANK place=1 of=2 best=8\n", 0)
    view = connection.view
    assert (view.piece, view.offer, len(view.board), view.rank.place) == (None, None, 5, 1)
    connection.receive(b"STATUS phase=playing pieces=0\n", 0)
    assert (connection.view.rank, connection.view.clear) == (None, None)


def test_an_error_before_welcome_is_a_refusal_and_after_it_a_message():
    with pytest.raises(RefusedError, match=r"Taken\.") as refusal:
        connection_after(MARKER, b"ERROR seat-taken Taken.\n")
    assert refusal.value.code == "seat-taken"
    assert view_after(WELCOME, STATE, b"ERROR wrong-seat Not you.\n").messages == ("Not you.",)


def test_an_endless_line_is_no_engine():
    with pytest.raises(ConnectionLostError, match="no Tetris engine"):
        connection_after(b"x" * 20_000)


@pytest.mark.slow
@given(
    st.sampled_from([b"", WELCOME + STATE]),
    streams_of(
        *(PIECE, b"\n", b"\n", b"A00#", b"Z99?", b"A01+B01+C01+D01+", b"E20 F20 ", b"E18#F18#"),
        *(b"A01 ", b"\nnext ", b"\nchoices # ", b"@ ", b"?", b"\nseat chooser\n", b"\ngame over\n"),
        *(b"\nPIECE n=1 shape=O", b" cells=A00", b",Z999", b"\nOFFER id=1 shapes=O", b"\nSTATUS"),
    ),
    cuts,
    st.sampled_from([Dialect(), Dialect("none", 2), Dialect(lines=TEXT_LINES)]),
)
def test_any_bytes_give_a_view_that_can_be_drawn(opening, data, places, dialect):
    with contextlib.suppress(ClientError):
        view = view_after(opening, *cut(data, places), dialect=dialect)
        assert all(0 <= x < view.width and 0 <= y < view.height for x, y in view.board)
        assert set(view.board.values()) <= set("OSZLJIT") == set(view.glyphs)
        assert len(view.shadow) == len(view.cells)
        assert all(message.isprintable() for message in view.messages)


def test_a_piece_that_was_held_stays_through_a_pause_at_the_very_start():
    connection = connection_after(WELCOME, STATE, b"HELD shape=T ready=0\n")
    connection.receive(b"STATUS phase=waiting wait=resume time=0\n", 0)
    assert connection.view.held.shape == "T"
    connection.receive(b"STATUS phase=waiting wait=countdown time=0\n", 0)
    assert connection.view.held is None


# Whatever an engine sends, a client ends with one line that names the cause, or plays on.


WELCOMED = MARKER + b"WELCOME 1 role=player\n"


JOINED = WELCOMED + b"STATUS phase=playing\n"


def keep_sending(connection, line, seconds):
    for tenth in range(seconds * 10):
        connection.receive(line, tenth / 10)
        connection.wake(tenth / 10)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (MARKER + b"WELCOME 1 role=player width=30\n", "Its WELCOME has .*width"),
        (MARKER + b"WELCOME 1 role=referee\n", "Its WELCOME has .*role"),
        (MARKER + b"WELCOME role=player\n", "Its WELCOME has .*version"),
        (JOINED + b"x" * 17_000 + b"\n", "a line of more than 16384 bytes"),
        (WELCOMED + b"x" * 17_000, "a line of more than 16384 bytes"),
    ],
    ids=range(5),
)
def test_a_line_that_cannot_be_used_is_named_at_once(data, cause):
    with pytest.raises(ConnectionLostError, match=cause):
        connection_after(data)


@pytest.mark.parametrize(("start", "missing"), [(MARKER, "WELCOME"), (WELCOMED, "STATUS")])
def test_an_engine_that_keeps_sending_but_never_finishes_the_join(start, missing):
    with pytest.raises(ConnectionLostError, match=f"It sent no {missing}.* in 15 s"):
        keep_sending(connection_after(start), b"A01#\n", 16)


def test_an_engine_that_never_reads_is_given_up():
    connection = connection_after(JOINED)
    connection.outgoing += bytes(5 * 2**20)
    with pytest.raises(ConnectionLostError, match="stopped reading"):
        connection.send(m.Command("LEFT"), 0)


def test_lists_from_an_engine_are_bounded():
    cells = b",".join([b"A01"] * 3000)
    shapes = b",".join([b"O"] * 3000)
    view = connection_after(
        JOINED, b"NEXT shapes=%b\nPIECE n=1 shape=O cells=%b\n" % (shapes, cells)
    ).view
    assert (len(view.next), view.piece) == (32, None)


def test_a_stall_shows_within_two_seconds_and_ends_with_the_next_byte():
    connection = ClientCore("host:7023", m.Hello("player", pause_after=1.8), Dialect(), True, 0)
    connection.receive(JOINED, 0)
    while not connection.view.stalled:
        connection.wake(now := connection.deadline)
    assert 1 < now < 2
    connection.receive(b"PONG 1\n", now)
    assert not connection.view.stalled
