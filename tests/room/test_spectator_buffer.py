from hypothesis import given
from hypothesis import strategies as st

from tetris_suite.room.spectator_buffer import Gallery


class Link:
    def __init__(self):
        self.writes = []
        self.send = self.writes.append


def gallery_of(count):
    gallery, links = Gallery(), [Link() for _ in range(count)]
    for link in links:
        gallery.add(link)
    return gallery, links


def test_spectators_are_served_a_few_at_a_time_and_the_late_ones_in_one_write():
    gallery, links = gallery_of(3)
    gallery.post(b"a")
    assert gallery.serve(2)
    assert [link.writes for link in links] == [[b"a"], [b"a"], []]
    gallery.post(b"b")
    assert (gallery.serve(2), gallery.is_behind) == (False, True)
    assert (gallery.serve(3), gallery.is_behind) == (False, False)
    assert [link.writes for link in links] == [[b"a", b"b"], [b"a", b"b"], [b"ab"]]


@given(st.lists(st.tuples(st.sampled_from(["add", "remove", "post", "serve"]), st.integers(0, 3))))
def test_each_gets_exactly_what_was_posted_while_it_was_there(steps):
    gallery, links = gallery_of(4)
    present, expected = set(links), dict.fromkeys(links, b"")
    for number, (step, index) in enumerate(steps):
        link = links[index]
        if step == "add" and link not in present:
            gallery.add(link)
            present.add(link)
        elif step == "remove":
            gallery.remove(link)
            present.discard(link)
        elif step == "post":
            gallery.post(data := b"%d," % number)
            expected |= {link: expected[link] + data for link in present}
        elif step == "serve":
            gallery.serve(index)
    while gallery.is_behind:
        gallery.serve(1)
    assert {link: b"".join(link.writes) for link in links} == expected
