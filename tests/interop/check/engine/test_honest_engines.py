import pytest

from tests.interop.check.engine.honest_engines import VARIANTS
from tests.interop.check.engine.simulation import SimulatedEngine, check, example, ours, toy
from tetris_suite.core.protocol.dialect import Dialect
from tetris_suite.interop.check.engine.dialect_inference import learnt_dialect, unexplained_lines
from tetris_suite.interop.check.engine.geometry import left
from tetris_suite.interop.check.engine.handshake import Handshake
from tetris_suite.interop.check.engine.target import GameLinks
from tetris_suite.interop.matrix.rubric import is_extra

EXTENDED = ("ext-", "versus-")
# What the quiz protocol does not carry.
UNSEEN = (
    *EXTENDED,
    "chooser-picks",
    "chooser-fallback",
    "only-chooser",
    "preview",
    "lines",
    "level",
    "score",
)
# These come after the word at which an engine may hang up.
AFTER_HANGING_UP = ("spectator-leaves", "chooser-leaves", "unknown-word", "lower-case", "joined-")
# These may need a second game, which only an engine that we start is sure to give.
AT_THE_TOP = ("cement-ledge", "rotate-at-stack", "game-", "top-row")
# Each mixture, and cases that must call it a dialect.
STARTED = {
    "NoLineEnding HangsUp WritePerRecord AnyOrder SpawnsAtWall LocksAtNextTick": {
        "cement-period",
        "line-ending",
        "unknown-word",
    },
    "Dotted WaitsForBothSeats SpawnsAbove CornerPivot OnlyWordsEnd EndsWithoutChooser": {
        "speaks",
        "record-form",
        "line-ending",
        "chooser-leaves",
    },
}
LISTENING = {
    "Stripped Spaced AnyOrder Large TwoClientsOnly NeverFreesSeats HangsUp FreshPieceCannotTurn": {
        "spectator-sees",
        "record-form",
        "record-order",
        "grid-size",
    },
    "ExitsAtGameOver SeatsByFirstWord RepeatedOffers LastPickWins LinearScore": {
        "score",
        "text-lines",
    },
}
FOREIGN = "Crlf BottomRow2 OtherGlyphs Greeted Chatty Talkative PickAfterNext LingeringRows"


def test_every_variant_is_in_a_mixture():
    alone = "HaltsInMidTurn Small SaysLittle RestartsByItself"
    alone += " HaltsInMidFall HaltsInFirstDiffs LinePerRecord WholeBoards WholeBoardFirst"
    alone += " LogsUnknownWords"
    assert {*" ".join([*STARTED, *LISTENING, FOREIGN, alone]).split()} == VARIANTS.keys()


@pytest.mark.slow
@pytest.mark.parametrize("variants", STARTED)
def test_an_honest_engine_that_we_start_never_fails(variants):
    results = check(toy(variants))
    results.assert_judged_all_but(*UNSEEN)
    assert results.having("dialect") >= STARTED[variants], results.text


@pytest.mark.slow
@pytest.mark.parametrize("variants", LISTENING)
def test_an_honest_engine_at_an_address_never_fails(variants):
    results = check(toy(variants), is_spawned=False)
    unseen = EXTENDED if "SeatsByFirstWord" in variants else UNSEEN + AFTER_HANGING_UP
    results.assert_judged_all_but(*unseen, *AT_THE_TOP)
    assert results.having("dialect") >= LISTENING[variants], results.text


@pytest.mark.slow
def test_whole_boards_are_a_dialect():
    only = "move,chooser-sees,row-clear,game-over,record,minimal-diffs"
    results = check(toy("WholeBoards Dotted SpawnsAbove"), only=only)
    results.assert_judged_all_but()
    assert results.having("dialect") >= {"record-form", "minimal-diffs"}, results.text


@pytest.mark.slow
def test_half_a_diff_is_not_taken_for_a_piece_in_the_wall():
    check(toy("HaltsInMidTurn"), only="rotate-at-wall").assert_judged_all_but()


@pytest.mark.slow
def test_half_a_diff_is_not_taken_for_another_shape():
    check(toy("HaltsInMidFall"), only="stacking,one-form").assert_judged_all_but()


def test_half_a_diff_is_not_taken_for_a_word_being_obeyed():
    links = GameLinks(SimulatedEngine(toy("HaltsInFirstDiffs SpawnsAtWall")))
    player = links.connect("player")
    assert Handshake(links, player).obeys("lf")
    assert left(player.stream.cells) == 1


@pytest.mark.slow
def test_a_line_is_not_held_against_another_piece():
    check(toy("SaysLittle"), only="chooser-picks,preview,score").assert_judged_all_but()


@pytest.mark.slow
def test_a_new_game_is_not_judged_by_the_last_ones_score():
    results = check(toy("RestartsByItself"), only="score", is_spawned=False)
    assert results.having("pass") == {"score"}, results.text


def test_a_whole_first_board_is_not_called_unchanged_cells():
    results = check(toy("WholeBoardFirst"), only="floor,chooser-sees,minimal-diffs")
    assert results.cases["minimal-diffs"]["verdict"] == "pass", results.text


@pytest.mark.slow
def test_an_error_that_is_only_logged_is_no_crash():
    check(toy("LogsUnknownWords"), only="unknown-word,game-over").assert_judged_all_but()


def test_a_small_grid_is_a_dialect():
    results = check(toy("Small"), only="right-wall,row-clear,grid-size")
    results.assert_judged_all_but()
    assert (
        results.cases["grid-size"]["detail"]
        == "It is 7 wide and used 16 rows, which is right if that was asked for."
    )


@pytest.mark.slow
def test_a_dialect_is_learnt_from_its_greeting_alone():
    given = Dialect(eol="crlf", greeting="I AM {role}")
    results = check(toy(FOREIGN), dialect=given)
    results.assert_judged_all_but(*EXTENDED)
    assert results.having("dialect") >= {"obeys", "floor", "glyphs", "chooser-picks"}, results.text
    learnt = learnt_dialect(results.findings, given)
    assert unexplained_lines(results.findings, learnt) == ["Well done \x1b[1m, 0 so far"]
    assert learnt == Dialect(
        eol="crlf",
        bottom_row=2,
        greeting="I AM {role}",
        roles={"spectator": "viewer"},
        glyphs={"S": "%", "Z": "@", "L": "&", "J": "$", "T": "*"},
        lines={
            "welcome": "You are the {role}",
            "next": "NEXT {shape}",
            "score": "Score: {score} Level: {level} Lines: {rows}",
            "offer": "CHOICES {one} {two} {three}",
            "over": "GAME OVER",
        },
    )


@pytest.mark.slow
def test_our_engine_passes():
    results = check(ours())
    results.assert_judged_all_but()
    assert results.having("dialect") == {"gravity-period"}, results.text
    assert set(results.rules.values()) == {"held"}


@pytest.mark.slow
def test_our_modern_rules_pass():
    engine = ours(rules="modern", gravity=1, level=7, lock_delay=0.15, dialect=Dialect(eol="none"))
    results = check(engine, is_spawned=False)
    results.assert_judged_all_but(
        "speed-up", "lines", "level", "score", "top-row", "versus-garbage"
    )


def test_a_piece_that_is_gone_at_once_is_no_fault():
    results = check(ours(gravity=0.001), only="speaks,ext-piece,ext-ccw", is_spawned=False)
    assert results.having("pass") == {"speaks"}, results.text
    for case in ("ext-piece", "ext-ccw"):
        assert results.cases[case]["verdict"] == "skip"
        assert results.cases[case]["detail"].startswith("Its pieces fall too fast")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "skips"), [("engine.py", UNSEEN), ("extended_engine.py", ["versus-", "ext-flip"])]
)
def test_the_example_engines_pass(name, skips):
    results = check(example(name))
    results.assert_judged_all_but(*skips)
    assert results.having("dialect") == {"gravity-period"}, results.text
    not_offered = {name for name, case in results.cases.items() if not case["offered"]}
    assert not_offered == results.having("skip")
    if name == "engine.py":  # A grade has to know which cases a plain engine may leave out.
        assert not_offered == set(filter(is_extra, results.cases))
