"""The second client and the third."""

from itertools import cycle

from tetris_suite.check.case import BrokenRuleError, Cases, Finding, InconclusiveError, SkipError
from tetris_suite.check.engine import play
from tetris_suite.check.engine.connections import EngineConnection
from tetris_suite.check.engine.dialect_inference import offered_glyphs
from tetris_suite.check.engine.geometry import airborne, bottom, left
from tetris_suite.check.engine.harness import EngineHarness
from tetris_suite.check.engine.piece_driver import SHORT_WAIT, TIMEOUT, PieceDriver
from tetris_suite.check.evidence import side_by_side
from tetris_suite.protocol.enums import Role
from tetris_suite.protocol.messages import PICKS

CASES = Cases[EngineHarness]()

# An engine that ignored them all would match an offer this often once in 81 times.
_PICKS_TO_FOLLOW = 4
_PICK_BYTES = tuple(word.encode() for word in PICKS)


@CASES.add("A late joiner is sent the locked cells", needs=["floor"], tries=2)
def late_join(harness: EngineHarness) -> None:
    """Diffs are of no use without the board that they change, so a newcomer must be sent it."""
    driver = harness.play()
    play.ready(driver)
    if not driver.stack:
        play.place(driver)
    seated = {link.who for link in harness.links.all}
    joiner = harness.seat(Role.SPECTATOR if Role.CHOOSER in seated else Role.CHOOSER)
    if not joiner or not _hears(driver, joiner):
        raise SkipError("No connection that came late was sent a diff.")

    def has_stack() -> bool:
        return driver.cells - airborne(driver.cells) <= joiner.stream.cells

    if not driver.wait(TIMEOUT, has_stack):
        raise _unlike(driver, joiner, "It was sent diffs, but not the cells locked earlier.", True)


@CASES.add("The chooser is sent the same diffs", needs=["move-down"])
def chooser_sees(harness: EngineHarness) -> Finding:
    """Two interfaces should be able to link to a given engine, one for each player."""
    driver = harness.play()
    chooser = harness.seat(Role.CHOOSER)
    if not chooser:
        raise BrokenRuleError("It refused a second connection.")
    if not _hears(driver, chooser):
        raise _unlike(driver, chooser, "The second client was sent no diff.")
    return _sees_piece(driver, chooser)


@CASES.add("A third client may watch", needs=["chooser-sees"])
def spectator_sees(harness: EngineHarness) -> Finding:
    """Optionally, extra interfaces may connect, but only to view the game."""
    driver = harness.play()
    spectator = harness.seat(Role.SPECTATOR)
    if not spectator or not _hears(driver, spectator):
        return harness.findings.dialect_unless_extended("It takes no third client.")
    return _sees_piece(driver, spectator)


@CASES.add("A pick decides a piece to come", needs=["chooser-sees", "floor"], tries=2)
def chooser_picks(harness: EngineHarness) -> Finding:
    """The second user selects which block will drop next, from three."""
    driver = harness.play()
    chooser = _chooser(harness)
    play.ready(driver)
    if not driver.wait(SHORT_WAIT, lambda: _offer(chooser)):
        raise SkipError("It sends no offers as text, so a pick's effect cannot be seen.")
    picked: list[str] = []
    came: list[str] = []
    has_picked = any(chunk.sent and chunk.data.startswith(_PICK_BYTES) for chunk in chooser.chunks)
    for word in cycle(PICKS):
        pieces_before = driver.findings.pieces
        landing = play.place(driver) if picked or has_picked else None
        came.append(driver.player.stream.board[min(driver.take())])
        if picked and landing and (landing.fault or driver.findings.pieces != pieces_before + 1):
            raise InconclusiveError("a piece locked before it was followed")
        # A pick decides the next piece, or the one after if the next is already on show.
        matches = {lag: list(zip(picked, came[lag:], strict=False)) for lag in (1, 2)}
        lags = [lag for lag, pairs in matches.items() if all(a == b for a, b in pairs)]
        if not lags:
            raise BrokenRuleError(
                f"The picks were {' '.join(picked)}, and the pieces after the first of them "
                f"were {' '.join(came[1:])}."
            )
        if len(matches[lags[0]]) >= _PICKS_TO_FOLLOW:
            break
        # The offer may be written after the diff, but not after the next one.
        driver.lower_to(bottom(driver.steady_piece()) - 1)
        driver.wait(0.05)
        if not (offer := _offer(chooser)) or not driver.expect(bool):
            raise InconclusiveError("the piece fell too fast")
        picked.append(offer[PICKS.index(word)])
        chooser.send(driver.word(word))
    if lags[0] == 2:
        return Finding.dialect("A pick governs the piece after next.")
    return Finding()


@CASES.add("ONE, TWO and THREE are accepted", needs=["chooser-sees"], tries=2)
def chooser_words(harness: EngineHarness) -> None:
    """A second client can send ONE, TWO or THREE, to indicate the selected piece."""
    driver = harness.play()
    chooser = _chooser(harness)
    piece = play.fresh(driver, 4)
    for word in PICKS:
        chooser.send(driver.word(word))
        if driver.wait(SHORT_WAIT / 2, lambda: chooser.closed):
            raise BrokenRuleError(f"It disconnected the chooser after {word}.")
    if left(driver.steady_piece()) != left(piece):
        raise driver.misplaced("A pick moved the falling piece.", piece)


def _chooser(harness: EngineHarness) -> EngineConnection:
    if not (chooser := harness.seat(Role.CHOOSER)):
        raise SkipError("It takes no second client.")
    return chooser


def _offer(chooser: EngineConnection) -> list[str] | None:
    offers = (offered_glyphs(text) for text in reversed(chooser.stream.texts))
    return next(filter(None, offers), None)


def _move_down(driver: PieceDriver) -> None:
    """Move the piece down by more than its height, so that diffs name each of its cells."""
    piece = play.fresh(driver, 6)
    driver.lower_to(bottom(piece) - min(4, driver.clearance - 1))


def _hears(driver: PieceDriver, link: EngineConnection) -> bool:
    if not link.stream.cells and not link.closed:
        _move_down(driver)
    driver.await_answer(lambda: link.stream.cells or link.closed)
    return bool(link.stream.cells) and not link.closed


def _sees_piece(driver: PieceDriver, link: EngineConnection) -> Finding:
    _move_down(driver)
    if not driver.expect(lambda piece: piece <= link.stream.cells <= driver.cells):
        raise _unlike(driver, link, f"The {link.who}'s board did not follow the player's.")
    return Finding()


def _unlike(
    driver: PieceDriver, link: EngineConnection, what: str, certain: bool = False
) -> BrokenRuleError:
    boards = driver.player.stream.board, link.stream.board
    return BrokenRuleError(what, side_by_side(*boards, driver.findings.width or 10), certain)
