import sys

import pytest

from tests.interop.check.checking import command, toy_engine
from tests.support.processes import ROOT
from tetris_suite.core.protocol.dialect import Dialect
from tetris_suite.interop.matrix.pair import judge_pair, play_once
from tetris_suite.interop.matrix.running_pair import Program

pytestmark = pytest.mark.slow

PATIENT = 10
HASTY = 0.25  # For pairs that can never work, so that no wait is too short.


def engine(variants="", **dialect):
    return Program(toy_engine(variants, period=0.2), ROOT, Dialect(**dialect))


def client(variants="", **dialect):
    module = "tests.interop.matrix.odd_clients"
    words = [sys.executable, "-S", "-m", module, "{host}", "{port}", *variants.split()]
    return Program(command(*words), ROOT, Dialect(**dialect))


def test_an_unusual_screen_and_a_piece_by_the_wall_are_direct():
    found = judge_pair(engine("SpawnsAtWall LinePerRecord"), client("HalfBlocks"))
    assert found == ("direct", "The keys moved the piece, and the client showed it.", None)


def test_an_engine_that_waits_for_a_chooser_gets_one_that_greets_it():
    waiting = engine("Greeted WaitsForBothSeats", greeting="I AM {role}")
    found = judge_pair(waiting, client("Greets"))
    assert found.verdict == "direct"
    assert found.detail.endswith("A second client had joined as the chooser.")


def test_a_client_has_to_draw_the_bottom_row():
    found = play_once(
        engine(), client("BottomRow2", bottom_row=2), with_proxy=False, patience=PATIENT
    )
    assert not found.works
    assert found.detail.startswith("The engine's bottom row is 01")


def test_gravity_is_not_taken_for_a_key():
    found = play_once(engine("Deaf"), client(), with_proxy=False, patience=HASTY)
    assert not found.works
    assert found.detail.startswith("The key Z did not move the piece one column left.")
    assert r'client    sent     "LEFT\n"' in found.detail


def test_a_screen_that_changes_need_not_show_the_board():
    found = play_once(engine(), client("ShowsOnlyItsLastKey"), with_proxy=False, patience=2 * HASTY)
    assert not found.works
    assert "the client's screen did not show the moves" in found.detail


@pytest.mark.parametrize(
    ("variant", "cause"),
    [("Floods", "Over 1 MiB passed"), ("KeepsConnecting", "The client opened over 20 connections")],
)
def test_a_flood_is_ended_and_named(variant, cause):
    found = play_once(engine(), client(variant), with_proxy=False, patience=PATIENT)
    assert not found.works
    assert found.detail.startswith(cause)


def test_a_client_that_cannot_start_is_not_tried_through_the_proxy():
    crash = Program("sh -c 'echo no module >&2; exit 3' {port}", ROOT, Dialect())
    assert judge_pair(engine(), crash).detail.startswith(
        "The client did not connect. The client exited with status 3. Its last output:\n  no module"
    )
