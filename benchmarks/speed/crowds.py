"""One engine with many spectators, and with many rooms."""

import heapq
import multiprocessing
import random
import resource
import selectors
import time
from statistics import median
from time import perf_counter

from benchmarks.speed.common import cpu_seconds, engine, exchange, join, percentile, spread

MOVES = (b"LEFT\n", b"RIGHT\n")
_SPECTATORS, _KEYS = 1000, 600
ROOM_SECONDS, _KEY_GAP = 15, 0.2


def spectators():
    allow_many_sockets()
    with engine() as (_, empty_port), engine() as (_, crowded_port):
        here, there = multiprocessing.Pipe()
        crowd = multiprocessing.get_context("fork").Process(
            target=_watch, args=(crowded_port, there)
        )
        crowd.start()
        here.recv()
        players = [join(port, "role=player") for port in (empty_port, crowded_port)]
        empty, crowded = times = [], []
        pace = random.Random(1)
        # In turns of 50 keys, so that a busy minute falls on both alike.
        for _ in range(_KEYS // 50):
            for player, seconds in zip(players, times, strict=True):
                exchange(player, b"RESTART\n")
                for number in range(50):
                    time.sleep(pace.uniform(0.01, 0.06))
                    started = perf_counter()
                    exchange(player, MOVES[number % 2])
                    seconds.append(perf_counter() - started)
                time.sleep(0.2)
        here.send("stop")
        least = here.recv()
        crowd.join()
    yield f"no spectators: {spread(empty)}", None
    yield f"{_SPECTATORS} spectators: {spread(crowded)}", None
    yield f"each spectator heard at least {least} moves ({_KEYS} keys)", least >= _KEYS
    ratio, worst = median(crowded) / median(empty), percentile(crowded, 99) * 1e3
    yield f"median: {ratio:.2f} times the empty engine's (2 at most)", ratio <= 2
    yield f"p99: {worst:.2f} ms (under 5)", worst < 5


def _watch(port, pipe):
    heard = {join(port, "role=spectator"): 0 for _ in range(_SPECTATORS)}
    with selectors.DefaultSelector() as selector:
        for source in (*heard, pipe):
            selector.register(source, selectors.EVENT_READ)
        pipe.send("ready")
        while True:
            for key, _ in selector.select():
                if key.fileobj is pipe:
                    pipe.send(min(heard.values()))
                    return
                heard[key.fileobj] += key.fileobj.recv(65536).count(b"PIECE")


def rooms():
    allow_many_sockets()
    cpu_of, memory_of, p99_of = {}, {}, {}
    for count in (30, 300, 900):
        with engine("--max-rooms", "1000") as (process, port):
            exchange(join(port, "role=spectator"), b"")
            empty = process.memory_info().rss
            players = [join(port, f"role=player room=r{number}") for number in range(count)]
            before = cpu_seconds([process])
            times = play_all(players, MOVES, _KEY_GAP)
            cpu = (cpu_seconds([process]) - before) / ROOM_SECONDS / count * 100
            memory = (process.memory_info().rss - empty) / count / 1024
        cpu_of[count], memory_of[count], p99_of[count] = cpu, memory, percentile(times, 99) * 1e3
        yield f"{count} rooms: {cpu:.3f}% of a core and {memory:.1f} KB each; {spread(times)}", None
    # 900 rooms fill a core, which caps their CPU, and 30 take too little memory to measure.
    # Ten per cent allows for the grain of the kernel's counters.
    ratio = cpu_of[300] / cpu_of[30]
    yield f"CPU a room, from 30 to 300: {ratio:.2f} times as much (no growth)", ratio <= 1.1
    ratio = memory_of[900] / memory_of[300]
    yield f"memory a room, from 300 to 900: {ratio:.2f} times as much (no growth)", ratio <= 1.1
    yield f"p99 with 300 rooms: {p99_of[300]:.2f} ms (under 20)", p99_of[300] < 20


def play_all(players, keys, gap, also_read=()):
    """Each presses these keys over and over, `gap` seconds apart. Returns the round trips."""
    start, pace = perf_counter(), random.Random(1)
    # Each starts at a different key: people in different rooms do not all drop at once.
    due = sorted((start + pace.random() * gap, index, index) for index in range(len(players)))
    sent_at, times = {}, []
    with selectors.DefaultSelector() as selector:
        for player in (*players, *also_read):
            selector.register(player, selectors.EVENT_READ)
        while perf_counter() < start + ROOM_SECONDS:
            for key, _ in selector.select(max(0, due[0][0] - perf_counter())):
                for _ in range(key.fileobj.recv(65536).count(b"PONG")):
                    times.append(perf_counter() - sent_at[key.fileobj].pop(0))
            while due[0][0] <= perf_counter():
                at, index, number = due[0]
                heapq.heapreplace(due, (at + gap, index, number + 1))
                sent_at.setdefault(players[index], []).append(perf_counter())
                players[index].sendall(keys[number % len(keys)] + b"PING .\n")
    return times


def allow_many_sockets():
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, 2 * _SPECTATORS), hard))
