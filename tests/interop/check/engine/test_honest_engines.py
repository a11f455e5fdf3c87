import sys
from contextlib import closing

from tests.interop.check.checking import (
    PERIOD,
    at_once,
    check,
    command,
    listening_toy,
    ours,
    toy_engine,
)
from tests.interop.check.engine.honest_engines import VARIANTS
from tests.support.processes import ROOT
from tetris_suite.cli.dialect_file import read_dialect
from tetris_suite.core.protocol.dialect import Dialect
from tetris_suite.interop.check.engine.connections import Connections
from tetris_suite.interop.check.engine.geometry import left
from tetris_suite.interop.check.engine.handshake import Handshake
from tetris_suite.interop.check.engine.target import RunningEngine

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
AFTER_HANGING_UP = ("spectator-leaves", "unknown-word", "lower-case", "joined-words")
# These may need a second game, which only an engine that we start is sure to give.
AT_THE_TOP = ("game-", "top-row")
# Each mixture, and cases that must call it a dialect.
STARTED = {
    "NoLineEnding HangsUp WordPerRead WritePerRecord AnyOrder SpawnsAtWall LocksAtNextTick": {
        "cement-period",
        "line-ending",
        "joined-lines",
        "split-word",
        "unknown-word",
    },
    "WholeBoards Dotted WaitsForBothSeats SpawnsAbove CornerPivot": {
        "speaks",
        "record-form",
        "minimal-diffs",
    },
}
LISTENING = {
    "Stripped Spaced AnyOrder Large TwoClientsOnly NeverFreesSeats HangsUp FreshPieceCannotTurn": {
        "spectator-sees",
        "record-form",
        "record-order",
        "grid-size",
    },
    "FilledCellsOnly ExitsAtGameOver Talkative RepeatedOffers LastPickWins LinearScore": {
        "score",
        "minimal-diffs",
        "text-lines",
    },
}
FOREIGN = "Crlf BottomRow2 OtherGlyphs Greeted Chatty Talkative PickAfterNext LingeringRows"


def test_every_variant_is_in_a_mixture():
    alone = "HaltsInMidTurn Small SaysLittle SecondDownLocks LocksOffLedges RestartsByItself"
    alone += " HaltsInMidFall HaltsInFirstDiffs LinePerRecord"
    assert {*" ".join([*STARTED, *LISTENING, FOREIGN, alone]).split()} == VARIANTS.keys()


def test_an_honest_engine_that_we_start_never_fails(tmp_path):
    def test(folder, variants):
        report = check(folder, "engine", "--cmd", toy_engine(variants))
        report.assert_judged_all_but(*UNSEEN)
        assert report.having("dialect") >= STARTED[variants], report.text

    at_once(tmp_path, test, STARTED)


def test_an_honest_engine_at_an_address_never_fails(tmp_path):
    def test(folder, variants):
        with listening_toy(variants) as address:
            report = check(folder, "engine", address)
        unseen = EXTENDED if "Talkative" in variants else UNSEEN + AFTER_HANGING_UP
        report.assert_judged_all_but(*unseen, *AT_THE_TOP)
        assert report.having("dialect") >= LISTENING[variants], report.text

    at_once(tmp_path, test, LISTENING)


def test_half_a_diff_is_not_taken_for_a_piece_in_the_wall(tmp_path):
    engine = toy_engine("HaltsInMidTurn")
    check(tmp_path, "engine", "--cmd", engine, "--only", "rotate-at-wall").assert_judged_all_but()


def test_half_a_diff_is_not_taken_for_another_shape(tmp_path):
    engine = toy_engine("HaltsInMidFall")
    check(
        tmp_path, "engine", "--cmd", engine, "--only", "stacking,one-form"
    ).assert_judged_all_but()


def test_half_a_diff_is_not_taken_for_a_word_being_obeyed():
    with listening_toy("HaltsInFirstDiffs SpawnsAtWall") as address:
        host, port = address.split(":")
        with closing(Connections(RunningEngine(host, int(port)))) as links:
            player = links.connect("player")
            assert Handshake(links, player).obeys("lf")
            assert left(player.stream.cells) == 1


def test_a_line_is_not_held_against_another_piece(tmp_path):
    only = "chooser-picks,preview,score"
    report = check(tmp_path, "engine", "--cmd", toy_engine("SaysLittle"), "--only", only)
    report.assert_judged_all_but()


def test_a_new_game_is_not_judged_by_the_last_ones_score(tmp_path):
    report = check(tmp_path, "engine", "--cmd", toy_engine("RestartsByItself"), "--only", "score")
    report.assert_no_failure()


def test_other_ways_of_locking_are_dialects(tmp_path):
    cases = {"SecondDownLocks": "cement-down", "LocksOffLedges": "cement-ledge"}

    def test(folder, variant):
        report = check(folder, "engine", "--cmd", toy_engine(variant), "--only", cases[variant])
        assert report.having("dialect") == {cases[variant]}, report.text

    at_once(tmp_path, test, cases)


def test_a_small_grid_is_a_dialect(tmp_path):
    only = "right-wall,row-clear,grid-size"
    report = check(tmp_path, "engine", "--cmd", toy_engine("Small"), "--only", only)
    report.assert_judged_all_but()
    assert report.cases["grid-size"]["detail"] == "It is 7 wide, and 16 rows were used."


def test_a_dialect_is_learnt_from_its_greeting_alone(tmp_path):
    given, learnt = tmp_path / "given.toml", tmp_path / "learnt.toml"
    given.write_text('eol = "crlf"\ngreeting = "I AM {role}"\n')
    options = ["--cmd", toy_engine(FOREIGN), "--dialect", given, "--write-dialect", learnt]
    report = check(tmp_path, "engine", *options)
    report.assert_judged_all_but(*EXTENDED)
    assert report.having("dialect") >= {"obeys", "floor", "glyphs", "chooser-picks"}, report.text
    assert "not understood. The dialect file has them as comments:\n  Well done ?[1m" in report.text
    assert '# NAME = "Well done ?[1m, 0 so far"' in learnt.read_text().splitlines()
    assert read_dialect(str(learnt)) == Dialect(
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


def test_our_engine_passes(tmp_path, home):
    engine = ours("engine", "--port", "{port}", "--gravity", PERIOD, "--countdown", 0)
    report = check(tmp_path, "engine", "--cmd", engine, "--strict")
    report.assert_judged_all_but()
    assert report.having("dialect") == {"gravity-period"}, report.text
    assert set(report.rules.values()) == {"held"}
    assert not list(home.iterdir())


def test_a_piece_that_is_gone_at_once_is_no_fault(tmp_path, start_engine):
    engine = start_engine("--gravity", 0.001)
    only = "ext-piece,ext-ccw"
    check(tmp_path, "engine", f"127.0.0.1:{engine.port}", "--only", only).assert_no_failure()


def test_our_modern_rules_pass(tmp_path, start_engine):
    engine = start_engine(
        "--rules", "modern", "--level", 7, "--lock-delay", PERIOD, "--eol", "none"
    )
    report = check(tmp_path, "engine", f"127.0.0.1:{engine.port}")
    report.assert_judged_all_but("speed-up", "lines", "level", "score", "top-row", "versus-garbage")


def test_the_example_engines_pass(tmp_path):
    skips = {"engine.py": UNSEEN, "extended_engine.py": ["versus-", "ext-flip"]}

    def test(folder, name):
        example = command(sys.executable, ROOT / "examples" / name, "{port}", PERIOD)
        report = check(folder, "engine", "--cmd", example)
        report.assert_judged_all_but(*skips[name])
        assert report.having("dialect") == {"gravity-period"}, report.text

    at_once(tmp_path, test, skips)
