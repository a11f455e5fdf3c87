"""Gets the hard bot's hints for all visitors who practise.

The bot thinks in one process of its own, at low priority, so no key waits for it. It is
given one question at a time. A visitor has one place in the queue at most, and the queue has a
limit, so no amount of asking can start more work than that one process does.
"""

import asyncio
from collections.abc import Callable

from tetris_suite.bots.hint import Advice, ask_for_hint
from tetris_suite.bots.thinker import Thinker, ThinkingError
from tetris_suite.client import View

_LONGEST_QUEUE = 50
"""A whole class can ask at once, and the last of them is answered in a few seconds."""

Asker = Callable[[Advice | None], None]
"""An asker is called with the answer to its last question. None says that there is no answer."""


class HintQueue:
    """The queue answers its askers in turn. The bot's process starts with the first question."""

    def __init__(self) -> None:
        self._thinker = Thinker()
        self._questions: dict[Asker, View] = {}
        self._answering: asyncio.Task[None] | None = None

    def ask(self, asker: Asker, view: View) -> None:
        """Ask where the piece in this view should go, in place of the asker's earlier question."""
        if asker not in self._questions and len(self._questions) >= _LONGEST_QUEUE:
            asker(None)
            return
        self._questions[asker] = view
        if self._answering is None or self._answering.done():
            self._answering = asyncio.create_task(self._answer_all())

    def withdraw(self, asker: Asker) -> None:
        """Drop this asker's question, if it is still waiting."""
        self._questions.pop(asker, None)

    def close(self) -> None:
        """End the bot's process."""
        if self._answering:
            self._answering.cancel()
        self._thinker.close()

    async def _answer_all(self) -> None:
        while self._questions:
            asker = next(iter(self._questions))
            view = self._questions.pop(asker)
            try:
                advice = await asyncio.wrap_future(ask_for_hint(self._thinker, view))
            except ThinkingError:
                advice = None
            has_asked_again = asker in self._questions
            if not has_asked_again:
                asker(advice)
