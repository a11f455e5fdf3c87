"""The rules for an engine, and the cases that judge each. docs/quiz.md has the numbers."""

from tetris_suite.check.case import Rule

RULES = [
    Rule("quiz-1", "The grid is 10 by 20", ("grid-size", "left-wall", "right-wall")),
    Rule("quiz-15", "The chooser picks the next piece", ("chooser-picks", "chooser-words")),
]
