import errno
import socket
from unittest import mock

import pytest

from tetris_suite.base import sockets
from tetris_suite.base.errors import TetrisError


@pytest.mark.parametrize(("busy", "wanted"), [("127.0.0.1", "0.0.0.0"), ("0.0.0.0", "127.0.0.1")])
def test_a_port_is_busy_even_where_only_the_same_address_clashes(monkeypatch, busy, wanted):
    def bind(self, address):
        if address[0] == busy:
            raise OSError(errno.EADDRINUSE, "Address already in use")

    monkeypatch.setattr(socket.socket, "bind", bind)
    monkeypatch.setattr(socket.socket, "listen", lambda *arguments: None)
    monkeypatch.setattr(sockets, "sys", mock.Mock(platform="darwin"))
    with pytest.raises(TetrisError, match="in use"):
        sockets.listen(wanted, 7023)
