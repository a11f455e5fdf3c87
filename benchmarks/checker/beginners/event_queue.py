"""Reader threads feed one queue; CRLF, one record a line, and seats go to the first to use them.

Starts at the first client; blocks enter at the left in a random turn and rotate by matrix with
a kick; DOWN and landing reset the timer. Changed cells plus text lines; exits at game over.
"""

import contextlib
import queue
import random
import socket
import sys
import threading
import time

TETROMINOES = {
    "#": {(0, 0), (1, 0), (0, 1), (1, 1)},
    "@": {(0, 0), (1, 0), (1, 1), (2, 1)},
    "%": {(1, 0), (2, 0), (0, 1), (1, 1)},
    "*": {(0, 0), (1, 0), (2, 0), (0, 1)},
    "&": {(0, 0), (1, 0), (2, 0), (2, 1)},
    "+": {(0, 0), (1, 0), (2, 0), (3, 0)},
    "$": {(0, 0), (1, 0), (2, 0), (1, 1)},
}
SEAT_OF = {
    "LEFT": "driver",
    "RIGHT": "driver",
    "DOWN": "driver",
    "ROTATE": "driver",
    "ONE": "picker",
    "TWO": "picker",
    "THREE": "picker",
}

events = queue.Queue()
audience = []
owner = {}
field = [["."] * 10 for _ in range(20)]  # field[0] is the top row
drawn = {}
piece = {"mark": "", "cells": set()}
stats = {"score": 0, "rows": 0, "level": 1, "due": 0.0, "alive": True}
hand = {"three": random.sample(list(TETROMINOES), 3), "pick": random.randrange(3)}
start_period = float(sys.argv[2]) if len(sys.argv) > 2 else 1.0


def reader(conn):
    with contextlib.suppress(OSError), conn.makefile("rb") as stream:
        for line in stream:
            events.put(("word", conn, line.decode("latin-1").strip()))
    events.put(("leave", conn, ""))


def acceptor(server):
    while True:
        conn, _ = server.accept()
        events.put(("join", conn, ""))
        threading.Thread(target=reader, args=(conn,), daemon=True).start()


def emit(lines, targets):
    data = "".join(line + "\r\n" for line in lines).encode()
    for conn in targets:
        with contextlib.suppress(OSError):
            conn.sendall(data)


def records(cells):
    return [f"{'ABCDEFGHIJ'[x]}{20 - y:02d}{drawn.get((x, y), ' ')}" for x, y in cells]


def status():
    return [
        f"INFO score={stats['score']} level={stats['level']}",
        "INFO offer=" + ",".join(hand["three"]),
        "INFO next=" + hand["three"][hand["pick"]],
    ]


def refresh():
    changed = []
    for y in range(20):
        for x in range(10):
            mark = piece["mark"] if (x, y) in piece["cells"] else field[y][x].replace(".", " ")
            if drawn.get((x, y), " ") != mark:
                drawn[x, y] = mark
                changed.append((x, y))
    emit(records(changed), audience)


def reschedule():
    stats["due"] = time.monotonic() + start_period / 1.3 ** (stats["level"] - 1)


def slide(cells, dx, dy):
    return {(x + dx, y + dy) for x, y in cells}


def spin(cells):
    """Turn clockwise, keeping the top left corner where it is."""
    left = min(x for x, _ in cells)
    top = min(y for _, y in cells)
    bottom = max(y for _, y in cells)
    return {(left + bottom - y, top + x - left) for x, y in cells}


def legal(cells):
    return all(0 <= x < 10 and 0 <= y < 20 and field[y][x] == "." for x, y in cells)


def go(cells):
    if not legal(cells):
        return False
    if legal(slide(piece["cells"], 0, 1)) and not legal(slide(cells, 0, 1)):
        reschedule()
    piece["cells"] = cells
    refresh()
    return True


def launch():
    piece["mark"] = hand["three"][hand["pick"]]
    hand["three"] = random.sample(list(TETROMINOES), 3)
    hand["pick"] = random.randrange(3)
    flat = slide(TETROMINOES[piece["mark"]], 1, 0)
    cells = flat
    for _ in range(random.randrange(4)):
        cells = spin(cells)
    if not go(cells) and not go(flat):
        stats["alive"] = False
    emit(status(), audience)


def fix_piece():
    for x, y in piece["cells"]:
        for side in [(x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)]:
            if not legal([side]):
                stats["score"] += 1
    for x, y in piece["cells"]:
        field[y][x] = piece["mark"]
    piece["cells"] = set()
    complete = [y for y in range(20) if "." not in field[y]]
    for y in complete:
        field.pop(y)
        field.insert(0, ["."] * 10)
        stats["score"] += 10 * len(complete) * stats["level"]
    stats["rows"] += len(complete)
    stats["level"] = stats["rows"] // 10 + 1
    refresh()
    if set(field[0]) == {"."}:
        launch()
    else:
        stats["alive"] = False


def on_word(conn, word):
    seat = SEAT_OF.get(word)
    if seat is None:
        return
    if seat not in owner and conn not in owner.values():
        owner[seat] = conn
    if owner.get(seat) is not conn:
        return
    if seat == "picker":
        hand["pick"] = ["ONE", "TWO", "THREE"].index(word)
        emit(status()[-1:], audience)
    elif word == "ROTATE":
        for kick in (0, -1, -2, -3):
            cells = slide(spin(piece["cells"]), kick, 0)
            if max(x for x, _ in cells) < 10:
                go(cells)
                break
    elif word == "DOWN":
        if go(slide(piece["cells"], 0, 1)):
            reschedule()
    else:
        go(slide(piece["cells"], 1 if word == "RIGHT" else -1, 0))


def on_event(what, conn, word):
    if what == "join":
        audience.append(conn)
        emit(records((x, y) for y in range(20) for x in range(10)) + status(), [conn])
    elif what == "leave":
        audience.remove(conn)
        for seat in list(owner):
            if owner[seat] is conn:
                del owner[seat]
        conn.close()
    else:
        on_word(conn, word)


def main():
    server = socket.create_server(("127.0.0.1", int(sys.argv[1])))
    threading.Thread(target=acceptor, args=(server,), daemon=True).start()
    first = events.get()
    launch()
    reschedule()
    on_event(*first)
    while stats["alive"]:
        remaining = stats["due"] - time.monotonic()
        if remaining > 0:
            with contextlib.suppress(queue.Empty):
                on_event(*events.get(timeout=remaining))
        else:
            if not go(slide(piece["cells"], 0, 1)):
                fix_piece()
            reschedule()
    emit([f"INFO gameover score={stats['score']}"], audience)
    time.sleep(0.5)


main()
