"""Words from the wrong seat, and words sent in ways that an engine need not take."""

from collections.abc import Sequence
from functools import partial

from tetris_suite.core.protocol.enums import Role
from tetris_suite.core.protocol.messages import PICKS
from tetris_suite.core.rules.shapes import outline
from tetris_suite.interop.check.case import BrokenRuleError, Cases, Finding, SkipError
from tetris_suite.interop.check.engine import measure, planner, play
from tetris_suite.interop.check.engine.cases.chooser import require_offers
from tetris_suite.interop.check.engine.cases.moves import STEERING
from tetris_suite.interop.check.engine.connections import SHORT_WAIT, EngineConnection
from tetris_suite.interop.check.engine.game import Game
from tetris_suite.interop.check.engine.geometry import left, right
from tetris_suite.interop.check.engine.harness import EngineHarness
from tetris_suite.interop.check.engine.long_game import fresh, place, play_until
from tetris_suite.interop.check.engine.play import FALLBACKS_TO_SEE

CASES = Cases[EngineHarness]()

_BETWEEN_PARTS = 0.06


@CASES.add("A spectator cannot steer", needs=[*STEERING, "spectator-sees"], tries=2)
def spectator_steers(harness: EngineHarness) -> Finding:
    """Extra interfaces may connect, but only to view the game, not play."""
    return _has_no_effect(harness, Role.SPECTATOR, "LEFT", "a spectator's LEFT")


@CASES.add("The chooser cannot steer", needs=[*STEERING, "chooser-sees"], tries=2)
def chooser_steers(harness: EngineHarness) -> Finding:
    """The second client's words are ONE, TWO and THREE. Only the player moves the block."""
    return _has_no_effect(harness, Role.CHOOSER, "LEFT", "the chooser's LEFT")


@CASES.add("Two lines in one write both count", needs=STEERING, tries=3)
def joined_lines(harness: EngineHarness) -> Finding:
    """TCP may deliver two writes as one, so an engine does best to read a stream."""
    return _join_lines(harness)


@CASES.add("A word split over two writes counts", needs=STEERING, tries=3)
def split_word(harness: EngineHarness) -> Finding:
    """TCP may deliver one write as two. An engine that reads lines must wait for the whole line."""
    game, findings = harness.play(), harness.findings
    reads_lines = findings.eol != "none"
    if reads_lines and findings.reads_joined_lines is None:
        _join_lines(harness)
    finding = _moves(harness, [b"LE", game.word("FT")], 1, "a word that is split")
    # The quiz allows an engine to take each read for one word, but not to be inconsistent.
    if finding != Finding() and reads_lines and findings.reads_joined_lines:
        raise BrokenRuleError("It reads lines, but loses one that comes in two parts.")
    return finding


@CASES.add("The player's ONE moves nothing", needs=STEERING, tries=2)
def player_picks(harness: EngineHarness) -> Finding:
    """ONE, TWO and THREE are the second client's words."""
    return _has_no_effect(harness, Role.PLAYER, "ONE", "the player's ONE")


@CASES.add("Nobody but the chooser picks", needs=[*STEERING, "floor", "chooser-words"])
def only_chooser_picks(harness: EngineHarness) -> None:
    """The second user selects the next block. The player and the spectators have no say in it."""
    findings = harness.findings
    require_offers(harness)
    for role in (Role.PLAYER, Role.SPECTATOR):

        def is_settled(role: Role = role) -> bool:
            lags = findings.lags([role])
            is_obeyed = lags and findings.hits(role, lags[0]) >= FALLBACKS_TO_SEE
            return not lags or bool(is_obeyed or findings.seen["cannot pick", role])

        play_until(harness, is_settled, "follow enough offers", partial(_pick_as, harness, role))
        if findings.lags([role]) and not findings.seen["cannot pick", role]:
            raise BrokenRuleError(f"The {role}'s pick came, {FALLBACKS_TO_SEE} times in a row.")


@CASES.add("The game goes on when a spectator leaves", needs=STEERING, tries=2)
def spectator_leaves(harness: EngineHarness) -> Finding:
    """Extra interfaces only view the game, so they may come and go."""
    game = _make_room(harness)
    if not (link := harness.seat(Role.SPECTATOR)) or link.closed:
        return Finding("It takes no spectator.")
    link.close()
    game.is_used_up = not _goes_on(game)
    if game.is_used_up:
        return harness.findings.dialect_unless_extended("The game ends.")
    return Finding()


@CASES.add("An unknown word is ignored", needs=STEERING, tries=2)
def unknown_word(harness: EngineHarness) -> Finding:
    """Only LEFT, RIGHT, DOWN and ROTATE move the block."""
    # With no line ending, only a blank can show where it stops.
    word = "XYZZY " if harness.play().findings.eol == "none" else "XYZZY"
    return _has_no_effect(harness, Role.PLAYER, word, "an unknown word")


@CASES.add("A word in lower case counts", needs=STEERING, tries=3)
def lower_case(harness: EngineHarness) -> Finding:
    """The quiz writes its words in capitals. Our engine takes any letter case."""
    return _moves(harness, [harness.play().word("left")], 1, "a word in lower case")


@CASES.add("LEFTLEFT is two words", needs=STEERING, tries=3)
def joined_words(harness: EngineHarness) -> Finding:
    """The quiz puts nothing between words. Our engine needs nothing."""
    return _moves(harness, [harness.play().word("LEFTLEFT")], 2, "words with nothing between them")


def _join_lines(harness: EngineHarness) -> Finding:
    finding = _moves(harness, [2 * harness.play().word("LEFT")], 2, "two words in one write")
    harness.findings.reads_joined_lines = finding == Finding()
    return finding


def _moves(harness: EngineHarness, parts: Sequence[bytes], columns: int, what: str) -> Finding:
    game = _make_room(harness)
    shift = _shift(game, game.player, parts, columns)
    if shift == columns:
        return Finding()
    how = "stops listening at" if shift is None else "takes only one of" if shift else "ignores"
    return harness.findings.dialect_unless_extended(f"It {how} {what}.")


def _has_no_effect(harness: EngineHarness, role: Role, word: str, what: str) -> Finding:
    """It takes two tries to fail, as a move that was meant for the last piece can come late."""
    game = _make_room(harness)
    link = harness.seat(role)
    if not link or not game.wait(SHORT_WAIT, lambda: link.stream.cells) or link.closed:
        if role == Role.SPECTATOR and not harness.findings.has_marker:
            return Finding("It takes no spectator.")
        raise SkipError(f"It takes no {role}.")
    start = game.held()
    game.referee.turns[-1].leave_unjudged()  # It may wrongly take the word for a pick.
    shift = _shift(game, link, [game.word(word)], 1)
    if shift or (shift == 0 and outline(game.piece) != outline(start)):
        raise game.fault(f"The piece was moved by {what}.", game.stack | start)
    if shift is None or link.closed:
        return harness.findings.dialect_unless_extended(f"It stops listening at {what}.", True)
    return Finding()


def _pick_as(harness: EngineHarness, role: Role, game: Game) -> None:
    harness.seat(Role.CHOOSER)
    link, turn = harness.seat(role), game.referee.turns[-1]
    play.steer_to(game, 2)
    if link and not turn.pick and "three" in (facts := game.read_facts()):
        turn.note_pick(word := PICKS[len(game.referee.turns) % len(PICKS)], role, facts)
        if _shift(game, link, [game.word(word)], 1) is None:
            link.close()
    if not link or link.closed:
        harness.findings.seen["cannot pick", role] += 1
        return
    play.aim(game, planner.tidy(game))
    play.land(game)


def _make_room(harness: EngineHarness) -> Game:
    """A piece in the air, with two free columns to its left and one to its right."""
    for _ in range(3):
        width = measure.width(fresh(harness, 4))
        game = fresh(harness, 10)
        last = width - 2 - right(outline(game.piece))
        if last >= 2:
            play.steer_to(game, min(max(left(game.piece), 2), last))
            return game
        place(game)
    raise SkipError("The grid is too narrow for it.")


def _shift(game: Game, link: EngineConnection, parts: Sequence[bytes], due: int) -> int | None:
    """How many columns to the left these bytes move the piece; None if they end the play."""
    start = left(game.held())
    game.is_probing = True
    try:
        for part in parts:
            game.wait(_BETWEEN_PARTS)
            link.send(part)
        game.model.words += ["LEFT"] * due
        game.model.make_optional()
        if game.wait(SHORT_WAIT / 2, lambda: left(game.held()) == start - due):
            return due
        # The first plain word may only flush what the engine has kept of ours.
        if _moves_right(game) or _moves_right(game):
            return start + 1 - left(game.piece)
    except BrokenRuleError:
        if not game.player.closed:
            raise
    finally:
        game.is_probing = False
    game.is_used_up = True
    return None


def _goes_on(game: Game) -> bool:
    """A game that has not ended must still obey its player."""
    game.is_probing = True
    try:
        for word in ("RIGHT", "LEFT", "LEFT"):  # A write to a closed socket fails the second time.
            game.wait(_BETWEEN_PARTS)
            game.press(word)
    except BrokenRuleError:
        if not game.player.closed and "over" not in game.read_facts():
            raise
        return False
    finally:
        game.is_probing = False
    return True


def _moves_right(game: Game) -> bool:
    """The answer to a plain word shows that the engine has read all before it."""
    columns = [left(game.held())]

    def has_reversed() -> bool:
        columns.append(left(game.held()))
        return columns[-1] > min(columns)

    game.send("RIGHT")
    game.model.make_optional()
    return game.wait(max(2 * SHORT_WAIT, min(game.period, 1)), has_reversed)
