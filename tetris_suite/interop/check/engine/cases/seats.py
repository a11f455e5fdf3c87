"""The cases for the second client and the third."""

from tetris_suite.core.protocol.enums import Role
from tetris_suite.core.protocol.messages import PICKS
from tetris_suite.interop.check.case import (
    BrokenRuleError,
    Cases,
    Finding,
    InconclusiveError,
    NotOfferedError,
    SkipError,
)
from tetris_suite.interop.check.engine import steering
from tetris_suite.interop.check.engine.cases.basics import wiggle
from tetris_suite.interop.check.engine.facts import MOVES_TO_SETTLE
from tetris_suite.interop.check.engine.game import FollowedGame
from tetris_suite.interop.check.engine.geometry import PIECE_SIZE, bottom, fallen, left
from tetris_suite.interop.check.engine.harness import EngineHarness
from tetris_suite.interop.check.engine.play import (
    await_reading,
    game_with_room,
    measured_game,
    place_tidily,
)
from tetris_suite.interop.check.engine.target import TIMEOUT, GameLink

CASES = Cases[EngineHarness]()

_PERIODS_TO_WATCH = 4


@CASES.add("A late joiner is sent the locked cells", needs=["floor"])
def late_join(harness: EngineHarness) -> None:
    """Diffs are of no use without the board that they change, so a newcomer must be sent it."""
    game = measured_game(harness)
    if not game.stack:
        place_tidily(game)
    role = Role.SPECTATOR if harness.links.find(Role.CHOOSER) else Role.CHOOSER
    joiner = harness.seat(role)
    if not joiner or not _is_sent_diffs(harness, joiner):
        if role == Role.CHOOSER:
            _require_diffs_for_chooser(harness)
        raise NotOfferedError("It takes no client once the game has begun.")
    if not game.wait(TIMEOUT, lambda: game.stack <= joiner.stream.cells):
        raise game.unlike_board(joiner, "It was sent diffs, but not the cells locked earlier.")


@CASES.add("The chooser is sent the same diffs", needs=["move-down"], tries=3)
def chooser_sees(harness: EngineHarness) -> None:
    """Two interfaces should be able to link to a given engine, one for each player."""
    _compare_boards(harness, _require_diffs_for_chooser(harness))
    _require_same_speed(harness)


@CASES.add("A third client may watch", needs=["chooser-sees"])
def spectator_sees(harness: EngineHarness) -> Finding:
    """Optionally, extra interfaces may connect, but only to view the game."""
    harness.play()
    spectator = harness.seat(Role.SPECTATOR)
    if not spectator or not _is_sent_diffs(harness, spectator):
        if harness.links.breakdown():
            raise BrokenRuleError("A third client connected.")
        return harness.findings.dialect_unless_extended("It takes no third client.")
    _compare_boards(harness, spectator)
    return Finding()


@CASES.add("ONE, TWO and THREE are accepted", needs=["chooser-sees", "floor"], tries=2)
def chooser_words(harness: EngineHarness) -> None:
    """A second client can send ONE, TWO or THREE, to indicate the selected piece."""
    for word in PICKS:  # Each has a piece of its own, as only the first pick on an offer may count.
        chooser = seated_chooser(harness)
        game = game_with_room(harness)
        if game.turn and game.turn.pick:
            place_tidily(game)
            game = game_with_room(harness)
        if chooser not in game.links.all:
            raise InconclusiveError("the game was over")
        piece = game.taken_piece()
        game.judge.turns[-1].leave_unjudged()
        game.send_pick(chooser, word)
        await_reading(game)
        game.judge_last_pick()
        if left(game.taken_piece()) != left(piece):
            raise game.fault("A pick moved the falling piece.", expected=game.stack | piece)


def seated_chooser(harness: EngineHarness) -> GameLink:
    """Return our chooser's link, once it has picked: an engine may give the seat for that."""
    game = harness.play()
    chooser = _connected_chooser(harness)
    if not chooser.has_picked:
        if game_with_room(harness, rows=6) is not game:
            raise InconclusiveError("the game was over")
        game.judge.turns[-1].leave_unjudged()
        game.send_pick(chooser, PICKS[0])
        for _ in range(MOVES_TO_SETTLE):  # The pick must be read before any other client's.
            wiggle(game)
    return chooser


def _connected_chooser(harness: EngineHarness) -> GameLink:
    if any(link.closed and link.has_picked for link in harness.links.all):
        # The engine need not give that seat again.
        if not harness.target.is_spawned:
            raise SkipError("Our chooser has gone. With --cmd, a fresh engine is started.")
        harness.play().is_used_up = True
        raise InconclusiveError("our chooser had gone")
    chooser = harness.seat(Role.CHOOSER)
    if not chooser or chooser.closed:
        fault = harness.play().fault("It takes no second client.")
        raise harness.findings.fail("chooser-sees", harness.links.with_breakdown(fault))
    return chooser


def _require_diffs_for_chooser(harness: EngineHarness) -> GameLink:
    game = harness.play()
    chooser = _connected_chooser(harness)
    if not _is_sent_diffs(harness, chooser):
        fault = game.unlike_board(chooser, "The second client was sent no diff.")
        raise harness.findings.fail("chooser-sees", harness.links.with_breakdown(fault))
    return chooser


def _require_same_speed(harness: EngineHarness) -> None:
    """Fail an engine that has started gravity once more for its second client."""
    if harness.findings.too_slow:
        return
    game = game_with_room(harness, rows=3 * _PERIODS_TO_WATCH)
    start = game.taken_piece()
    began = game.now()
    game.wait(_PERIODS_TO_WATCH * game.period)
    periods = (game.now() - began) / game.period
    rows = bottom(start) - bottom(game.taken_piece())
    if rows > periods + _PERIODS_TO_WATCH / 2:
        game.is_used_up = True
        what = f"With a second client, the piece fell {rows} rows in {periods:.0f} periods."
        raise game.fault(what, expected=game.stack | fallen(start, rows=round(periods)))


def _redraw_piece(harness: EngineHarness) -> FollowedGame:
    """Move the piece down by its whole height, so that the diffs name each of its cells."""
    game = game_with_room(harness, rows=PIECE_SIZE + 2)
    steering.lower(game, clearance=max(game.clearance - PIECE_SIZE, 1))
    return game


def _is_sent_diffs(harness: EngineHarness, link: GameLink) -> bool:
    if not link.has_board_or_closed():
        game = _redraw_piece(harness)
        if link not in game.links.all:
            raise InconclusiveError("the game was over")
        game.wait(TIMEOUT, link.has_board_or_closed)
    return bool(link.stream.cells) and not link.closed


def _compare_boards(harness: EngineHarness, link: GameLink) -> None:
    """Fail unless the link shows the piece. If it has the whole board, it must always have it."""
    wiggle(game_with_room(harness))  # The newcomer must not have taken the player's seat.
    game = _redraw_piece(harness)
    if link not in game.links.all:  # That took a new game, in which this link has no part.
        return
    player = game.player
    if not game.wait(TIMEOUT, lambda: game.piece <= link.stream.cells <= player.stream.cells):
        raise game.unlike_board(link, f"The {link.who}'s board did not follow the player's.")
    if link.stream.board == player.stream.board:
        game.watchers.append(link)
