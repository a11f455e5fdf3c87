"""The rules for an engine, and the cases that judge each.

The numbers are those of docs/reference/quiz.md.
"""

from tetris_suite.interop.check.case import CheckedRule

RULES = [
    CheckedRule(
        id="quiz-1", text="The grid is 10 by 20", cases=["grid-size", "left-wall", "right-wall"]
    ),
    CheckedRule(
        id="quiz-2",
        text="Pieces come in the seven shapes",
        cases=["shapes", "shapes-dealt", "one-form"],
    ),
    CheckedRule(
        id="quiz-3",
        text="A piece falls a row each period, until it lands",
        cases=["gravity", "gravity-steady", "floor", "stacking"],
    ),
    CheckedRule(
        id="quiz-4",
        text="The player moves and rotates the piece, where it fits",
        cases=[
            "move-left",
            "move-right",
            "move-down",
            "stack-blocks",
            "rotate",
            "rotate-clockwise",
            "rotate-every-shape",
            "rotate-at-wall",
            "rotate-at-stack",
        ],
    ),
    CheckedRule(id="quiz-5", text="Any number of moves fit in a period", cases=["move-rate"]),
    CheckedRule(
        id="quiz-6",
        text="A landed piece locks a period later",
        cases=["cement-period", "cement-slide", "cement-down", "cement-ledge"],
    ),
    CheckedRule(
        id="quiz-7",
        text="Full rows are cleared, and those above drop",
        cases=["row-clear", "row-drop", "multi-clear"],
    ),
    CheckedRule(id="quiz-8", text="Gravity speeds up after every ten lines", cases=["speed-up"]),
    CheckedRule(
        id="quiz-8-counts", text="The level rises after every ten lines", cases=["lines", "level"]
    ),
    CheckedRule(id="quiz-9-10", text="Lines and touching edges score", cases=["score"]),
    CheckedRule(
        id="quiz-11",
        text="The game ends at the top, and no sooner",
        cases=["game-goes-on", "top-row", "game-over"],
    ),
    CheckedRule(id="quiz-12", text="The next piece is shown", cases=["preview"]),
    CheckedRule(
        id="quiz-14",
        text="Its period and its glyphs are ones that the quiz allows",
        cases=["gravity-period", "glyphs"],
    ),
    CheckedRule(
        id="quiz-15-16",
        text="The chooser picks the next piece from three",
        cases=["chooser-picks", "only-chooser-picks"],
    ),
    CheckedRule(
        id="quiz-17",
        text="With no pick, one of the three comes at random",
        cases=["chooser-fallback"],
    ),
    CheckedRule(id="quiz-18", text="Clients connect through a socket", cases=["speaks"]),
    CheckedRule(
        id="quiz-19",
        text="It takes two clients, and any others only watch",
        cases=[
            "chooser-sees",
            "spectator-sees",
            "late-join",
            "spectator-steers",
            "chooser-steers",
            "player-picks",
            "spectator-leaves",
            "chooser-leaves",
        ],
    ),
    CheckedRule(id="quiz-20", text="It takes the player's words", cases=["obeys", "unknown-word"]),
    CheckedRule(id="quiz-21", text="It takes the chooser's words", cases=["chooser-words"]),
    CheckedRule(
        id="quiz-22",
        text="It sends changes as records",
        cases=["record-form", "erases", "minimal-diffs", "record-order"],
    ),
    CheckedRule(
        id="quiz-23",
        text="It works with anyone's client",
        cases=[
            "console",
            "line-ending",
            "text-lines",
            "joined-lines",
            "split-word",
            "lower-case",
            "joined-words",
        ],
    ),
    CheckedRule(
        id="ext-joining",
        text="The marker leads to WELCOME and the state",
        cases=["ext-welcome", "ext-state", "ext-waiting", "ext-token", "ext-quiz-seats"],
    ),
    CheckedRule(
        id="ext-lines",
        text="Lines and errors keep to the grammar",
        cases=["ext-grammar", "ext-errors"],
    ),
    CheckedRule(
        id="ext-commands",
        text="It obeys each role's commands, and no others",
        cases=[
            "ext-ccw",
            "ext-drop",
            "ext-stale-move",
            "ext-pick",
            "ext-roles",
            "ext-pause",
            "ext-restart",
            "ext-bye",
            "ext-bot-restart",
        ],
    ),
    CheckedRule(id="ext-half-turn", text="It has the half turn that it names", cases=["ext-flip"]),
    CheckedRule(
        id="ext-messages",
        text="Its messages agree with the game",
        cases=["ext-piece", "ext-status", "ext-clear", "ext-seats", "ext-over", "ext-order"],
    ),
    CheckedRule(
        id="versus",
        text="Versus rooms play a match",
        cases=["versus-seats", "versus-garbage", "versus-end"],
    ),
]
