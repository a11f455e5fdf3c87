"""Pure functions from one frozen state to the next, with complex numbers for squares; LF lines.

A reader and a writer thread per client; the first two ever to connect hold the seats, and extras
watch. Starts at the first client. Blocks begin wholly above the grid and turn about a square, with
kicks sideways. A block sets at the first tick that finds it a full period on the ground. Each
changed row is sent whole, on a line of its own, with no text. Game over just freezes the board.
"""

import contextlib
import itertools
import queue
import random
import socket
import sys
import threading
import time
from typing import NamedTuple

# The real part is the column (0 to 9), and the imaginary part is the row (1 to 20).
FIGURES = {
    "#": (0, 1, 1j, 1 + 1j),
    "@": (0, 1, 1j, -1 + 1j),
    "%": (0, -1, 1j, 1 + 1j),
    "*": (0, -1, 1, 1j),
    "&": (0, -1, 1, -1 + 1j),
    "+": (0, -1, 1, 2),
    "$": (0, -1, 1, 1 + 1j),
}
STEPS = {"LEFT": -1, "RIGHT": 1, "DOWN": -1j}
CHOICES = {"ONE": 0, "TWO": 1, "THREE": 2}
BLANK = " " * 10
FIRST_PERIOD = float(sys.argv[2]) if len(sys.argv) > 2 else 1.0


class State(NamedTuple):
    rows: tuple = (BLANK,) * 20  # rows[0] is row 01
    name: str = "#"
    origin: complex = 4 + 21j
    facing: complex = 1
    menu: tuple = tuple(random.sample(list(FIGURES), 3))
    choice: int | None = None
    touched: float | None = None
    lines: int = 0
    score: int = 0
    done: bool = False


def period(s):
    return FIRST_PERIOD / 1.3 ** (s.lines // 10)


def body(s):
    return [s.origin + s.facing * z for z in FIGURES[s.name]]


def hard(s, z):
    col, row = round(z.real), round(z.imag)
    if col not in range(10) or row < 1:
        return True
    return row <= 20 and s.rows[row - 1][col] != " "


def valid(s):
    return not any(hard(s, z) for z in body(s))


def pushed(s, step):
    return s._replace(origin=s.origin + step)


def first_valid(s, candidates, now):
    new = next((c for c in candidates if valid(c)), s)
    if valid(pushed(new, -1j)):
        return new._replace(touched=None)
    return new._replace(touched=new.touched or now)


def picture(s):
    rows = [list(row) for row in s.rows]
    for z in body(s):
        if z.imag <= 20 and not s.done:
            rows[round(z.imag) - 1][round(z.real)] = s.name
    return tuple("".join(row) for row in rows)


def dealt(s):
    index = random.randrange(3) if s.choice is None else s.choice
    menu = tuple(random.sample(list(FIGURES), 3))
    return State(rows=s.rows, name=s.menu[index], menu=menu, lines=s.lines, score=s.score)


def cemented(s):
    contacts = sum(hard(s, z + side) for z in body(s) for side in (1, -1, 1j, -1j))
    kept = tuple(row for row in picture(s) if " " in row)
    count = 20 - len(kept)
    after = s._replace(
        rows=kept + (BLANK,) * count,
        score=s.score + contacts + 10 * count * count * (s.lines // 10 + 1),
        lines=s.lines + count,
    )
    if after.rows[19] != BLANK or any(z.imag > 20 for z in body(s)):
        return after._replace(done=True)
    return dealt(after)


def after_tick(s, now):
    if s.touched is None:
        return first_valid(s, [pushed(s, -1j)], now)
    if now - s.touched >= period(s):
        return cemented(s)
    return s


def after_word(s, seat, word, now):
    if s.done:
        return s
    if seat == 0 and word in STEPS:
        return first_valid(s, [pushed(s, STEPS[word])], now)
    if seat == 0 and word == "ROTATE" and s.name != "#":
        turned = s._replace(facing=s.facing * -1j)
        return first_valid(s, [pushed(turned, kick) for kick in (0, 1, -1, 2, -2)], now)
    if seat == 1 and word in CHOICES:
        return s._replace(choice=CHOICES[word])
    return s


def difference(old, new):
    text = ""
    for number in range(20):
        if old[number] != new[number]:
            for letter, char in zip("ABCDEFGHIJ", new[number], strict=True):
                text += f"{letter}{number + 1:02d}{char}"
            text += "\n"
    return text.encode()


guard = threading.Lock()
mailboxes = []
current = dealt(State())


def advance(rule, *details):
    global current
    with guard:
        before = picture(current)
        current = rule(current, *details, time.monotonic())
        message = difference(before, picture(current))
        if message:
            for mailbox in mailboxes:
                mailbox.put(message)


def clock():
    while not current.done:
        time.sleep(period(current))
        advance(after_tick)
    print("Game over:", current.score, flush=True)


def writer(sock, mailbox):
    with sock, contextlib.suppress(OSError):
        for message in iter(mailbox.get, None):
            sock.sendall(message)


def reader(sock, seat, mailbox):
    word = ""
    with contextlib.suppress(OSError):
        while byte := sock.recv(1):
            if byte.isspace():
                advance(after_word, seat, word)
                word = ""
            else:
                word += byte.decode("latin-1")
    with guard:
        mailboxes.remove(mailbox)
    mailbox.put(None)


def background(job, *arguments):
    threading.Thread(target=job, args=arguments, daemon=True).start()


def main():
    listener = socket.create_server(("127.0.0.1", int(sys.argv[1])))
    for seat in itertools.count():
        sock, _ = listener.accept()
        mailbox = queue.Queue()
        with guard:
            mailbox.put(difference([None] * 20, picture(current)))
            mailboxes.append(mailbox)
        background(writer, sock, mailbox)
        background(reader, sock, seat, mailbox)
        if seat == 0:
            background(clock)


main()
