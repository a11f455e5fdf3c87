"""A polling loop with no line endings either way: it looks for the words in the byte stream.

Seats by order, extras turned away, starts at the first client; pivot rotation without kicks,
landing resets the timer, only changed cells are sent, and game over closes the clients.
"""

import random
import socket
import sys
import time

WORDS = [b"LEFT", b"RIGHT", b"DOWN", b"ROTATE", b"ONE", b"TWO", b"THREE"]
SIGNS = "#@%*&+$"
# Starting squares as [column, row]; the first square of each is its pivot.
STARTS = [
    [[4, 19], [5, 19], [4, 20], [5, 20]],
    [[5, 19], [4, 19], [5, 20], [6, 20]],
    [[5, 19], [6, 19], [5, 20], [4, 20]],
    [[5, 19], [4, 19], [6, 19], [6, 20]],
    [[5, 19], [4, 19], [6, 19], [4, 20]],
    [[5, 20], [4, 20], [6, 20], [7, 20]],
    [[5, 19], [4, 19], [6, 19], [5, 20]],
]

stack = [[" "] * 21 for _ in range(10)]  # stack[column][row], row 0 unused
screen = [[" "] * 21 for _ in range(10)]
socks = [None, None]
heard = [b"", b""]
unsent = [b"", b""]
candidates = [random.randrange(7) for _ in range(3)]
selection = -1
kind = 0
block = []
score = 0
total_rows = 0
last_step = 0.0
started = False
finished = False


def okay(squares):
    for col, row in squares:
        if col < 0 or col > 9 or row < 1 or row > 20:
            return False
        if stack[col][row] != " ":
            return False
    return True


def moved(dx, dy):
    return [[col + dx, row + dy] for col, row in block]


def rotated():
    px, py = block[0]
    return [[px + (row - py), py - (col - px)] for col, row in block]


def cell_bytes(col, row):
    return f"{chr(65 + col)}{row:02d}{screen[col][row]}".encode()


def redraw():
    for col in range(10):
        for row in range(1, 21):
            sign = SIGNS[kind] if [col, row] in block else stack[col][row]
            if screen[col][row] != sign:
                screen[col][row] = sign
                for i in range(2):
                    if socks[i]:
                        unsent[i] += cell_bytes(col, row)


def new_block():
    global kind, block, candidates, selection, finished
    kind = candidates[selection] if selection >= 0 else random.choice(candidates)
    candidates = [random.randrange(7) for _ in range(3)]
    selection = -1
    if okay(STARTS[kind]):
        block = STARTS[kind]
    else:
        finished = True


def remove_rows():
    count = 0
    row = 1
    while row <= 20:
        if all(column[row] != " " for column in stack):
            for column in stack:
                column.pop(row)
                column.append(" ")
            count += 1
        else:
            row += 1
    return count


def step():
    global block, score, total_rows, finished
    if okay(moved(0, -1)):
        block = moved(0, -1)
        return
    for square in moved(1, 0) + moved(-1, 0) + moved(0, 1) + moved(0, -1):
        if not okay([square]):
            score += 1
    for col, row in block:
        stack[col][row] = SIGNS[kind]
    block = []
    count = remove_rows()
    score += count * count * 10 * (total_rows // 10 + 1)
    total_rows += count
    if any(column[20] != " " for column in stack):
        finished = True
    else:
        new_block()


def use_word(i, number):
    global block, selection, last_step
    if i == 1 and number >= 4:
        selection = number - 4
    if i == 0 and number < 4:
        turned = block if SIGNS[kind] == "#" else rotated()
        target = [moved(-1, 0), moved(1, 0), moved(0, -1), turned][number]
        if okay(target):
            in_air = okay(moved(0, -1))
            block = target
            if in_air and not okay(moved(0, -1)):
                last_step = time.monotonic()
            redraw()


def find_words(i):
    while heard[i]:
        for number, word in enumerate(WORDS):
            if heard[i].startswith(word):
                heard[i] = heard[i][len(word) :]
                use_word(i, number)
                break
        else:
            if any(word.startswith(heard[i]) for word in WORDS):
                return  # the rest of the word may still be on its way
            heard[i] = heard[i][1:]


def drop(i):
    socks[i].close()
    socks[i] = None
    heard[i] = b""
    unsent[i] = b""


def poll(i):
    try:
        data = socks[i].recv(4096)
        if data == b"":
            drop(i)
        elif not finished:
            heard[i] += data
            find_words(i)
    except BlockingIOError:
        pass
    except OSError:
        drop(i)
    try:
        if unsent[i]:
            unsent[i] = unsent[i][socks[i].send(unsent[i]) :]
    except BlockingIOError:
        pass
    except OSError:
        drop(i)


def check_door():
    global started, last_step
    try:
        sock = listener.accept()[0]
    except OSError:
        return
    if None not in socks:
        sock.close()
        return
    sock.setblocking(False)
    i = socks.index(None)
    socks[i] = sock
    for col in range(10):
        for row in range(1, 21):
            if screen[col][row] != " ":
                unsent[i] += cell_bytes(col, row)
    if not started:
        started = True
        last_step = time.monotonic()
        new_block()
        redraw()


period = float(sys.argv[2]) if len(sys.argv) > 2 else 1.0
listener = socket.create_server(("127.0.0.1", int(sys.argv[1])))
listener.setblocking(False)
while True:
    for seat in range(2):
        if socks[seat]:
            poll(seat)
        if socks[seat] and finished and not unsent[seat]:
            drop(seat)
    check_door()
    wait = period / 1.3 ** (total_rows // 10)
    if started and not finished and time.monotonic() - last_step >= wait:
        last_step = time.monotonic()
        step()
        redraw()
        if finished:
            print("final score", score, flush=True)
    time.sleep(0.004)
