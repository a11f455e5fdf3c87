"""One select() loop; LF lines, seats by order, a third client is turned away, starts at launch.

Matrix rotation without kicks, a fixed tick (a block must rest for one whole tick to set),
erase-then-draw diffs and nothing else; the first pick counts, and it exits at game over.
"""

import random
import select
import socket
import sys
import time

WIDTH = 10
HEIGHT = 20
LETTERS = "ABCDEFGHIJ"
PIECES = {
    "#": [[1, 1], [1, 1]],
    "@": [[1, 1, 0], [0, 1, 1]],
    "%": [[0, 1, 1], [1, 1, 0]],
    "*": [[1, 1, 1], [1, 0, 0]],
    "&": [[1, 1, 1], [0, 0, 1]],
    "+": [[1, 1, 1, 1]],
    "$": [[1, 1, 1], [0, 1, 0]],
}

grid = [[" "] * WIDTH for _ in range(HEIGHT)]  # grid[0] is the bottom row
players = [None, None]
buffers = [b"", b""]
options = random.choices(list(PIECES), k=3)
picked = None
glyph = " "
matrix = []
left = 0
top = 0
rested = False
score = 0
rows_done = 0
running = True


def squares(m, col, row):
    result = []
    for i in range(len(m)):
        for j in range(len(m[i])):
            if m[i][j]:
                result.append((col + j, row - i))
    return result


def is_free(col, row):
    return 0 <= col < WIDTH and 0 <= row < HEIGHT and grid[row][col] == " "


def can_be(m, col, row):
    return all(is_free(c, r) for c, r in squares(m, col, row))


def on_ground():
    return not can_be(matrix, left, top - 1)


def code(col, row, char):
    return LETTERS[col] + str(row + 1).zfill(2) + char


def paint(char):
    return "".join(code(c, r, char) for c, r in squares(matrix, left, top))


def whole_grid():
    return "".join(code(c, r, grid[r][c]) for r in range(HEIGHT) for c in range(WIDTH))


def hang_up(seat):
    players[seat].close()
    players[seat] = None
    buffers[seat] = b""


def tell(seat, message):
    if players[seat] is not None:
        try:
            players[seat].sendall((message + "\n").encode())
        except OSError:
            hang_up(seat)


def tell_both(message):
    tell(0, message)
    tell(1, message)


def spawn():
    global glyph, matrix, left, top, options, picked, rested, running
    glyph = picked or random.choice(options)
    picked = None
    options = random.choices(list(PIECES), k=3)
    matrix = PIECES[glyph]
    left = 4
    top = HEIGHT - 1
    if can_be(matrix, left, top):
        rested = on_ground()
        tell_both(paint(glyph))
    else:
        running = False


def move(m, col, row):
    global matrix, left, top, rested
    if not can_be(m, col, row):
        return
    erase = paint(" ")
    matrix, left, top = m, col, row
    if not on_ground():
        rested = False
    tell_both(erase + paint(glyph))


def set_piece():
    global score, rows_done, running
    mine = squares(matrix, left, top)
    for c, r in mine:
        for c2, r2 in [(c - 1, r), (c + 1, r), (c, r - 1), (c, r + 1)]:
            if not is_free(c2, r2):
                score += 1
    for c, r in mine:
        grid[r][c] = glyph
    count = 0
    for r in range(HEIGHT - 1, -1, -1):
        if " " not in grid[r]:
            del grid[r]
            grid.append([" "] * WIDTH)
            count += 1
    if count > 0:
        score += count * (count * WIDTH) * (rows_done // 10 + 1)
        rows_done += count
        tell_both(whole_grid())
    if grid[HEIGHT - 1].count(" ") < WIDTH:
        running = False
    else:
        spawn()


def tick():
    global rested
    if rested:
        set_piece()
    else:
        move(matrix, left, top - 1)
        rested = on_ground()


def obey(seat, word):
    global picked
    if seat == 0:
        if word == b"LEFT":
            move(matrix, left - 1, top)
        elif word == b"RIGHT":
            move(matrix, left + 1, top)
        elif word == b"DOWN":
            move(matrix, left, top - 1)
        elif word == b"ROTATE":
            move([list(row) for row in zip(*matrix[::-1], strict=True)], left, top)
    elif picked is None and word in (b"ONE", b"TWO", b"THREE"):
        picked = options[(b"ONE", b"TWO", b"THREE").index(word)]


def read_from(seat):
    try:
        data = players[seat].recv(4096)
    except OSError:
        data = b""
    if data == b"":
        hang_up(seat)
        return
    buffers[seat] += data
    while b"\n" in buffers[seat]:
        line, buffers[seat] = buffers[seat].split(b"\n", 1)
        obey(seat, line.strip())


def let_in(listener):
    sock, _ = listener.accept()
    if None not in players:
        sock.close()
        return
    sock.settimeout(1)
    seat = players.index(None)
    players[seat] = sock
    tell(seat, whole_grid() + paint(glyph))


def main():
    period = float(sys.argv[2]) if len(sys.argv) > 2 else 1.0
    listener = socket.create_server(("127.0.0.1", int(sys.argv[1])))
    spawn()
    next_tick = time.monotonic() + period
    while running:
        watching = [listener] + [p for p in players if p is not None]
        ready, _, _ = select.select(watching, [], [], max(0, next_tick - time.monotonic()))
        for seat in (0, 1):
            if players[seat] in ready:
                read_from(seat)
        if listener in ready:
            let_in(listener)
        if time.monotonic() >= next_tick:
            tick()
            next_tick = time.monotonic() + period / 1.3 ** (rows_done // 10)
    for seat in (0, 1):
        if players[seat] is not None:
            hang_up(seat)
    listener.close()
    print("Game over. Score:", score)


main()
