import sys

from tests.check.checking import (
    PERIOD,
    at_once,
    check,
    command,
    listening_toy,
    ours,
    toy_engine,
)
from tests.check.honest_engines import VARIANTS
from tests.support.processes import ROOT
from tetris_suite.config.dialect_file import read_dialect
from tetris_suite.protocol.dialect import Dialect

# Each mixture, and cases that must call it a dialect.
STARTED = {
    "NoLineEnding HangsUp WordPerRead WritePerRecord AnyOrder SpawnsAtWall LocksAtNextTick": {
        "line-ending",
        "joined-lines",
        "split-word",
        "unknown-word",
    },
    "WholeBoards Dotted LinePerRecord Small WaitsForBothSeats SpawnsAbove CornerPivot": {
        "speaks",
        "record-form",
        "minimal-diffs",
        "grid-size",
    },
}
LISTENING = {
    "Stripped Spaced AnyOrder Large TwoClientsOnly NeverFreesSeats HangsUp FreshPieceCannotTurn": {
        "spectator-sees",
        "record-form",
        "record-order",
    },
    "FilledCellsOnly ExitsAtGameOver Talkative RepeatedOffers LastPickWins": {
        "minimal-diffs",
        "text-lines",
    },
}
FOREIGN = "Crlf BottomRow2 OtherGlyphs Greeted Talkative PickAfterNext LingeringRows"
HALTING = "HaltsInMidTurn"


def test_every_variant_is_in_a_mixture():
    assert {*" ".join([*STARTED, *LISTENING, FOREIGN, HALTING]).split()} == VARIANTS.keys()


def test_an_honest_engine_that_we_start_never_fails(tmp_path):
    def test(folder, variants):
        report = check(folder, "engine", "--cmd", toy_engine(variants))
        report.assert_no_failure()
        assert report.having("dialect") >= STARTED[variants], report.text

    at_once(tmp_path, test, STARTED)


def test_an_honest_engine_at_an_address_never_fails(tmp_path):
    def test(folder, variants):
        with listening_toy(variants) as address:
            report = check(folder, "engine", address)
        report.assert_no_failure()
        assert report.having("dialect") >= LISTENING[variants], report.text

    at_once(tmp_path, test, LISTENING)


def test_half_a_diff_is_not_taken_for_a_piece_in_the_wall(tmp_path):
    report = check(tmp_path, "engine", "--cmd", toy_engine(HALTING), "--only", "rotate-at-wall")
    report.assert_no_failure()


def test_a_dialect_is_learnt_from_its_greeting_alone(tmp_path):
    given, learnt = tmp_path / "given.toml", tmp_path / "learnt.toml"
    given.write_text('eol = "crlf"\ngreeting = "I AM {role}"\n')
    options = ["--cmd", toy_engine(FOREIGN), "--dialect", given, "--write-dialect", learnt]
    report = check(tmp_path, "engine", *options)
    report.assert_no_failure()
    assert report.having("dialect") >= {"obeys", "floor", "glyphs", "line-ending"}, report.text
    assert read_dialect(str(learnt)) == Dialect(
        eol="crlf",
        bottom_row=2,
        greeting="I AM {role}",
        roles={"spectator": "viewer"},
        glyphs={"S": "%", "Z": "@", "L": "&", "J": "$", "T": "*"},
        lines={
            "welcome": "You are the {role}",
            "next": "NEXT {shape}",
            "score": "Score: {score} Level: {level}",
            "offer": "CHOICES {one} {two} {three}",
            "over": "GAME OVER",
        },
    )


def test_our_engine_passes(tmp_path, home):
    engine = ours("engine", "--port", "{port}", "--gravity", PERIOD, "--dialect", "text")
    report = check(tmp_path, "engine", "--cmd", engine)
    report.assert_no_failure()
    assert len(report.having("pass")) >= 45, report.text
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
    report.assert_no_failure()
    assert len(report.having("pass")) >= 40, report.text


def test_the_example_engine_passes(tmp_path):
    example = command(sys.executable, ROOT / "examples" / "engine.py", "{port}", PERIOD)
    report = check(tmp_path, "engine", "--cmd", example)
    report.assert_no_failure()
    assert len(report.having("pass")) >= 30, report.text
