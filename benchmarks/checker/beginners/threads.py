"""A thread per client and one lock; LF lines, seats by order, extras watch, starts at first client.

Rotation tables without kicks, a timer reset by DOWN and landing, changed cells plus text
lines; the last pick counts, and the server stays up after game over.
"""

import random
import socket
import sys
import threading
import time

# For each shape, its rotations as (right, down) from the top left corner.
SHAPES = {
    "#": [[(1, 0), (2, 0), (1, 1), (2, 1)]],
    "@": [[(1, 0), (2, 0), (0, 1), (1, 1)], [(0, 0), (0, 1), (1, 1), (1, 2)]],
    "%": [[(0, 0), (1, 0), (1, 1), (2, 1)], [(1, 0), (0, 1), (1, 1), (0, 2)]],
    "+": [[(0, 0), (1, 0), (2, 0), (3, 0)], [(1, 0), (1, 1), (1, 2), (1, 3)]],
    "*": [
        [(0, 0), (1, 0), (2, 0), (1, 1)],
        [(1, 0), (0, 1), (1, 1), (1, 2)],
        [(1, 0), (0, 1), (1, 1), (2, 1)],
        [(0, 0), (0, 1), (1, 1), (0, 2)],
    ],
    "&": [
        [(0, 0), (1, 0), (2, 0), (2, 1)],
        [(1, 0), (1, 1), (0, 2), (1, 2)],
        [(0, 0), (0, 1), (1, 1), (2, 1)],
        [(0, 0), (1, 0), (0, 1), (0, 2)],
    ],
    "$": [
        [(0, 0), (1, 0), (2, 0), (0, 1)],
        [(0, 0), (1, 0), (1, 1), (1, 2)],
        [(2, 0), (0, 1), (1, 1), (2, 1)],
        [(0, 0), (0, 1), (0, 2), (1, 2)],
    ],
}
PORT = int(sys.argv[1])
PERIOD = float(sys.argv[2]) if len(sys.argv) > 2 else 1.0

lock = threading.Condition()
board = [[" "] * 10 for _ in range(20)]  # board[0] is the top row
shown = [[" "] * 10 for _ in range(20)]
clients = []
seats = {"player": None, "chooser": None}
choices = random.sample(list(SHAPES), 3)
next_shape = random.choice(choices)
shape = None
x = y = turn = score = lines = 0
deadline = 0.0
over = False


def send(conn, text):
    try:
        conn.sendall(text.encode() + b"\n")
    except OSError:
        if conn in clients:
            clients.remove(conn)


def send_all(text):
    for conn in clients[:]:
        send(conn, text)


def level():
    return lines // 10 + 1


def restart_timer():
    global deadline
    deadline = time.monotonic() + PERIOD / 1.3 ** (level() - 1)


def cells(px, py, pturn):
    table = SHAPES[shape]
    return [(px + a, py + b) for a, b in table[pturn % len(table)]]


def solid(c, r):
    return c < 0 or c > 9 or r < 0 or r > 19 or board[r][c] != " "


def fits(px, py, pturn):
    return not any(solid(c, r) for c, r in cells(px, py, pturn))


def record(c, r):
    return f"{'ABCDEFGHIJ'[c]}{20 - r:02d}{shown[r][c]}"


def send_changes():
    falling = [] if over else cells(x, y, turn)
    text = ""
    for r in range(20):
        for c in range(10):
            glyph = shape if (c, r) in falling else board[r][c]
            if glyph != shown[r][c]:
                shown[r][c] = glyph
                text += record(c, r)
    if text:
        send_all(text)


def send_status(conn):
    send(conn, f"SCORE {score} LEVEL {level()}")
    if over:
        send(conn, "GAME OVER")
    else:
        send(conn, "NEXT " + next_shape)
        send(conn, "CHOICES " + " ".join(choices))


def new_block():
    global shape, x, y, turn, choices, next_shape, over
    shape, x, y, turn = next_shape, 3, 0, 0
    choices = random.sample(list(SHAPES), 3)
    next_shape = random.choice(choices)  # stands unless the chooser picks
    over = not fits(x, y, turn)


def cement():
    global score, lines, over
    for c, r in cells(x, y, turn):
        score += solid(c - 1, r) + solid(c + 1, r) + solid(c, r - 1) + solid(c, r + 1)
    for c, r in cells(x, y, turn):
        board[r][c] = shape
    kept = [row for row in board if " " in row]
    full = 20 - len(kept)
    board[:] = [[" "] * 10 for _ in range(full)] + kept
    score += full * (10 * full) * level()
    lines += full
    if board[0] != [" "] * 10:
        over = True
    else:
        new_block()
    send_changes()
    for conn in clients[:]:
        send_status(conn)


def gravity():
    global y
    with lock:
        while not over:
            left = deadline - time.monotonic()
            if left > 0:
                lock.wait(left)
                continue
            if fits(x, y + 1, turn):
                y += 1
                send_changes()
            else:
                cement()
            restart_timer()


def command(conn, word):
    global x, y, turn, next_shape
    moves = {"LEFT": (-1, 0, 0), "RIGHT": (1, 0, 0), "DOWN": (0, 1, 0), "ROTATE": (0, 0, 1)}
    picks = ["ONE", "TWO", "THREE"]
    if over:
        return
    if conn is seats["player"] and word in moves:
        dx, dy, dt = moves[word]
        was_falling = fits(x, y + 1, turn)
        if fits(x + dx, y + dy, turn + dt):
            x, y, turn = x + dx, y + dy, turn + dt
            if dy or (was_falling and not fits(x, y + 1, turn)):
                restart_timer()
            send_changes()
    elif conn is seats["chooser"] and word in picks:
        next_shape = choices[picks.index(word)]
        send_all("NEXT " + next_shape)


def serve(conn):
    pending = b""
    while True:
        try:
            data = conn.recv(1024)
        except TimeoutError:
            continue
        except OSError:
            break
        if not data:
            break
        *complete, pending = (pending + data).split(b"\n")
        with lock:
            for line in complete:
                command(conn, line.decode("latin-1").strip())
    with lock:
        if conn in clients:
            clients.remove(conn)
    conn.close()


server = socket.create_server(("127.0.0.1", PORT))
while True:
    newcomer, _ = server.accept()
    newcomer.settimeout(2)
    with lock:
        if shape is None:
            new_block()
            send_changes()
            restart_timer()
            threading.Thread(target=gravity, daemon=True).start()
        for seat in ("player", "chooser"):
            if seats[seat] not in clients:
                seats[seat] = newcomer
                break
        clients.append(newcomer)
        send(newcomer, "".join(record(c, r) for r in range(20) for c in range(10)))
        send_status(newcomer)
    threading.Thread(target=serve, args=(newcomer,), daemon=True).start()
