"""A bare socket, for tests that speak in literal bytes."""

import socket

from tests.support.processes import PATIENCE

MARKER = b"C10 A10 F10 E10 \n"


class Wire:
    def __init__(self, sock):
        self.socket = sock
        self.socket.settimeout(PATIENCE)
        self._buffer = b""

    @classmethod
    def to(cls, port, host="127.0.0.1"):
        return cls(socket.create_connection((host, port)))

    @classmethod
    def hello(cls, port, fields="role=player"):
        """Connected, and past the state that follows WELCOME."""
        wire = cls.to(port)
        wire.send(f"HELLO 1 {fields}\n")
        wire.state = wire.until(b"SEATS")
        return wire

    def send(self, data):
        self.socket.sendall(data if isinstance(data, bytes) else data.encode())

    def until(self, wanted):
        """All up to the end of the first line that has these bytes."""
        while (at := self._buffer.find(wanted)) < 0 or b"\n" not in self._buffer[at:]:
            self._receive(wanted)
        return self.take(self._buffer.index(b"\n", at) + 1)

    def take(self, count):
        while len(self._buffer) < count:
            self._receive(f"{count} bytes")
        taken, self._buffer = self._buffer[:count], self._buffer[count:]
        return taken

    def sync(self, commands=""):
        """Send, and return all that comes before the engine has dealt with it."""
        self.send(f"{commands}\nPING sync\n")
        return self.until(b"PONG sync").removesuffix(b"PONG sync\n")

    def rest(self):
        """All until the other end closes."""
        try:
            while data := self.socket.recv(65536):
                self._buffer += data
        except ConnectionResetError:
            pass
        return self.take(len(self._buffer))

    def close(self):
        self.socket.close()

    def _receive(self, wanted):
        data = self.socket.recv(65536)
        assert data, f"closed while waiting for {wanted!r}, after {self._buffer[-400:]!r}"
        self._buffer += data


class FakeEngine:
    """A port on which the test itself plays the engine."""

    def __init__(self):
        self._listener = socket.create_server(("127.0.0.1", 0))
        self._listener.settimeout(PATIENCE)
        self.port = self._listener.getsockname()[1]

    def accept(self):
        return Wire(self._listener.accept()[0])

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self._listener.close()


def unused_port():
    with FakeEngine() as engine:
        return engine.port
