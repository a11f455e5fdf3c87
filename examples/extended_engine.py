#!/usr/bin/env python3
"""An engine for both protocols: classic rules, one room, and no optional feature.

Read engine.py first: this is the same program, with what docs/protocol.md adds to the quiz.

Every client is first sent the marker. One that answers with HELLO speaks the extended protocol, and
names its role. One that sends a quiz word, or nothing for half a second, speaks the quiz protocol,
and gets the first free seat. No command sends anything about the game by itself: after each change,
`Engine.publish` compares the state with what each client was last told, and sends the difference.
"""

import argparse
import contextlib
import random
import re
import secrets
import select
import socket
import sys
import time
from typing import NamedTuple
from urllib.parse import quote, unquote

Cell = tuple[int, int]  # The column and the row, each from 1.
Point = tuple[float, float]  # The middle of a cell, or a corner between cells.
Board = dict[Cell, str]  # The glyph of each filled cell.
Fields = dict[str, str]  # The key=value pairs of a line.


class Shape(NamedTuple):
    """A shape has a glyph, its cells as it spawns, and the centre that it rotates about."""

    glyph: str
    cells: list[Cell]
    centre: Point


WIDTH = 10
HEIGHT = 20
LINES_A_LEVEL = 10
SPEEDUP = 1.3
SHORTEST_PERIOD = 0.001
SHAPES = {
    "O": Shape("#", [(5, 20), (6, 20), (5, 19), (6, 19)], (5.5, 19.5)),
    "S": Shape("@", [(5, 20), (6, 20), (4, 19), (5, 19)], (5, 19)),
    "Z": Shape("%", [(4, 20), (5, 20), (5, 19), (6, 19)], (5, 19)),
    "L": Shape("*", [(4, 20), (5, 20), (6, 20), (4, 19)], (5, 20)),
    "J": Shape("&", [(4, 20), (5, 20), (6, 20), (6, 19)], (5, 20)),
    "I": Shape("+", [(4, 20), (5, 20), (6, 20), (7, 20)], (5.5, 19.5)),
    "T": Shape("$", [(4, 20), (5, 20), (6, 20), (5, 19)], (5, 20)),
}
STEPS = {"LEFT": (-1, 0), "RIGHT": (1, 0), "DOWN": (0, -1)}
ROTATIONS = {"ROTATE": 1, "CCW": -1}
MOVES = [*STEPS, *ROTATIONS, "DROP", "HOLD"]
PICKS = ["ONE", "TWO", "THREE"]
QUIZ_WORDS = [*STEPS, "ROTATE", *PICKS]
SEATS = ["player", "chooser"]
COMMANDS = {
    "player": [*MOVES, "PAUSE", "RESUME", "RESTART"],
    "chooser": [*PICKS, "PAUSE", "RESUME"],
    "spectator": [],
}
MARKER = "C10 A10 F10 E10 "
SECONDS_FOR_HELLO = 0.5
LONGEST_LINE = 1024
LONGEST_JUNK = 7  # No word is this long, so junk that is cut here cannot become a word.
MOST_PAUSES_LIFTED = 3  # Once the player has lifted so many, the chooser may pause no more.


class Game:
    """A game is the stack of locked cells, the falling piece, the offer and the score."""

    def __init__(self, first_period: float) -> None:
        self.first_period = first_period
        self.stack: Board = {}
        self.piece: list[Cell] = []
        self.number = 0  # How many pieces have spawned.
        self.locked = 0  # How many pieces have locked.
        self.score = 0
        self.lines = 0
        self.clock = 0.0  # The seconds played, which do not count a pause.
        self.ending = ""  # Why the game is over.
        self.clear = ""  # A CLEAR line that is yet to be sent.
        self.moved = False
        self.pauses: set[str] = set()  # The reasons for which the game is paused.
        self.pauses_lifted = 0
        self.picked = ""  # The chooser's shape for the next piece.
        self.fallback = random.choice(list(SHAPES))  # The next shape, if there is no pick.
        self.shape = self.fallback

    @property
    def board(self) -> Board:
        """Return the stack with the falling piece on it."""
        return self.stack | dict.fromkeys(self.piece, SHAPES[self.shape].glyph)

    @property
    def level(self) -> int:
        return 1 + self.lines // LINES_A_LEVEL

    @property
    def period(self) -> float:
        """Return the seconds in which a piece falls one row."""
        return max(self.first_period / SPEEDUP ** (self.level - 1), SHORTEST_PERIOD)

    @property
    def landed(self) -> bool:
        return not self.fits(shifted(self.piece, 0, -1))

    @property
    def deadline(self) -> float:
        """Return the time on the game's clock at which something next happens by itself."""
        if not self.piece:
            return self.spawn_at
        if self.landed:
            return min(self.fall_at, self.lock_at)
        return self.fall_at

    def is_free(self, cell: Cell) -> bool:
        """Return whether the cell is on the grid, and empty."""
        x, y = cell
        return 0 < x <= WIDTH and 0 < y <= HEIGHT and cell not in self.stack

    def fits(self, cells: list[Cell]) -> bool:
        """Return whether a piece could be in these cells."""
        return all(self.is_free(cell) for cell in cells)

    def spawn(self) -> None:
        """Bring on a piece, and offer three for the next. If it has no room, the game is over."""
        self.shape = self.picked or self.fallback
        shape = SHAPES[self.shape]
        if not self.fits(shape.cells):
            self.end("blocked")
            return
        self.lowest = HEIGHT + 1
        self.place(shape.cells, shape.centre)
        self.number += 1
        self.fall_at = self.clock + self.period
        self.offer = random.sample(list(SHAPES), len(PICKS))
        self.fallback = random.choice(self.offer)
        self.picked = ""

    def place(self, cells: list[Cell], centre: Point) -> None:
        """Put the piece in these cells, if it fits there."""
        if not self.fits(cells):
            return
        self.piece = cells
        self.centre = centre
        bottom = min(y for _, y in cells)
        if bottom < self.lowest:  # The lock timer starts afresh only at a new lowest row.
            self.lowest = bottom
            self.lock_at = self.clock + self.period

    def shift(self, right: int, up: int) -> None:
        """Move the piece by a step, if it has room."""
        x0, y0 = self.centre
        self.place(shifted(self.piece, right, up), (x0 + right, y0 + up))

    def rotate(self, way: int) -> None:
        """Rotate the piece, if it has room: clockwise for 1, and counter-clockwise for -1."""
        x0, y0 = self.centre
        cells = [(round(x0 + way * (y - y0)), round(y0 - way * (x - x0))) for x, y in self.piece]
        # A piece that would stick out of the top is pushed down.
        top = max(y for _, y in cells)
        down = max(top - HEIGHT, 0)
        self.place(shifted(cells, 0, -down), (x0, y0 - down))

    def move(self, word: str) -> None:
        """Obey one of the player's moves. Classic rules have no hold, so HOLD does nothing."""
        self.moved = True
        if word in STEPS:
            self.shift(*STEPS[word])
        elif word in ROTATIONS:
            self.rotate(ROTATIONS[word])
        elif word == "DROP":
            while not self.landed:
                self.shift(0, -1)
            self.lock()
            self.spawn_at = self.clock + self.period  # A pick brings the next piece sooner.

    def pause(self, role: str) -> None:
        """Obey PAUSE from this seat."""
        if role == "player" or self.pauses_lifted < MOST_PAUSES_LIFTED:
            self.pauses.add(role)

    def resume(self, role: str) -> None:
        """Obey RESUME. The player lifts every pause, and the chooser only its own."""
        if role == "chooser":
            self.pauses.discard("chooser")
            return
        if "chooser" in self.pauses:
            self.pauses_lifted += 1
        self.pauses.clear()

    def tick(self) -> None:
        """Let the piece fall or lock, if the clock says that it is due to."""
        if self.piece and self.clock >= self.fall_at:
            self.fall_at += self.period
            self.shift(0, -1)
        if self.piece and self.landed and self.clock >= self.lock_at:
            self.lock()
            self.spawn_at = self.clock

    def lock(self) -> None:
        """Add the piece to the stack, and score it."""
        points = self.touching_edges()
        self.stack = self.board
        self.piece = []
        full = self.clear_full_rows()
        points += WIDTH * len(full) ** 2 * self.level
        self.score += points
        self.lines += len(full)
        self.locked += 1
        if full:
            rows = ",".join(str(row) for row in full)
            self.clear = f"CLEAR n={self.number} rows={rows} points={points}"
        if any(y == HEIGHT for _, y in self.stack):
            self.end("top-out")

    def touching_edges(self) -> int:
        """Count the piece's edges that touch the stack or the border."""
        neighbours = []
        for right, up in [(-1, 0), (1, 0), (0, -1), (0, 1)]:
            neighbours += shifted(self.piece, right, up)
        return sum(not self.is_free(cell) for cell in neighbours)

    def clear_full_rows(self) -> list[int]:
        """Remove the full rows, let those above them drop, and return which they were."""
        rows = [y for _, y in self.stack]
        full = sorted(y for y in set(rows) if rows.count(y) == WIDTH)
        stack = {}
        for (x, y), glyph in self.stack.items():
            if y not in full:
                full_below = sum(row < y for row in full)
                stack[x, y - full_below] = glyph
        self.stack = stack
        return full

    def end(self, reason: str) -> None:
        """End the game. One that is over already keeps its first reason."""
        self.ending = self.ending or reason
        self.piece = []


def shifted(cells: list[Cell], right: int, up: int) -> list[Cell]:
    """Return the cells after a step."""
    return [(x + right, y + up) for x, y in cells]


def cell_name(cell: Cell) -> str:
    """Return a cell's name on the wire, such as B03."""
    x, y = cell
    column = chr(ord("A") + x - 1)
    return f"{column}{y:02}"


def diff(old: Board, new: Board) -> str:
    """Return the records that change one board into the other."""
    changed = [cell for cell in old | new if old.get(cell) != new.get(cell)]
    # Erasures come before fills, and each go from the top down and from left to right.
    changed.sort(key=lambda cell: (cell in new, -cell[1], cell[0]))
    return "".join(cell_name(cell) + new.get(cell, " ") for cell in changed)


def parse_fields(text: str) -> Fields:
    """Return the key=value pairs of a line. The last value of a key counts, unless it is empty."""
    pairs = dict(field.split("=", 1) for field in text.split() if "=" in field)
    return {key: unquote(value) for key, value in pairs.items() if value}


class Client:
    """A client is one connection, with its role and what it was last told."""

    def __init__(self, connection: socket.socket) -> None:
        self.connection = connection
        self.role = ""  # This is empty until we know which protocol the client speaks.
        self.decide_at = time.monotonic() + SECONDS_FOR_HELLO
        self.name = "classic"
        self.unread = ""  # Its unfinished word or line.
        self.sends_lines = False  # This is true from the start of its HELLO,
        self.extended = False  # and this from our WELCOME.
        self.is_bot = False
        self.active = False  # It has claimed its role, by HELLO or with a word of that role.
        self.told_board: Board = {}
        self.told_state: list[str] = []

    def send(self, *lines: str) -> None:
        """Send the lines that are not empty."""
        text = "".join(f"{line}\n" for line in lines if line)
        try:
            self.connection.sendall(text.encode())
        except OSError:  # It has gone, or stopped reading. The next read will find it closed.
            with contextlib.suppress(OSError):
                self.connection.shutdown(socket.SHUT_RDWR)


class Engine:
    """An engine seats the clients, obeys their commands and tells them what has changed."""

    def __init__(self, listener: socket.socket, first_period: float) -> None:
        self.listener = listener
        self.first_period = first_period
        self.game = Game(first_period)
        self.connections: dict[socket.socket, Client] = {}
        self.clients: list[Client] = []  # Those that have not been dismissed, in order of arrival.
        self.tokens: dict[str, str] = {}  # For each seat, the token that takes it back.
        self.woke_at = time.monotonic()

    def seated(self, role: str) -> Client | None:
        """Return the client that has this seat."""
        for client in self.clients:
            if client.role == role:
                return client
        return None

    @property
    def phase(self) -> str:
        """Return the phase as STATUS gives it, with its reason."""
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
        """Return the next shape, or nothing while an active chooser has yet to pick."""
        if self.game.picked:
            return self.game.picked
        chooser = self.seated("chooser")
        if chooser and chooser.active:
            return ""
        return self.game.fallback

    @property
    def bot_has_lost(self) -> bool:
        player = self.seated("player")
        return bool(player and player.is_bot and self.game.ending)

    # Waiting and connections

    def run(self) -> None:
        """Serve clients for ever."""
        while True:
            ready, _, _ = select.select(self.sockets(), [], [], self.seconds_to_wait())
            self.handle(ready)

    def sockets(self) -> list[socket.socket]:
        """Return the sockets on which something may arrive."""
        return [*self.connections, self.listener]

    def seconds_to_wait(self) -> float | None:
        """Return the time until something is due, or None if nothing is."""
        times = [client.decide_at for client in self.clients if not client.role]
        if self.phase == "playing":
            times.append(self.woke_at + self.game.deadline - self.game.clock)
        if not times:
            return None
        return max(min(times) - time.monotonic(), 0)

    def handle(self, ready: list[socket.socket]) -> None:
        """Deal with the time that has passed, and then with the sockets that are ready."""
        now = time.monotonic()
        is_playing = self.phase == "playing"
        if is_playing:
            self.game.clock += now - self.woke_at
            self.game.tick()
            self.publish()
        self.woke_at = now
        for connection in ready:
            if connection is self.listener:
                self.admit()
            else:
                self.read(self.connections[connection])
        for client in self.clients:
            if not client.role and now >= client.decide_at:
                self.seat_quiz_client(client)
        self.publish()

    def admit(self) -> None:
        """Accept a client, and send it the marker."""
        connection, _ = self.listener.accept()
        connection.setblocking(False)
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        client = Client(connection)
        self.connections[connection] = client
        self.clients.append(client)
        client.send(MARKER)

    def dismiss(self, client: Client, last_line: str = "") -> None:
        """Free a client's seat, and send it nothing after this line.

        Its input is still read, as closing with some unread could discard the last line.
        """
        client.send(last_line)
        with contextlib.suppress(OSError):
            client.connection.shutdown(socket.SHUT_WR)
        self.clients = [other for other in self.clients if other is not client]
        if client.role == "chooser":
            self.game.pauses.discard("chooser")

    def forget(self, client: Client) -> None:
        """Close the connection of a client that has left."""
        if client in self.clients:
            self.dismiss(client)
        del self.connections[client.connection]
        client.connection.close()

    # Reading

    def read(self, client: Client) -> None:
        """Read letter by letter, as a client can change from words to lines within one read."""
        data = b""
        with contextlib.suppress(OSError):
            data = client.connection.recv(4096)
        if not data:
            self.forget(client)
        for character in data.decode("latin-1"):
            if client not in self.clients:
                break
            if client.sends_lines:
                self.add_to_line(client, character)
            else:
                self.add_to_word(client, character)

    def add_to_word(self, client: Client, character: str) -> None:
        """Take a character from a client that has sent no HELLO, and obey a word that it ends."""
        text = client.unread + character
        # In another letter case, HELLO counts only with a blank and a digit after it.
        if re.fullmatch(r"HELLO|(?i:hello \d?)", text):
            client.unread = text
            client.sends_lines = not text.endswith(" ")
            return
        last_letters = re.split("[^A-Za-z]", text)[-1]
        client.unread = last_letters[:LONGEST_JUNK]
        word = client.unread.upper()
        if word in QUIZ_WORDS:
            client.unread = ""
            self.hear_word(client, word)

    def hear_word(self, client: Client, word: str) -> None:
        """Obey a word of the quiz protocol, if it belongs to the client's role."""
        if not client.role:
            self.seat_quiz_client(client)
            self.publish()
        if word in COMMANDS[client.role]:
            client.active = True
            self.tokens.pop(client.role, None)
            if word in MOVES:  # The quiz protocol has no RESUME.
                self.game.pauses.discard("chooser")
            self.obey(client.role, word, fields={})
            self.publish()

    def add_to_line(self, client: Client, character: str) -> None:
        """Take a character from a client that sends lines, and obey a line that it ends."""
        if character == "\n":
            line = client.unread.encode("latin-1").decode(errors="replace")
            client.unread = ""
            self.hear_line(client, line.removesuffix("\r"))
            self.publish()
            return
        client.unread += character
        if len(client.unread.removesuffix("\r")) > LONGEST_LINE:
            self.dismiss(client, "ERROR too-long The line is too long.")

    def hear_line(self, client: Client, line: str) -> None:
        """Obey a line of the extended protocol. One with an unknown verb is ignored."""
        verb, _, rest = line.partition(" ")
        verb = verb.upper()
        if not client.extended:
            self.hello(client, rest)
        elif verb == "PING":
            pong = f"PONG {rest}" if rest else "PONG"
            client.send(pong)
        elif verb == "BYE":
            self.bye(client)
        elif verb in COMMANDS[client.role] or (verb == "RESTART" and self.bot_has_lost):
            self.obey(client.role, verb, parse_fields(rest))
        elif verb in COMMANDS["player"] + PICKS:
            client.send(f"ERROR wrong-seat A {client.role} may not send {verb}.")

    # Seats

    def seat_quiz_client(self, client: Client) -> None:
        """Give a client the first free seat, after one for each undecided client before it."""
        earlier = self.clients[: self.clients.index(client)]
        undecided = sum(not other.role for other in earlier)
        free = [seat for seat in SEATS if not self.seated(seat)]
        if undecided < len(free):
            self.seat(client, free[undecided])
        else:
            self.seat(client, "spectator")

    def seat(self, client: Client, role: str) -> None:
        """Give a client a role. A new player gets a new game, unless one is under way."""
        client.role = role
        if role == "player":
            self.game.pauses -= {"player", "reconnected"}
            if self.game.ending or not self.game.moved:
                self.restart()

    def hello(self, client: Client, rest: str) -> None:
        """Answer HELLO with an ERROR, or with the role that it asks for."""
        client.role = ""  # HELLO gives up any seat that the client had.
        fields = parse_fields(rest)
        role = fields.get("role", "")
        has_version = re.match(r"0*[1-9][0-9]* ", rest)
        holder = self.seated(role) if role in SEATS else None
        has_token = role in self.tokens and fields.get("token") == self.tokens[role]
        if not has_version or role not in COMMANDS:
            self.dismiss(client, "ERROR bad-hello Give a version and a role.")
        elif fields.get("room", "main") != "main":
            self.dismiss(client, "ERROR full The only room is main.")
        elif has_token:
            client.role = role
            if role == "player":
                self.game.pauses.add("reconnected")
            self.unseat(holder)
            self.welcome(client, fields, self.tokens[role])
        elif holder and holder.active:
            self.dismiss(client, "ERROR seat-taken That seat is taken.")
        else:
            self.seat(client, role)
            self.unseat(holder)
            self.welcome(client, fields, secrets.token_hex())

    def unseat(self, holder: Client | None) -> None:
        """Deal with a client whose seat was taken. One that never used it gets another."""
        if holder is None:
            return
        if holder.active:
            self.dismiss(holder)
        else:
            holder.role = ""
            self.seat_quiz_client(holder)

    def welcome(self, client: Client, fields: Fields, token: str) -> None:
        """Send WELCOME. The next `publish` then sends the client the whole state."""
        if client.role in SEATS:
            self.tokens[client.role] = token
        client.extended = True
        client.active = True
        client.is_bot = "bot" in fields
        client.name = fields.get("name", "guest")
        client.told_board = {}
        grid = f"width={WIDTH} height={HEIGHT}"
        client.send(f"WELCOME 1 role={client.role} room=main {grid} rules=classic token={token}")

    def bye(self, client: Client) -> None:
        """Let a client leave for good. The player's leaving ends the game."""
        if client.role == "player":
            self.game.end("quit")
            self.publish()
        self.tokens.pop(client.role, None)
        self.dismiss(client)

    # The game

    def restart(self) -> None:
        """Begin a new game."""
        self.game = Game(self.first_period)
        self.game.spawn()

    def obey(self, role: str, verb: str, fields: Fields) -> None:
        """Carry out a command that this role may send. One for another piece is ignored."""
        game = self.game
        number = str(game.number)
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
            game.pause(role)
        else:
            game.resume(role)

    # Telling the clients

    def publish(self) -> None:
        """Bring on a piece that is due, and send each client what has changed for it."""
        game = self.game
        between_pieces = game.number and not game.piece and not game.ending
        if between_pieces and (self.coming or game.clock >= game.spawn_at):
            game.spawn()
        for client in self.clients:
            self.tell(client)
        game.clear = ""
        # The quiz protocol can say that the game is over only by closing the connection.
        player = self.seated("player")
        if game.ending and player and not player.extended:
            for client in self.clients:
                if client.role and not client.extended:
                    self.dismiss(client)

    def tell(self, client: Client) -> None:
        """Send a client the diff, and in the extended protocol each line that has changed."""
        board = self.game.board
        lines = [diff(client.told_board, board)]
        client.told_board = board
        if client.extended:
            state = self.state(client.role)
            lines.append(self.game.clear)
            lines += [line for line in state if line not in client.told_state]
            client.told_state = state
        client.send(*lines)

    def state(self, role: str) -> list[str]:
        """Return the lines that describe the game to this role, in the protocol's order."""
        game = self.game
        coming = self.coming if game.number else ""
        lines = [self.piece_line(), f"NEXT shapes={coming}"]
        if game.number and role != "player":
            lines.append(self.offer_line())
        return [*lines, self.status_line(), self.seats_line()]

    def piece_line(self) -> str:
        """Return PIECE, which has no cells between two pieces."""
        game = self.game
        line = f"PIECE n={game.number}"
        if game.piece:
            cells = ",".join(cell_name(cell) for cell in game.piece)
            line += f" shape={game.shape} cells={cells}"
        return line

    def offer_line(self) -> str:
        """Return OFFER, with the pick once there is one."""
        game = self.game
        line = f"OFFER id={game.number} shapes={','.join(game.offer)}"
        if game.picked:
            line += f" pick={game.offer.index(game.picked) + 1}"
        return line

    def status_line(self) -> str:
        """Return STATUS, which gives the period in milliseconds."""
        game = self.game
        return (
            f"STATUS phase={self.phase} score={game.score} rows={game.lines} level={game.level} "
            f"pieces={game.locked} period={round(game.period * 1000)}"
        )

    def seats_line(self) -> str:
        """Return SEATS, in which a free seat has no name."""
        names = {client.role: quote(client.name, safe="") for client in self.clients}
        player = names.get("player", "")
        chooser = names.get("chooser", "")
        spectators = sum(client.role == "spectator" for client in self.clients)
        return f"SEATS player={player} chooser={chooser} spectators={spectators}"


def main() -> None:
    """Listen on the port that the command line names, and serve until Ctrl-C."""
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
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
