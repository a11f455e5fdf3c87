"""A bot on a game in this process: its own planner's keys, and no gravity, socket or clock."""

import time
from collections import Counter

from tetris_suite.bots.key_planner import KeyPlanner
from tetris_suite.client import Clear, Held, Piece, Status, View
from tetris_suite.core.game.game import Action, Game
from tetris_suite.core.game.garbage import Garbage
from tetris_suite.core.rules.match_settings import MatchSettings
from tetris_suite.core.rules.settings import SECOND, Settings

_STILL = {"gravity": 3600, "speedup": 1, "lock-delay": 3600}
_VERSUS = MatchSettings(boards=2)
_LONGEST_ROUND = 600 * SECOND


class BotGame:
    def __init__(self, strategy, seed, rules="modern", **settings):
        self.game = Game(Settings.of({"rules": rules, **_STILL, **settings}), seed, _VERSUS)
        self.thinking = []
        """Seconds of this process's CPU for each piece."""
        self.keys = Counter()
        self._planner = KeyPlanner(strategy)

    def place(self, garbage=0):
        """Play one piece, under an attack that is due to enter. Returns the rows that it sent."""
        game, started = self.game, time.process_time()
        pieces, attacks = game.pieces, len(game.garbage.sent)
        if garbage:
            game.advance(game.now, Garbage(garbage))
            game.advance(game.now + SECOND)
        while game.pieces == pieces and not game.ending:
            keys = self._planner.keys(self.view)
            self.keys.update(keys)
            for key in keys:
                game.advance(game.now, Action(key))
        self.thinking.append(time.process_time() - started)
        return sum(rows for _, rows in game.garbage.sent[attacks:])

    def play(self, pieces):
        while self.game.pieces < pieces and not self.game.ending:
            self.place()
        return self

    @property
    def view(self):
        game, settings, piece, clear = (
            self.game,
            self.game.settings,
            self.game.piece,
            self.game.last_clear,
        )
        counts = game.score, game.lines, game.level, game.pieces
        return View(
            role="player",
            extended=True,
            width=settings.width,
            height=settings.height,
            rules=settings.rules,
            kicks=settings.kicks,
            board=game.board.visible_cells(),
            piece=Piece(game.piece_number, piece.shape, tuple(piece.cells), piece.rotation),
            next=game.preview,
            held=Held(game.held, game.may_hold) if game.rules.hold else None,
            clear=clear and Clear(clear.piece_number, clear.rows, spin=clear.award.spin),
            status=Status("playing", None, *counts, period=game.period / 1000),
            incoming=game.garbage.waiting,
        )


def round_winner(strategies, pieces_a_second, seed, rules="modern"):
    """0 or 1, or None if both stand after ten minutes. The clock is simulated."""
    bots = [BotGame(strategy, seed, rules) for strategy in strategies]
    due = [0, 0]
    while (now := min(due)) < _LONGEST_ROUND:
        turn = due.index(now)
        bots[turn].game.advance(now)
        if rows := bots[turn].place():
            bots[1 - turn].game.advance(now, Garbage(rows))
        if bots[turn].game.ending:
            return 1 - turn
        due[turn] += round(SECOND / pieces_a_second[turn])
    return None
