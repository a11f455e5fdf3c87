"""The rules for an engine, and the cases that judge each. docs/quiz.md has the numbers."""

from tetris_suite.interop.check.case import Rule

_TABLE = {
    "quiz-1": ("The grid is 10 by 20", "grid-size left-wall right-wall"),
    "quiz-2": ("Pieces come in the seven shapes", "shapes shapes-dealt one-form"),
    "quiz-3": (
        "A piece falls a row each period, until it lands",
        "gravity gravity-steady floor stacking",
    ),
    "quiz-4": (
        "The player moves and rotates the piece, where it fits",
        "move-left move-right move-down stack-blocks rotate rotate-clockwise rotate-every-shape "
        "rotate-at-wall rotate-at-stack",
    ),
    "quiz-5": ("Any number of moves fit in a period", "move-rate"),
    "quiz-6": (
        "A landed piece locks a period later",
        "cement-period cement-slide cement-down cement-ledge",
    ),
    "quiz-7": ("Full rows are cleared, and those above drop", "row-clear row-drop multi-clear"),
    "quiz-8": ("Gravity speeds up after every ten lines", "speed-up"),
    "quiz-8-counts": ("The level rises after every ten lines", "lines level"),
    "quiz-9-10": ("Lines and touching edges score", "score"),
    "quiz-11": ("The game ends at the top, and no sooner", "game-goes-on top-row game-over"),
    "quiz-12": ("The next piece is shown", "preview"),
    "quiz-14": ("The defaults are the quiz's", "gravity-period glyphs"),
    "quiz-15-16": (
        "The chooser picks the next piece from three",
        "chooser-picks only-chooser-picks",
    ),
    "quiz-17": ("With no pick, one of the three comes at random", "chooser-fallback"),
    "quiz-18": ("Clients connect through a socket", "speaks"),
    "quiz-19": (
        "It takes two clients, and any others only watch",
        "chooser-sees spectator-sees late-join spectator-steers chooser-steers player-picks "
        "spectator-leaves",
    ),
    "quiz-20": ("It takes the player's words", "obeys unknown-word"),
    "quiz-21": ("It takes the chooser's words", "chooser-words"),
    "quiz-22": ("It sends changes as records", "record-form minimal-diffs record-order"),
    "quiz-23": (
        "It works with anyone's client",
        "line-ending text-lines joined-lines split-word lower-case joined-words",
    ),
    "ext-joining": (
        "The marker leads to WELCOME and the state",
        "ext-welcome ext-state ext-waiting ext-token ext-quiz-seats",
    ),
    "ext-lines": ("Lines and errors keep to the grammar", "ext-grammar ext-errors"),
    "ext-commands": (
        "It obeys each role's commands, and no others",
        "ext-ccw ext-drop ext-stale-move ext-pick ext-roles ext-pause ext-restart ext-bye "
        "ext-bot-restart",
    ),
    "ext-half-turn": ("It has the half turn that it names", "ext-flip"),
    "ext-messages": (
        "Its messages agree with the game",
        "ext-piece ext-status ext-clear ext-seats ext-over ext-order",
    ),
    "versus": ("Versus rooms play a match", "versus-seats versus-garbage versus-end"),
}
RULES = [Rule(name, text, cases.split()) for name, (text, cases) in _TABLE.items()]
