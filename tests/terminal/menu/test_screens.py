"""The menu without a terminal: keys go in, and a command or a picture comes out."""

import re
from types import SimpleNamespace

import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.scores import PLAIN, add, result
from tetris_suite.base.paths import config_file, data_folder, state_folder
from tetris_suite.cli.main import tetris
from tetris_suite.client import RoomInfo
from tetris_suite.core.rules.settings import Settings
from tetris_suite.records.games import ScoreTable
from tetris_suite.records.scores import ScoreStore
from tetris_suite.terminal.config.settings_file import load
from tetris_suite.terminal.console.style import Style
from tetris_suite.terminal.menu.drawing import Drawing
from tetris_suite.terminal.menu.home import Home
from tetris_suite.terminal.menu.lobby import Lobby
from tetris_suite.terminal.menu.screen import Menu

ROOMS = [
    RoomInfo("main", "ann", phase="playing", score=1520, rules="modern", mode="sprint"),
    RoomInfo("red", boards=3, free=2, players=("bob", "", ""), rules="classic", mode="marathon"),
    RoomInfo("\x1b[2J" + "李" * 60, "x" * 64, "cy", score=77, phase="playing"),
    RoomInfo("quiz", "dee"),
]


class Person:
    def __init__(self, config=None, first=Home):
        if config is not None:
            config_file().parent.mkdir(parents=True, exist_ok=True)
            config_file().write_text(config)
        self.menu = Menu()
        self.menu.open(first(self.menu))

    def press(self, keys):
        for key in keys.split():
            self.menu.press(key)
        return self

    def go_to(self, label, keys=""):
        labels = [row.cells[0] for row in self.menu.screen.rows()]
        self.menu.screen.cursor = labels.index(label)
        return self.press(keys)

    def drawing(self, width=80, height=24):
        return Drawing(self.menu, Style(self.menu.config.preferences, True), width, height)

    def text(self, *size):
        rows = self.drawing(*size).canvas.rows
        return "\n".join("".join(text for _, text in row) for row in rows)

    def command(self, key="enter"):
        return " ".join(self.press(key).menu.command)


def in_lobby(rooms=ROOMS, wanted=None):
    watcher = SimpleNamespace(
        host="h", port=1, password=None, rooms=rooms, problem="", needs_password=False
    )
    return Person(first=lambda menu: Lobby(menu, watcher, wanted, []))


def test_the_first_enter_plays_the_quizs_game():
    assert Person().command() == "play"


def test_the_last_choice_is_remembered():
    Person().press("right").go_to("Mode", "right").go_to("Level", "right right")
    assert Person().command() == "play --mode sprint --level 3 --countdown 3"


@pytest.mark.parametrize("damage", ["", "[1]", "{", '{"play.mode": "warp", "play.level": [2]}'])
def test_a_damaged_memory_is_no_memory(damage):
    state_folder().mkdir(parents=True)
    (state_folder() / "menu.json").write_text(damage)
    assert Person().command() == "play"


@pytest.mark.parametrize(
    ("config", "look"),
    [
        ("", " --keys arrows --theme modern"),
        ('keys = "quiz"', " --theme modern"),
        ('keys.drop = "enter"', " --theme modern"),
        ('theme = "default"', " --keys arrows"),
        ('shapes.T.colour = "red"\nkeys.player1.left = "g"', " --keys arrows"),
    ],
)
def test_modern_brings_keys_and_colours_unless_the_user_has_some(config, look):
    person = Person(config).press("right").go_to("Rules", "right")
    assert person.command() == f"play --rules modern{look}"


def test_the_choices_win_over_the_file():
    person = Person('duel = "turns"\nmode = "ultra"\ncountdown = 0\nlevel = 42')
    assert person.command() == "play --boards 1"
    person.go_to("Versus", "enter").go_to("Game", "right")
    assert person.command() == "play --versus bot --duel none"


def test_a_duel_in_turns_has_no_sprint():
    person = Person().go_to("Versus", "enter").go_to("Mode", "right").go_to("Game", "left")
    assert person.command() == "play --versus bot --duel turns"


@settings(max_examples=25)
@given(
    st.sampled_from(["right", "down enter"]), st.lists(st.sampled_from(["down", "right", "left"]))
)
def test_tetris_play_takes_every_choice(opening, keys):
    command = Person().press(opening).press(" ".join(keys)).command()
    # It gets as far as asking for a terminal. Port 0, as hosting would open the usual one.
    outcome = CliRunner().invoke(tetris, [*command.split(), "--listen", "127.0.0.1:0"])
    assert "needs a terminal" in str(outcome.exception), (command, outcome.output)


def test_a_key_is_rebound_by_pressing_it():
    person = Person().go_to("Settings", "enter").go_to("Keys", "enter").go_to("Left", "enter Q")
    bindings = load(None, {}).preferences.bindings
    assert (bindings["left"], bindings["quit"]) == (("q", "left"), ("z",))
    assert "Quit now has: Z" in person.text()
    assert "cannot be used" in person.press("enter c-a").text()
    person.press("enter escape").go_to("For", "left").go_to("Hold", "enter m")
    assert load(None, {}).preferences.shared_keyboard["player2.hold"] == ("m",)
    person.go_to("Reset", "enter").go_to("For", "right").go_to("Reset", "enter")
    assert load(None, {}).sources == {}


def test_changing_one_key_keeps_the_other_modern_keys():
    person = Person().press("right").go_to("Rules", "right escape").go_to("Settings", "enter")
    assert re.search("Rotate CCW +Z", person.go_to("Keys", "enter").text())
    person.go_to("Hold", "enter v")
    bindings = load(None, {}).preferences.bindings
    assert (bindings["hold"], bindings["ccw"]) == (("v",), ("z",))


def test_a_preset_that_clashes_is_passed_over():
    person = Person('keys.preset = "arrows"\nkeys.drop = "w"').go_to("Settings", "enter")
    person.go_to("Keys", "enter").go_to("Preset", "right")
    assert load(None, {}).preferences.keys == "vi"


def test_each_setting_is_saved():
    person = Person().go_to("Settings", "enter").press("enter Z o q backspace e enter")
    for label in ("Repeat delay", "Repeat rate", "Soft drop", "Ghost piece", "Grid"):
        person.go_to(label, "right")
    person.go_to("Theme", "left")
    assert config_file().read_text().splitlines() == [
        *('name = "Zoe"', "das = 180", "arr = 40", "soft-drop = 10"),
        *("shadow = false", "grid = false", 'theme = "mono"'),
    ]
    assert "[]" in person.text()  # The preview has mono's patterns, and no ghost piece.
    assert "░" not in person.text()
    person.press("right")
    assert "theme" not in config_file().read_text()


def test_a_file_that_cannot_be_read_is_named_and_kept():
    person = Person("theme = [")
    assert "not valid TOML" in re.sub(r"\s+", " ", person.text())
    person.go_to("Settings", "enter").go_to("Grid", "right")
    assert "not valid TOML" in person.menu.message
    assert config_file().read_text() == "theme = ["


def test_scores_have_tables_and_a_chart_of_the_users_own_games():
    store = ScoreStore(data_folder())
    sprint = ScoreTable.of(Settings(mode="sprint"), "none")
    add(store, sprint, result(5, reason="finished", time_ms=61_230))
    for score, name in ((80, "ann"), (900, "bob"), (240, "ann")):
        add(store, PLAIN, result(score, name))
    person = Person().go_to("Scores", "enter")
    rows = r"(?s)│ {4}███ .*1 +bob +900.*│ {4}███ .*2 +ann +240.*│ ██████ .*best 240"
    assert re.search(rows, person.text())
    assert "no longer kept" in person.press("enter").text()
    assert re.search(r"(?s)classic sprint.*1 +ann +1:01.23", person.press("right").text())


def test_a_damaged_store_or_replay_is_a_message():
    (data_folder() / "replays").mkdir(parents=True)
    (data_folder() / "scores.sqlite3").write_text("junk" * 100)
    (data_folder() / "replays" / "a.replay").write_text("junk")
    person = Person().go_to("Scores", "enter")
    assert "cannot use the scores" in person.menu.message
    assert "unreadable" in person.go_to("Replays", "enter").text()


def test_a_pasted_invitation_is_an_address():
    person = Person().go_to("Join", "enter enter")
    assert "Type an address" in person.text()
    person.menu.screen.selected().field.type("tetris join q.local:1 --room=red\n")
    assert person.command() == "join q.local:1 --room=red"


def test_the_lobby_shows_each_room_and_offers_its_best_seat():
    person, where = in_lobby(), "--host h --port 1"
    assert re.search(r"main +choose +ann +modern sprint +1520", person.text())
    assert re.search(r"red +2 of 3 +bob +classic versus +0", person.text())
    assert re.search(r"\?\[2J李+ ?… +- +x+… +solo +77", person.text())
    assert person.command() == f"ui --role spectator {where} --keys arrows --theme modern"
    assert person.press("down").command() == f"ui --role player {where} --room=red"
    assert person.command("W") == f"ui --role spectator {where} --room=red"
    assert person.press("end").command() == f"ui --role chooser {where} --room=quiz"


def test_the_cursor_stays_on_its_room():
    person = in_lobby(wanted="quiz")
    person.menu.screen.watcher.rooms = ROOMS[::-1]
    assert person.command().endswith("--room=quiz")


def test_a_room_that_does_not_exist_is_named_with_the_nearest():
    person = in_lobby(wanted="rde")
    assert "There is no room rde; did you mean red?" in person.text()
    assert person.command().endswith("--room=red")


def test_a_new_room_needs_a_new_name():
    person = in_lobby().press("n r e d enter")
    assert "There is a room red already" in person.text()
    command = person.press("2").go_to("Game", "right right").command()
    assert command.endswith("--room=red2 --duel live --rules classic --mode marathon --first-to 2")


@pytest.mark.parametrize("size", [(80, 24), (39, 23), (200, 60)])
def test_every_screen_shows_all_its_rows_and_its_keys(size):
    screens = [Person().press("right"), in_lobby().press("n"), in_lobby([ROOMS[0]]), Person()]
    screens += [Person().go_to(entry, "enter") for entry in ("Versus", "Join", "Settings")]
    for person in screens:
        text = person.text(*size)
        assert [r.cells[0] for r in person.menu.screen.rows() if r.cells[0] not in text] == []
        assert "Enter" in text
        assert text.count("╭") == text.count("╯") > 0


KEYS = ["up", "down", "left", "right", "enter", "escape", "end", "home", "n", "李", "backspace"]


@given(
    st.lists(st.sampled_from(KEYS), max_size=12),
    st.integers(1, 90),
    st.integers(1, 30),
    st.booleans(),
)
def test_any_keys_at_any_size_draw_a_whole_window(keys, width, height, is_lobby):
    person = in_lobby() if is_lobby else Person()
    for key in keys:
        if person.press(key).menu.screens:
            assert [len(row) for row in person.drawing(width, height).canvas.rows] == [
                width
            ] * height
        else:
            break
