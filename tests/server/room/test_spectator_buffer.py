from hypothesis import given
from hypothesis import strategies as st

from tetris_suite.server.room.broadcast import SpectatorBuffer


class Link:
    def __init__(self):
        self.writes = []
        self.send = self.writes.append


def buffer_of(count):
    buffer, links = SpectatorBuffer(), [Link() for _ in range(count)]
    for link in links:
        buffer.add(link)
    return buffer, links


def test_spectators_are_served_a_few_at_a_time_and_the_late_ones_in_one_write():
    buffer, links = buffer_of(3)
    buffer.post(b"a")
    assert buffer.serve(2)
    assert [link.writes for link in links] == [[b"a"], [b"a"], []]
    buffer.post(b"b")
    assert (buffer.serve(2), buffer.is_behind) == (False, True)
    assert (buffer.serve(3), buffer.is_behind) == (False, False)
    assert [link.writes for link in links] == [[b"a", b"b"], [b"a", b"b"], [b"ab"]]


@given(st.lists(st.tuples(st.sampled_from(["add", "remove", "post", "serve"]), st.integers(0, 3))))
def test_each_gets_exactly_what_was_posted_while_it_was_there(steps):
    buffer, links = buffer_of(4)
    present, expected = set(links), dict.fromkeys(links, b"")
    for number, (step, index) in enumerate(steps):
        link = links[index]
        if step == "add" and link not in present:
            buffer.add(link)
            present.add(link)
        elif step == "remove":
            buffer.remove(link)
            present.discard(link)
        elif step == "post":
            buffer.post(data := b"%d," % number)
            expected |= {link: expected[link] + data for link in present}
        elif step == "serve":
            buffer.serve(index)
    while buffer.is_behind:
        buffer.serve(1)
    assert {link: b"".join(link.writes) for link in links} == expected
