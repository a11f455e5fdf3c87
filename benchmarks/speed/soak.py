"""One engine through many games, with clients and rooms coming and going."""

import random
import socket
import time

from benchmarks.speed.common import MB, engine, exchange, join

_PIECES, _WARM_UP = 100_000, 20_000
_ROUND = b"LEFT\nLEFT\nLEFT\nDROP\nROTATE\nDROP\nRIGHT\nRIGHT\nRIGHT\nDROP\n" * 3
_LONGEST_LINGER = 2.5


def soak():
    with engine("--max-rate", "1000000", "--room-timeout", "0.1") as (process, port):
        player, chance = join(port, "role=player"), random.Random(1)
        pieces, visits, samples = 0, 0, []
        for goal in (_WARM_UP, _PIECES):
            visitors = []
            while pieces < goal:
                answer = exchange(player, _ROUND + b"RESTART\n")
                pieces += answer.count(b"STATUS") - 1
                visits += 1
                visitors.append(_visit(port, visits, chance))
                if len(visitors) > 10:
                    visitors.pop(chance.randrange(10)).close()
            for visitor in visitors:
                visitor.close()
            time.sleep(_LONGEST_LINGER)
            samples.append((pieces, process.memory_info().rss / MB, process.num_fds()))
    for pieces, memory, descriptors in samples:
        yield f"after {pieces} pieces: {memory:.1f} MB, {descriptors} descriptors", None
    (_, early_memory, early_descriptors), (_, memory, descriptors) = samples
    growth = memory - early_memory
    yield f"memory grew {growth:.2f} MB, over {visits} visits (under 1)", growth < 1
    yield f"descriptors grew by {descriptors - early_descriptors}", descriptors <= early_descriptors


def _visit(port, number, chance):
    visitor = socket.create_connection(("127.0.0.1", port))
    visitor.sendall(
        chance.choice(
            [
                b"HELLO 1 role=spectator\n",
                b"HELLO 1 role=spectator keepalive=1\nBYE\n",
                b"HELLO 1 role=player\n",
                b"HELLO 1 role=player room=r%d\nDROP\n" % number,
                b"LEFT junk",
            ]
        )
    )
    return visitor
