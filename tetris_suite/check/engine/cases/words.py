"""Words from the wrong seat, and words sent in ways that an engine need not take."""

from collections.abc import Sequence

from tetris_suite.check.case import BrokenRuleError, Cases, Finding, InconclusiveError, SkipError
from tetris_suite.check.engine import measure, play
from tetris_suite.check.engine.cases.moves import STEERING
from tetris_suite.check.engine.connections import EngineConnection
from tetris_suite.check.engine.geometry import Cells, left, right
from tetris_suite.check.engine.harness import EngineHarness
from tetris_suite.check.engine.piece_driver import SHORT_WAIT, PieceDriver
from tetris_suite.protocol.enums import Role
from tetris_suite.rules.shapes import outline

CASES = Cases[EngineHarness]()

_BETWEEN_PARTS = 0.06


@CASES.add("A spectator cannot steer", needs=[*STEERING, "spectator-sees"])
def spectator_steers(harness: EngineHarness) -> Finding:
    """Extra interfaces may connect, but only to view the game, not play."""
    return _has_no_effect(harness, Role.SPECTATOR, "LEFT", "a spectator's LEFT")


@CASES.add("The chooser cannot steer", needs=[*STEERING, "chooser-sees"])
def chooser_steers(harness: EngineHarness) -> Finding:
    """The second client's words are ONE, TWO and THREE. Only the player moves the block."""
    return _has_no_effect(harness, Role.CHOOSER, "LEFT", "the chooser's LEFT")


@CASES.add("Two lines in one write both count", needs=STEERING)
def joined_lines(harness: EngineHarness) -> Finding:
    """TCP may deliver two writes as one, so an engine does best to read a stream."""
    return _join_lines(harness)


@CASES.add("A word split over two writes counts", needs=STEERING)
def split_word(harness: EngineHarness) -> Finding:
    """TCP may deliver one write as two. An engine that reads lines must wait for the whole line."""
    driver, findings = harness.play(), harness.findings
    reads_lines = findings.eol != "none"
    if reads_lines and findings.reads_joined_lines is None:
        _join_lines(harness)
    finding = _moves(harness, [b"LE", driver.word("FT")], 1, "a word that is split")
    # The quiz allows an engine to take each read for one word, but not to be inconsistent.
    if finding != Finding() and reads_lines and findings.reads_joined_lines:
        raise BrokenRuleError("It reads lines, but loses one that comes in two parts.")
    return finding


@CASES.add("The player's ONE moves nothing", needs=STEERING)
def player_picks(harness: EngineHarness) -> Finding:
    """ONE, TWO and THREE are the second client's words."""
    return _has_no_effect(harness, Role.PLAYER, "ONE", "the player's ONE")


@CASES.add("An unknown word is ignored", needs=STEERING)
def unknown_word(harness: EngineHarness) -> Finding:
    """Only LEFT, RIGHT, DOWN and ROTATE move the block."""
    # With no line ending, only a blank can show where it stops.
    word = "XYZZY " if harness.play().findings.eol == "none" else "XYZZY"
    return _has_no_effect(harness, Role.PLAYER, word, "an unknown word")


@CASES.add("A word in lower case counts", needs=STEERING)
def lower_case(harness: EngineHarness) -> Finding:
    """The quiz writes its words in capitals. Our engine takes any letter case."""
    return _moves(harness, [harness.play().word("left")], 1, "a word in lower case")


@CASES.add("LEFTLEFT is two words", needs=STEERING)
def joined_words(harness: EngineHarness) -> Finding:
    """The quiz puts nothing between words. Our engine needs nothing."""
    return _moves(harness, [harness.play().word("LEFTLEFT")], 2, "words with nothing between them")


def _join_lines(harness: EngineHarness) -> Finding:
    harness.findings.reads_joined_lines = False
    finding = _moves(harness, [2 * harness.play().word("LEFT")], 2, "two words in one write")
    harness.findings.reads_joined_lines = finding == Finding()
    return finding


def _moves(harness: EngineHarness, parts: Sequence[bytes], columns: int, what: str) -> Finding:
    driver = harness.play()
    _make_room(driver)
    shift = _shift(driver, driver.player, parts, columns)
    if shift == columns:
        return Finding()
    how = "stops listening at" if shift is None else "takes only one of" if shift else "ignores"
    return harness.findings.dialect_unless_extended(f"It {how} {what}.")


def _has_no_effect(harness: EngineHarness, role: Role, word: str, what: str) -> Finding:
    driver = harness.play()
    link = harness.seat(role)
    if not link or not driver.wait(SHORT_WAIT, lambda: link.stream.cells) or link.closed:
        raise SkipError(f"It takes no {role}.")
    start = _make_room(driver)
    shift = _shift(driver, link, [driver.word(word)], 1)
    if shift or (shift == 0 and outline(driver.piece) != outline(start)):
        raise driver.misplaced(f"The piece was moved by {what}.", start)
    if shift is None or link.closed:
        return harness.findings.dialect_unless_extended(f"It stops listening at {what}.")
    return Finding()


def _make_room(driver: PieceDriver) -> Cells:
    """A piece in the air, with two free columns to its left and one to its right."""
    width = measure.width(driver)
    for _ in range(3):
        piece = play.fresh(driver, 10)
        last = width - 2 - right(outline(piece))
        if last >= 2:
            play.steer_to(driver, min(max(left(piece), 2), last))
            return driver.steady_piece()
        play.place(driver)
    raise SkipError("The grid is too narrow for it.")


def _shift(
    driver: PieceDriver, link: EngineConnection, parts: Sequence[bytes], due: int
) -> int | None:
    """How many columns to the left these bytes move the piece; None if they end the play."""
    start = left(driver.steady_piece())
    for part in parts:
        driver.links.wait(_BETWEEN_PARTS)
        link.send(part)
    try:
        if driver.expect(lambda piece: left(piece) == start - due, SHORT_WAIT / 2):
            return due
        # The first plain word may only flush what the engine has kept of ours.
        if _moves_right(driver) or _moves_right(driver):
            return start + 1 - left(driver.piece)
    except BrokenRuleError:
        pass
    except InconclusiveError:
        if not driver.player.closed:
            raise
    driver.is_used_up = True
    return None


def _moves_right(driver: PieceDriver) -> bool:
    """The answer to a plain word shows that the engine has read all before it."""
    columns = [left(driver.steady_piece())]

    def has_reversed(piece: Cells) -> bool:
        columns.append(left(piece))
        return columns[-1] > min(columns)

    return driver.press("RIGHT", has_reversed)
