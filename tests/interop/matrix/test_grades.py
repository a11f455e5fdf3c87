import pytest

from tests.interop.matrix.classes import OURS, client, engine, graded, matrix_of
from tetris_suite.interop.matrix.results import CheckedProgram, Side

SEVEN = "top-row late-join split-word cement-period multi-clear speed-up chooser-steers"


def engine_grade(program, failing=(), **how):
    return graded(matrix_of([program], failing=failing), **how).programs[Side.ENGINE]


def milestones_of(engines=(), clients=(), **how):
    return list(graded(matrix_of(engines, clients), **how).milestones.values())


@pytest.mark.parametrize(
    ("found", "score"),
    [
        ({}, 100),
        ({"extras": True}, 100),
        ({"extras": True, "fails": "score ext-pause"}, 90),
        ({"fails": "top-row"}, 90),
        ({"fails": "stacking", "blocks": 0.4}, 90),
        ({"fails": "floor", "blocks": 0.6}, 75),
        ({"fails": "top-row late-join"}, 80),
        ({"fails": "obeys", "blocks": 0.9}, 75),
        ({"fails": "ext-welcome", "blocks": 0.9}, 75),
        ({"fails": SEVEN}, 30),
        ({"fails": f"{SEVEN} rotate floor gravity shapes"}, 0),
        ({"fails": "speaks", "blocks": 1}, 0),
        ({"skips": 0.1}, 100),
        ({"skips": 0.5}, "100 (partial)"),
        ({"skips": 1}, "not tried"),
    ],
)
def test_the_score_counts_causes(found, score):
    assert engine_grade(engine(**found)).shown == score


def test_a_blocking_fault_is_fatal_if_the_program_cannot_be_played():
    [fault] = engine_grade(engine(fails="obeys", blocks=0.9), failing=[("red", OURS)]).faults
    assert (fault.id, fault.cost_in_words) == ("obeys", "60 points (fatal)")


def test_a_roster_can_weigh_a_kind_of_fault_or_a_case():
    program = engine(extras=True, fails="top-row late-join score level")
    grade = engine_grade(program, weights={"fault": 7, "extra": 3, "top-row": 1, "score": 20})
    costs = {fault.id: fault.cost for fault in grade.faults}
    assert (grade.score, costs) == (69, {"top-row": 1, "late-join": 7, "score": 20, "level": 3})


def test_what_was_not_tried_is_told():
    grade = engine_grade(engine(fails="floor", blocks=0.1, skips=0.1))
    blocked, late = grade.notes
    assert blocked.endswith("cases, and may hide others.")
    assert late.endswith("cases could not be tried: No time was left.")


def test_a_program_that_does_not_start_is_not_tried_and_a_missing_one_has_not_failed():
    crashed = CheckedProgram("red", "./red", "it exited:\nno module\nAll of its output is in x")
    team = graded(matrix_of([crashed], failing=[("red", OURS)]))
    assert [team.score_shown(side) for side in Side] == ["not tried", "no program"]
    assert team.programs[Side.ENGINE].notes == ["The check could not finish: it exited: no module"]
    assert (list(team.faults()), set(team.milestones.values())) == ([], {"not tried"})


@pytest.mark.parametrize(
    ("limit", "scores"),
    [("quick", ["100 (partial)", 100]), ("only", ["100 (partial)", "100 (partial)"])],
)
def test_a_shortened_run_gives_no_full_grade(limit, scores):
    team = graded(matrix_of([engine()], [client()]), **{limit: True})
    assert [team.score_shown(side) for side in Side] == scores


def test_a_program_that_cannot_be_played_with_ours_pays_for_that_once():
    def costs(program, *more):
        faults = engine_grade(program, [("red", OURS), *more]).faults
        return {fault.id: fault.cost for fault in faults}

    assert costs(engine()) == {"plays": 25}
    assert costs(engine(fails="ext-welcome")) == {"ext-welcome": 5, "plays": 25}
    assert costs(engine(fails="floor shapes", blocks=0.4)) == {"floor": 25, "shapes": 10}
    assert costs(engine(), (OURS, OURS)) == {}


@pytest.mark.parametrize(
    ("found", "score"),
    [
        ({"fails": "diff-drawn"}, 40),
        ({"skips": 0.3}, 40),
        ({"skips": 0.3, "fails": "key-down"}, 30),
    ],
)
def test_a_client_that_shows_no_board_has_a_fatal_fault(found, score):
    team = graded(matrix_of(clients=[client(**found)], failing=[(OURS, "red")]))
    assert team.score_shown(Side.CLIENT) == score


def test_a_pair_that_another_team_spoilt_costs_nothing():
    clients = [client("good"), client("odd"), client("faulty", fails="key-left"), client("mute")]
    failing = [("red", "odd"), ("red", "faulty"), ("red", "mute"), (OURS, "mute")]
    team = graded(matrix_of([engine()], clients, failing))
    assert team.score_shown(Side.ENGINE) == 100
    assert [pair.client for pair in team.pairs] == [OURS, "good", "odd"]
    assert team.pairs_played == 2


@pytest.mark.parametrize(
    ("found", "progress"),
    [
        ({}, ["met", "not tried", "met"]),
        ({"extras": True}, ["met", "met", "met"]),
        ({"extras": True, "fails": "ext-pause"}, ["met", "met", "met"]),
        ({"extras": True, "fails": "score"}, ["not met", "met", "met"]),
        ({"extras": True, "fails": "chooser-picks"}, ["met", "not met", "met"]),
        ({"fails": "row-clear"}, ["not met", "not tried", "met"]),
        ({"fails": "late-join", "blocks": 0.1}, ["partly tried", "not tried", "not met"]),
    ],
)
def test_an_engines_milestones(found, progress):
    assert milestones_of([engine(**found)]) == progress


def test_a_teams_milestones_need_both_of_its_programs():
    found = milestones_of([engine()], [client(extras=True, fails="diff-split")])
    assert found == ["met", "partly tried", "not met"]
    assert milestones_of() == ["not tried"] * 3


def test_a_fault_spoils_a_milestone_if_it_costs_points():
    program = engine(extras=True, fails="score late-join")
    found = milestones_of([program], weights={"score": 5, "late-join": 0})
    assert found == ["not met", "met", "met"]
