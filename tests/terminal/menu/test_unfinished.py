"""Continue, on the home screen, and the list of the older unfinished games."""

import os

from tests.terminal.menu.users import User
from tetris_suite.base.paths import data_folder
from tetris_suite.core.game.person import Participants, Person
from tetris_suite.records.unfinished import GameNote, UnfinishedFolder


def leave_game(name, *, score, rules="classic"):
    """Returns the game's replay. A higher score is that of a later game."""
    who = Participants(Person.host("ann"))
    note = GameNote(f"{name}.replay", who, None, "2026-03-01T10:15:00", rules, "marathon")
    folder = UnfinishedFolder(data_folder())
    replay = folder.replay_of(note)
    replay.parent.mkdir(parents=True, exist_ok=True)
    replay.write_text(f"9 END score={score} rows=3 pieces=20 reason=quit\n")
    os.utime(replay, (score, score))
    folder.leave(note)
    folder.close()
    return replay


def test_the_last_game_comes_first_with_its_score_and_the_keys_of_its_rules():
    leave_game("old", score=70)
    leave_game("new", score=1520, rules="modern")
    user = User()
    assert "> Continue  score 1520" in user.text()
    assert user.command() == "play --continue new.replay --keys arrows --theme modern"


def test_the_older_games_are_one_key_away():
    leave_game("old", score=70)
    leave_game("new", score=1520)
    user = User()
    assert "1 older" in user.text()
    assert user.press("right down").command() == "play --continue old.replay"


def test_continue_comes_and_goes_with_each_command_and_the_cursor_keeps_its_entry():
    user = User()
    replay = leave_game("new", score=5)
    user.menu.refresh()
    assert (user.labels()[:2], user.command()) == (["Continue", "Play"], "play")
    assert user.press("down enter").menu.screen.title == "Versus"
    user.press("escape home")
    replay.unlink()
    user.menu.refresh()
    assert (user.labels()[0], user.command()) == ("Play", "play")
