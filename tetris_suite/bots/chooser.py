"""The bot in the chooser's seat picks each next piece from the three that it is offered.

The easy chooser picks the shape that suits the player's board best, and the hard one the shape that
suits it worst. The normal chooser mostly picks at random.

A quiz-protocol engine may not say which three shapes it offers. The bot then picks *blind*: one of
the three words at random, once for each piece.
"""

import contextlib
import threading
from collections.abc import Sequence
from dataclasses import replace
from random import Random

from tetris_suite.base.errors import TetrisError
from tetris_suite.bots.paced_client import PacedClient
from tetris_suite.bots.rating import best_rated
from tetris_suite.bots.situation import Situation, situation_in
from tetris_suite.bots.skills import Skill
from tetris_suite.bots.styles import best_rating, random_for
from tetris_suite.client import Offer, View
from tetris_suite.client.view import Link
from tetris_suite.core.protocol.enums import Duel, Phase
from tetris_suite.core.protocol.messages import PICKS

_SECONDS_TO_OFFER = 1.0
"""An engine that has shown a piece for this long, and no offer, is taken to send none."""
_NORMAL_WORST_CHANCE = 0.3
"""The normal chooser looks for the worst shape this often."""


def choose_shape(
    skill: str,
    situation: Situation,
    offer: Sequence[str],
    random: Random,
    settled: Sequence[str] = (),
) -> int:
    """Return the index in the offer of the shape to pick.

    `settled` has the shapes that come between the falling piece and the one that is picked.
    """
    if skill == Skill.NORMAL and random.random() >= _NORMAL_WORST_CHANCE:
        return random.randrange(len(offer))
    board = _expected_board(situation, settled)
    ratings = [
        best_rating(situation.grid, board, situation.placements_from_spawn(board, shape))
        for shape in offer
    ]
    if skill == Skill.EASY:
        return ratings.index(max(ratings))
    return ratings.index(min(ratings))


def _expected_board(situation: Situation, settled: Sequence[str]) -> int:
    """Return the board once a good player has placed the falling piece and the settled ones."""
    grid = situation.grid
    board = situation.board
    if situation.piece:
        board = best_rated(grid, board, situation.placements())[0].board
    for shape in settled:
        placements = situation.placements_from_spawn(board, shape)
        if placements:
            board = best_rated(grid, board, placements)[0].board
    return board


class ChooserBot:
    """A chooser bot answers each of an engine's offers with a pick."""

    def __init__(self, client: PacedClient, skill: str, seed: int) -> None:
        self._client = client
        self._skill = skill
        self._seed = seed
        self._sends_offers: bool | None = None
        """This is None until the engine has shown whether it does."""
        self._picked_blind_for: int | None = None

    def run(self) -> None:
        """Pick until the connection is closed, or a quiz-protocol engine says game over."""
        while True:
            view = self._client.await_pace()
            if view.link == Link.CLOSED:
                return
            if view.status.phase == Phase.OVER and not view.extended:
                return
            self._step(view)

    def run_in_background(self) -> None:
        """Pick on a thread, for a duel, in which the same process plays too.

        The thread is a daemon, so that the process ends with its game. Errors are left for the
        player's connection to report.
        """

        def run_quietly() -> None:
            with contextlib.suppress(TetrisError):
                self.run()

        threading.Thread(target=run_quietly, daemon=True).start()

    def _step(self, view: View) -> None:
        if view.offer:
            self._sends_offers = True
        if view.link != Link.CONNECTED:
            self._client.await_change()
        elif view.offer and view.offer.pick is None:
            self._pick(view, view.offer)
        elif not self._may_need_blind_pick(view):
            self._client.await_change()
        elif self._sends_offers is None:
            self._look_for_offers()
        else:
            self._pick_blind(view)

    def _pick(self, view: View, offer: Offer) -> None:
        if view.at_offer:
            # How far the player has got since the offer depends on timing, and the pick must not.
            board, piece = view.at_offer
            view = replace(view, board=board, piece=piece)
        settled: Sequence[str] = ()
        if view.duel == Duel.LIVE and view.next:
            settled = view.next
        random = random_for(self._seed, offer.id)
        index = choose_shape(self._skill, situation_in(view), offer.shapes, random, settled)
        self._client.press(PICKS[index], offer=offer.id)
        self._client.await_effect(lambda now: now.offer != offer)

    def _may_need_blind_pick(self, view: View) -> bool:
        if self._sends_offers or view.boards > 1 or not view.piece:
            return False
        return view.piece.n != self._picked_blind_for

    def _look_for_offers(self) -> None:
        self._sends_offers = self._client.wait_until(lambda view: view.offer, _SECONDS_TO_OFFER)
        if not self._sends_offers:
            self._client.tell("This engine sends no offers, so the bot picks blind.")

    def _pick_blind(self, view: View) -> None:
        assert view.piece
        self._picked_blind_for = view.piece.n
        self._client.press(random_for(self._seed, view.piece.n).choice(PICKS))
