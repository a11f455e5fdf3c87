"""`tetris scores` with --since, --best and --csv, here and from another machine."""

import csv
import io
import json
import subprocess
import time
from datetime import UTC, datetime, timedelta, timezone

import pytest

from tests.support.processes import TETRIS, error_line, tetris_in_process
from tests.support.scores import PLAIN, result
from tests.support.wire import Wire
from tetris_suite.base.paths import data_folder
from tetris_suite.cli.commands.scores import Since
from tetris_suite.core.rules.settings import Settings
from tetris_suite.records.games import ScoreTable, StoredBoard
from tetris_suite.records.score_list import ScoreList
from tetris_suite.records.score_reader import Selection
from tetris_suite.records.scores import ScoreStore

NOON = datetime(2026, 3, 1, 12, tzinfo=UTC)
FORMULA = '=SUM(A1), "x"'


def at(hours, offset=0):
    return (NOON + timedelta(hours=hours)).astimezone(timezone(timedelta(hours=offset))).isoformat()


def won(name, date):
    facts = "versus", "classic", "marathon", name, None, None, "won", "won", 0, 0, 0, 0, 0, None
    return StoredBoard(name, 1, date, *facts)


@pytest.fixture
def store():
    games = [
        result(90)._replace(date=at(-1, offset=9)),
        result(50)._replace(date=at(0, offset=-8), seed=-(2**63), splits=(1, 2)),
        result(40)._replace(date=at(1), clears=(1, 0, 0, 0), spins=0, chooser="bob"),
        result(5, reason="quit", pieces=1)._replace(date=at(1)),
        result(45, FORMULA)._replace(date=at(2)),
        result(70, bot="hard")._replace(date=at(2)),
    ]
    narrow = ScoreTable.of(Settings.of({"width": 8, "gravity": 0.5}), "human")
    store = ScoreStore(data_folder())
    store.add_all([(narrow, result(1, "Zoë")), *((PLAIN, game) for game in games)])
    store.add_all([won("old", at(-1)), won("new", at(1))])
    return store


@pytest.mark.parametrize(
    ("since", "best", "scores", "winners"),
    [
        (None, False, [[90, 50, 45, 40, 5], [1], [70]], ["new", "old"]),
        (None, True, [[90, 45], [1], [70]], ["new", "old"]),
        (NOON, False, [[50, 45, 40, 5], [70]], ["new"]),
        (NOON, True, [[50, 45], [70]], ["new"]),
    ],
)
def test_since_and_best(store, since, best, scores, winners):
    with store.reading(Selection(since and since.timestamp(), one_each=best)) as reader:
        tables, standings = ScoreList.read(reader, 10)
    assert [[game.score for game in games] for _, games in tables] == scores
    assert [standing.name for standing in standings] == winners


def test_csv_has_every_game_and_no_formula(store):
    store.add_all([(PLAIN, result(100 + n, f"p{n}")._replace(date=at(3))) for n in range(24)])
    output = tetris_in_process("scores", "--csv", "--best", "--since", NOON.isoformat()).stdout
    rows = list(csv.DictReader(io.StringIO(output)))
    assert [(row["rank"], row["name"], row["score"], row["wins"]) for row in rows[23:]] == [
        ("24", "p0", "100", ""),
        ("25", "ann", "50", ""),
        ("26", f"'{FORMULA}", "45", ""),
        ("1", "ann", "70", ""),
        ("1", "new", "", "1"),
    ]


@pytest.mark.slow
def test_csv_has_a_byte_order_mark_only_at_the_start_of_a_file(store, tmp_path):
    piped = subprocess.check_output([*TETRIS, "scores", "--csv"])
    for mode in ("wb", "ab"):
        with (tmp_path / "lesson.csv").open(mode) as file:
            subprocess.run([*TETRIS, "scores", "--csv"], stdout=file, check=True)
    assert (piped[:6], "Zoë".encode() in piped) == (b"table,", True)
    assert (tmp_path / "lesson.csv").read_bytes() == b"\xef\xbb\xbf" + piped + piped


def test_an_engine_lists_what_its_machine_would(store, start_engine):
    store.add_all([(PLAIN, result(n, "é" * 60)) for n in range(300)])  # Far over the backlog.
    port = start_engine("--password", "lemon", "--max-backlog", 16384, "--public-scores").port
    remote = "--port", port, "--password", "lemon"
    here, there = (
        tetris_in_process("scores", "--json", "--top", 400, *more).stdout for more in ((), remote)
    )
    assert (there, len(json.loads(here)["tables"][0]["games"])) == (here, 306)
    text = tetris_in_process("scores", "--best", "--since", "2026-02-01", *remote).stdout
    assert ("90" in text, "Zoë" in text, "Replay" in text) == (True, False, False)
    wire = Wire.to(port)
    wire.send("HELLO 1 role=spectator listing=1 password=lemon\n")
    assert wire.sync("SCORES top=1001").endswith(b"SCORES takes a top from 1 to 1000.\n")


def test_an_engine_that_stores_nothing_says_so(start_engine):
    port = start_engine("--no-record").port
    assert "lists no scores" in error_line(tetris_in_process("scores", "--port", port))


def test_the_ways_to_write_a_time():
    parse, midnight = Since().parse, datetime.now().replace(hour=0, minute=0, second=0)
    for text, seconds in {"45m": 2700, "2 hours ago": 7200, "1.5H": 5400, "7d": 604800}.items():
        before = int(time.time())
        assert before <= parse(text) + seconds <= time.time()
    assert parse("2026-03-01T13:00+01:00") == parse("2026-03-01 12:00z") == NOON.timestamp()
    assert parse("today") == parse(" 0:00") == int(midnight.timestamp())
    for text in ("soon", "25:00", "2026-13-01", "45", "", "0001-01-01"):
        with pytest.raises(ValueError, match="is not a time such as"):
            parse(text)
