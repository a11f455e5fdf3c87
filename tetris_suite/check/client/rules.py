"""The rules for a client, and the cases that judge each. docs/quiz.md has the numbers."""

from tetris_suite.check.case import Rule

RULES = [
    Rule("quiz-12", "It shows the whole grid", ("diff-drawn", "diff-every-cell", "row-01")),
    Rule("quiz-13", "The keys are Z X / '", ("key-left", "key-right", "key-down", "key-rotate")),
    Rule("quiz-20", "It sends a word at each key press", ("speaks", "greeting", "line-ending")),
    Rule("quiz-21", "The keys 1, 2 and 3 send ONE, TWO and THREE", ("key-picks",)),
    Rule(
        "quiz-22",
        "It applies each record, however the diffs arrive",
        ("diff-split", "diff-joined", "diff-large", "diff-last-blank", "row-21"),
    ),
    Rule("end-of-stream", "It stops at the end of the stream", ("end-of-stream",)),
]
