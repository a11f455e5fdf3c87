"""A client's session, driven with bytes."""

from tetris_suite.client.session import Session
from tetris_suite.client.view import View
from tetris_suite.protocol.dialect import Dialect
from tetris_suite.protocol.messages import Hello


def session_after(*chunks, role="player", dialect=None):
    session = Session(Hello(role), dialect or Dialect(), View(role=role))
    for chunk in chunks:
        session.receive(chunk, 0)
    return session


def view_after(*chunks, **keywords):
    return session_after(*chunks, **keywords).view
