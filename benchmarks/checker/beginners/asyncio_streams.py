"""Asyncio streams; LF lines, seats by order, extras watch, and play begins once two are connected.

Blocks appear partly above the grid and turn on a pivot with a wall kick; landing resets the
timer. Changed cells plus text lines; game over closes every client and a new game waits.
"""

import asyncio
import contextlib
import random
import sys
import time

# Offsets from the pivot, with y pointing up.
BLOCKS = {
    "#": [(0, 0), (1, 0), (0, 1), (1, 1)],
    "@": [(-1, 0), (0, 0), (0, 1), (1, 1)],
    "%": [(-1, 1), (0, 1), (0, 0), (1, 0)],
    "*": [(-1, 0), (0, 0), (1, 0), (1, 1)],
    "&": [(-1, 1), (-1, 0), (0, 0), (1, 0)],
    "+": [(-1, 0), (0, 0), (1, 0), (2, 0)],
    "$": [(-1, 0), (0, 0), (1, 0), (0, 1)],
}
PICKS = {"ONE": 0, "TWO": 1, "THREE": 2}
BASE = float(sys.argv[2]) if len(sys.argv) > 2 else 1.0

roles = {}  # writer -> "player", "chooser" or "viewer"
game = {}
enough_people = asyncio.Event()


def reset():
    game.update(pile={}, seen={}, score=0, rows=0, playing=False, body=[], x=0, y=0, char=" ")
    deal()


def deal():
    game["offer"] = random.sample(sorted(BLOCKS), 3)
    game["next"] = random.choice(game["offer"])


def say(writer, line):
    if not writer.is_closing():
        writer.write(line.encode() + b"\n")


def shout(line):
    for writer in roles:
        say(writer, line)


def news(writer):
    say(writer, f"score: {game['score']}")
    say(writer, f"next: {game['next']}")
    if roles[writer] == "chooser":
        say(writer, "choose: 1={} 2={} 3={}".format(*game["offer"]))


def encode(places, view):
    return "".join(f"{chr(64 + x)}{y:02}{view.get((x, y), ' ')}" for x, y in places)


def spots():
    return [(game["x"] + dx, game["y"] + dy) for dx, dy in game["body"]]


def blocked(x, y):
    return x < 1 or x > 10 or y < 1 or (x, y) in game["pile"]


def landed():
    return any(blocked(x, y - 1) for x, y in spots())


def publish():
    view = dict(game["pile"])
    for place in spots():
        view[place] = game["char"]
    old = game["seen"]
    changed = [p for p in sorted(old | view) if p[1] <= 20 and old.get(p) != view.get(p)]
    game["seen"] = view
    if changed:
        shout(encode(changed, view))


def wind_clock():
    game["due"] = time.monotonic() + BASE / 1.3 ** (game["rows"] // 10)


def attempt(body, dx, dy):
    x, y = game["x"] + dx, game["y"] + dy
    if any(blocked(x + a, y + b) for a, b in body):
        return False
    before = landed()
    game.update(body=body, x=x, y=y)
    if landed() and not before:
        wind_clock()
    publish()
    return True


def rotate():
    if game["char"] == "#":
        return
    turned = [(dy, -dx) for dx, dy in game["body"]]
    for kick in (0, 1, -1):
        if attempt(turned, kick, 0):
            return


def bring_block():
    game.update(char=game["next"], body=BLOCKS[game["next"]], x=5, y=20)
    deal()
    publish()
    for writer in roles:
        news(writer)


def settle():
    pile = game["pile"]
    for x, y in spots():
        around = [(x - 1, y), (x + 1, y), (x, y - 1), (x, y + 1)]
        game["score"] += sum(blocked(a, b) for a, b in around)
    for place in spots():
        pile[place] = game["char"]
    game["body"] = []
    full = [y for y in range(1, 21) if all((x, y) in pile for x in range(1, 11))]
    game["pile"] = {}
    for (x, y), char in pile.items():
        if y not in full:
            game["pile"][x, y - sum(row < y for row in full)] = char
    for _ in full:
        game["score"] += 10 * len(full) * (1 + game["rows"] // 10)
    game["rows"] += len(full)
    publish()
    if any(y >= 20 for _, y in game["pile"]):
        game["playing"] = False
    else:
        bring_block()


async def play():
    game["playing"] = True
    bring_block()
    wind_clock()
    while game["playing"]:
        await asyncio.sleep(game["due"] - time.monotonic())
        if time.monotonic() >= game["due"]:
            if not attempt(game["body"], 0, -1):
                settle()
            wind_clock()
    shout(f"game over, final score: {game['score']}")
    for writer in roles:
        writer.close()
    roles.clear()


def act(role, word):
    if role == "chooser" and word in PICKS:
        game["next"] = game["offer"][PICKS[word]]
        shout(f"next: {game['next']}")
    elif role == "player" and game["playing"]:
        if word == "LEFT":
            attempt(game["body"], -1, 0)
        elif word == "RIGHT":
            attempt(game["body"], 1, 0)
        elif word == "DOWN":
            attempt(game["body"], 0, -1)
        elif word == "ROTATE":
            rotate()


async def client(reader, writer):
    empty = [role for role in ("player", "chooser") if role not in roles.values()]
    roles[writer] = empty[0] if empty else "viewer"
    say(writer, "you are the " + roles[writer])
    say(writer, encode([(x, y) for x in range(1, 11) for y in range(1, 21)], game["seen"]))
    news(writer)
    if len(roles) >= 2:
        enough_people.set()
    pending = ""
    with contextlib.suppress(OSError):
        while data := await reader.read(1024):
            *lines, pending = (pending + data.decode("latin-1")).split("\n")
            for line in lines:
                act(roles.get(writer), line.strip())
    roles.pop(writer, None)
    writer.close()


async def main():
    reset()
    async with await asyncio.start_server(client, "127.0.0.1", int(sys.argv[1])):
        while True:
            await enough_people.wait()
            await play()
            enough_people.clear()
            reset()


asyncio.run(main())
