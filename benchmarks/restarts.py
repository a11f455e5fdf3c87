"""Kills a host at random moments under 50 playing clients, and checks that it costs nobody a game.

    make bench-restarts ARGS="--kills 100"

Forty clients play alone, under both rule sets and in several modes, and ten play five matches. Each
keeps what the engine has told it, and comes back with its token as a console would. At the end, the
stored scores and replays are compared with what the clients saw.
"""

import argparse
import asyncio
import contextlib
import os
import random
import signal
import socket
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections import Counter, defaultdict
from pathlib import Path

import psutil

from tetris_suite.base.paths import data_folder
from tetris_suite.core.game.replay_format import RoundReplay
from tetris_suite.core.protocol import messages as m
from tetris_suite.core.protocol.extended_codec import decode_engine_line, encode
from tetris_suite.records.replay_reader import read_replay
from tetris_suite.replays.timeline import verify, verify_round

ALONE = 40
MATCHES = 5
FIRST_TO = 3
MAY_BE_LOST = 1.0
"""A crash may cost what was played in this many seconds before it."""
SECONDS_A_PIECE = 0.2
PATIENCE = 60


class Host:
    """`tetris host` on one port, again and again."""

    def __init__(self, chance):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self.killed_at = 0
        self.deaths = Counter()
        self._chance = chance
        self._process = None

    def start(self):
        options = f"--host 127.0.0.1 --port {self.port} --web-port 0 --countdown 0.2"
        self._process = psutil.Popen(
            [
                sys.executable,
                "-m",
                "tetris_suite",
                "host",
                "--config",
                os.devnull,
                *options.split(),
            ],
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )

    async def kill(self, how=None):
        how = how or self._chance.choice(["every process"] * 3 + ["the launcher", "Ctrl-C"])
        everyone = [self._process, *self._process.children(recursive=True)]
        self.deaths[how] += 1
        self.killed_at = time.monotonic()
        if how == "Ctrl-C":
            self._process.send_signal(signal.SIGINT)
        else:
            for process in reversed(everyone if how == "every process" else everyone[:1]):
                with contextlib.suppress(psutil.NoSuchProcess):
                    process.kill()
        await until(lambda: not any(is_running(process) for process in everyone))
        self._process.wait()


def is_running(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


async def until(condition):
    async with asyncio.timeout(PATIENCE):
        while not condition():
            await asyncio.sleep(0.02)


class Client:
    """A client drops pieces at random places, and checks what it finds whenever it comes back."""

    def __init__(self, host, hello, chance, report):
        self.hello = hello
        self.is_in = False
        self._host = host
        self._chance = chance
        self._report = report
        self._killed_at = 0
        """The host that it last played on was killed at this time."""
        self._writer = None
        self._status = m.Status()
        self._match = m.Match()

    async def run(self):
        while True:
            with contextlib.suppress(OSError):
                reader, self._writer = await asyncio.open_connection("127.0.0.1", self._host.port)
                with contextlib.closing(self._writer):
                    await self._play(reader)
            if self.is_in:
                self._killed_at = self._host.killed_at
            self.is_in = False
            await asyncio.sleep(0.1)

    async def _play(self, reader):
        self._writer.write(encode([self.hello]))
        keys = asyncio.create_task(self._press_keys())
        try:
            async for line in reader:
                if line.endswith(b"\n"):
                    self._take(decode_engine_line(line.rstrip(b"\n")))
        finally:
            keys.cancel()

    def _take(self, message):
        match message:
            case m.Error(code) if code != "stopped":
                self.fault(f"was told: {message.text}")
            case m.Welcome():
                if self.hello.room_settings.items() - message.room_settings.items():
                    self.fault(f"came back to a room with {message.room_settings}")
                self.hello = m.Hello(**vars(self.hello) | {"token": message.token, "ready": False})
            case m.Match():
                self._match = message
            case m.Status():
                self._status = message
                if not self.is_in:
                    self.came_back(message, self._match)
                    self.is_in = True
                self.saw(message, self._match)

    async def _press_keys(self):
        while True:
            await asyncio.sleep(self._chance.uniform(0.5, 1.5) * SECONDS_A_PIECE)
            status = self._status
            if not self.is_in:
                continue
            if status.phase == "playing":
                side = self._chance.choice([b"LEFT\n", b"RIGHT\n"])
                turns = b"ROTATE\n" * self._chance.randrange(4)
                self._writer.write(turns + side * self._chance.randrange(6) + b"DROP\n")
            elif status.phase == "over":
                self._writer.write(b"RESTART\n")
            elif status.wait == "key" or status.reason == "reconnected":
                self._writer.write(b"RESUME\n")

    def fault(self, text):
        self._report.faults.append(f"{self.hello.name} {text}")

    def is_recent(self, seen_at):
        return seen_at > self._killed_at - MAY_BE_LOST


class SoloClient(Client):
    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.games = 0
        """It has seen a piece lock in this many games."""
        self.doubtful_games = 0
        """A crash came in the first second of this many games, which did not come back."""
        self._seen = {}
        """For each number of pieces in the present game: when it was seen, and the score."""
        self._is_over = False

    def saw(self, status, match):
        if status.phase == "waiting":
            self._seen = {}
        elif status.pieces:
            self.games += not self._seen
            self._seen.setdefault(status.pieces, (time.monotonic(), status.score))
        self._is_over = status.phase == "over"

    def came_back(self, status, match):
        if not self._killed_at:
            return
        lost = [when for pieces, (when, _) in self._seen.items() if pieces > status.pieces]
        if status.phase == "paused":
            self._report.returns["to the game"] += 1
            if lost:
                self._report.most_lost = max(self._report.most_lost, self._killed_at - min(lost))
            if not all(self.is_recent(when) for when in lost):
                self.fault(f"lost more than {MAY_BE_LOST} s of a game")
            if status.pieces in self._seen and status.score < self._seen[status.pieces][1]:
                self.fault("came back to another score")
            self.games -= bool(self._seen) and not status.pieces
            self._seen = {n: seen for n, seen in self._seen.items() if n <= status.pieces}
        elif status.wait != "key":
            self.fault("came back to a game that had started without it")
        elif all(self.is_recent(when) for when in lost):
            self._report.returns["between two games"] += 1
            self.games -= bool(lost)
            self.doubtful_games += 1
        else:
            # The game may have ended with a key whose answer never came. Its row has to show that.
            self._report.returns["between two games"] += 1
            self._report.ended.append((self.hello.name, max(self._seen)))


class MatchClient(Client):
    def __init__(self, *arguments):
        super().__init__(*arguments)
        self._seen = {}
        """For each round of the present match: when it was seen, and the wins before it."""

    def saw(self, status, match):
        if match.round <= 1:
            self._seen = {}
        self._seen.setdefault(match.round, (time.monotonic(), match.wins))

    def came_back(self, status, match):
        if not self._killed_at:
            return
        if match.round in self._seen and match.wins != self._seen[match.round][1]:
            self.fault("came back to other wins")
        lost = [seen for number, seen in self._seen.items() if number > max(1, match.round)]
        may_have_ended = not match.round and lost and max(lost[-1][1]) == FIRST_TO - 1
        if not may_have_ended and not all(self.is_recent(when) for when, _ in lost):
            self.fault("lost a round of a match")
        self._report.returns["to the match" if match.round else "between two matches"] += 1
        self._seen = {n: seen for n, seen in self._seen.items() if n <= match.round}


class Report:
    def __init__(self):
        self.faults = []
        self.returns = Counter()
        self.most_lost = 0
        self.ended = []
        """Each of these clients came back to no game, after seeing this many pieces of one."""
        self.counts = {}


def clients_for(host, chance, report):
    clients = []
    for number in range(ALONE):
        hello = m.Hello(
            "player",
            name=f"solo{number}",
            room=f"solo{number}" if number else None,
            person=f"key{number}",
            reserve=True,
        )
        if number:
            rules, mode = (
                chance.choice(["classic", "modern"]),
                chance.choice(["marathon", "sprint", "dig"]),
            )
            hello = hello.with_room_settings({"rules": rules, "mode": mode})
        clients.append(SoloClient(host, hello, chance, report))
    for number in range(2 * MATCHES):
        hello = m.Hello("player", name=f"rival{number}", room=f"match{number // 2}")
        hello = hello.with_room_settings({"boards": 2, "first-to": FIRST_TO})
        clients.append(MatchClient(host, hello, chance, report))
    return clients


async def play_and_kill(kills, longest_run, seed):
    chance, report = random.Random(seed), Report()
    host = Host(chance)
    clients = clients_for(host, chance, report)
    tasks = [asyncio.create_task(client.run()) for client in clients]
    try:
        for number in range(kills):
            host.start()
            # One kill in five comes while the host is starting, and its rooms are being restored.
            if number % 5 == 4:
                await until(lambda: any(client.is_in for client in clients))
                await asyncio.sleep(chance.uniform(0, 0.2))
            else:
                await until(lambda: all(client.is_in for client in clients))
                await asyncio.sleep(chance.uniform(0, longest_run))
            await host.kill("every process" if number == kills - 1 else None)
            await until(lambda: not any(client.is_in for client in clients))
    except BaseException:
        await host.kill("every process")
        raise
    finally:
        for task in tasks:
            task.cancel()

    # Nobody returns from the last kill, so the next host has to store their scores.
    host.start()
    try:
        await wait_for_engine(host.port)
    finally:
        await host.kill("Ctrl-C")
    host.deaths["Ctrl-C"] -= 1
    report.counts |= host.deaths
    check_records(clients, report)
    return report


async def wait_for_engine(port):
    async with asyncio.timeout(PATIENCE):
        while True:
            with contextlib.suppress(OSError):
                reader, writer = await asyncio.open_connection("127.0.0.1", port)
                with contextlib.closing(writer):
                    if await reader.readline():
                        return
            await asyncio.sleep(0.05)


def check_records(clients, report):
    with contextlib.closing(sqlite3.connect(data_folder() / "scores.sqlite3")) as db:
        db.row_factory = sqlite3.Row
        games = db.execute("SELECT * FROM games").fetchall()
        boards = db.execute("SELECT * FROM rounds").fetchall()
    replays = list((data_folder() / "replays").glob("*.replay"))
    report.counts |= {"games": len(games), "rounds": len(boards) // 2, "replays": len(replays)}
    check_games(games, [client for client in clients if isinstance(client, SoloClient)], report)
    check_rounds(boards, report)
    check_replays(replays, {game["replay"]: game for game in games}, report)


def check_games(games, clients, report):
    if len({game["seed"] for game in games}) < len(games):
        report.faults.append("a game is stored twice")
    stored = Counter(game["name"] for game in games)
    for client in clients:
        # The last kill may have cost it a game's first second, or the sight of a first piece.
        fewest, most = client.games - 1, client.games + client.doubtful_games + 1
        if not fewest <= stored[client.hello.name] <= most:
            client.fault(f"played {client.games} games, and has {stored[client.hello.name]} stored")
    endings = {(game["name"], game["pieces"]) for game in games if game["reason"] != "quit"}
    for name, pieces in report.ended:
        if not {(name, pieces), (name, pieces + 1)} & endings:
            report.faults.append(f"{name} lost a game of {pieces} pieces")


def check_rounds(boards, report):
    matches = defaultdict(list)
    for board in boards:
        match_id, number = board["round_id"].split("-")
        matches[match_id].append((int(number), board))
    for rounds in matches.values():
        numbers = sorted(number for number, _ in rounds)
        if numbers != sorted([*range(1, numbers[-1] + 1)] * 2):
            report.faults.append(f"a match has the rounds {numbers}")
        wins = Counter(board["name"] for _, board in rounds if board["round_result"] == "won")
        winners = [board["name"] for _, board in rounds if board["match_result"] == "won"]
        if winners != [name for name, count in wins.items() if count >= FIRST_TO]:
            report.faults.append(f"a match with the wins {wins} was won by {winners}")


def check_replays(paths, games, report):
    for path in paths:
        replay = read_replay(path)
        if isinstance(replay, RoundReplay):
            mismatch = verify_round(replay).mismatch
        else:
            game, mismatch = verify(replay)
            row = games.get(path.name)
            if (row["score"], row["pieces"]) != (game.score, game.pieces) if row else game.pieces:
                report.faults.append(f"{path.name} is not the game that the scores have")
        if mismatch:
            report.faults.append(f"{path.name} does not verify: {mismatch}")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--kills", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        for name in [name for name in os.environ if name.startswith(("XDG_", "TETRIS_"))]:
            del os.environ[name]
        os.environ["HOME"] = str(Path(home))
        report = asyncio.run(play_and_kill(arguments.kills, longest_run=6, seed=arguments.seed))
    for name, count in report.counts.items():
        print(f"{name}: {count}")
    for name, count in report.returns.items():
        print(f"clients who came back {name}: {count}")
    print(f"the most play that a kill cost: {report.most_lost:.2f} s")
    print(f"faults: {len(report.faults)}", *report.faults, sep="\n")
    sys.exit(1 if report.faults else 0)


if __name__ == "__main__":
    main()
