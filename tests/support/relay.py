"""A bad network on loopback: it delays, splits, stalls and cuts what it carries."""

import contextlib
import socket
import threading
import time


class Relay:
    def __init__(self, engine_port, delay=0.0, chunk=65536, rewrite=bytes):
        self.engine_port = engine_port
        self._delay = delay
        self._chunk = chunk
        self._rewrite = rewrite
        self._flowing = threading.Event()
        self._flowing.set()
        self._sockets = []
        self._abandoned = set()
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port = self._listener.getsockname()[1]
        threading.Thread(target=self._accept, daemon=True).start()

    def stall(self):
        """Carry nothing, not even a close, until `flow`."""
        self._flowing.clear()

    def flow(self):
        self._flowing.set()

    def cut(self, clients_only=False):
        """With `clients_only`, the engine is not told, as when a laptop changes network."""
        sockets = list(self._sockets)
        if clients_only:
            self._abandoned.update(sock for _, sock in sockets)
        for is_client, sock in sockets:
            if is_client or not clients_only:
                with contextlib.suppress(OSError):
                    sock.shutdown(socket.SHUT_RDWR)

    def __enter__(self):
        return self

    def __exit__(self, *error):
        with contextlib.suppress(OSError):
            self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()
        self.cut()
        self.flow()

    def _accept(self):
        with contextlib.suppress(OSError):
            while True:
                client = self._listener.accept()[0]
                try:
                    engine = socket.create_connection(("127.0.0.1", self.engine_port))
                except OSError:
                    client.close()
                    continue
                self._sockets += [(True, client), (False, engine)]
                for pair in ((client, engine), (engine, client)):
                    pair[0].setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    threading.Thread(target=self._carry, args=pair, daemon=True).start()

    def _carry(self, source, sink):
        with contextlib.suppress(OSError):
            while data := source.recv(65536):
                data = self._rewrite(data)
                time.sleep(self._delay)
                self._flowing.wait()
                for start in range(0, len(data), self._chunk):
                    sink.sendall(data[start : start + self._chunk])
        self._flowing.wait()
        if sink not in self._abandoned:
            with contextlib.suppress(OSError):
                sink.shutdown(socket.SHUT_WR)
