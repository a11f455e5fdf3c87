"""Feeding a decoder in pieces."""

from hypothesis import strategies as st


def feed_all(decoder, chunks):
    return [message for chunk in chunks for message in decoder.feed(chunk)]


def one_by_one(data):
    return [data[at : at + 1] for at in range(len(data))]


def cut(data, places):
    ends = sorted({place % (len(data) + 1) for place in places})
    return [data[start:end] for start, end in zip([0, *ends], [*ends, len(data)], strict=True)]


def streams_of(*fragments):
    """Bytes made of noise and of these, which are what gets a parser past its first step."""
    pieces = st.one_of(*[st.sampled_from(fragments)] * 4, st.binary(max_size=4))
    return st.lists(pieces, min_size=4, max_size=40).map(b"".join)


cuts = st.lists(st.integers(0, 4000), max_size=12)
