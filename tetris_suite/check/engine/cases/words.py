"""Words from the wrong seat, and words sent in ways that an engine need not take."""

from collections.abc import Sequence

from tetris_suite.check.case import (
    PASSED,
    BrokenRuleError,
    Cases,
    DisturbedError,
    Finding,
    SkipError,
)
from tetris_suite.check.engine import measure, play
from tetris_suite.check.engine.cases.moves import STEERING
from tetris_suite.check.engine.connections import Link
from tetris_suite.check.engine.geometry import Cells, left, right
from tetris_suite.check.engine.harness import EngineBench
from tetris_suite.check.engine.piece_driver import GLANCE, Pilot
from tetris_suite.protocol.messages import CHOOSER, PLAYER, SPECTATOR
from tetris_suite.rules.shapes import outline

CASES = Cases[EngineBench]()

_BETWEEN_PARTS = 0.06


@CASES.add("A spectator cannot steer", needs=[*STEERING, "spectator-sees"])
def spectator_steers(bench: EngineBench) -> Finding:
    """Extra interfaces may connect, but only to view the game, not play."""
    return _has_no_effect(bench, SPECTATOR, "LEFT", "a spectator's LEFT")


@CASES.add("The chooser cannot steer", needs=[*STEERING, "chooser-sees"])
def chooser_steers(bench: EngineBench) -> Finding:
    """The second client's words are ONE, TWO and THREE. Only the player moves the block."""
    return _has_no_effect(bench, CHOOSER, "LEFT", "the chooser's LEFT")


@CASES.add("Two lines in one write both count", needs=STEERING)
def joined_lines(bench: EngineBench) -> Finding:
    """TCP may deliver two writes as one, so an engine does best to read a stream."""
    return _join_lines(bench)


@CASES.add("A word split over two writes counts", needs=STEERING)
def split_word(bench: EngineBench) -> Finding:
    """TCP may deliver one write as two. An engine that reads lines must wait for the whole line."""
    pilot, findings = bench.play(), bench.findings
    reads_lines = findings.eol != "none"
    if reads_lines and findings.reads_joined_lines is None:
        _join_lines(bench)
    finding = _moves(bench, [b"LE", pilot.word("FT")], 1, "a word that is split")
    # An engine that takes each read for one word has at least a rule, and the quiz gives none.
    if finding != PASSED and reads_lines and findings.reads_joined_lines:
        raise BrokenRuleError("It reads lines, but loses one that comes in two parts.")
    return finding


@CASES.add("The player's ONE moves nothing", needs=STEERING)
def player_picks(bench: EngineBench) -> Finding:
    """ONE, TWO and THREE are the second client's words."""
    return _has_no_effect(bench, PLAYER, "ONE", "the player's ONE")


@CASES.add("An unknown word is ignored", needs=STEERING)
def unknown_word(bench: EngineBench) -> Finding:
    """Only LEFT, RIGHT, DOWN and ROTATE move the block."""
    # With no line ending, only a blank can show where it stops.
    word = "XYZZY " if bench.play().findings.eol == "none" else "XYZZY"
    return _has_no_effect(bench, PLAYER, word, "an unknown word")


@CASES.add("A word in lower case counts", needs=STEERING)
def lower_case(bench: EngineBench) -> Finding:
    """The quiz writes its words in capitals. Our engine takes any letter case."""
    return _moves(bench, [bench.play().word("left")], 1, "a word in lower case")


@CASES.add("LEFTLEFT is two words", needs=STEERING)
def joined_words(bench: EngineBench) -> Finding:
    """The quiz puts nothing between words. Our engine needs nothing."""
    return _moves(bench, [bench.play().word("LEFTLEFT")], 2, "words with nothing between them")


def _join_lines(bench: EngineBench) -> Finding:
    bench.findings.reads_joined_lines = False
    finding = _moves(bench, [2 * bench.play().word("LEFT")], 2, "two words in one write")
    bench.findings.reads_joined_lines = finding == PASSED
    return finding


def _moves(bench: EngineBench, parts: Sequence[bytes], columns: int, what: str) -> Finding:
    pilot = bench.play()
    _make_room(pilot)
    shift = _shift(pilot, pilot.player, parts, columns)
    if shift == columns:
        return PASSED
    how = "stops listening at" if shift is None else "takes only one of" if shift else "ignores"
    return bench.findings.unless_marked(f"It {how} {what}.")


def _has_no_effect(bench: EngineBench, role: str, word: str, what: str) -> Finding:
    pilot = bench.play()
    link = bench.seat(role)
    if not link or not pilot.wait(GLANCE, lambda: link.stream.cells) or link.closed:
        raise SkipError(f"It takes no {role}.")
    start = _make_room(pilot)
    shift = _shift(pilot, link, [pilot.word(word)], 1)
    if shift or (shift == 0 and outline(pilot.piece) != outline(start)):
        raise pilot.misplaced(f"The piece was moved by {what}.", start)
    if shift is None or link.closed:
        return bench.findings.unless_marked(f"It stops listening at {what}.")
    return PASSED


def _make_room(pilot: Pilot) -> Cells:
    """A piece in the air, with two free columns to its left and one to its right."""
    width = measure.width(pilot)
    for _ in range(3):
        piece = play.fresh(pilot, 10)
        last = width - 2 - right(outline(piece))
        if last >= 2:
            play.steer_to(pilot, min(max(left(piece), 2), last))
            return pilot.steady_piece()
        play.place(pilot)
    raise SkipError("The grid is too narrow for it.")


def _shift(pilot: Pilot, link: Link, parts: Sequence[bytes], due: int) -> int | None:
    """How many columns to the left these bytes move the piece; None if they end the play."""
    start = left(pilot.steady_piece())
    for part in parts:
        pilot.table.wait(_BETWEEN_PARTS)
        link.send(part)
    try:
        if pilot.expect(lambda piece: left(piece) == start - due, GLANCE / 2):
            return due
        # The first plain word may only flush what the engine has kept of ours.
        if _moves_right(pilot) or _moves_right(pilot):
            return start + 1 - left(pilot.piece)
    except BrokenRuleError:
        pass
    except DisturbedError:
        if not pilot.player.closed:
            raise
    pilot.is_spent = True
    return None


def _moves_right(pilot: Pilot) -> bool:
    """The answer to a plain word shows that the engine has read all before it."""
    columns = [left(pilot.steady_piece())]

    def has_turned_back(piece: Cells) -> bool:
        columns.append(left(piece))
        return columns[-1] > min(columns)

    return pilot.press("RIGHT", has_turned_back)
