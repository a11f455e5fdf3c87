import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.processes import STILL
from tests.support.wire import Wire
from tetris_suite.base.errors import TetrisError
from tetris_suite.cli.dialect_file import dialect_text, read_dialect
from tetris_suite.core.protocol.dialect import Dialect

CLEAN = """\
eol = "crlf"
bottom-row = 2
greeting = "I AM {role}"

[roles]
spectator = "viewer"

[glyphs]
S = "%"
Z = "@"

[lines]
score = "Points: {score}"
"""
DIALECT = Dialect(
    eol="crlf",
    bottom_row=2,
    greeting="I AM {role}",
    roles={"spectator": "viewer"},
    glyphs={"S": "%", "Z": "@"},
    lines={"score": "Points: {score}"},
)


@pytest.fixture
def read(tmp_path):
    def read(content):
        path = tmp_path / "theirs.toml"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_dialect(str(path))

    return read


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.encode("utf-16"),
        CLEAN.replace('eol = "crlf"', 'EOL = "CRLF"').replace(
            "bottom-row = 2", 'Bottom_Row = "02"'
        ),
        CLEAN.replace("[glyphs]\nS", "[Glyphs]\ns").replace("{role}", "{ROLE}"),
    ],
)
def test_a_file_as_people_save_it(read, saved):
    assert read(saved) == DIALECT


def test_what_is_written_is_that_file():
    assert dialect_text(DIALECT) == CLEAN


def test_an_unexplained_line_is_a_comment_to_fill_in(read):
    text = dialect_text(Dialect(), ['Punkte "12"', 'Punkte "12"'])
    assert text.endswith('{three}\n# NAME = "Punkte \\"12\\""\n')
    assert read(text) == Dialect()
    filled_in = text.replace("# NAME", "score").replace("12", "{score}")
    assert read(filled_in).read_line('Punkte "7"') == ("score", {"score": "7"})


@pytest.mark.parametrize(
    "lines",
    [
        ['a\nover = "b"', 'a\rover = "b"', "\x00\x1b[2J\x7f\x85\u2028\ud800", '"' + "." * 500],
        [f"{number}" + "x" * 16_000 for number in range(10_000)],
    ],
)
def test_no_unexplained_line_gets_out_of_its_comment(read, lines):
    text = dialect_text(DIALECT, lines)
    assert read(text) == DIALECT
    assert all(line[0] == "#" and line.isprintable() for line in text[len(CLEAN) :].splitlines())


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("botom-row = 2", "unknown key botom-row; did you mean bottom-row?"),
        ("bottom-row = 3", "from 1 to 2"),
        ("eol = 'clrf'", "did you mean crlf?"),
        ("[lines]\nnxet = 'n {shape}'", "did you mean next?"),
        ("[lines]\nnext = 'n {shap}'", "did you mean shape?"),
        ("[lines]\nnext = 'n {one}'", "{one} is unknown"),
        ('greeting = "a\\nb"', "one line of text"),
        ("[glyphs]\nS = '%'", "glyphs.S and glyphs.Z are both '%'"),
        ("[glyphs]\nS = 'S'", "punctuation"),
        ("[roles]\nchooser = 'Player'", "roles.player and roles.chooser are both"),
    ],
)
def test_a_wrong_file(read, content, words):
    with pytest.raises(TetrisError, match=r"theirs\.toml: ") as error:
        read(content)
    assert words in str(error.value)


def test_the_engine_speaks_it_with_options_on_top(start_engine, tmp_path):
    path = tmp_path / "theirs.toml"
    path.write_text(CLEAN)
    engine = start_engine("--dialect", path, "--eol", "lf", "--pieces", "S", *STILL)
    wire = Wire.to(engine.port)
    wire.send("I AM player\n")
    assert wire.until(b"Points") == b"C10 A10 F10 E10 \nE21%F21%D20%E20%\nPoints: 0\n"


KEYS = st.sampled_from(
    [
        "eol",
        "bottom-row",
        "greeting",
        "roles.player",
        "glyphs.S",
        "lines.next",
        "lines.offer",
        "lines",
    ]
)
TEXTS = st.lists(st.sampled_from([*"{}\\([*% a!", "{role}", "{shape}", "{one}"]), max_size=5)


@pytest.mark.slow
@given(content=st.lists(st.builds("{} = '{}'".format, KEYS, TEXTS.map("".join)), max_size=3))
def test_any_file_is_refused_or_usable(read, content):
    try:
        dialect = read("\n".join(content))
    except TetrisError:
        return
    assert dialect.read_line("\x00 no such line") is None
    assert read(dialect_text(dialect)) == dialect
