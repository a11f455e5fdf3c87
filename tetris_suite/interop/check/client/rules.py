"""The rules for a client, and the cases that judge each. docs/quiz.md has the numbers."""

from tetris_suite.interop.check.case import Rule

_MOVES = ("key-left", "key-right", "key-down", "key-rotate")
_DELIVERIES = ("diff-split", "diff-joined", "diff-large", "diff-last-blank", "row-21")
RULES = [
    Rule("quiz-12", "It shows the whole grid", ("diff-drawn", "diff-every-cell", "row-01")),
    Rule("quiz-12-next", "It shows the next piece", ("ext-next",)),
    Rule("quiz-13", "The keys are Z X / '", _MOVES),
    Rule("quiz-15", "The chooser's keys are 1, 2 and 3", ("key-picks",)),
    Rule("quiz-16", "It shows the chooser the three shapes", ("ext-offer",)),
    Rule("quiz-18", "It talks to the engine through a socket", ("speaks", "greeting")),
    Rule("quiz-20", "It sends a word at each key press", ("speaks", "line-ending", *_MOVES)),
    Rule("quiz-21", "The chooser sends ONE, TWO or THREE", ("key-picks",)),
    Rule("quiz-22", "It applies each record, however the diffs arrive", _DELIVERIES),
    Rule("text-lines", "It ignores a line that is not all records", ("text-lines",)),
    Rule("end-of-stream", "It stops at the end of the stream", ("end-of-stream",)),
    Rule("marker", "Without the marker it sends no HELLO", ("ext-no-hello", "ext-marker")),
    Rule("hello", "It answers the marker with HELLO", ("ext-hello", "ext-split-marker")),
    Rule("welcome", "At WELCOME it clears its board, and plays on", ("ext-welcome",)),
    Rule("status", "It shows the score, lines and level as they are sent", ("ext-status",)),
    Rule("unknown", "It ignores what it does not know", ("ext-unknown",)),
    Rule("no-rank", "It does not wait for RANK", ("ext-no-rank",)),
]
