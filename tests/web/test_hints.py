"""The queue for the bot's hints, with a bot that answers when the test says."""

import asyncio
from concurrent.futures import Future

import pytest

from tetris_suite.bots.thinker import ThinkingError
from tetris_suite.web import hints


@pytest.fixture
def questions(monkeypatch):
    """The questions that have reached the bot, each with the future for its answer."""
    asked = []

    def ask_for_hint(thinker, view):
        asked.append((view, Future()))
        return asked[-1][1]

    monkeypatch.setattr(hints, "ask_for_hint", ask_for_hint)
    monkeypatch.setattr(hints, "_LONGEST_QUEUE", 3)
    return asked


async def settle():
    for _ in range(5):
        await asyncio.sleep(0)


def test_the_bot_gets_one_question_at_a_time_and_each_asker_one_place(questions):
    answers = []
    ann, bob, cy, dee = (
        lambda advice, name=name: answers.append((name, advice))
        for name in ("ann", "bob", "cy", "dee")
    )

    async def crowd():
        queue = hints.HintQueue()
        queue.ask(ann, "stale")
        await settle()
        for press in range(1000):
            queue.ask(bob, f"bob's {press}")
            queue.ask(ann, f"ann's {press}")
        queue.ask(cy, "withdrawn")
        queue.ask(dee, "one too many")
        queue.withdraw(cy)
        await settle()
        assert (len(questions), answers) == (1, [("dee", None)])

        questions[0][1].set_result("too late")
        await settle()
        questions[1][1].set_exception(ThinkingError("stopped"))
        await settle()
        questions[2][1].set_result("there")
        await settle()
        queue.close()

    asyncio.run(crowd())
    assert [view for view, _ in questions] == ["stale", "bob's 999", "ann's 999"]
    assert answers == [("dee", None), ("bob", None), ("ann", "there")]
