"""What each person is told of a match, from a real room's messages."""

import pytest

from tests.support.matches import TOP_OUT, Picture, match_server
from tetris_suite.screens.actions import KeyAction, actions_in
from tetris_suite.screens.match_scene import MatchScenes
from tetris_suite.screens.seat_scenes import SeatScenes
from tetris_suite.screens.stats import ordinal
from tetris_suite.screens.wording import Wording

NAMES = ("ann", "bob", "cat", "dan", "eve", "fay", "gus", "hal")


class Person:
    def __init__(self, server, role, **hello):
        self.client = server.hello(role, **hello)
        self.say = self.client.say
        self.match = MatchScenes()
        self._server = server
        self._picture = Picture(self.client)
        self._scenes = SeatScenes(Wording({action: (action,) for action in KeyAction}))

    @property
    def view(self):
        self._server.wait(0.1)  # The other boards come a little late.
        return self._picture.view

    @property
    def actions(self):
        return actions_in(self.view, chooses=False)

    def scene(self, now=0):
        scene = self._scenes.scene(self.view, None, self.actions, now, is_alone=True)
        return self.match.apply(scene, {}, now)

    def boards(self):
        scene = self.scene()
        return {board.label: board for board in (scene, *scene.others)}

    def marks(self):
        """Return the notice and the place of each board that has either."""
        marks = {}
        for name, board in self.boards().items():
            title = board.board_notice.title if board.board_notice else ""
            if title or board.place:
                marks[name] = f"{title} {board.place}".strip()
        return marks


def match_of(boards, **settings):
    """Return the server, a spectator, and then the players."""
    server = match_server(boards=boards, **settings)
    players = [Person(server, "player", name=name) for name in NAMES[:boards]]
    return server, Person(server, "spectator"), *players


@pytest.mark.parametrize("boards", [3, 8])
def test_a_knock_out_belongs_to_its_board_and_a_pause_to_the_room(boards):
    _, spectator, ann, bob, *_ = match_of(boards)
    ann.say(TOP_OUT)
    for person in (spectator, ann, bob):
        assert person.scene().notice is None
        assert person.marks() == {"ann": f"KNOCKED OUT {ordinal(boards)}"}
    assert (spectator.scene().label, ann.scene().label) == ("bob", "ann")
    bob.say("PAUSE\n")
    for person in (spectator, ann, bob):
        assert person.scene().notice.lines[0] == "bob paused."


def test_a_player_who_is_out_watches_another_board_until_the_next_round():
    _, _, ann, bob, _ = match_of(3, first_to=2)
    ann.say(TOP_OUT)
    assert ann.actions & {"board", "left", "pause"} == {"board"}
    ann.match.step(ann.view, -1)
    assert ann.scene().label == "cat"
    bob.say(TOP_OUT)
    assert (ann.scene().label, "board" in ann.actions) == ("ann", False)


def test_a_rival_who_goes_out_or_leaves_is_named_for_a_while():
    server, _, ann, bob, cat, dan, _ = match_of(5)
    assert ann.scene(now=0).notes == ()
    bob.say(TOP_OUT)
    server.wait(1)
    cat.say("BYE\n")
    assert ann.scene(now=1).notes == ("bob is out", "cat has left")
    assert ann.scene(now=ann.match.deadline).notes == ()
    dan.client.vanish()
    assert ann.marks() == {"bob": "KNOCKED OUT 5th", "cat": "LEFT 4th", "dan": "AWAY"}


def test_places_are_shown_between_rounds_and_in_the_result():
    server, spectator, ann, bob, _ = match_of(3, first_to=2, countdown=3)
    for _ in range(2):
        server.wait(3)
        bob.say(TOP_OUT)
        server.wait(1)
        ann.say(TOP_OUT)
        assert spectator.marks() == {"ann": "2nd", "bob": "3rd", "cat": "1st"}
        assert ann.scene().notice.lines[-1].startswith("You came 2nd")
    assert [row[0] for row in ann.scene().notice.table[1:]] == ["1. cat", "2. ann", "3. bob"]


@pytest.mark.parametrize("duel", ["turns", "live"])
def test_a_forfeited_duel_says_why(duel):
    _, spectator, ann, bob = match_of(2, duel=duel, first_to=1)
    ann.say("DROP\nBYE\n")
    for person in (spectator, bob):
        lines = person.scene().notice.lines
        assert lines == ("bob won the match by forfeit.", "ann left the match.")


@pytest.mark.parametrize("mode", ["sprint", "ultra", "dig"])
def test_a_race_that_its_figure_did_not_decide_says_why(mode):
    _, _, ann, bob = match_of(2, mode=mode, first_to=1, height=20)
    bob.say("DROP\n" * 12)
    assert ann.scene().notice.lines == ("ann won the match 1-0.", "bob topped out.")


def test_a_spectator_sees_the_offer_at_each_board_that_has_a_chooser():
    server, spectator, *_ = match_of(3)
    for board, word in ((1, "ONE\n"), (3, "TWO\n")):
        server.hello("chooser", board=board).say(word)
    boards = spectator.boards()
    picks = {name: board.view.offer.pick for name, board in boards.items() if board.pick_keys}
    assert picks == {"ann": 1, "cat": 2}


def test_whoever_stayed_is_asked_whether_to_play_the_newcomer():
    server, spectator, ann, bob = match_of(2, first_to=1)
    bob.say(TOP_OUT + "BYE\n")
    cat = Person(server, "player", name="cat")
    assert ann.scene().notice.lines == ("Play a match with cat?",)
    for person in (spectator, cat):
        assert person.scene().page.title == "Waiting for ann to be ready"


def test_ordinals():
    numbers = (1, 2, 3, 8, 11, 21, 112)
    assert " ".join(map(ordinal, numbers)) == "1st 2nd 3rd 8th 11th 21st 112th"


def test_someone_who_waits_for_a_rematch_is_told_that_the_rival_has_left():
    server, _, ann, bob = match_of(2, first_to=1)
    bob.say(TOP_OUT)
    ann.say("RESTART\n")
    assert "Waiting for bob." in ann.scene().notice.lines
    bob.say("BYE\n")
    assert ann.scene().page.lines[-1] == "A player has left."
    Person(server, "player", name="cat")
    assert ann.scene().page is None
