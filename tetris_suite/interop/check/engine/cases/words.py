"""The cases for words from the wrong seat, and for words sent in ways that an engine need not take.

An engine may ignore such a word, and then nothing shows that it has read it. So a plain RIGHT is
sent after it. Once the piece has answered that, we can count how far the odd word moved it.
"""

from collections.abc import Sequence
from functools import partial

from tetris_suite.core.protocol.enums import Role, Word
from tetris_suite.core.protocol.messages import PICKS
from tetris_suite.core.rules.shapes import outline
from tetris_suite.interop.check.case import BrokenRuleError, Cases, CaseVerdict, Finding, SkipError
from tetris_suite.interop.check.engine import measure, planner, steering
from tetris_suite.interop.check.engine.cases.basics import STEERING
from tetris_suite.interop.check.engine.cases.long_game import require_offers
from tetris_suite.interop.check.engine.facts import GAME_OVER, offer_in
from tetris_suite.interop.check.engine.game import FollowedGame
from tetris_suite.interop.check.engine.geometry import left, right
from tetris_suite.interop.check.engine.harness import EngineHarness
from tetris_suite.interop.check.engine.play import game_with_room, place_tidily, play_until
from tetris_suite.interop.check.engine.steering import FALLBACKS_TO_SEE
from tetris_suite.interop.check.engine.target import SHORT_WAIT, GameLink

CASES = Cases[EngineHarness]()

_BETWEEN_WRITES = 0.06
_ROOM_TO_THE_LEFT = 2
_PIECES_FOR_ROOM = 3


@CASES.add("A spectator cannot steer", needs=[*STEERING, "spectator-sees"], tries=2)
def spectator_steers(harness: EngineHarness) -> Finding:
    """Extra interfaces may connect, but only to view the game, not play."""
    return _has_no_effect(harness, Role.SPECTATOR, Word.LEFT, what="a spectator's LEFT")


@CASES.add("The chooser cannot steer", needs=[*STEERING, "chooser-sees"], tries=2)
def chooser_steers(harness: EngineHarness) -> Finding:
    """The second client's words are ONE, TWO and THREE. Only the player moves the block."""
    return _has_no_effect(harness, Role.CHOOSER, Word.LEFT, what="the chooser's LEFT")


@CASES.add("Two lines in one write both count", needs=STEERING, tries=3)
def joined_lines(harness: EngineHarness) -> Finding:
    """TCP may deliver two writes as one, so an engine does best to read a stream."""
    return _try_joined_lines(harness)


@CASES.add("A word split over two writes counts", needs=STEERING, tries=3)
def split_word(harness: EngineHarness) -> Finding:
    """TCP may deliver one write as two. An engine that reads lines must wait for the whole line."""
    game = harness.play()
    findings = harness.findings
    reads_lines = findings.eol != "none"
    if reads_lines and findings.reads_joined_lines is None:
        _try_joined_lines(harness)
    writes = [b"LE", game.encode("FT")]
    finding = _moves_left(harness, writes, columns=1, what="a word that is split")
    # The quiz allows an engine to take each read for one word, but not to be inconsistent.
    if finding.verdict != CaseVerdict.PASS and reads_lines and findings.reads_joined_lines:
        raise BrokenRuleError("It reads lines, but loses one that comes in two parts.")
    return finding


@CASES.add("The player's ONE moves nothing", needs=STEERING, tries=2)
def player_picks(harness: EngineHarness) -> Finding:
    """ONE, TWO and THREE are the second client's words."""
    return _has_no_effect(harness, Role.PLAYER, Word.ONE, what="the player's ONE")


@CASES.add("Nobody but the chooser picks", needs=[*STEERING, "floor", "chooser-words"])
def only_chooser_picks(harness: EngineHarness) -> None:
    """The second user selects the next block. The player and the spectators have no say in it."""
    require_offers(harness)
    for role in (Role.PLAYER, Role.SPECTATOR):
        if _can_pick(harness, role):
            raise BrokenRuleError(f"The {role}'s pick came, {FALLBACKS_TO_SEE} times in a row.")


@CASES.add("The game goes on when a spectator leaves", needs=STEERING, tries=2)
def spectator_leaves(harness: EngineHarness) -> Finding:
    """Extra interfaces only view the game, so they may come and go."""
    game = _game_with_room_sideways(harness)
    spectator = harness.seat(Role.SPECTATOR)
    if not spectator or spectator.closed:
        return Finding("It takes no spectator.")
    spectator.close()
    game.is_used_up = not _goes_on(game)
    if game.is_used_up:
        return harness.findings.dialect_unless_extended("The game ends.")
    return Finding()


@CASES.add("An unknown word is ignored", needs=STEERING, tries=2)
def unknown_word(harness: EngineHarness) -> Finding:
    """Only LEFT, RIGHT, DOWN and ROTATE move the block."""
    word = "XYZZY"
    if harness.play().findings.eol == "none":
        word += " "  # With no line ending, only a blank can show where the word stops.
    return _has_no_effect(harness, Role.PLAYER, word, what="an unknown word")


@CASES.add("A word in lower case counts", needs=STEERING, tries=3)
def lower_case(harness: EngineHarness) -> Finding:
    """The quiz writes its words in capitals. Our engine takes any letter case."""
    data = harness.play().encode("left")
    return _moves_left(harness, [data], columns=1, what="a word in lower case")


@CASES.add("LEFTLEFT is two words", needs=STEERING, tries=3)
def joined_words(harness: EngineHarness) -> Finding:
    """The quiz puts nothing between words. Our engine needs nothing."""
    data = harness.play().encode("LEFTLEFT")
    return _moves_left(harness, [data], columns=2, what="words with nothing between them")


def _try_joined_lines(harness: EngineHarness) -> Finding:
    line = harness.play().encode(Word.LEFT)
    finding = _moves_left(harness, [line + line], columns=2, what="two words in one write")
    harness.findings.reads_joined_lines = finding.verdict == CaseVerdict.PASS
    return finding


def _moves_left(
    harness: EngineHarness, writes: Sequence[bytes], columns: int, what: str
) -> Finding:
    """Pass if these writes from the player move the piece this many columns to the left."""
    game = _game_with_room_sideways(harness)
    shift = _shift_after(game, game.player, writes, most=columns)
    if shift == columns:
        return Finding()
    if shift is None:
        reading = f"It stops listening at {what}."
    elif shift == 0:
        reading = f"It ignores {what}."
    else:
        reading = f"It takes only one of {what}."
    return harness.findings.dialect_unless_extended(reading)


def _has_no_effect(harness: EngineHarness, role: Role, word: str, what: str) -> Finding:
    """Pass if this word from this role leaves the piece as it is.

    A case needs two tries to fail by this, as a move that was meant for the last piece can be late.
    """
    game = _game_with_room_sideways(harness)
    link = harness.seat(role)
    if not link or not game.wait(SHORT_WAIT, lambda: link.stream.cells) or link.closed:
        if role == Role.SPECTATOR and not harness.findings.has_marker:
            return Finding("It takes no spectator.")
        raise SkipError(f"It takes no {role}.")
    start = game.taken_piece()
    game.judge.turns[-1].leave_unjudged()  # The engine may wrongly take the word for a pick.
    shift = _shift_after(game, link, [game.encode(word)], most=1)
    if shift is not None and (shift != 0 or outline(game.piece) != outline(start)):
        raise game.fault(f"The piece was moved by {what}.", expected=game.stack | start)
    if shift is None or link.closed:
        reading = f"It stops listening at {what}."
        return harness.findings.dialect_unless_extended(reading, certain=True)
    return Finding()


def _can_pick(harness: EngineHarness, role: Role) -> bool:
    """Send picks from this role, and return whether too many come true for that to be chance."""
    picks = harness.findings.picks
    roles_without_pick = harness.findings.seen.roles_without_pick

    def has_no_say() -> bool:
        return role in roles_without_pick or picks.lag([role]) is None

    def is_obeyed() -> bool:
        lag = picks.lag([role])
        return lag is not None and picks.hits(role, lag) >= FALLBACKS_TO_SEE

    place = partial(_place_with_pick_from, harness, role)
    play_until(harness, lambda: has_no_say() or is_obeyed(), "follow enough offers", place)
    return not has_no_say()


def _place_with_pick_from(harness: EngineHarness, role: Role, game: FollowedGame) -> None:
    harness.seat(Role.CHOOSER)  # Only the chooser is told the offer.
    link = harness.seat(role)
    turn = game.judge.turns[-1]
    steering.steer_to(game, column=_ROOM_TO_THE_LEFT)
    facts = game.read_facts()
    if link and not turn.pick and offer_in(facts):
        word = PICKS[game.piece_number % len(PICKS)]
        turn.note_pick(word, kind=role, facts=facts)
        if _shift_after(game, link, [game.encode(word)], most=1) is None:
            link.close()
    if not link or link.closed:
        harness.findings.seen.roles_without_pick.add(role)
        return
    steering.aim(game, planner.tidy(game))
    steering.land(game)


def _game_with_room_sideways(harness: EngineHarness) -> FollowedGame:
    """Return a game whose piece has two free columns to its left, and one to its right."""
    for _ in range(_PIECES_FOR_ROOM):
        width = measure.width(game_with_room(harness, rows=4))
        game = game_with_room(harness, rows=10)
        piece_width = right(game.piece) - left(game.piece) + 1
        last_column = width - piece_width - 1
        if last_column >= _ROOM_TO_THE_LEFT:
            column = max(left(game.piece), _ROOM_TO_THE_LEFT)
            steering.steer_to(game, min(column, last_column))
            return game
        place_tidily(game)
    raise SkipError("The grid is too narrow for it.")


def _shift_after(
    game: FollowedGame, link: GameLink, writes: Sequence[bytes], most: int
) -> int | None:
    """Return how many columns to the left these writes move the piece, which may be up to `most`.

    Return None if the engine no longer obeys its player after them.
    """
    start = left(game.taken_piece())
    try:
        with game.probing():
            for data in writes:
                game.wait(_BETWEEN_WRITES)
                link.send(data)
            game.model.words += [Word.LEFT] * most
            game.model.make_optional()
            if game.wait(SHORT_WAIT / 2, lambda: left(game.taken_piece()) == start - most):
                return most
            for _ in range(2):  # The first plain word may only flush what the engine has kept.
                if _obeys_right(game):
                    return start + 1 - left(game.piece)
    except BrokenRuleError:
        if not game.player.closed:
            raise
    game.is_used_up = True
    return None


def _obeys_right(game: FollowedGame) -> bool:
    """Send RIGHT, and return whether the piece moves right. It may move left first."""
    columns = [left(game.taken_piece())]

    def has_moved_right() -> bool:
        columns.append(left(game.taken_piece()))
        return columns[-1] > min(columns)

    game.send_optional(Word.RIGHT)
    seconds = max(2 * SHORT_WAIT, min(game.period, 1))
    return game.wait(seconds, has_moved_right)


def _goes_on(game: FollowedGame) -> bool:
    """Return whether the game goes on. If it does, it must still obey its player."""
    try:
        with game.probing():
            # The engine's first write to a closed socket succeeds, so one move is not enough.
            for word in (Word.RIGHT, Word.LEFT, Word.LEFT):
                game.wait(_BETWEEN_WRITES)
                game.press(word)
    except BrokenRuleError:
        if game.player.closed or GAME_OVER in game.read_facts():
            return False
        raise
    return True
