"""What the manual says has to be so."""

import dataclasses
import re
import shlex
import subprocess
import sys

import click
import pytest

import tetris_suite.client
from tests.support.processes import ROOT, STILL, tetris, tetris_in_process
from tetris_suite.cli.main import tetris as top_command
from tetris_suite.core.rules.shapes import ROTATIONS, SHAPES
from tetris_suite.interop.check.client.rules import RULES as CLIENT_RULES
from tetris_suite.interop.check.engine.rules import RULES as ENGINE_RULES
from tetris_suite.terminal.config.settings_file import SETTINGS, load

DOCS = ROOT / "docs"
GUIDES = sorted(DOCS.glob("guides/*.md"))
REFERENCE = [DOCS / "protocol.md", *sorted(DOCS.glob("reference/*.md"))]
MANUAL = [ROOT / "README.md", DOCS / "README.md", *GUIDES, *REFERENCE]
ALL_PAGES = [*MANUAL, DOCS / "architecture.md", ROOT / "CHANGELOG.md"]

FENCED_BLOCK = re.compile(r"```(\w*)\n(.*?)```", re.DOTALL)


def for_each(pages):
    return pytest.mark.parametrize("page", pages, ids=lambda page: str(page.relative_to(ROOT)))


def read(page):
    return (DOCS / page).read_text("utf-8")


def blocks(page, language):
    return [text for kind, text in FENCED_BLOCK.findall(read(page)) if kind == language]


def prose(page):
    return FENCED_BLOCK.sub("", read(page))


def inline_code(page):
    return re.findall(r"`([^`]+)`", prose(page))


def shell_lines(page):
    return "".join(blocks(page, "sh")).splitlines()


def links(page):
    """Each link within the repository, as the file and the anchor that it leads to."""
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose(page)):
        yield (page.parent / (target or page.name)).resolve(), anchor


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", prose(page).lower())
    return [re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings]


def arguments_of(line):
    """What a shell would pass to `bin/tetris` for this line."""
    command = line.partition("bin/tetris")[2].partition(" > ")[0]
    return shlex.split(command, comments=True)


def find_command(arguments):
    command = top_command
    rest = list(arguments)
    while isinstance(command, click.Group) and rest and not rest[0].startswith("-"):
        command = command.get_command(click.Context(command), rest.pop(0))
        assert command is not None, arguments
    return command, rest


def options_of(command):
    names = {"--help"}
    for parameter in command.params:
        names.update(parameter.opts, parameter.secondary_opts)
    if isinstance(command, click.Group):
        context = click.Context(command)
        for name in command.list_commands(context):
            names |= options_of(command.get_command(context, name))
    return names


@pytest.fixture
def clone(tmp_path, monkeypatch):
    """The folder of a reader who has saved the files that the manual shows."""
    folder = tmp_path / "clone"
    folder.mkdir()
    (folder / "examples").symlink_to(ROOT / "examples")
    (folder / "bot.py").symlink_to(ROOT / "examples" / "bot.py")
    (folder / "engine.py").symlink_to(ROOT / "examples" / "engine.py")
    (folder / "my_bot.py").write_text(blocks("guides/write-a-bot.md", "python")[0])
    (folder / "my_engine.py").write_text(blocks("guides/write-an-engine.md", "python")[0])
    (folder / "roster.toml").write_text(blocks("guides/grade-a-class.md", "toml")[0])
    (folder / "theirs.toml").write_text(blocks("reference/dialects.md", "toml")[0])
    monkeypatch.chdir(folder)
    return folder


def run_from_guide(page, command, *more_options):
    """Run the guide's first use of a command, with the Python that runs the tests."""
    line = next(line for line in shell_lines(page) if line.startswith(f"bin/tetris {command} "))
    python = shlex.quote(sys.executable)
    arguments = [re.sub(r"^\S*python3?(?= )", python, word) for word in arguments_of(line)]
    return tetris(*arguments, *more_options)


# Links


@for_each(ALL_PAGES)
def test_every_link_leads_somewhere(page):
    for path, anchor in links(page):
        assert path.exists()
        if anchor:
            assert anchor in anchors(path), path


@pytest.mark.parametrize(("index", "pages"), [("README.md", GUIDES), ("docs/README.md", REFERENCE)])
def test_every_page_is_listed(index, pages):
    listed = {path for path, _ in links(ROOT / index)}
    assert pages
    assert [page for page in pages if page.resolve() not in listed] == []


def test_every_page_that_the_source_cites_exists():
    cited = set()
    for folder in ("tetris_suite", "examples", "benchmarks"):
        for source in (ROOT / folder).rglob("*.py"):
            cited.update(re.findall(r"docs/[\w/-]+\.md", source.read_text("utf-8")))
    assert "docs/protocol.md" in cited
    assert [name for name in cited if not (ROOT / name).exists()] == []


def test_a_page_that_names_the_capability_marker_links_to_its_definition():
    for page in ALL_PAGES:
        if "capability marker" in read(page):
            assert "#the-capability-marker" in read(page), page


def test_every_picture_is_shown_and_small():
    shown = {path for page in MANUAL for path, _ in links(page)}
    for picture in [*DOCS.glob("pictures/*.png"), DOCS / "pictures/play.svg"]:
        assert picture.resolve() in shown
        assert picture.stat().st_size < 300_000


# Commands


@for_each(MANUAL)
def test_no_command_needs_an_installation_or_has_a_placeholder(page):
    for text in [*shell_lines(page), *inline_code(page)]:
        assert not re.match(r"(\w+=\S+ )*tetris ", text)
    for line in shell_lines(page):
        for word in shlex.split(line, comments=True):
            assert not re.search(r"(^|[+@:])[A-Z]+$", word), line


def test_every_command_is_accepted_as_typed(clone):
    lines = [line for page in MANUAL for line in shell_lines(page) if "bin/tetris " in line]
    assert len(lines) > 50
    for line in lines:
        command, arguments = find_command(arguments_of(line))
        if not isinstance(command, click.Group) and "--help" not in arguments:
            command.make_context(line, arguments).close()
        for program in re.findall(r"[\w/]+\.py\b", line):
            assert (clone / program).exists(), line


@for_each(ALL_PAGES)
def test_a_command_in_a_sentence_has_the_options_shown(page):
    for code in inline_code(page):
        if re.match(r"(bin/)?tetris\s", code):
            command, arguments = find_command(shlex.split(code)[1:])
            shown = {word for word in arguments if word.startswith("--")}
            assert shown <= options_of(command), code


def test_every_option_in_a_sentence_exists():
    shown = set()
    for page in MANUAL:
        shown.update(code.split()[0] for code in inline_code(page) if code.startswith("--"))
    assert shown - options_of(top_command) == set()


def test_every_make_target_exists():
    targets = re.findall(r"(?m)^([\w-]+):", (ROOT / "Makefile").read_text())
    shown = set()
    for page in ALL_PAGES:
        for text in [*shell_lines(page), *inline_code(page)]:
            shown.update(re.findall(r"^make ([\w-]+)", text))
    assert "test" in shown
    assert shown <= set(targets)


# Examples


@pytest.mark.slow
def test_the_bot_of_the_guide_plays(clone):
    result = run_from_guide("guides/write-a-bot.md", "match", "--games", 1, "--max-pieces", 10)
    assert "pieces 10, max-pieces" in result.stdout, result.stderr


@pytest.mark.slow
def test_the_engine_of_the_guide_passes_its_first_case(clone):
    result = run_from_guide("guides/write-an-engine.md", "check engine", "--only", "speaks")
    assert result.stdout.startswith("PASS: 1 case passed"), result.stderr


def test_the_library_example_runs(start_engine):
    engine = start_engine(*STILL, "--pieces", "O")
    code = blocks("reference/client.md", "python")[0].replace("7023", str(engine.port))
    output = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert output == "2 [(3, 0), (3, 1), (4, 0), (4, 1)]\n"


def load_example(page, folder):
    path = folder / "config.toml"
    path.write_text(blocks(page, "toml")[0])
    return load(path, {})


def test_the_settings_example_loads(tmp_path):
    config = load_example("reference/settings.md", tmp_path)
    assert config.settings.shapes["I"].weight == 2


def test_the_shared_keyboard_example_loads(tmp_path):
    preferences = load_example("reference/versus.md", tmp_path).preferences
    assert preferences.name2 == "Bob"
    assert preferences.shared_keyboard["player2.drop"] == ("enter", "m")


@pytest.mark.parametrize("number", [0, 1], ids=["a game", "a round"])
def test_the_replay_examples_verify(number, tmp_path):
    path = tmp_path / "example.replay"
    path.write_text(blocks("reference/replays.md", "text")[number])
    result = tetris_in_process("replay", "--verify", path)
    assert result.returncode == 0, result.stderr
    assert "score 2," in result.stdout


# Lists that the code also has


def test_every_public_name_of_the_library_is_documented():
    client = tetris_suite.client
    members = [name for name in vars(client.Client) if not name.startswith("_")]
    fields = [field.name for field in dataclasses.fields(client.View)]
    names = [*client.__all__, *members, *fields]
    text = read("reference/client.md")
    assert [name for name in names if not re.search(rf"`{name}\b", text)] == []


def test_every_setting_that_has_no_option_is_documented():
    options = options_of(find_command(["config"])[0])
    documented = inline_code("reference/settings.md")
    for setting in SETTINGS:
        name = setting.rpartition(".")[2]
        assert f"--{name}" in options or name in documented


def test_the_pictures_of_rotation_0():
    heading, *rows = blocks("reference/rules.md", "text")[1].splitlines()
    for shape in SHAPES:
        left = heading.index(shape)
        box = [row[left:].split(" ")[0] for row in rows]
        box_from_below = [row for row in reversed(box) if row]
        cells = set()
        for y, row in enumerate(box_from_below):
            cells.update((x, y) for x, character in enumerate(row) if character != ".")
        assert cells == set(ROTATIONS[shape][0])


def test_every_case_that_the_manual_names_exists():
    for page, rules in (("check-engine.md", ENGINE_RULES), ("check-client.md", CLIENT_RULES)):
        known = {case for rule in rules for case in rule.cases} | {rule.id for rule in rules}
        code = inline_code(f"reference/{page}")
        named = {text for text in code if re.fullmatch(r"\w+(-\w+)+", text)}
        assert named
        assert named <= known


def test_each_requirement_of_the_quiz_is_judged():
    ids = [rule.id for rule in [*ENGINE_RULES, *CLIENT_RULES] if rule.id.startswith("quiz-")]
    requirements = re.findall(r"(?m)^\| (\d+) \|", read("reference/quiz.md"))
    assert set(re.findall(r"\d+", " ".join(ids))) == set(requirements)
