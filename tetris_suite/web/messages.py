"""The messages that a page sends to the gateway, and the refusals that it can get back.

Every message is a JSON object. A page's message has a `type`, and the first one says what the page
wants. A message from the gateway has no type, as it may carry several kinds of news at once, each
under its own key. `messages.d.ts` gives the fields of both, and the page is checked against it.
"""

import json
from collections.abc import Mapping
from enum import StrEnum
from typing import Any

from tetris_suite.base.text import printable
from tetris_suite.client import ClientError, RefusedError, UnreachableError
from tetris_suite.core.protocol.enums import ErrorCode

Json = dict[str, object]

LONGEST_MESSAGE = 4096
LONGEST_READ = 16 * LONGEST_MESSAGE
"""A message up to this size is read, so that its page can be told that it is too long."""
_LONGEST_TEXT = 1000
_LARGEST_NUMBER = 2**53 - 1
"""JavaScript cannot hold a larger whole number exactly."""

to_json = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


class MessageType(StrEnum):
    """A page can send these types of message."""

    # One of these comes first.
    LOBBY = "lobby"
    WALL = "wall"
    JOIN = "join"
    SCORES = "scores"
    REPLAY = "replay"

    PONG = "pong"
    KEY = "key"
    INVITE = "invite"
    CONTROL = "control"

    # Only a player's page may send these.
    ADD_BOT = "add-bot"
    REMOVE_BOTS = "remove-bots"

    # Only the admin's wall may send these.
    WHO = "who"
    KICK = "kick"
    CLOSE = "close"
    END_VISIT = "end-visit"


class RefusalCode(StrEnum):
    """The gateway refuses a page for these reasons, besides the engine's own in `ErrorCode`."""

    BAD_MESSAGE = "bad-message"
    TOO_FAST = "too-fast"
    TOO_MANY_GUESSES = "too-many-guesses"
    REPLACED = "replaced"
    NO_ADMIN = "no-admin"
    UNREACHABLE = "unreachable"
    ENGINE_FAILED = "engine-failed"


class PageRefusalError(Exception):
    """A refusal ends a page's connection. The page acts on `code`, and shows `text`."""

    def __init__(self, code: str, text: str) -> None:
        super().__init__(text)
        self.code = code
        self.text = text


def bad_message(why: str) -> PageRefusalError:
    """Return the refusal for a message that our own page would not send."""
    text = f"The page sent something wrong. {why} Check the link."
    return PageRefusalError(RefusalCode.BAD_MESSAGE, text)


_ADVICE: dict[str, str] = {
    ErrorCode.SEAT_TAKEN: "Choose another seat or room, or watch.",
    ErrorCode.BAD_PASSWORD: "Ask the host for it.",
    ErrorCode.BAD_ADMIN: "Open the newest link in the host's terminal, or give the admin password.",
    ErrorCode.BAD_HELLO: "Go back to the rooms, and change that.",
    ErrorCode.TOO_LONG: "Shorten your name or the room's.",
    "no-versus": "Make a solo room.",
    "no-rooms": "Go back to the rooms, and join that one.",
}


def refusal_for(error: ClientError) -> PageRefusalError:
    """Put a failure of the engine in words for a visitor: what happened, and what to do."""
    if isinstance(error, RefusedError):
        advice = _ADVICE.get(error.code, "")
        return PageRefusalError(error.code, f"{error.text} {advice}".strip())
    if isinstance(error, UnreachableError):
        text = "The game server does not answer. Ask the host whether it is running."
        return PageRefusalError(RefusalCode.UNREACHABLE, text)
    cause = str(error)
    sentence = cause[:1].upper() + cause[1:]
    return PageRefusalError(RefusalCode.ENGINE_FAILED, f"{sentence} Tell the host.")


class PageMessage:
    """A page's message is a stranger's input, so each field is checked as it is read.

    A field that is missing or empty reads as None. One of the wrong type raises PageRefusalError.
    """

    def __init__(self, fields: Mapping[str, Any]) -> None:
        self._fields = fields
        self.type = self.raw_text("type")

    @classmethod
    def parse(cls, data: str | bytes) -> "PageMessage":
        """Read one WebSocket message, or raise PageRefusalError."""
        if len(data) > LONGEST_MESSAGE:
            raise bad_message(f"A message may be {LONGEST_MESSAGE} characters at most.")
        try:
            fields = json.loads(data)
        except (ValueError, RecursionError):
            fields = None
        if not isinstance(fields, dict):
            raise bad_message("It is not a JSON object.")
        return cls(fields)

    def raw_text(self, name: str) -> str | None:
        """Return a field exactly as it was sent, as a password must be."""
        value = self._fields.get(name)
        if value is None:
            return None
        if not isinstance(value, str) or len(value) > _LONGEST_TEXT:
            raise bad_message(f"Its {name} is not text of {_LONGEST_TEXT} characters at most.")
        return value or None

    def text(self, name: str) -> str | None:
        """Return a field with its control characters replaced, so that it is safe to show."""
        value = self.raw_text(name)
        if value is None:
            return None
        return printable(value) or None

    def texts(self, name: str) -> list[str] | None:
        """Return a field that holds a list of texts, exactly as they were sent."""
        value = self._fields.get(name)
        if value is None:
            return None
        if not isinstance(value, list) or not all(isinstance(each, str) for each in value):
            raise bad_message(f"Its {name} is not a list of texts.")
        return value

    def number(self, name: str) -> int | None:
        """Return a field that holds a whole number, from 0."""
        value = self._fields.get(name)
        if value is None:
            return None
        # `isinstance` would let true and false through.
        if type(value) is not int or not 0 <= value <= _LARGEST_NUMBER:
            raise bad_message(f"Its {name} is not a whole number.")
        return value
