import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.replays.games import ENDLESS, QUIZ_GAME
from tests.support.processes import error_line, tetris_in_process
from tetris_suite.core.game import replay_format
from tetris_suite.core.game.game import Action, Game
from tetris_suite.core.game.person import Person
from tetris_suite.core.game.playhead import Playhead
from tetris_suite.core.rules.settings import Settings
from tetris_suite.records.recorder import Recorder
from tetris_suite.records.replay_reader import read_replay
from tetris_suite.replays import timeline
from tetris_suite.replays.timeline import Timeline, verify
from tetris_suite.server.room.playfield import Playfield

SETTINGS = st.fixed_dictionaries(
    {
        "rules": st.sampled_from(["classic", "modern"]),
        "mode": st.sampled_from(["marathon", "ultra"]),
        "width": st.integers(4, 7),
        "gravity": st.floats(0.05, 3),
        "T.weight": st.floats(0, 3),
        "I.score-factor": st.floats(0, 3),
    }
).map(Settings.of)
STEPS = st.sampled_from([*(a for a in Action if a is not Action.QUIT), "pause", "resume"])


@pytest.fixture
def few_free_steps(monkeypatch):
    """The limit on a replay's work is then reached ten times sooner."""
    monkeypatch.setattr("tetris_suite.core.game.playhead._FREE_STEPS", 2000)


def state(game):
    return game.board, game.piece, game.score, game.held, game.preview, game.ending


@pytest.mark.slow
@given(
    settings=SETTINGS,
    seed=st.integers(0, 2**48),
    steps=st.lists(st.tuples(st.integers(0, 900_000), STEPS), min_size=20),
)
def test_any_game_replays_to_the_same_board_and_score(tmp_path_factory, settings, seed, steps):
    path = tmp_path_factory.mktemp("replays") / "game.replay"
    recorder = Recorder(None, path)
    playfield = Playfield(
        "main", settings, lambda *game: recorder.open_journal("main", *game, print)
    )
    now = 5
    playfield.start(now, seed, Person.called("ann"))
    playfield.advance(now, Action.LEFT)
    for wait, step in steps:
        now += wait
        while (due := playfield.deadline) is not None and due <= now:
            playfield.advance(due)
        if step == "pause":
            playfield.pause(now)
        elif step == "resume":
            playfield.resume(now)
        else:
            playfield.advance(now, step)
    playfield.advance(now, Action.QUIT)
    recorder.finish()

    game, mismatch = verify(read_replay(path))
    assert mismatch is None
    assert state(game) == state(playfield.game)


def test_seeking_gives_what_playing_gives(monkeypatch):
    monkeypatch.setattr(timeline, "_INPUTS_BETWEEN_COPIES", 3)
    words = ["LEFT", "ROTATE", "RIGHT", "RIGHT", "DROP", "DOWN", "LEFT"] * 6
    inputs = [(n // 2 * 700_000, Action(word)) for n, word in enumerate(words)]
    played = replay_format.Replay(replay_format.Header(Settings(), 4), inputs, 15_000_000, [], None)
    line, playhead = Timeline(played), Playhead(played)
    earlier = 0
    while (time := playhead.next_event) is not None:
        playhead.advance(time)
        assert state(line.at(time).game) == state(playhead.game)
        assert line.event_before(time) == earlier
        earlier = time
    assert playhead.game.pieces == 6


def test_a_file_cut_anywhere_plays_as_far_as_it_goes():
    start = QUIZ_GAME.index("START") + 6
    for end in range(start, len(QUIZ_GAME) - 1):
        cut = replay_format.parse(QUIZ_GAME[:end])
        game, mismatch = verify(cut)
        assert (cut.ending, mismatch) == (None, None)
        assert game.pieces == QUIZ_GAME[:end].count("DROP\n")


WORDS = st.sampled_from([*QUIZ_GAME.split(), "\n", " ", "=", "-1", "9" * 30, "TALLY", "HOLD", "²"])


@pytest.mark.slow
@given(st.integers(0, len(QUIZ_GAME)), st.integers(0, 12), st.lists(WORDS, max_size=4))
def test_any_damage_is_refused_or_played(at, removed, added):
    try:
        damaged = replay_format.parse(QUIZ_GAME[:at] + "".join(added) + QUIZ_GAME[at + removed :])
    except replay_format.ReplayError:
        return
    assert state(Timeline(damaged).at(damaged.length).game) == state(verify(damaged).game)


def test_a_long_idle_game_with_an_engines_tallies_is_no_damage(few_free_steps):
    game = Game(settings := Settings.of({"width": 4, "pieces": "I", "gravity": 0.001}), 1)
    text = replay_format.header_lines(replay_format.Header(settings, 1))
    for time in range(0, 7_000_000, 800_000):
        game.advance(time)
        text += replay_format.tally_line(game)
    played, mismatch = verify(replay_format.parse(text))
    assert (played.steps > 5000, played.lines, mismatch) == (True, game.lines, None)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (QUIZ_GAME.replace("score=3", "score=300"), "plays to score 3, lines 0, pieces 2, but"),
        (QUIZ_GAME.replace("20000000 LEFT\n", ""), "plays to score 4"),
        (QUIZ_GAME.replace("replay 1", "replay 4"), "newer version"),
        (QUIZ_GAME.replace("LEFT", "SIDEWAYS"), "damaged at line 7"),
        (QUIZ_GAME.replace("3600", "0"), "damaged in its header: gravity"),
        ("\x00\x1b[2Jhello", "is not a Tetris replay"),
        (QUIZ_GAME.replace("seed=1\n", ""), "it has no seed"),
        ("", "is not a Tetris replay"),
        (ENDLESS.format(9 * 10**18), "longer than a replay can be (100 hours)"),
        (ENDLESS.format(10**30), "longer than a replay can be (100 hours)"),
        (ENDLESS.format(99 * 3600 * 10**6), "far longer than its lines account for"),
        (ENDLESS.format("0 TALLY score=0 rows=0 pieces=0\n" * 2000 + "9" * 11), "far longer"),
        (ENDLESS.format("0 LEFT\n" * 2000 + "9" * 11), "far longer"),
        (None, "larger than a replay can be (16 MiB)"),
    ],
    ids=lambda value: str(value)[-30:],
)
def test_a_wrong_file_gets_one_line_that_names_it(tmp_path, content, words, few_free_steps):
    path = tmp_path / "odd.replay"
    path.write_text(QUIZ_GAME + " " * replay_format.LARGEST if content is None else content)
    line = error_line(tetris_in_process("replay", path, "--verify"))
    assert str(path) in line
    assert words in line
