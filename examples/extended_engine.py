#!/usr/bin/env python3
"""An engine for both protocols: classic rules, one room, and no optional feature."""

import argparse
import contextlib
import random
import re
import secrets
import select
import socket
import sys
import time
from urllib.parse import quote, unquote

Cell = tuple[int, int]  # column and row, each from 1
Board = dict[Cell, str]

WIDTH, HEIGHT = 10, 20
# Each shape's glyph, its cells as it spawns, and the centre of the box that it rotates in.
SHAPES = {
    "O": ("#", [(5, 20), (6, 20), (5, 19), (6, 19)], (5.5, 19.5)),
    "S": ("@", [(5, 20), (6, 20), (4, 19), (5, 19)], (5, 19)),
    "Z": ("%", [(4, 20), (5, 20), (5, 19), (6, 19)], (5, 19)),
    "L": ("*", [(4, 20), (5, 20), (6, 20), (4, 19)], (5, 20)),
    "J": ("&", [(4, 20), (5, 20), (6, 20), (6, 19)], (5, 20)),
    "I": ("+", [(4, 20), (5, 20), (6, 20), (7, 20)], (5.5, 19.5)),
    "T": ("$", [(4, 20), (5, 20), (6, 20), (5, 19)], (5, 20)),
}
STEPS = {"LEFT": (-1, 0), "RIGHT": (1, 0), "DOWN": (0, -1)}
TURNS = {"ROTATE": 1, "CCW": -1}
MOVES = [*STEPS, *TURNS, "DROP", "HOLD"]
PICKS = ["ONE", "TWO", "THREE"]
QUIZ_WORDS = [*STEPS, "ROTATE", *PICKS]
SEATS = ["player", "chooser"]
COMMANDS = {
    "player": [*MOVES, "PAUSE", "RESUME", "RESTART"],
    "chooser": [*PICKS, "PAUSE", "RESUME"],
    "spectator": [],
}


class Game:
    def __init__(self, first_period: float) -> None:
        self.first_period = first_period
        self.stack: Board = {}
        self.piece: list[Cell] = []
        self.number = self.score = self.rows = self.locked = 0
        self.clock = 0.0  # It stops in a pause.
        self.ending = ""
        self.clear = ""  # a CLEAR line that is yet to be sent
        self.moved = False
        self.pauses: set[str] = set()
        self.pauses_lifted = 0
        self.shape = self.fallback = random.choice(list(SHAPES))
        self.picked = ""  # the chooser's shape for the next piece

    @property
    def board(self) -> Board:
        return self.stack | dict.fromkeys(self.piece, SHAPES[self.shape][0])

    @property
    def level(self) -> int:
        return 1 + self.rows // 10

    @property
    def period(self) -> float:
        return max(self.first_period / 1.3 ** (self.level - 1), 0.001)

    @property
    def landed(self) -> bool:
        return not self.fits(shifted(self.piece, 0, -1))

    @property
    def deadline(self) -> float:
        if not self.piece:
            return self.spawn_at
        return min(self.fall_at, self.lock_at) if self.landed else self.fall_at

    def fits(self, cells: list[Cell]) -> bool:
        return all(
            0 < x <= WIDTH and 0 < y <= HEIGHT and (x, y) not in self.stack for x, y in cells
        )

    def spawn(self) -> None:
        self.shape = self.picked or self.fallback
        _, cells, centre = SHAPES[self.shape]
        self.lowest = HEIGHT + 1  # The lock timer starts afresh only at a new lowest row.
        if not self.place(cells, centre):
            self.end("blocked")
            return
        self.number += 1
        self.fall_at = self.clock + self.period
        self.offer = random.sample(list(SHAPES), 3)
        self.fallback, self.picked = random.choice(self.offer), ""

    def place(self, cells: list[Cell], centre: tuple[float, float]) -> bool:
        if not self.fits(cells):
            return False
        self.piece, self.centre = cells, centre
        bottom = min(y for _, y in cells)
        if bottom < self.lowest:
            self.lowest, self.lock_at = bottom, self.clock + self.period
        return True

    def shift(self, right: int, up: int) -> bool:
        x0, y0 = self.centre
        return self.place(shifted(self.piece, right, up), (x0 + right, y0 + up))

    def rotate(self, way: int) -> None:
        x0, y0 = self.centre
        cells = [(round(x0 + way * (y - y0)), round(y0 - way * (x - x0))) for x, y in self.piece]
        up = min(HEIGHT - max(y for _, y in cells), 0)  # It may not stick out of the top.
        self.place(shifted(cells, 0, up), (x0, y0 + up))

    def move(self, word: str) -> None:
        self.moved = True
        if word in STEPS:
            self.shift(*STEPS[word])
        elif word in TURNS:
            self.rotate(TURNS[word])
        elif word == "DROP":
            while not self.landed:
                self.shift(0, -1)
            self.lock()
            self.spawn_at = self.clock + self.period  # at the latest, if there is no pick

    def tick(self) -> None:
        if self.piece and self.clock >= self.fall_at:
            self.fall_at += self.period
            self.shift(0, -1)
        if self.piece and self.landed and self.clock >= self.lock_at:
            self.lock()
            self.spawn_at = self.clock

    def lock(self) -> None:
        sides = [(-1, 0), (1, 0), (0, -1), (0, 1)]
        points = sum(not self.fits([cell]) for side in sides for cell in shifted(self.piece, *side))
        board = self.board
        full = {y for _, y in self.piece if all((x + 1, y) in board for x in range(WIDTH))}
        self.stack = {
            (x, y - sum(row < y for row in full)): glyph
            for (x, y), glyph in board.items()
            if y not in full
        }
        points += WIDTH * len(full) ** 2 * self.level
        self.score += points
        self.rows += len(full)
        self.locked += 1
        self.piece = []
        if full:
            rows = ",".join(map(str, sorted(full)))
            self.clear = f"CLEAR n={self.number} rows={rows} points={points}"
        if any(y == HEIGHT for _, y in self.stack):
            self.end("top-out")

    def end(self, reason: str) -> None:
        self.ending, self.piece = self.ending or reason, []


def shifted(cells: list[Cell], right: int, up: int) -> list[Cell]:
    return [(x + right, y + up) for x, y in cells]


def cell_name(cell: Cell) -> str:
    return f"{chr(64 + cell[0])}{cell[1]:02}"


def diff(old: Board, new: Board) -> str:
    changed = [cell for cell in old | new if old.get(cell) != new.get(cell)]
    changed.sort(key=lambda cell: (cell in new, -cell[1], cell[0]))
    return "".join(cell_name(cell) + new.get(cell, " ") for cell in changed)


class Client:
    def __init__(self, connection: socket.socket) -> None:
        self.connection = connection
        self.decide_at = time.monotonic() + 0.5
        self.role = ""  # empty while it is undecided
        self.name = "classic"
        self.unread = ""  # its unfinished word or line
        self.sends_lines = False  # from the start of its HELLO
        self.extended = self.is_bot = False
        self.active = False  # It has claimed its role, by HELLO or with a word of that role.
        self.board: Board = {}
        self.state: list[str] = []  # This and the board are as it was last sent them.

    def send(self, *lines: str) -> None:
        try:
            self.connection.sendall("".join(f"{line}\n" for line in lines if line).encode())
        except OSError:  # It has gone, or stopped reading. The next read will find it closed.
            with contextlib.suppress(OSError):
                self.connection.shutdown(socket.SHUT_RDWR)


class Engine:
    def __init__(self, listener: socket.socket, first_period: float) -> None:
        self.listener, self.first_period = listener, first_period
        self.game = Game(first_period)
        self.connections: dict[socket.socket, Client] = {}
        self.clients: list[Client] = []  # those that have not been dismissed
        self.tokens: dict[str, str] = {}

    def seated(self, role: str) -> Client | None:
        return next((client for client in self.clients if client.role == role), None)

    @property
    def phase(self) -> str:
        if not self.game.number:
            return "waiting"
        if self.game.ending:
            return f"over reason={self.game.ending}"
        if not self.seated("player"):
            return "paused reason=no-player"
        for reason in ("reconnected", "player", "chooser"):
            if reason in self.game.pauses:
                return f"paused reason={reason}"
        return "playing"

    @property
    def coming(self) -> str:
        """The next shape, or nothing while an active chooser has yet to pick."""
        chooser = self.seated("chooser")
        return self.game.picked or ("" if chooser and chooser.active else self.game.fallback)

    @property
    def bot_has_lost(self) -> bool:
        player = self.seated("player")
        return bool(player and player.is_bot and self.game.ending)

    def run(self) -> None:
        before = time.monotonic()
        while True:
            playing = self.phase == "playing"
            times = [client.decide_at for client in self.clients if not client.role]
            if playing:
                times.append(before + self.game.deadline - self.game.clock)
            wait = max(min(times) - time.monotonic(), 0) if times else None
            ready, _, _ = select.select([*self.connections, self.listener], [], [], wait)
            now = time.monotonic()
            if playing:
                self.game.clock += now - before
                self.game.tick()
                self.publish()
            before = now
            for connection in ready:
                if connection is self.listener:
                    self.admit()
                else:
                    self.read(self.connections[connection])
            for client in self.clients:
                if not client.role and now >= client.decide_at:
                    self.decide(client)
            self.publish()

    def admit(self) -> None:
        connection, _ = self.listener.accept()
        connection.setblocking(False)
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        client = self.connections[connection] = Client(connection)
        self.clients.append(client)
        client.send("C10 A10 F10 E10 ")

    def dismiss(self, client: Client, last_line: str = "") -> None:
        """Its input is still read, as closing with some unread could discard the last line."""
        client.send(last_line)
        with contextlib.suppress(OSError):
            client.connection.shutdown(socket.SHUT_WR)
        self.clients = [other for other in self.clients if other is not client]
        if client.role == "chooser":
            self.game.pauses.discard("chooser")

    def read(self, client: Client) -> None:
        data = b""
        with contextlib.suppress(OSError):
            data = client.connection.recv(4096)
        for character in data.decode("latin-1"):
            if client not in self.clients:
                break
            if not client.sends_lines:
                self.read_word(client, character)
            elif character == "\n":
                line, client.unread = client.unread, ""
                self.read_line(client, line.encode("latin-1").decode(errors="replace"))
                self.publish()
            else:
                client.unread += character
                if len(client.unread.removesuffix("\r")) > 1024:
                    self.dismiss(client, "ERROR too-long The line is too long.")
        if not data:
            if client in self.clients:
                self.dismiss(client)
            del self.connections[client.connection]
            client.connection.close()

    def read_word(self, client: Client, character: str) -> None:
        text = client.unread + character
        # In another letter case, HELLO counts only with a blank and a digit after it.
        if re.fullmatch(r"HELLO|(?i:hello \d?)", text):
            client.unread, client.sends_lines = text, not text.endswith(" ")
            return
        # No word has seven letters, so junk stays junk when it is cut there.
        client.unread = re.split("[^A-Za-z]", text)[-1][:7]
        word = client.unread.upper()
        if word in QUIZ_WORDS:
            client.unread = ""
            if not client.role:
                self.decide(client)
                self.publish()
            if word in COMMANDS[client.role]:
                client.active = True
                self.tokens.pop(client.role, None)
                if word in MOVES:
                    self.game.pauses.discard("chooser")
                self.obey(client.role, word, {})
                self.publish()

    def read_line(self, client: Client, line: str) -> None:
        verb, _, rest = line.removesuffix("\r").partition(" ")
        verb = verb.upper()
        pairs = dict(field.split("=", 1) for field in rest.split() if "=" in field)
        fields = {key: unquote(value) for key, value in pairs.items() if value}
        if not client.extended:
            self.hello(client, rest, fields)
        elif verb == "PING":
            client.send(f"PONG {rest}" if rest else "PONG")
        elif verb == "BYE":
            if client.role == "player":
                self.game.end("quit")
                self.publish()
            self.tokens.pop(client.role, None)
            self.dismiss(client)
        elif verb in COMMANDS[client.role] or (verb == "RESTART" and self.bot_has_lost):
            self.obey(client.role, verb, fields)
        elif verb in COMMANDS["player"] + PICKS:
            client.send(f"ERROR wrong-seat A {client.role} may not send {verb}.")

    def decide(self, client: Client) -> None:
        """Seat a quiz-protocol client, leaving room for those before it that are undecided."""
        earlier = sum(not other.role for other in self.clients[: self.clients.index(client)])
        free = [seat for seat in SEATS if not self.seated(seat)][earlier:]
        self.seat(client, free[0] if free else "spectator")

    def seat(self, client: Client, role: str) -> None:
        client.role = role
        if role == "player":
            self.game.pauses -= {"player", "reconnected"}
            if self.game.ending or not self.game.moved:
                self.restart()

    def hello(self, client: Client, rest: str, fields: dict[str, str]) -> None:
        client.role, role = "", fields.get("role", "")
        holder = self.seated(role) if role in SEATS else None
        returns = role in self.tokens and fields.get("token") == self.tokens[role]
        if not re.match(r"0*[1-9][0-9]* ", rest) or role not in COMMANDS:
            self.dismiss(client, "ERROR bad-hello Give a version and a role.")
        elif fields.get("room", "main") != "main":
            self.dismiss(client, "ERROR full The only room is main.")
        elif holder and holder.active and not returns:
            self.dismiss(client, "ERROR seat-taken That seat is taken.")
        else:
            if returns:
                client.role = role
                if role == "player":
                    self.game.pauses.add("reconnected")
            else:
                self.seat(client, role)
            if holder and holder.active:
                self.dismiss(holder)
            elif holder:
                holder.role = ""
                self.decide(holder)
            self.welcome(client, fields, self.tokens[role] if returns else secrets.token_hex())

    def welcome(self, client: Client, fields: dict[str, str], token: str) -> None:
        if client.role in SEATS:
            self.tokens[client.role] = token
        client.is_bot = "bot" in fields
        client.extended = client.active = True
        client.name, client.board = fields.get("name", "guest"), {}
        grid = f"width={WIDTH} height={HEIGHT}"
        client.send(f"WELCOME 1 role={client.role} room=main {grid} rules=classic token={token}")

    def restart(self) -> None:
        self.game = Game(self.first_period)
        self.game.spawn()

    def obey(self, role: str, verb: str, fields: dict[str, str]) -> None:
        game, number = self.game, str(self.game.number)
        if verb == "RESTART":
            self.restart()
        elif game.ending or not game.number:
            return
        elif verb in MOVES:
            if self.phase == "playing" and game.piece and fields.get("n", number) == number:
                game.move(verb)
        elif verb in PICKS:
            if not game.picked and fields.get("offer", number) == number:
                game.picked = game.offer[PICKS.index(verb)]
        elif verb == "PAUSE":
            if role == "player" or game.pauses_lifted < 3:
                game.pauses.add(role)
        elif role == "player":  # Only RESUME is left.
            game.pauses_lifted += "chooser" in game.pauses
            game.pauses.clear()
        else:
            game.pauses.discard("chooser")

    def state(self, role: str) -> list[str]:
        game = self.game
        piece, offer = f"PIECE n={game.number}", ""
        if game.piece:
            piece += f" shape={game.shape} cells={','.join(map(cell_name, game.piece))}"
        if game.number and role != "player":
            offer = f"OFFER id={game.number} shapes={','.join(game.offer)}"
            if game.picked:
                offer += f" pick={game.offer.index(game.picked) + 1}"
        names = {client.role: quote(client.name, safe="") for client in self.clients}
        return [
            piece,
            f"NEXT shapes={self.coming if game.number else ''}",
            offer,
            f"STATUS phase={self.phase} score={game.score} rows={game.rows} level={game.level} "
            f"pieces={game.locked} period={round(game.period * 1000)}",
            f"SEATS player={names.get('player', '')} chooser={names.get('chooser', '')} "
            f"spectators={sum(client.role == 'spectator' for client in self.clients)}",
        ]

    def publish(self) -> None:
        """Bring on a piece that is due, and send each client what has changed for it."""
        game = self.game
        between_pieces = game.number and not game.piece and not game.ending
        if between_pieces and (self.coming or game.clock >= game.spawn_at):
            game.spawn()
        board = game.board
        for client in self.clients:
            lines, client.board = [diff(client.board, board)], board
            if client.extended:
                state = self.state(client.role)
                lines += [game.clear, *(line for line in state if line not in client.state)]
                client.state = state
            client.send(*lines)
        game.clear = ""
        player = self.seated("player")
        if game.ending and player and not player.extended:
            for client in self.clients:
                if client.role and not client.extended:
                    self.dismiss(client)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("port", type=int, help="0 takes any free port")
    parser.add_argument("gravity_seconds", type=float, nargs="?", default=1.0)
    arguments = parser.parse_args()
    if not 0 < arguments.gravity_seconds <= 3600:
        parser.error("give a gravity period above 0 and up to 3600 seconds")
    try:
        listener = socket.create_server(("127.0.0.1", arguments.port))
    except (OSError, OverflowError) as error:
        sys.exit(f"Cannot listen on port {arguments.port}: {error}. Try another port.")
    print(f"Listening on 127.0.0.1:{listener.getsockname()[1]}", flush=True)
    with contextlib.suppress(KeyboardInterrupt):
        Engine(listener, arguments.gravity_seconds).run()


if __name__ == "__main__":
    main()
