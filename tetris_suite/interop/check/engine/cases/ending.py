"""Game over: at the top, and no sooner."""

from contextlib import suppress
from functools import partial

from tetris_suite.core.rules.shapes import shape_of
from tetris_suite.interop.check.case import Cases, Finding, InconclusiveError, SkipError
from tetris_suite.interop.check.engine import planner, play
from tetris_suite.interop.check.engine.connections import SHORT_WAIT, TIMEOUT
from tetris_suite.interop.check.engine.game import Game
from tetris_suite.interop.check.engine.geometry import Cells, airborne, left, right, top
from tetris_suite.interop.check.engine.harness import EngineHarness
from tetris_suite.interop.check.engine.long_game import play_until, ready
from tetris_suite.interop.check.logged_socket import changes

CASES = Cases[EngineHarness]()

_QUIZ_HEIGHT = 20
_MOST_PIECES = 30
_CHANGES_PAST_THE_TOP = 8


@CASES.add("The game goes on until the stack is at the top", needs=["stacking"])
def game_goes_on(harness: EngineHarness) -> None:
    """Blocks keep coming until one of them touches the top of the grid."""
    seen = harness.findings.seen
    play_until(harness, lambda: seen["below top"], "build to the row below the top", _build_up)


@CASES.add("A locked cell in the top row ends the game", needs=["game-goes-on"])
def top_row(harness: EngineHarness) -> Finding:
    """The game is finished when one of the blocks touches the top of the grid, in any column."""
    findings, seen = harness.findings, harness.findings.seen
    if not findings.streams:
        harness.play()
    findings.require_classic()
    style = partial(_build_up, to_top=True)
    play_until(
        harness,
        lambda: findings.ending or seen["past top"],
        "lock a piece in a top corner",
        style,
    )
    if findings.ending:
        return Finding()
    fault = findings.misses["past top"]
    if findings.grid.ceiling + 1 - (findings.grid.floor or 0) >= _QUIZ_HEIGHT:
        raise fault
    if findings.welcome.get("height") == str(findings.grid.ceiling + 1):
        raise fault
    return Finding.dialect(f"{fault} The grid may have rows above those that were used.")


@CASES.add("The game ends when the stack reaches the top", needs=["stacking"])
def game_over(harness: EngineHarness) -> Finding:
    """The game is finished when one of the blocks touches the top of the grid."""
    if harness.findings.ending:
        return harness.findings.ending
    game = ready(harness)
    with suppress(InconclusiveError):
        while _stand_in_middle(game):
            play.land(game)
    for _ in range(_MOST_PIECES):
        if ending := _await_end(game):
            return ending
        cells = game.player.stream.cells
        game.findings.seen["at top"] += top(cells) >= game.grid.ceiling and not airborne(cells)
        if game.findings.seen["at top"] > 2:
            below_top = frozenset(cell for cell in cells if cell[1] < game.grid.ceiling)
            raise game.fault("The stack reached the top row, but pieces kept coming.", below_top)
    raise SkipError("The checker could not build a stack to the top.")


def _build_up(game: Game, to_top: bool = False) -> None:
    """A tower by the wall, where it is in no new piece's way."""
    findings, ceiling = game.findings, game.grid.ceiling
    if top(game.stack) == ceiling - 1 and not findings.seen["below top"]:
        findings.seen["below top"] += game.press("LEFT") or game.press("RIGHT")
        if not to_top:
            return
    play.aim(game, planner.tower(game, ceiling - (not to_top)))
    resting = game.grid.dropped(game.held(), game.stack)
    stack = game.grid.cleared(game.stack | resting)
    if top(stack) < ceiling or not to_top or planner.crowds_spawn(game, stack):
        play.land(game)
        return
    play.lower(game, 0)
    if game.piece != resting:
        return
    findings.ending = _await_end(game, stack)
    if not findings.ending and stack <= game.player.stream.cells:
        what = "A piece was locked in the top row, but the game went on."
        findings.misses["past top"] = game.fault(what, stack)
        findings.seen["past top"] += 1


def _stand_in_middle(game: Game) -> bool:
    """Returns whether the piece will still land clear of where the next one spawns."""
    piece = play.take(game)
    middle = (left(piece) + right(piece)) // 2
    play.aim(game, lambda place: -top(place) if left(place) <= middle <= right(place) else 1)
    return top(game.grid.dropped(game.held(), game.stack)) < game.grid.ceiling - 4


def _await_end(game: Game, stack: Cells | None = None) -> Finding | None:
    """So near the top the model cannot follow. Push down what moves; None if it goes on."""
    game.is_used_up = True
    player, stream = game.player, game.player.stream
    tower, next_piece = len(stream.cells), set()
    observer = game.links.find("observer")

    def is_told() -> bool:
        return player.closed or "over" in game.read_facts()

    def moves_on() -> bool:
        has_changed = changes(stream.board.copy)
        player.send(game.word("DOWN"))
        return game.links.wait(0.7 + 2.2 * game.period, lambda: has_changed() or is_told())

    for _ in range(_CHANGES_PAST_THE_TOP):
        if not moves_on():
            return Finding("The board stood still.")
        if game.links.wait(0.05, is_told):
            if game.findings.has_marker and not game.links.wait(TIMEOUT, lambda: player.closed):
                what = "At game over it left a quiz-protocol player connected."
                game.findings.record("game-over", game.fault(what))
            if observer and game.links.wait(SHORT_WAIT, lambda: observer.closed):
                what = "At game over it closed an extended connection."
                game.findings.record("game-over", game.fault(what))
            return Finding("It closed the connection." if player.closed else "It said so.")
        if not game.links.wait(0.1, lambda: tower / 3 < len(stream.cells) < tower + 40):
            return Finding.dialect("It wipes the board at game over.")
        if stack and stack <= stream.cells and shape_of(stream.cells - stack):
            next_piece.add(stream.cells)
        if len(next_piece) > 1:
            break
    return None
