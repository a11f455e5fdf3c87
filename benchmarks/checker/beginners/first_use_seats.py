"""A selectors loop with LF lines; each seat goes to the first unseated client to use its words.

Starts at the first client, with blocks upright and turning in a square box; DOWN and landing
reset the timer. It sends only changed cells (emptied first) and stays up after game over.
"""

import random
import selectors
import socket
import sys
import time

PICTURES = {
    "#": ["##", "##"],
    "@": [".@.", "@@.", "@.."],
    "%": ["%..", "%%.", ".%."],
    "*": [".*.", "**.", ".*."],
    "&": [".&.", ".&.", "&&."],
    "+": [".+..", ".+..", ".+..", ".+.."],
    "$": [".$.", ".$.", ".$$"],
}
STEERING = ["LEFT", "RIGHT", "DOWN", "ROTATE"]
PICKING = ["ONE", "TWO", "THREE"]

selector = selectors.DefaultSelector()
inbox = {}
outbox = {}
player = None
chooser = None
well = [" "] * 200  # square number = 10 * row from the top + column
last_sent = [" "] * 200
three = random.sample(list(PICTURES), 3)
wanted = None
symbol = " "
picture = []
box_x = 0
box_y = 0
points = 0
cleared = 0
state = "waiting"
alarm = 0.0
first_period = float(sys.argv[2]) if len(sys.argv) > 2 else 1.0


def set_alarm():
    global alarm
    alarm = time.monotonic() + first_period / 1.3 ** (cleared // 10)


def filled(pic, x, y):
    size = len(pic)
    return [(x + j, y + i) for i in range(size) for j in range(size) if pic[i][j] != "."]


def taken(x, y):
    return x not in range(10) or y not in range(20) or well[10 * y + x] != " "


def collides(pic, x, y):
    return any(taken(a, b) for a, b in filled(pic, x, y))


def describe(numbers):
    text = ""
    for n in numbers:
        text += f"{chr(ord('A') + n % 10)}{20 - n // 10:02d}{last_sent[n]}"
    return (text + "\n").encode()


def post(sock, data):
    outbox[sock] += data
    selector.modify(sock, selectors.EVENT_READ | selectors.EVENT_WRITE)


def update_clients():
    now = well[:]
    if state == "playing":
        for x, y in filled(picture, box_x, box_y):
            now[10 * y + x] = symbol
    different = [n for n in range(200) if now[n] != last_sent[n]]
    different.sort(key=lambda n: now[n] != " ")
    last_sent[:] = now
    if different:
        for sock in outbox:
            post(sock, describe(different))


def next_piece():
    global symbol, picture, box_x, box_y, three, wanted, state
    if wanted is None:
        wanted = random.randrange(3)
    symbol = three[wanted]
    wanted = None
    three = random.sample(list(PICTURES), 3)
    picture, box_x, box_y = PICTURES[symbol], 4, 0
    # With no room to stand upright, the block comes in lying down.
    if collides(picture, box_x, box_y):
        picture = turned(picture)
        box_y = -min(y for _, y in filled(picture, 0, 0))
    state = "over" if collides(picture, box_x, box_y) else "playing"


def turned(pic):
    return ["".join(row[j] for row in reversed(pic)) for j in range(len(pic))]


def freeze():
    global points, cleared, state
    parts = filled(picture, box_x, box_y)
    for x, y in parts:
        points += [taken(x - 1, y), taken(x + 1, y), taken(x, y - 1), taken(x, y + 1)].count(True)
    for x, y in parts:
        well[10 * y + x] = symbol
    gone = 0
    for start in range(0, 200, 10):
        if " " not in well[start : start + 10]:
            well[: start + 10] = [" "] * 10 + well[:start]
            gone += 1
    points += gone * 10 * gone * (cleared // 10 + 1)
    cleared += gone
    if well[:10] == [" "] * 10:
        next_piece()
    else:
        state = "over"
    if state == "over":
        print("Game over with", points, "points", flush=True)


def steer(word):
    global picture, box_x, box_y
    pic = turned(picture) if word == "ROTATE" else picture
    x = box_x + (word == "RIGHT") - (word == "LEFT")
    y = box_y + (word == "DOWN")
    if collides(pic, x, y):
        return False
    lands = collides(pic, x, y + 1) and not collides(picture, box_x, box_y + 1)
    picture, box_x, box_y = pic, x, y
    if lands or word == "DOWN":
        set_alarm()
    update_clients()
    return True


def hear(sock, word):
    global player, chooser, wanted
    if word in STEERING:
        if player is None and sock is not chooser:
            player = sock
        if sock is player and state == "playing":
            steer(word)
    elif word in PICKING:
        if chooser is None and sock is not player:
            chooser = sock
        if sock is chooser:
            wanted = PICKING.index(word)


def forget(sock):
    global player, chooser
    if sock is player:
        player = None
    if sock is chooser:
        chooser = None
    selector.unregister(sock)
    del inbox[sock], outbox[sock]
    sock.close()


def service(sock, mask):
    if mask & selectors.EVENT_READ:
        data = sock.recv(2048)
        if not data:
            forget(sock)
            return
        lines = (inbox[sock] + data.decode("latin-1")).split("\n")
        inbox[sock] = lines.pop()
        for line in lines:
            for word in line.split():
                hear(sock, word)
    if mask & selectors.EVENT_WRITE:
        outbox[sock] = outbox[sock][sock.send(outbox[sock]) :]
        if not outbox[sock]:
            selector.modify(sock, selectors.EVENT_READ)


def welcome(sock):
    sock.setblocking(False)
    selector.register(sock, selectors.EVENT_READ)
    inbox[sock] = ""
    outbox[sock] = b""
    if state == "waiting":
        next_piece()
        set_alarm()
        update_clients()
    else:
        post(sock, describe(n for n in range(200) if last_sent[n] != " "))


door = socket.create_server(("127.0.0.1", int(sys.argv[1])))
selector.register(door, selectors.EVENT_READ)
while True:
    timeout = alarm - time.monotonic() if state == "playing" else None
    for key, events in selector.select(timeout):
        if key.fileobj is door:
            welcome(door.accept()[0])
            continue
        try:
            service(key.fileobj, events)
        except OSError:
            forget(key.fileobj)
    if state == "playing" and time.monotonic() >= alarm and not steer("DOWN"):
        freeze()
        set_alarm()
        update_clients()
