"""The player's words in open air, the walls and the floor."""

from tetris_suite.interop.check.case import Cases, Finding, InconclusiveError
from tetris_suite.interop.check.engine import measure, play
from tetris_suite.interop.check.engine.game import Game
from tetris_suite.interop.check.engine.geometry import bottom, left, moved, right
from tetris_suite.interop.check.engine.harness import EngineHarness
from tetris_suite.interop.check.engine.long_game import fresh

CASES = Cases[EngineHarness]()
STEERING = ("move-left", "move-right", "move-down", "left-wall", "right-wall")

_PRESSES = 4


@CASES.add("LEFT moves the piece one column", needs=["obeys"])
def move_left(harness: EngineHarness) -> None:
    """The player can move the dropping block one space to the left."""
    game = fresh(harness)
    if not left(game.piece):
        game.press("RIGHT")
    _move(game, "LEFT")


@CASES.add("RIGHT moves the piece one column", needs=["obeys"])
def move_right(harness: EngineHarness) -> None:
    """The player can move the dropping block one space to the right."""
    game = fresh(harness)
    if right(game.piece) == game.grid.furthest:  # The wall may be there.
        game.press("LEFT")
    _move(game, "RIGHT")


@CASES.add("Many moves fit in one period", needs=["move-left", "move-right"], tries=3)
def move_rate(harness: EngineHarness) -> None:
    """The player is not limited in the number of actions in each gravity-period."""
    game = fresh(harness)
    start = game.piece
    for _ in range(2 * _PRESSES):
        wiggle(game)
    if bottom(start) - bottom(game.piece) >= 2 * _PRESSES - 2:
        if game.period < 0.1:
            raise InconclusiveError("the piece fell too fast")
        raise game.fault("Each move waited for gravity.", game.stack | start)


@CASES.add("DOWN moves the piece one row", needs=["obeys"], tries=3)
def move_down(harness: EngineHarness) -> None:
    """The player can move the dropping block one space down."""
    game = fresh(harness, 2 * _PRESSES + 2)
    period = float("inf") if game.findings.too_slow else game.period
    start, began = game.piece, game.links.now()
    steps: list[int] = []
    while len(steps) < _PRESSES and game.clearance > 0:
        before, sent_at = game.piece, game.links.now()
        game.press("DOWN")
        steps.append(bottom(before) - bottom(game.piece))
        if steps[-1] > 3 + (game.links.now() - sent_at) / period:
            what = f"One DOWN moved the piece {steps[-1]} rows."
            raise game.fault(what, game.stack | moved(before, 0, -1))
    if len(steps) < 3:
        raise InconclusiveError("the piece had too little room to tell DOWN from gravity")
    elapsed, expected = game.links.now() - began, game.stack | moved(start, 0, -len(steps))
    if min(steps) > 1 and elapsed < period:
        raise game.fault(f"Each DOWN moved the piece {min(steps)} rows.", expected)
    if sum(steps) < elapsed / period + 1.2:
        fault, began = game.fault("DOWN made the piece fall no faster.", expected), game.links.now()
        wiggle(game)
        if game.links.now() - began > period / 4:
            raise InconclusiveError("the engine answered too slowly to tell DOWN from gravity")
        raise fault


@CASES.add("The right wall stops the piece", needs=["move-left", "move-right"])
def right_wall(harness: EngineHarness) -> None:
    """The grid is 10 spaces wide unless the user has changed it, and a piece stays within it."""
    measure.width(fresh(harness, 4))


@CASES.add("The left wall stops the piece at column A", needs=["move-left", "move-right"])
def left_wall(harness: EngineHarness) -> None:
    """The grid begins at column A, and a piece stays within it."""
    game = fresh(harness, 4)
    play.steer_to(game, 0)
    measure.push_to_wall(game, "LEFT")


@CASES.add("A piece stays on the floor, and another comes", needs=["gravity", *STEERING])
def floor(harness: EngineHarness) -> Finding:
    """A block falls until it touches the bottom of the grid, and is locked there."""
    if measure.floor(harness.play()):
        return Finding.dialect("The bottom row is 02.")
    return Finding()


def wiggle(game: Game) -> None:
    """One step to the side, towards the middle."""
    piece = game.held()
    _move(game, "LEFT" if left(piece) + right(piece) >= game.grid.furthest else "RIGHT")


def _move(game: Game, word: str) -> None:
    """If it had room and does not move, the game has noted that."""
    if not game.press(word):
        raise InconclusiveError(f"{word} did not move the piece")
