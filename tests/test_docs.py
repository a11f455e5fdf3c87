"""What the docs say has to be so."""

import dataclasses
import re
import subprocess
import sys

import click
import pytest

import tetris_suite.client
from tests.support.processes import ROOT, STILL
from tetris_suite.base.setting_types import spell
from tetris_suite.cli.main import tetris
from tetris_suite.core.game.replay_format import parse
from tetris_suite.core.rules.shapes import ROTATIONS, SHAPES
from tetris_suite.interop.check.client.cases import CASES as CLIENT_CASES
from tetris_suite.interop.check.client.rules import RULES as CLIENT_RULES
from tetris_suite.interop.check.engine.cases import CASES as ENGINE_CASES
from tetris_suite.interop.check.engine.rules import RULES as ENGINE_RULES
from tetris_suite.server.engine.limits import LIMIT_SETTINGS, Limits
from tetris_suite.terminal.config.settings_file import SETTINGS, load
from tetris_suite.terminal.replay.timeline import verify, verify_round
from tetris_suite.web.config import GATEWAY_SETTINGS, GatewayLimits

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]


def page(name):
    return (ROOT / "docs/reference" / name).read_text()


def block(name, language):
    return re.search(f"```{language}\n(.*?)```", page(name), re.DOTALL)[1]


def test_every_link_leads_somewhere():
    for source in PAGES:
        for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", source.read_text()):
            path = source.parent / target if target else source
            assert path.exists(), f"{source.name} links to {target}"
            if anchor:
                headings = re.findall(r"(?m)^#+ (.*)", path.read_text().lower())
                slugs = [re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings]
                assert anchor in slugs, f"{source.name} links to {target}#{anchor}"


@pytest.mark.parametrize("source", PAGES, ids=lambda path: path.name)
def test_every_option_shown_is_one_that_its_command_has(source):
    for words, rest in re.findall(r"tetris ((?:check )?[a-z]+)( --[^`#\n]*)", source.read_text()):
        command = tetris
        for word in words.split():
            command = command.get_command(click.Context(command), word)
        known = {name for param in command.params for name in param.opts + param.secondary_opts}
        shown = re.findall(r" (--[a-z-]+)", re.sub(r"'[^']*'", "", rest))
        assert set(shown) <= known | {"--help"}, words


def test_the_public_surface_is_what_is_documented():
    client, text = tetris_suite.client, page("client.md")
    members = [name for name in vars(client.Client) if not name.startswith("_")]
    fields = [field.name for field in dataclasses.fields(client.View)]
    assert [
        n for n in (*client.__all__, *members, *fields) if not re.search(f"`{n}\\b", text)
    ] == []


def test_the_library_example_runs(start_engine):
    code = block("client.md", "python").replace(
        "7023", str(start_engine(*STILL, "--pieces", "O").port)
    )
    output = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert output == "2 [(3, 0), (3, 1), (4, 0), (4, 1)]\n"


def test_every_setting_and_limit_is_documented(tmp_path):
    names = {name.rpartition(".")[2] for name in SETTINGS}
    assert [name for name in names if f"`{name}`" not in page("settings.md")] == []
    for limit in LIMIT_SETTINGS:
        assert f"| `--{limit.name}` | {spell(getattr(Limits(), limit.attribute))} |" in page(
            "hosting.md"
        )
    for limit in GATEWAY_SETTINGS:
        assert f"| `--{limit.name}` | {getattr(GatewayLimits(), limit.attribute)} |" in page(
            "web.md"
        )
    (tmp_path / "config.toml").write_text(block("settings.md", "toml"))
    assert load(tmp_path / "config.toml", {}).settings.shapes["I"].weight == 2


def test_the_replay_example_verifies():
    game, mismatch = verify(parse(block("scores.md", "text")))
    assert (game.score, mismatch) == (2, None)
    games, mismatch = verify_round(parse(re.findall("(?s)```text\n(.*?)```", page("scores.md"))[1]))
    assert ([game.score for game in games.values()], mismatch) == ([2, 0], None)


def test_the_shared_keyboard_example_loads(tmp_path):
    (tmp_path / "config.toml").write_text(block("versus.md", "toml"))
    preferences = load(tmp_path / "config.toml", {}).preferences
    assert (preferences.name2, preferences.shared_keyboard["player2.drop"]) == (
        "Bob",
        ("enter", "m"),
    )


@pytest.mark.parametrize("source", PAGES, ids=lambda path: path.name)
def test_a_page_that_names_the_capability_marker_links_to_its_definition(source):
    text = source.read_text()
    assert "capability marker" not in text or "#the-capability-marker" in text


def test_the_pictures_of_rotation_0():
    picture = re.findall(
        r"(?s)```text\n(O .*?)```", (ROOT / "docs/reference/rules.md").read_text()
    )[1]
    heading, *rows = picture.splitlines()
    for shape in SHAPES:
        left = heading.index(shape)
        box = [cells for row in rows if (cells := row[left:].split(" ")[0])][::-1]
        cells = {(x, y) for y, row in enumerate(box) for x, c in enumerate(row) if c != "."}
        assert cells == set(ROTATIONS[shape][0])


def test_the_manual_shows_the_example_bot():
    assert (ROOT / "examples" / "bot.py").read_text() in page("bots.md")


def test_each_case_and_rule_of_the_checker_is_in_the_manual():
    for cases, name in ((ENGINE_CASES, "check-engine.md"), (CLIENT_CASES, "check-client.md")):
        for case in cases:
            assert f"| `{case.id}` | {case.title} |" in page(name)
    for rule in ENGINE_RULES:
        assert f"| `{rule.id}` |" in page("check-engine.md")
    for rule in CLIENT_RULES:
        row = f"| `{rule.id}` | {rule.text} | `{'`, `'.join(rule.cases)}` |"
        assert row in page("check-client.md")


def test_each_rule_of_the_quiz_is_judged():
    ids = [rule.id for rule in ENGINE_RULES + CLIENT_RULES if rule.id.startswith("quiz-")]
    numbers = re.findall(r"(?m)^\| (\d+) \|", page("quiz.md"))
    assert set(re.findall(r"\d+", " ".join(ids))) == set(numbers)
