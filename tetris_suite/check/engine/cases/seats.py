"""The second client and the third."""

from itertools import cycle

from tetris_suite.check.case import (
    DIALECT,
    PASSED,
    BrokenRuleError,
    Cases,
    DisturbedError,
    Finding,
    SkipError,
)
from tetris_suite.check.engine import play
from tetris_suite.check.engine.connections import Link
from tetris_suite.check.engine.dialect_inference import offered_glyphs
from tetris_suite.check.engine.geometry import airborne, bottom, left
from tetris_suite.check.engine.harness import EngineBench
from tetris_suite.check.engine.piece_driver import GLANCE, PATIENCE, Pilot
from tetris_suite.check.evidence import side_by_side
from tetris_suite.protocol.messages import CHOOSER, PICKS, SPECTATOR

CASES = Cases[EngineBench]()

# An engine that ignored them all would match an offer this often once in 81 times.
_PICKS_TO_FOLLOW = 4
_PICK_BYTES = tuple(word.encode() for word in PICKS)


@CASES.add("A late joiner is sent the cemented cells", needs=["floor"], sightings=2)
def late_join(bench: EngineBench) -> Finding:
    """Diffs are of no use without the board that they change, so a newcomer must be sent it."""
    pilot = bench.play()
    play.ready(pilot)
    if not pilot.stack:
        play.place(pilot)
    seated = {link.who for link in bench.table.links}
    joiner = bench.seat(SPECTATOR if CHOOSER in seated else CHOOSER)
    if not joiner or not _hears(pilot, joiner):
        raise SkipError("No connection that came late was sent a diff.")

    def has_stack() -> bool:
        return pilot.cells - airborne(pilot.cells) <= joiner.stream.cells

    if not pilot.wait(PATIENCE, has_stack):
        raise _unlike(pilot, joiner, "It was sent diffs, but not the cells cemented earlier.", True)
    return PASSED


@CASES.add("The chooser is sent the same diffs", needs=["move-down"])
def chooser_sees(bench: EngineBench) -> Finding:
    """Two interfaces should be able to link to a given engine, one for each player."""
    pilot = bench.play()
    chooser = bench.seat(CHOOSER)
    if not chooser:
        raise BrokenRuleError("It refused a second connection.")
    if not _hears(pilot, chooser):
        raise _unlike(pilot, chooser, "The second client was sent no diff.")
    return _sees_piece(pilot, chooser)


@CASES.add("A third client may watch", needs=["chooser-sees"])
def spectator_sees(bench: EngineBench) -> Finding:
    """Optionally, extra interfaces may connect, but only to view the game."""
    pilot = bench.play()
    spectator = bench.seat(SPECTATOR)
    if not spectator or not _hears(pilot, spectator):
        return bench.findings.unless_marked("It takes no third client.")
    return _sees_piece(pilot, spectator)


@CASES.add("A pick decides a piece to come", needs=["chooser-sees", "floor"], sightings=2)
def chooser_picks(bench: EngineBench) -> Finding:
    """The second user selects which block will drop next, from three."""
    pilot = bench.play()
    chooser = _chooser(bench)
    play.ready(pilot)
    if not pilot.wait(GLANCE, lambda: _offer(chooser)):
        raise SkipError("It sends a classic chooser no offers, so a pick's effect cannot be seen.")
    picked: list[str] = []
    came: list[str] = []
    has_picked = any(chunk.sent and chunk.data.startswith(_PICK_BYTES) for chunk in chooser.chunks)
    for word in cycle(PICKS):
        pieces_before = pilot.findings.pieces
        landing = play.place(pilot) if picked or has_picked else None
        came.append(pilot.player.stream.board[min(pilot.take())])
        if picked and landing and (landing.fault or pilot.findings.pieces != pieces_before + 1):
            raise DisturbedError("a piece went by before its turn")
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
        pilot.lower_to(bottom(pilot.steady_piece()) - 1)
        pilot.wait(0.05)
        if not (offer := _offer(chooser)) or not pilot.expect(bool):
            raise DisturbedError("the piece fell too fast")
        picked.append(offer[PICKS.index(word)])
        chooser.send(pilot.word(word))
    if lags[0] == 2:
        return Finding(DIALECT, "A pick governs the piece after next.")
    return PASSED


@CASES.add("ONE, TWO and THREE are accepted", needs=["chooser-sees"], sightings=2)
def chooser_words(bench: EngineBench) -> Finding:
    """A second client can send ONE, TWO or THREE, to indicate the selected piece."""
    pilot = bench.play()
    chooser = _chooser(bench)
    piece = play.fresh(pilot, 4)
    for word in PICKS:
        chooser.send(pilot.word(word))
        if pilot.wait(GLANCE / 2, lambda: chooser.closed):
            raise BrokenRuleError(f"It hung up on the chooser after {word}.")
    if left(pilot.steady_piece()) != left(piece):
        raise pilot.misplaced("A pick moved the falling piece.", piece)
    return PASSED


def _chooser(bench: EngineBench) -> Link:
    if not (chooser := bench.seat(CHOOSER)):
        raise SkipError("It takes no second client.")
    return chooser


def _offer(chooser: Link) -> list[str] | None:
    offers = (offered_glyphs(text) for text in reversed(chooser.stream.texts))
    return next(filter(None, offers), None)


def _stir(pilot: Pilot) -> None:
    """Move the piece down by more than its height, so that diffs name each of its cells."""
    piece = play.fresh(pilot, 6)
    pilot.lower_to(bottom(piece) - min(4, pilot.clearance - 1))


def _hears(pilot: Pilot, link: Link) -> bool:
    if not link.stream.cells and not link.closed:
        _stir(pilot)
    pilot.await_answer(lambda: link.stream.cells or link.closed)
    return bool(link.stream.cells) and not link.closed


def _sees_piece(pilot: Pilot, link: Link) -> Finding:
    _stir(pilot)
    if not pilot.expect(lambda piece: piece <= link.stream.cells <= pilot.cells):
        raise _unlike(pilot, link, f"The {link.who}'s board did not follow the player's.")
    return PASSED


def _unlike(pilot: Pilot, link: Link, what: str, certain: bool = False) -> BrokenRuleError:
    boards = side_by_side(pilot.player.stream.board, link.stream.board, pilot.findings.width or 10)
    return BrokenRuleError(what, boards, certain)
