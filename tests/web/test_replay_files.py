"""The limits on open replays."""

from contextlib import ExitStack

import pytest

from tetris_suite.base.files import MEBIBYTE
from tetris_suite.web.limits import Visitor
from tetris_suite.web.messages import PageRefusalError
from tetris_suite.web.replay_files import ReplayFiles


def how_many_open(files, visitor_number, size):
    with ExitStack() as stack:
        for count in range(100):
            try:
                stack.enter_context(files.holding(visitor_number(count), size=size))
            except PageRefusalError:
                return count
    return None


@pytest.mark.parametrize(
    ("visitor_number", "small", "large"),
    [
        (lambda _: Visitor("192.0.2.1", "browser"), 4, 3),
        (lambda number: Visitor("192.0.2.1", f"browser{number}"), 36, 3),
        (lambda _: Visitor("192.0.2.1", None), 36, 3),
        (lambda number: Visitor(f"192.0.2.{number}", None), 48, 4),
    ],
    ids=["a browser", "an address", "no cookie", "everyone"],
)
def test_so_many_can_be_open_and_closing_them_makes_room(visitor_number, small, large):
    files = ReplayFiles()
    assert how_many_open(files, visitor_number, size=2 * MEBIBYTE) == large
    assert how_many_open(files, visitor_number, size=1000) == small


def test_a_browser_that_asks_again_and_again_is_refused_and_its_neighbour_is_not():
    files = ReplayFiles()
    greedy = Visitor("192.0.2.1", "greedy")
    with pytest.raises(PageRefusalError, match="asked for many replays"):  # noqa: PT012
        for _ in range(200):
            files.admit("a.replay", greedy)
    files.admit("a.replay", greedy._replace(browser="neighbour"))
