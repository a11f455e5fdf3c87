import pytest
from hypothesis import given
from hypothesis import strategies as st

from tetris_suite.core.protocol.dialect import Dialect, guess_template

OFFER = {"one": "#", "two": "@", "three": "%"}
COUNTS = {"score": "12", "level": "1", "rows": "0"}
WITH_A_TEMPLATE = [
    *(
        (line, "next", {"shape": "@"})
        for line in ("Next block: @", "NEXT @", "next=@", "# next piece is '@'", "PREVIEW [@]")
    ),
    ("Score: 12  Level: 1  Rows: 0", "score", COUNTS),
    ("STATUS\tlevel=1 lines=0 score=12", "score", COUNTS),
    ('{"score": 12, "level": 1, "lines": 0}', "score", COUNTS),
    ("Score 12 | Lines cleared 0 | Level 1", "score", COUNTS),
    ("score=12 lines=3", "score", {"score": "12", "rows": "3"}),
    ("*** Your score is 12 ***", "score", {"score": "12"}),
    ("Level: 2", "score", {"level": "2"}),
    ("Lines 4", "score", {"rows": "4"}),
    ("Score: 12  Next: +", "next", {"score": "12", "shape": "+"}),
    ("next * score 12", "next", {"score": "12", "shape": "*"}),
    *(
        (line, "offer", OFFER)
        for line in (
            *("OFFER 1:# 2:@ 3:%", "CHOICES #@%", "options: #, @ or %"),
            *("Choose the next piece: [1] # [2] @ [3] %", "pick ONE=# TWO=@ THREE=%"),
            *("Pick one: [1] #  [2] @  [3] %", "choose one of # @ %"),
        )
    ),
    ("CHOICES ###", "offer", dict.fromkeys(OFFER, "#")),
    *(
        (line, "over", {})
        for line in (
            *("GAME OVER!", "GAMEOVER", "game_over", "OVER", "*** GAME OVER ***"),
            *("The game is over.", "Game over - thanks for playing", "# GAME OVER #"),
        )
    ),
    *(
        (line, "over", {"score": "58"})
        for line in (
            *("Game over. Final score: 58", "game over, score 58", "OVER score=58"),
            *("Game over! You scored 58 points. Bye.", "Score: 58 -- GAME OVER"),
        )
    ),
    ("You are the chooser.", "welcome", {"role": "chooser"}),
]
WITHOUT_ONE = [
    ("SCORE 12 1 0", "score", {"score": "12"}),
    ("Score: 12  High score: 900", "score", {"score": "12"}),
    ("score=12 pieces=7 time=1:05", "score", {"score": "12"}),
    ("score=12 hiscore=900", "score", {"score": "12"}),
    ("+14 points, score is now 68", "score", {"score": "68"}),
    ("GAMEOVER 58", "over", {}),
    ("Game over. High score: 900", "over", {}),
    ("Game over. Score: 1,200", "over", {}),
    ("Game over. Score: 1 200", "over", {}),
    ("Game over. {rows}", "over", {}),
]


@pytest.mark.parametrize(("line", "name", "fields"), WITH_A_TEMPLATE + WITHOUT_ONE)
def test_lines_as_authors_write_them(line, name, fields):
    assert Dialect().read_line(line) == (name, fields)
    assert (guess_template(line) is None) == ((line, name, fields) in WITHOUT_ONE)


@pytest.mark.parametrize(
    "line",
    [
        *("High score: 900", "Best score 900", "+40 points", "Score +40", "score -5", "SCORE 1 58"),
        *("Score: 1,200", "score 12.5", "score 1 score 2", "Opponent score: 12", "Bonus points 5"),
        *("Points: 5", "[pts=5]"),
        *("cleared 2 rows", "Lines cleared: 2", "rows 20 columns 10", "Lines: 3/10"),
        *("next level at 10 rows", "next level: 2", "next: # @ %", "*** NEXT ***", "next @@"),
        *("Press Q when the game is over", "Game over when the stack is full", "gameover=0"),
        *("game over: false", "Game over: if you reach the top", "over 9000", "Game overview"),
        *("Keys: Z left, X right, / down, ' rotate; pick with 1 2 3", "Glyphs: # @ %"),
        *("*** CHOOSE ***", "OFFER 3:# 2:@ 1:%", "choices # @", "options # @ % *", "picked @"),
        *("You are player 2", "Welcome, player!", "", "***", "score " + "9" * 19),
    ],
)
def test_other_lines_are_not_guessed(line):
    assert Dialect().read_line(line) is None
    assert guess_template(line) is None


def test_a_template_keeps_the_authors_words():
    assert guess_template(" Score: 12  Next: + ") == ("next", "Score: {score} Next: {shape}")
    assert guess_template("OFFER 1:# 2:@ 3:%") == ("offer", "OFFER 1:{one} 2:{two} 3:{three}")


@given(st.lists(st.sampled_from([line for line, _, _ in WITH_A_TEMPLATE] + list(" ,1{}#"))))
def test_a_guessed_template_reads_what_the_guess_does(parts):
    line = "".join(parts)
    if guess := guess_template(line):
        assert Dialect(lines=dict([guess])).read_line(line) == Dialect().read_line(line)


def test_a_long_line_is_not_guessed():
    assert Dialect().read_line("score 1" + "." * 16_000) is None
