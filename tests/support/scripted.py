"""Sockets that a test drives by hand, for checking another program byte for byte."""

import socket

from tests.support.processes import PATIENCE


class Peer:
    def __init__(self, sock):
        self.socket = sock
        sock.settimeout(PATIENCE)
        sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._stream = sock.makefile("rb")

    @classmethod
    def dial(cls, port):
        return cls(socket.create_connection(("127.0.0.1", port)))

    def send(self, data):
        self.socket.sendall(data)

    def take(self, expected):
        """Check that exactly these bytes come next."""
        received = b""
        while received != expected:
            byte = self._stream.read(1)
            received += byte
            assert byte, f"the stream ended after {received}, not {expected}"
            assert expected.startswith(received), f"got {received}, not {expected}"

    def line(self):
        return self._stream.readline()

    def rest(self):
        """All that comes until the other side closes."""
        return self._stream.read()

    def close(self):
        self._stream.close()
        self.socket.close()


class Listener:
    def __init__(self):
        self.socket = socket.create_server(("127.0.0.1", 0))
        self.socket.settimeout(PATIENCE)
        self.port = self.socket.getsockname()[1]

    def accept(self):
        return Peer(self.socket.accept()[0])

    def close(self):
        self.socket.close()
