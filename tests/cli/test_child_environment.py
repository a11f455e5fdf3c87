"""What reaches the programs that a command starts, through any number of our own in between."""

import json
import os
import shlex

import pytest

from tests.support.processes import tetris, tetris_in_process

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("words", ["match --games=1 --player-cmd", "bot --port=1 --tbp"])
def test_an_outside_bot_gets_no_password(words, tmp_path, monkeypatch):
    monkeypatch.setenv("TETRIS_PASSWORD", "lemon")
    monkeypatch.setenv("TETRIS_ADMIN_PASSWORD", "key")
    seen = tmp_path / "environment"
    spy = shlex.join(["sh", "-c", f"env > {shlex.quote(str(seen))}"])
    tetris_in_process(*words.split(), spy)
    names = {line.partition("=")[0] for line in seen.read_text().splitlines()}
    assert "HOME" in names
    assert not names & {"TETRIS_PASSWORD", "TETRIS_ADMIN_PASSWORD"}


def test_a_house_bot_with_an_accent_plays_under_an_ascii_locale(tmp_path):
    (tmp_path / "roster.toml").write_text('[teams."Zoë"]\nskill = "easy"\n', encoding="utf-8")
    env = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    options = "--game=solo", "--games=1", "--max-pieces=3", "--out=out"
    tetris("tournament", "roster.toml", *options, env=env, cwd=tmp_path)
    (game,) = json.loads((tmp_path / "out/results.json").read_text())["games"]
    assert (game["teams"], game["reason"]) == (["Zoë"], "max-pieces")
    assert "player=Zoë" in (tmp_path / "out" / game["replay"]).read_text("utf-8")
    assert (tmp_path / "out/results.csv").read_bytes().startswith(b"\xef\xbb\xbfname,")
