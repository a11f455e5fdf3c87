"""A client's connection, driven with bytes."""

from tetris_suite.client.connection import ClientCore
from tetris_suite.core.protocol.dialect import Dialect
from tetris_suite.core.protocol.messages import Hello


def connection_after(*chunks, role="player", dialect=None):
    connection = ClientCore("host:7023", Hello(role), dialect or Dialect(), reconnect=True, now=0)
    for chunk in chunks:
        connection.receive(chunk, 0)
    return connection


def view_after(*chunks, **keywords):
    return connection_after(*chunks, **keywords).view
