"""Ask the bot where it would put a piece. It thinks in another process, so no key waits for it."""

import socket
from typing import TYPE_CHECKING

from tetris_suite.base.errors import TetrisError
from tetris_suite.client import View
from tetris_suite.core.protocol.enums import Phase
from tetris_suite.screens.practice import BotHint

if TYPE_CHECKING:  # Only practice needs these, and they would delay every other game's start.
    from concurrent.futures import Future

    from tetris_suite.bots.hint import Advice
    from tetris_suite.bots.thinker import Thinker


class HintAsker:
    """An asker has one question open at most, and gives its answer to a `BotHint`."""

    def __init__(self, hint: BotHint) -> None:
        self._hint = hint
        self._thinker: Thinker | None = None
        self._question: Future[Advice | None] | None = None

    @property
    def readers(self) -> list[socket.socket]:
        """Return the sockets to wait for. Call `take_answer` after each wait."""
        if self._thinker and self._question:
            return [self._thinker.answered]
        return []

    def get_ready(self) -> "Thinker":
        """Load what a question needs, so that the first one does not hold up the key after it."""
        if self._thinker is None:
            from tetris_suite.bots import hint, thinker  # noqa: F401 (`ask` will need `hint`)

            self._thinker = thinker.Thinker()
        return self._thinker

    def ask(self, view: View) -> None:
        """Ask about the falling piece, if there is one. An earlier question is dropped."""
        from tetris_suite.bots.hint import ask_for_hint

        if not view.piece or view.status.phase != Phase.PLAYING:
            return
        if self._question:
            self._question.cancel()
        self._question = ask_for_hint(self.get_ready(), view)
        self._hint.ask(view)

    def take_answer(self) -> bool:
        """Pass the answer on if it has come, and return whether it has."""
        if not (self._thinker and self._question):
            return False
        self._thinker.acknowledge()
        if not self._question.done():
            return False
        try:
            self._hint.answer(self._question.result())
        except TetrisError:
            self._hint.answer(None)
        self._question = None
        return True

    def close(self) -> None:
        """End the bot's process, if it was ever started."""
        if self._thinker:
            self._thinker.close()
