"""The second client and the third."""

from tetris_suite.core.protocol.enums import Role
from tetris_suite.core.protocol.messages import PICKS
from tetris_suite.interop.check.case import BrokenRuleError, Cases, Finding, SkipError
from tetris_suite.interop.check.engine import play
from tetris_suite.interop.check.engine.connections import SHORT_WAIT, TIMEOUT, EngineConnection
from tetris_suite.interop.check.engine.game import Game
from tetris_suite.interop.check.engine.geometry import left
from tetris_suite.interop.check.engine.harness import EngineHarness
from tetris_suite.interop.check.engine.long_game import fresh, place, ready, unlike

CASES = Cases[EngineHarness]()


@CASES.add("A late joiner is sent the locked cells", needs=["floor"])
def late_join(harness: EngineHarness) -> None:
    """Diffs are of no use without the board that they change, so a newcomer must be sent it."""
    game = ready(harness)
    if not game.stack:
        place(game)
    joiner = harness.seat(Role.SPECTATOR if harness.links.find(Role.CHOOSER) else Role.CHOOSER)
    if not joiner or not _hears(harness, joiner):
        raise SkipError("No connection that came late was sent a diff.")
    if not game.wait(TIMEOUT, lambda: game.stack <= joiner.stream.cells):
        raise unlike(game, joiner, "It was sent diffs, but not the cells locked earlier.")


@CASES.add("The chooser is sent the same diffs", needs=["move-down"])
def chooser_sees(harness: EngineHarness) -> None:
    """Two interfaces should be able to link to a given engine, one for each player."""
    game = harness.play()
    chooser = harness.seat(Role.CHOOSER)
    if not chooser:
        raise BrokenRuleError("It refused a second connection.")
    if not _hears(harness, chooser):
        raise unlike(game, chooser, "The second client was sent no diff.")
    _watch(_move_down(harness), chooser)


@CASES.add("A third client may watch", needs=["chooser-sees"])
def spectator_sees(harness: EngineHarness) -> Finding:
    """Optionally, extra interfaces may connect, but only to view the game."""
    harness.play()
    spectator = harness.seat(Role.SPECTATOR)
    if not spectator or not _hears(harness, spectator):
        return harness.findings.dialect_unless_extended("It takes no third client.")
    _watch(_move_down(harness), spectator)
    return Finding()


@CASES.add("ONE, TWO and THREE are accepted", needs=["chooser-sees"])
def chooser_words(harness: EngineHarness) -> None:
    """A second client can send ONE, TWO or THREE, to indicate the selected piece."""
    game = fresh(harness, 4)
    chooser, piece = seated_chooser(harness), game.held()
    game.referee.turns[-1].leave_unjudged()  # Either the first pick or the last may count.
    for word in PICKS:
        chooser.send(game.word(word))
        if game.wait(SHORT_WAIT / 2, lambda: chooser.closed):
            raise BrokenRuleError(f"It disconnected the chooser after {word}.")
    if left(game.held()) != left(piece):
        raise game.fault("A pick moved the falling piece.", game.stack | piece)


def seated_chooser(harness: EngineHarness) -> EngineConnection:
    if not (chooser := harness.seat(Role.CHOOSER)) or chooser.closed:
        raise SkipError("It takes no second client.")
    return chooser


def _move_down(harness: EngineHarness) -> Game:
    """Move the piece down by more than its height, so that diffs name each of its cells."""
    game = fresh(harness, 6)
    play.lower(game, max(game.clearance - 4, 1))
    return game


def _hears(harness: EngineHarness, link: EngineConnection) -> bool:
    if not link.stream.cells and not link.closed:
        _move_down(harness).wait(TIMEOUT, lambda: link.stream.cells or link.closed)
    return bool(link.stream.cells) and not link.closed


def _watch(game: Game, link: EngineConnection) -> None:
    """If it has the whole board now, it must have it at every piece to come."""
    stream = game.player.stream
    if link not in game.links.all:
        return
    if not game.wait(TIMEOUT, lambda: game.piece <= link.stream.cells <= stream.cells):
        raise unlike(game, link, f"The {link.who}'s board did not follow the player's.")
    if link.stream.board == stream.board:
        game.watchers.append(link)
