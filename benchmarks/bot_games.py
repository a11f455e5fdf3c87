"""Let a bot play a game in this process, with its own keys, but no gravity, socket or clock."""

import time
from collections import Counter
from collections.abc import Sequence

from tetris_suite.bots.key_planner import KeyPlanner
from tetris_suite.bots.strategy import Strategy
from tetris_suite.client import Clear, Held, Piece, Status, View
from tetris_suite.core.game.dealing import dealing_of
from tetris_suite.core.game.game import Action, Game
from tetris_suite.core.game.garbage import GarbageAttack
from tetris_suite.core.protocol.enums import Phase, Role, Rules
from tetris_suite.core.rules.match_settings import MatchSettings
from tetris_suite.core.rules.settings import SECOND, Settings

_NO_GRAVITY = {"gravity": 3600, "speedup": 1, "lock-delay": 3600}
_TWO_BOARDS = MatchSettings(boards=2)
"""Only a game in a match makes attacks and takes garbage."""
_LONGEST_ROUND = 600 * SECOND
_MILLISECOND = SECOND / 1000


class BotGame:
    """A bot game is one strategy playing one board. Keywords are further settings of the game."""

    def __init__(self, strategy: Strategy, seed: int, rules: str = Rules.MODERN, **settings):
        self.game = Game(
            Settings.of({"rules": rules, **_NO_GRAVITY, **settings}), seed, _TWO_BOARDS
        )
        self.thinking: list[float] = []
        """Each piece took this many seconds of the process's CPU."""
        self.keys: Counter[str] = Counter()
        self._planner = KeyPlanner(strategy)

    def place(self, garbage: int = 0) -> int:
        """Play one piece, with this much garbage due to enter. Return the rows that it sent."""
        game = self.game
        started = time.process_time()
        pieces_before = game.pieces
        attacks_before = len(game.garbage.sent)
        if garbage:
            game.advance(game.now, GarbageAttack(garbage))
            game.advance(game.now + SECOND)
        while game.pieces == pieces_before and not game.ending:
            keys = self._planner.keys(self.view)
            self.keys.update(keys)
            for key in keys:
                game.advance(game.now, Action(key))
        self.thinking.append(time.process_time() - started)
        return sum(rows for _, rows in game.garbage.sent[attacks_before:])

    def play(self, pieces: int) -> "BotGame":
        """Play until this many pieces have locked or the game is over, and return this."""
        while self.game.pieces < pieces and not self.game.ending:
            self.place()
        return self

    @property
    def view(self) -> View:
        return view_of(self.game)


def view_of(game: Game) -> View:
    """Return what an extended engine would have told the player of this game."""
    settings = game.settings
    piece = game.piece
    held = Held(game.held, game.may_hold) if game.rules.hold else None
    clear = None
    if last := game.last_clear:
        clear = Clear(last.piece_number, last.rows, spin=last.award.spin)
    status = Status(
        phase=Phase.PLAYING,
        score=game.score,
        rows=game.lines,
        level=game.level,
        pieces=game.pieces,
        period=game.period / _MILLISECOND,
    )
    return View(
        role=Role.PLAYER,
        extended=True,
        width=settings.width,
        height=settings.height,
        rules=settings.rules,
        kicks=settings.kicks,
        dealing=dealing_of(settings),
        board=game.board.visible_cells(),
        piece=Piece(game.piece_number, piece.shape, tuple(piece.cells), piece.rotation),
        next=game.preview,
        held=held,
        clear=clear,
        status=status,
        incoming=game.garbage.waiting,
    )


def round_winner(
    strategies: Sequence[Strategy],
    pieces_a_second: Sequence[float],
    seed: int,
    rules: str = Rules.MODERN,
) -> int | None:
    """Play a round between two strategies on a simulated clock, and return the winner's index.

    Return None if both still stand after ten minutes.
    """
    bots = [BotGame(strategy, seed, rules) for strategy in strategies]
    due = [0, 0]
    while min(due) < _LONGEST_ROUND:
        now = min(due)
        mover = due.index(now)
        rival = 1 - mover
        bots[mover].game.advance(now)
        rows = bots[mover].place()
        if rows:
            bots[rival].game.advance(now, GarbageAttack(rows))
        if bots[mover].game.ending:
            return rival
        due[mover] += round(SECOND / pieces_a_second[mover])
    return None
