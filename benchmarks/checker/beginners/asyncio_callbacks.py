"""An asyncio Protocol with call_later; LF lines, seats by order, extras watch and move up.

Starts at the first client; bit-mask rotation tables with a kick, blocks enter with only their
lowest row showing, DOWN and landing reset the timer. Only erase-then-draw diffs; stays at the end.
"""

import asyncio
import random
import sys

# Four clockwise turns of each block; each hex digit is one row of a 4 x 4 box, top first.
MASKS = {
    "#": [0x6600, 0x6600, 0x6600, 0x6600],
    "@": [0xC600, 0x2640, 0x0C60, 0x4C80],
    "%": [0x6C00, 0x4620, 0x06C0, 0x8C40],
    "*": [0x0E40, 0x4C40, 0x4E00, 0x4640],
    "&": [0x0E20, 0x44C0, 0x8E00, 0x6440],
    "+": [0x0F00, 0x2222, 0x00F0, 0x4444],
    "$": [0x0E80, 0xC440, 0x2E00, 0x4460],
}
COLUMNS = "ABCDEFGHIJ"
TALL = 25  # twenty rows that show, and some hidden ones above

heap = [[" "] * 10 for _ in range(TALL)]  # heap[0] is row 01
connections = []
seated = [None, None]
trio = random.sample(list(MASKS), 3)
favourite = None
letter = None
position = (0, 0, 0)  # left column, top row, turn
timer = None
score = 0
rows_cleared = 0
ended = False
slowest = float(sys.argv[2]) if len(sys.argv) > 2 else 1.0


def covered(where):
    col, row, turn = where
    mask = MASKS[letter][turn % 4]
    return [(col + bit % 4, row - bit // 4) for bit in range(16) if mask & (0x8000 >> bit)]


def wall_or_block(col, row):
    if col < 0 or col >= 10 or row < 0:
        return True
    return row < TALL and heap[row][col] != " "


def allowed(where):
    return not any(wall_or_block(col, row) for col, row in covered(where))


def offset(dx, dy, turns=0):
    return (position[0] + dx, position[1] + dy, position[2] + turns)


def one_cell(col, row, char):
    if row >= 20:
        return ""
    return f"{COLUMNS[col]}{row + 1:02d}{char}"


def block_text(char):
    return "".join(one_cell(col, row, char) for col, row in covered(position))


def heap_text(erase=False):
    text = ""
    for row in range(20):
        for col in range(10):
            if heap[row][col] != " ":
                text += one_cell(col, row, " " if erase else heap[row][col])
    return text


def broadcast(text):
    for connection in connections:
        connection.send(text)


def start_timer():
    global timer
    if timer is not None:
        timer.cancel()
    level = rows_cleared // 10 + 1
    timer = asyncio.get_running_loop().call_later(slowest / 1.3 ** (level - 1), on_timer)


def enter():
    global letter, position, trio, favourite
    letter = favourite if favourite else random.choice(trio)
    favourite = None
    trio = random.sample(list(MASKS), 3)
    lowest = min(row for _, row in covered((3, 0, 0)))
    position = (3, 19 - lowest, 0)
    broadcast(block_text(letter))
    start_timer()


def jump(where):
    global position
    if not allowed(where):
        return False
    text = block_text(" ")
    dropped = where[1] < position[1]
    floating = allowed(offset(0, -1))
    position = where
    broadcast(text + block_text(letter))
    if dropped or (floating and not allowed(offset(0, -1))):
        start_timer()
    return True


def on_timer():
    global score, rows_cleared, ended
    if jump(offset(0, -1)):
        return
    for col, row in covered(position):
        score += wall_or_block(col - 1, row) + wall_or_block(col + 1, row)
        score += wall_or_block(col, row - 1) + wall_or_block(col, row + 1)
    for col, row in covered(position):
        heap[row][col] = letter
    full = [line for line in heap if " " not in line]
    if full:
        text = heap_text(erase=True)
        for line in full:
            heap.remove(line)
            heap.append([" "] * 10)
            score += len(full) * 10 * (rows_cleared // 10 + 1)
        rows_cleared += len(full)
        broadcast(text + heap_text())
    if any(char != " " for line in heap[19:] for char in line):
        ended = True
        print(f"The end: {score} points, {rows_cleared} rows", flush=True)
    else:
        enter()


def player_says(word):
    if word == "LEFT":
        jump(offset(-1, 0))
    elif word == "RIGHT":
        jump(offset(1, 0))
    elif word == "DOWN":
        jump(offset(0, -1))
    elif word == "ROTATE":
        for nudge in (0, -1, 1):
            if jump(offset(nudge, 0, 1)):
                break


def chooser_says(word):
    global favourite
    for name, char in zip(("ONE", "TWO", "THREE"), trio, strict=True):
        if word == name:
            favourite = char


def fill_seats():
    for connection in connections:
        if connection not in seated and None in seated:
            seated[seated.index(None)] = connection


class Connection(asyncio.Protocol):
    def connection_made(self, transport):
        self.transport = transport
        self.partial = b""
        connections.append(self)
        fill_seats()
        if letter is None:
            enter()
        elif ended:
            self.send(heap_text())
        else:
            self.send(heap_text() + block_text(letter))

    def send(self, text):
        if text and not self.transport.is_closing():
            self.transport.write(text.encode("ascii") + b"\n")

    def data_received(self, data):
        self.partial += data
        while b"\n" in self.partial:
            line, _, self.partial = self.partial.partition(b"\n")
            word = line.strip().decode("latin-1")
            if self is seated[0] and not ended:
                player_says(word)
            elif self is seated[1]:
                chooser_says(word)

    def connection_lost(self, _error):
        connections.remove(self)
        if self in seated:
            seated[seated.index(self)] = None
        fill_seats()


async def main():
    loop = asyncio.get_running_loop()
    server = await loop.create_server(Connection, "127.0.0.1", int(sys.argv[1]))
    await server.serve_forever()


asyncio.run(main())
