"""The rules for a client, and the cases that judge each.

A number such as 12 is that of a rule in docs/reference/quiz.md.
"""

from tetris_suite.interop.check.case import CheckedRule

_MOVES = ("key-left", "key-right", "key-down", "key-rotate")
_DELIVERIES = ("diff-split", "diff-joined", "diff-large", "diff-last-blank", "row-21")
RULES = [
    CheckedRule(
        id="quiz-12",
        text="It shows the whole grid",
        cases=("diff-drawn", "diff-every-cell", "row-01"),
    ),
    CheckedRule(id="quiz-12-next", text="It shows the next piece", cases=("ext-next",)),
    CheckedRule(id="quiz-13", text="The keys are Z X / '", cases=_MOVES),
    CheckedRule(id="quiz-15", text="The chooser's keys are 1, 2 and 3", cases=("key-picks",)),
    CheckedRule(id="quiz-16", text="It shows the chooser the three shapes", cases=("ext-offer",)),
    CheckedRule(
        id="quiz-18", text="It talks to the engine through a socket", cases=("speaks", "greeting")
    ),
    CheckedRule(
        id="quiz-20",
        text="It sends a word at each key press",
        cases=("speaks", "line-ending", "key-no-enter", *_MOVES),
    ),
    CheckedRule(id="quiz-21", text="The chooser sends ONE, TWO or THREE", cases=("key-picks",)),
    CheckedRule(
        id="quiz-22", text="It applies each record, however the diffs arrive", cases=_DELIVERIES
    ),
    CheckedRule(
        id="text-lines", text="It ignores a line that is not all records", cases=("text-lines",)
    ),
    CheckedRule(
        id="end-of-stream", text="It stops at the end of the stream", cases=("end-of-stream",)
    ),
    CheckedRule(
        id="marker",
        text="Without the marker it sends no HELLO",
        cases=("ext-no-hello", "ext-marker"),
    ),
    CheckedRule(
        id="hello", text="It answers the marker with HELLO", cases=("ext-hello", "ext-split-marker")
    ),
    CheckedRule(
        id="welcome", text="At WELCOME it clears its board, and plays on", cases=("ext-welcome",)
    ),
    CheckedRule(
        id="status",
        text="It shows the score, lines and level as they are sent",
        cases=("ext-status",),
    ),
    CheckedRule(id="unknown", text="It ignores what it does not know", cases=("ext-unknown",)),
    CheckedRule(id="no-rank", text="It does not wait for RANK", cases=("ext-no-rank",)),
]
