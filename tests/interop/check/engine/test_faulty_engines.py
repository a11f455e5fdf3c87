import re

import pytest

from tests.interop.check.engine.faulty_engines import FAULTS
from tests.interop.check.engine.simulation import check, example, ours, toy
from tetris_suite.core.game import game
from tetris_suite.core.rules import rotation
from tetris_suite.interop.check.engine.cases import LONG

NEED_MANY_PIECES = {case.id for case in LONG} | {"game-goes-on", "top-row", "only-chooser-picks"}
# The case that has to find it, and one change to examples/extended_engine.py.
EXTENDED_FAULTS = {
    "ext-piece": {"PIECE n={game.number}": "PIECE n={game.locked}"},
    "ext-ccw": {'"CCW": -1': '"CCW": 1'},
    "ext-pick": {"self.picked or self.fallback\n": "self.fallback\n"},
    "ext-status": {"round(game.period * 1000)": "round(game.first_period * 1000)"},
    "ext-clear": {"points={points}": "points={self.score}"},
    "ext-order": {"client.send(*lines)": "client.send(*reversed(lines))"},
    "ext-pause": {
        'if self.phase == "playing":': 'if self.phase[0] == "p":',
        'is_playing = self.phase == "playing"': 'is_playing = self.phase[0] == "p"',
    },
    "ext-roles": {'"spectator": []': '"spectator": ["PAUSE"]'},
    "ext-seats": {'sum(client.role == "spectator"': 'sum(client.role != "player"'},
    "ext-over": {"self.ending or reason": 'self.ending or "quit"'},
    "ext-waiting": {"if not self.game.number:": "if False:"},
    "ext-bot-restart": {'"RESTART" and self.bot_has_lost': '"RESTART" and False'},
    "ext-drop": {"spawn_at = self.clock + self.period": "spawn_at = self.clock"},
    "ext-token": {"if client in self.clients:": "if False:"},
    "preview": {"return self.game.fallback": "return self.game.shape"},
    "score": {"len(full) ** 2": "len(full)"},
}


def assert_caught(engine, case):
    results = check(engine, only=case)
    assert results.having("fail") == {case}, results.text
    return results.cases[case]["detail"]


def marked(name):
    is_slow = FAULTS[name].caught_by in NEED_MANY_PIECES
    return pytest.param(name, marks=[pytest.mark.slow] if is_slow else [])


@pytest.mark.parametrize("name", [marked(name) for name in FAULTS])
def test_each_fault_is_caught_by_its_case(name):
    assert_caught(toy(name), FAULTS[name].caught_by)


@pytest.mark.slow
@pytest.mark.parametrize("case", EXTENDED_FAULTS)
def test_each_fault_of_an_extended_engine_is_caught_by_its_case(case):
    assert_caught(example("extended_engine.py", EXTENDED_FAULTS[case]), case)


@pytest.mark.slow
def test_a_wrong_attack_in_our_own_engine_is_caught(monkeypatch):
    rows_sent = {0: 0, 1: 0, 2: 2, 3: 3, 4: 5}
    monkeypatch.setattr(game, "attack_of", lambda lines, _: rows_sent[lines])
    assert "gave no ATTACK" in assert_caught(ours(), "versus-garbage")


def test_a_flip_that_does_nothing_in_our_own_engine_is_caught(monkeypatch):
    monkeypatch.setitem(rotation.TURNS, "FLIP", 0)
    assert "180 degrees" in assert_caught(ours(), "ext-flip")


def test_an_ignored_pick_is_shown_with_its_offer_its_word_and_the_piece():
    detail = assert_caught(toy("IgnoresPicks"), "chooser-picks")
    said = (
        r"The offer was (\S) (\S) (\S), and the chooser sent (\w+), but the .* was (\S), the \w\."
    )
    *offer, word, came = re.match(said, detail).groups()
    assert offer[["ONE", "TWO", "THREE"].index(word)] != came


def test_a_failure_shows_the_rule_the_bytes_and_both_boards():
    detail = assert_caught(toy("Mirrored", period=1), "move-left")
    rule = "Rule: The player can move the dropping block one space to the left."
    assert detail.splitlines()[1] == rule
    lines = [line.split() for line in detail.splitlines()]
    assert ["player", "sent", r'"LEFT\n"'] in [line[2:] for line in lines]
    assert ["player", "received"] in [line[2:4] for line in lines]
    expected, actual = lines[lines.index(["expected", "actual"]) + 1]
    assert actual[3:-1] == ".." + expected[3:-3]


@pytest.mark.slow
def test_one_fault_fails_one_case_and_skips_what_rests_on_it():
    results = check(toy("DownDrops"), only="move-left,move-down,floor,shapes")
    assert results.having("fail") == {"move-down"}, results.text
    assert results.cases["floor"]["detail"] == "It cannot be judged while move-down fails."
    assert {results.cases[case]["cause"] for case in ("floor", "shapes")} == {"move-down"}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "only"),
    [
        ("Mirrored", "move"),
        ("WordPerRead", "joined,split-word,lower-case"),
        ("AnyoneSteers", "spectator-steers,chooser-steers,only-chooser-picks"),
        ("ExitsAtUnknownWord", "spectator-steers,player-picks,unknown-word,lower-case"),
        ("NeverTurns", "spectator-sees,chooser-words,rotate"),
        ("NeverEnds", "top-row,game-over"),
        ("FilledCellsOnly", "erases,obeys,floor,minimal-diffs"),
    ],
)
def test_a_slip_with_several_symptoms_is_one_fault(name, only):
    results = check(toy(name), only=only)
    cause = FAULTS[name].caught_by
    assert results.having("fail") == {cause}, results.text
    assert {results.cases[case]["cause"] for case in results.having("skip")} <= {cause}
    assert not results.having("dialect"), results.text


@pytest.mark.slow
def test_slips_that_have_nothing_in_common_are_a_fault_each():
    only = "right-wall,split-word,late-join,row-drop,chooser-steers"
    slips = "NoRightWall LosesSplitWords NoStateForLateJoiners RowsDoNotDrop ChooserSteers"
    assert check(toy(slips), only=only).having("fail") == set(only.split(","))


def test_a_fault_that_blocks_the_cases_asked_for_is_reported_too():
    results = check(toy("Deaf"), only="floor")
    assert results.having("fail") == {"obeys"}, results.text
    assert results.cases["floor"]["cause"] == "obeys"


def test_an_engine_that_is_too_fast_to_play_does_not_pass():
    assert "too fast" in assert_caught(toy(period=0.002), "gravity")


def test_an_engine_at_an_address_may_not_stop_at_an_unknown_word():
    results = check(toy("CrashesAtUnknownWord"), only="unknown-word", is_spawned=False)
    assert results.having("fail") == {"unknown-word"}, results.text
