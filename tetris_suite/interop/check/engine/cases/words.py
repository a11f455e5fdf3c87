"""The cases for words that an engine need not take, words from the wrong seat, and leaving.

An engine may ignore such a word, or hang up on whoever sent it. It may not crash, or stop obeying a
player that is still connected. So a plain word follows each odd one.
"""

from collections.abc import Sequence
from functools import partial

from tetris_suite.core.protocol.enums import Role, Word
from tetris_suite.core.protocol.messages import PICKS
from tetris_suite.core.rules.shapes import outline, shape_of
from tetris_suite.interop.check.case import BrokenRuleError, Cases, Finding, InconclusiveError
from tetris_suite.interop.check.engine import planner, steering
from tetris_suite.interop.check.engine.cases.basics import STEERING
from tetris_suite.interop.check.engine.cases.long_game import require_offers
from tetris_suite.interop.check.engine.cases.seats import seated_chooser
from tetris_suite.interop.check.engine.facts import GAME_OVER, offer_in
from tetris_suite.interop.check.engine.game import FollowedGame
from tetris_suite.interop.check.engine.geometry import bottom, fallen, left
from tetris_suite.interop.check.engine.handshake import Patience
from tetris_suite.interop.check.engine.harness import EngineHarness
from tetris_suite.interop.check.engine.play import (
    ROOM_TO_THE_LEFT,
    await_reading,
    game_with_room_sideways,
    measured_game,
    place_tidily,
    play_until,
)
from tetris_suite.interop.check.engine.steering import FALLBACKS_TO_SEE
from tetris_suite.interop.check.engine.target import TIMEOUT, GameLink

CASES = Cases[EngineHarness]()

_BETWEEN_WRITES = 0.02
_STEERING_WORDS = (Word.LEFT, Word.LEFT, Word.RIGHT, Word.ROTATE, *[Word.DOWN] * 4)
"""Whichever of these an engine wrongly obeys, the piece is left somewhere else."""
_MOST_EXTRA_ROWS = 2.5
"""Gravity alone is within a row or so of the clock."""
_ROWS_TO_ROTATE_IN = 2


@CASES.add("A spectator cannot steer", needs=[*STEERING, "spectator-sees"], tries=3)
def spectator_steers(harness: EngineHarness) -> Finding:
    """Extra interfaces may connect, but only to view the game, not play."""
    return _cannot_steer(harness, Role.SPECTATOR)


@CASES.add("The chooser cannot steer", needs=[*STEERING, "chooser-words"], tries=3)
def chooser_steers(harness: EngineHarness) -> Finding:
    """The second client's words are ONE, TWO and THREE. Only the player moves the block."""
    return _cannot_steer(harness, Role.CHOOSER)


@CASES.add("The player's ONE moves nothing", needs=[*STEERING, "chooser-words"], tries=2)
def player_picks(harness: EngineHarness) -> Finding:
    """ONE, TWO and THREE are the second client's words."""
    if not any(link.has_picked for link in harness.play().links.all):
        seated_chooser(harness)
    return _is_ignored(harness, Word.ONE, what="the player's ONE")


@CASES.add("Nobody but the chooser picks", needs=["player-picks", "floor"])
def only_chooser_picks(harness: EngineHarness) -> None:
    """The second user selects the next block. The player and the spectators have no say in it."""
    require_offers(harness)
    for role in (Role.PLAYER, Role.SPECTATOR):
        if _can_pick(harness, role):
            raise BrokenRuleError(f"The {role}'s pick came, {FALLBACKS_TO_SEE} times or more.")


@CASES.add("An unknown word is ignored", needs=STEERING, tries=2)
def unknown_word(harness: EngineHarness) -> Finding:
    """Only LEFT, RIGHT, DOWN and ROTATE move the block, and no word may break the engine."""
    word = "XYZZY"
    if harness.play().findings.eol == "none":
        word += " "  # With no line ending, only a blank can show where the word stops.
    return _is_ignored(harness, word, what="an unknown word")


@CASES.add("A word in lower case counts, or is ignored", needs=["unknown-word"], tries=2)
def lower_case(harness: EngineHarness) -> Finding:
    """The quiz writes its words in capitals, and no other word may break the engine."""
    return _may_move_left(harness, "left", columns=1, what="a word in lower case")


@CASES.add("LEFTLEFT counts, or is ignored", needs=["unknown-word", "joined-lines"], tries=2)
def joined_words(harness: EngineHarness) -> Finding:
    """The quiz puts nothing between words, and no word may break the engine."""
    return _may_move_left(harness, "LEFTLEFT", columns=2, what="words with nothing between them")


@CASES.add("The game goes on when a spectator leaves", needs=[*STEERING, "spectator-sees"], tries=2)
def spectator_leaves(harness: EngineHarness) -> Finding:
    """Extra interfaces only view the game, so they may come and go."""
    game, spectator = _game_with(harness, Role.SPECTATOR)
    if not spectator:
        return Finding("It takes no spectator.")
    if not _goes_on_without(game, spectator):
        raise _stopped(game, "When a spectator left, the game stopped.")
    return Finding()


@CASES.add("The engine outlives its chooser", needs=[*STEERING, "chooser-words"], tries=2)
def chooser_leaves(harness: EngineHarness) -> Finding:
    """A client may go at any time. The game goes on without its chooser, or ends in good order."""
    game, chooser = _game_with(harness, Role.CHOOSER)
    assert chooser is not None
    if _goes_on_without(game, chooser):
        return Finding()
    breakdown = game.links.breakdown()
    if breakdown and breakdown.is_crash:
        raise game.fault("The chooser left.")
    return harness.findings.dialect_unless_extended("The game stops when the chooser leaves.")


def _game_with(harness: EngineHarness, role: Role) -> tuple[FollowedGame, GameLink | None]:
    """Return a game with room for odd words, and our client in this role if it is not refused."""
    link: GameLink | None = seated_chooser(harness)
    if role == Role.SPECTATOR:
        link = harness.seat(role)
    game = game_with_room_sideways(harness)
    if link and link not in game.links.all:
        raise InconclusiveError("the game was over")
    if role == Role.SPECTATOR and link and link.closed:
        return game, None
    return game, link


def _cannot_steer(harness: EngineHarness, role: Role) -> Finding:
    game, link = _game_with(harness, role)
    if not link:
        return Finding("It takes no spectator.")
    if shape_of(game.piece) == "O":
        place_tidily(game)
        raise InconclusiveError("a rotation would not have shown")
    game.judge.turns[-1].leave_unjudged()  # What a pick breaks is another case's matter.
    steering.lower(game, clearance=game.clearance - _ROWS_TO_ROTATE_IN)
    start = game.taken_piece()
    began = game.now()
    what = f"the {role}'s words"
    if _survives_sending(game, link, _STEERING_WORDS, may_be=_STEERING_WORDS):
        piece = game.taken_piece()
        by_gravity = (game.now() - began) / game.period
        extra_rows = bottom(start) - bottom(piece) - by_gravity
        has_moved = left(piece) != left(start) or outline(piece) != outline(start)
        if has_moved or extra_rows > _MOST_EXTRA_ROWS:
            expected = game.stack | fallen(start, rows=int(by_gravity))
            raise game.fault(f"The piece was moved by {what}.", expected)
    return _judge_aftermath(harness, game, link, what)


def _is_ignored(harness: EngineHarness, word: str, what: str) -> Finding:
    """Pass if this word from the player leaves the piece as it is.

    A case needs two tries to fail by this, as a move that was meant for the last piece can be late.
    """
    game = game_with_room_sideways(harness)
    start = game.taken_piece()
    game.judge.turns[-1].leave_unjudged()  # The engine may wrongly take the word for a pick.
    if _survives_sending(game, game.player, [word], may_be=[Word.LEFT]):
        piece = game.taken_piece()
        if left(piece) != left(start):
            expected = game.stack | fallen(start, rows=bottom(start) - bottom(piece))
            raise game.fault(f"The piece was moved by {what}.", expected)
    return _judge_aftermath(harness, game, game.player, what)


def _may_move_left(harness: EngineHarness, word: str, columns: int, what: str) -> Finding:
    """Pass whether or not the player's word counts, unless the engine has promised that it does."""
    game = game_with_room_sideways(harness)
    start = left(game.taken_piece())
    is_on = _survives_sending(game, game.player, [word], may_be=[Word.LEFT] * columns)
    if is_on and harness.findings.has_marker and left(game.taken_piece()) != start - columns:
        return harness.findings.dialect_unless_extended(f"It does not obey {what}.")
    return _judge_aftermath(harness, game, game.player, what)


def _survives_sending(
    game: FollowedGame, link: GameLink, words: Sequence[str], may_be: Sequence[str]
) -> bool:
    """Send odd words, let the engine read them, and return whether our player is still in."""
    try:
        with game.probing():
            for word in words:
                game.send_odd(link, game.encode(word), may_be=may_be)
                may_be = ()
                game.wait(_BETWEEN_WRITES)
            await_reading(game)
    except BrokenRuleError:
        if not _is_over(game):
            raise
        return False
    return True


def _judge_aftermath(
    harness: EngineHarness, game: FollowedGame, sender: GameLink, what: str
) -> Finding:
    """Fail unless the engine goes on after odd words, or has only hung up on their sender."""
    goes_on = not game.is_used_up and _obeys(game)
    if not goes_on and sender is not game.player:
        raise _stopped(game, f"After {what}, it no longer obeyed the player.")
    if not goes_on and (not sender.closed or harness.has_stopped()):
        raise _stopped(game, f"It stopped at {what}.")
    if game.links.breakdown():
        game.is_used_up = True  # No later case must answer for this traceback.
        # A player that is still obeyed shows that the engine has only logged its error.
        if sender is not game.player or not goes_on:
            raise game.fault(f"It broke at {what}.")
    if sender.closed and sender.stream.cells:
        return harness.findings.dialect_unless_extended(f"It hangs up at {what}.", certain=True)
    return Finding()


def _stopped(game: FollowedGame, what: str) -> BrokenRuleError:
    """Return the fault of a game that has stopped. No busy machine closes a connection."""
    fault = game.fault(what)
    fault.certain = game.player.closed
    return fault


def _obeys(game: FollowedGame) -> bool:
    """Return whether RIGHT moves the piece. If not, the game is used up."""
    try:
        with game.probing():
            # The first word may only flush what the engine has kept of an odd one.
            if _moves_right(game) or _moves_right(game):
                return True
    except BrokenRuleError:
        if not _is_over(game):
            raise
    game.is_used_up = True
    return False


def _moves_right(game: FollowedGame) -> bool:
    """Send RIGHT, and return whether the piece moves right. It may move left first."""
    columns = [left(game.taken_piece())]

    def has_moved_right() -> bool:
        columns.append(left(game.taken_piece()))
        return columns[-1] > min(columns)

    game.send_optional(Word.RIGHT)
    patience = Patience(game.links, since=game.now())
    game.wait(TIMEOUT, lambda: has_moved_right() or patience.is_over(game.piece))
    return has_moved_right()


def _goes_on_without(game: FollowedGame, link: GameLink) -> bool:
    """Close this link, and return whether the game still obeys its player."""
    link.close()
    try:
        with game.probing():
            # The engine's first write to a closed socket succeeds, so one move is not enough.
            for word in (Word.RIGHT, Word.LEFT, Word.LEFT):
                await_reading(game)
                game.press(word)
    except BrokenRuleError:
        return False
    # Only the thread of the client that left may have died, and no later case must answer for that.
    game.is_used_up = game.links.breakdown() is not None
    return True


def _is_over(game: FollowedGame) -> bool:
    return game.player.closed or GAME_OVER in game.read_facts()


def _can_pick(harness: EngineHarness, role: Role) -> bool:
    """Send picks from this role, and return whether too many come true for that to be chance."""
    picks = harness.findings.picks
    roles_without_pick = harness.findings.seen.roles_without_pick

    def has_no_say() -> bool:
        return role in roles_without_pick or picks.lag([role]) is None

    def is_obeyed() -> bool:
        lag = picks.lag([role])
        return lag is not None and picks.tally(role, lag).proof >= FALLBACKS_TO_SEE

    place = partial(_place_with_pick_from, harness, role)
    play_until(harness, lambda: has_no_say() or is_obeyed(), "follow enough offers", place)
    return not has_no_say()


def _place_with_pick_from(harness: EngineHarness, role: Role, game: FollowedGame) -> None:
    seated_chooser(harness)  # Only the chooser is told the offer.
    link = harness.seat(role)
    game = measured_game(harness)
    if link and link not in game.links.all:
        raise InconclusiveError("the game was over")
    turn = game.judge.turns[-1]
    steering.steer_to(game, column=ROOM_TO_THE_LEFT)
    facts = game.read_facts()
    if link and not turn.pick and offer_in(facts):
        word = PICKS[game.piece_number % len(PICKS)]
        turn.note_pick(word, kind=role, facts=facts)
        _survives_sending(game, link, [word], may_be=())
    if not link or link.closed:
        harness.findings.seen.roles_without_pick.add(role)
        return
    steering.aim(game, planner.tidy(game))
    steering.land(game)
