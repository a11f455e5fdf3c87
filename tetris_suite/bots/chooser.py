"""The bot in the chooser's seat."""

import contextlib
import threading
from dataclasses import replace

from tetris_suite.base.errors import TetrisError
from tetris_suite.bots.paced_client import PacedClient
from tetris_suite.bots.situation import situation_in
from tetris_suite.bots.strategies import choose_shape, random_for
from tetris_suite.client import Offer, View
from tetris_suite.client.view import Link
from tetris_suite.core.protocol.enums import Duel, Phase
from tetris_suite.core.protocol.messages import PICKS

_OFFER_TIME = 1.0
"""An engine that has shown a piece for this long, and no offer, sends none."""


class Chooser:
    def __init__(self, client: PacedClient, skill: str, seed: int) -> None:
        self._client = client
        self._skill = skill
        self._seed = seed
        self._sends_offers: bool | None = None
        self._picked_blind_for: int | None = None

    def run_in_background(self) -> None:
        """For a duel, where the same bot plays. Its other connection reports any failure."""

        def run() -> None:
            with contextlib.suppress(TetrisError):
                self.run()

        threading.Thread(target=run, daemon=True).start()

    def run(self) -> None:
        """Until the connection is closed, or a quiz-protocol engine says game over."""
        client = self._client
        while (view := client.await_pace()).link != Link.CLOSED:
            if view.status.phase == Phase.OVER and not view.extended:
                return
            if view.offer:
                self._sends_offers = True
            if view.link != Link.CONNECTED:
                client.await_change()
            elif view.offer and view.offer.pick is None:
                self._pick(view, view.offer)
            elif (
                self._sends_offers
                or view.boards > 1
                or not view.piece
                or view.piece.n == self._picked_blind_for
            ):
                client.await_change()
            elif self._sends_offers is None:
                self._look_for_offers()
            else:
                self._picked_blind_for = view.piece.n
                client.press(random_for(self._seed, view.piece.n).choice(PICKS))

    def _pick(self, view: View, offer: Offer) -> None:
        if view.at_offer:
            # How far the player has got since then depends on timing, and the pick must not.
            board, piece = view.at_offer
            view = replace(view, board=board, piece=piece)
        random = random_for(self._seed, offer.id)
        settled = (view.next or ()) if view.duel == Duel.LIVE else ()
        index = choose_shape(self._skill, situation_in(view), offer.shapes, random, settled)
        self._client.press(PICKS[index], offer=offer.id)
        self._client.await_effect(lambda now: now.offer != offer)

    def _look_for_offers(self) -> None:
        self._sends_offers = self._client.wait_until(lambda view: view.offer, _OFFER_TIME)
        if not self._sends_offers:
            self._client.tell("This engine sends no offers, so the bot picks blind.")
