"""The extended protocol's lines: a verb, then `key=value` fields. One codec serves both ends.

No message has code of its own here. A line is written and read by going through the fields of its
dataclass. Each field has a format, found by its name or else by its type, which is a pattern that
the value must match and a function for each direction.

So that the protocol can grow, an unknown verb or key is ignored, and so is a line with a value that
does not match. HELLO, WELCOME and ROOM are the exceptions: a fault in one of them is reported.
"""

import dataclasses
import re
from collections.abc import Callable, Iterable
from functools import cache
from types import UnionType
from typing import Any, NamedTuple, TypeVar, get_args
from urllib.parse import quote, unquote

from tetris_suite.base.text import printable
from tetris_suite.core.protocol import messages as m
from tetris_suite.core.protocol.diffs import cell_name, cell_named, decode_diff, encode_diff
from tetris_suite.core.protocol.enums import GLYPHS, ROLES, ErrorCode, Role

T = TypeVar("T")

_NAMED_AFTER_CLASS = (m.Welcome, *get_args(m.GameMessage | m.Answer))
_ENGINE_VERBS: dict[str, type[m.EngineMessage]] = {
    kind.__name__.upper(): kind for kind in _NAMED_AFTER_CLASS
}
_ENGINE_VERBS["ROOM"] = m.RoomInfo
_REQUEST_VERBS: dict[str, type[m.Request]] = {
    "SCORES": m.ScoresRequest,
    "WHO": m.WhoRequest,
    "KICK": m.KickRequest,
    "CLOSE": m.CloseRequest,
}
_VERB_OF: dict[type, str] = {kind: verb for verb, kind in (_ENGINE_VERBS | _REQUEST_VERBS).items()}
_VERB_OF[m.Hello] = "HELLO"
_BARE_COMMANDS = {word.encode(): m.Command(word) for word in m.WORDS}


def encode(messages: Iterable[m.ClientMessage | m.EngineMessage]) -> bytes:
    """Write messages as lines."""
    return b"".join([_encode(message) + b"\n" for message in messages])


def decode_client_line(line: bytes) -> m.ClientMessage | None:
    """Read a line from a client. Return None for one that is to be ignored."""
    # Nearly every line is a bare word, which needs no parsing.
    if line in _BARE_COMMANDS:
        return _BARE_COMMANDS[line]
    verb, rest = _split(line)
    if verb == "PING":
        return m.Ping(printable(rest))
    if verb == "HELLO":
        return _decode_hello(rest)
    try:
        if verb in _REQUEST_VERBS:
            return _decode_fields(_REQUEST_VERBS[verb], rest)
        if verb in m.WORDS:
            return _decode_fields(m.Command, rest, word=verb)
    except ValueError:
        return None
    return None


def decode_engine_line(line: bytes) -> m.EngineMessage | None:
    """Read a line from an engine. Return None for one that is to be ignored."""
    diff = decode_diff(line)
    if diff:
        return diff
    verb, rest = _split(line)
    if verb == "PONG":
        return m.Pong(printable(rest))
    if verb == "ERROR":
        code, _, text = printable(rest).partition(" ")
        return m.Error(code, text)
    if verb not in _ENGINE_VERBS:
        return None
    try:
        if verb == "WELCOME":
            return decode_welcome(line)
        return _decode_fields(_ENGINE_VERBS[verb], rest)
    except ValueError as error:
        if verb == "ROOM":
            # With this room ignored, the list would look whole.
            return m.Error(ErrorCode.BAD_ROOM, f"A ROOM line has {error}.")
        return None


def decode_welcome(line: bytes) -> m.Welcome:
    """Read a WELCOME line, or raise a ValueError whose message can follow "it has"."""
    _, rest = _split(line)
    return _decode_versioned(m.Welcome, rest)


def _encode(message: m.ClientMessage | m.EngineMessage) -> bytes:
    match message:
        case m.Diff():
            return encode_diff(message)
        case m.Command():
            words = [message.word]
        case m.Hello() | m.Welcome():
            words = [_VERB_OF[type(message)], str(message.version)]
        case m.Ping(text):
            return f"PING {text}".rstrip().encode()
        case m.Pong(text):
            return f"PONG {text}".rstrip().encode()
        case m.Error(code, text):
            return f"ERROR {code} {printable(text)}".encode()
        case _:
            words = [_VERB_OF[type(message)]]
    kind: type = type(message)
    for key, field in _fields_of(kind).items():
        value = getattr(message, field.attribute)
        if value is not None:
            words.append(f"{key}={field.format.write(value)}")
    return " ".join(words).encode()


def _split(line: bytes) -> tuple[str, str]:
    """Split a line into its verb, in capitals, and the rest."""
    verb, _, rest = line.decode(errors="replace").strip().partition(" ")
    return verb.upper(), rest.strip()


def _decode_hello(rest: str) -> m.Hello | m.Error:
    try:
        return _decode_versioned(m.Hello, rest)
    except ValueError as error:
        advice = "Send, for example: HELLO 1 role=player"
        return m.Error(ErrorCode.BAD_HELLO, f"HELLO has {error}. {advice}")


def _decode_versioned(kind: type[T], rest: str) -> T:
    version, _, fields = rest.partition(" ")
    if not re.fullmatch(r"[1-9][0-9]{0,8}", version):
        raise ValueError("no version of 1 or more")
    return _decode_fields(kind, fields, version=int(version))


def _decode_fields(kind: type[T], text: str, **values: Any) -> T:
    """Build a message from the `key=value` pairs in `text`, and any values that are known."""
    fields = _fields_of(kind)  # type: ignore[arg-type]
    for pair in text.split(" "):
        key, _, value = pair.partition("=")
        field = fields.get(key)
        if not value or not field:
            continue
        if not field.format.pattern.fullmatch(value):
            raise ValueError(f"a wrong {key}")
        values[field.attribute] = field.format.read(value)
    for key, field in fields.items():
        if field.is_required and field.attribute not in values:
            raise ValueError(f"no {key}")
    return kind(**values)


class _ValueFormat(NamedTuple):
    """A format is how one type of value is written on the wire."""

    pattern: re.Pattern[str]
    read: Callable[[str], Any]
    write: Callable[[Any], str]


class _WireField(NamedTuple):
    attribute: str
    format: _ValueFormat
    is_required: bool


def _format(
    pattern: str, read: Callable[[str], Any], write: Callable[[Any], str] = str
) -> _ValueFormat:
    return _ValueFormat(re.compile(pattern, re.DOTALL), read, write)


def _list_of(item: _ValueFormat, more: str = "*") -> _ValueFormat:
    """Make the format of values with commas between. `more` is how many follow the first."""

    def read(text: str) -> tuple[Any, ...]:
        return tuple(map(item.read, text.split(",")))

    def write(values: Iterable[Any]) -> str:
        return ",".join(map(item.write, values))

    one = f"(?:{item.pattern.pattern})"
    return _format(f"{one}(?:,{one}){more}", read, write)


_UNSEEN_MARKS = str.maketrans("", "", "\u200b\u200e\u200f\ufeff")
"""A phone puts these around a name that is pasted, or typed from right to left."""


def _quote(text: str) -> str:
    return quote(text, safe="", errors="replace")


def _read_text(text: str) -> str:
    return printable(unquote(text).translate(_UNSEEN_MARKS))


_SHAPE_LETTERS = "".join(GLYPHS)
_WHOLE = _format("[0-9]{1,18}", read=int)
_DECIMAL = _format(r"[0-9]{1,9}(\.[0-9]+)?", read=float, write=lambda number: f"{number:.10g}")
_FLAG = _format("[01]", read=lambda text: text == "1", write=lambda flag: str(int(flag)))
_TEXT = _format(".*", read=_read_text, write=_quote)
_PASSWORD = _format(".*", read=unquote, write=_quote)
_SHAPE = _format(f"[{_SHAPE_LETTERS}]", read=str)
_BOARD = _format("[1-9][0-9]?", read=int)

_FORMAT_OF_TYPE: dict[object, _ValueFormat] = {
    int: _WHOLE,
    float: _DECIMAL,
    bool: _FLAG,
    str: _TEXT,
    tuple[int, ...]: _list_of(_WHOLE),
    tuple[str, ...]: _list_of(_TEXT),
}
_FORMAT_OF_NAME = {
    "role": _format(f"(?ai:{'|'.join(ROLES)})", read=lambda text: Role(text.lower())),
    "password": _PASSWORD,
    "admin": _PASSWORD,
    "width": _format("[1-9]|1[0-9]|2[0-6]", read=int),
    "height": _format("[1-9][0-9]?", read=int),
    "turn": _format("[0-3]", read=int),
    "pick": _format("[1-3]", read=int),
    "board": _BOARD,
    "boards": _BOARD,
    "shape": _SHAPE,
    "held": _SHAPE,
    "shapes": _list_of(_SHAPE),
    "next": _list_of(_SHAPE),
    "stack": _list_of(_format(f"[.{_SHAPE_LETTERS}]{{1,26}}", read=str)),
    "cells": _list_of(_format("[A-Z][0-9]{2,3}", read=cell_named, write=cell_name)),
    "clears": _list_of(_WHOLE, more="{3}"),
}


@cache
def _fields_of(kind: type) -> dict[str, _WireField]:
    """Describe the fields of a kind of message, by their keys on the wire."""
    fields = {}
    for field in dataclasses.fields(kind):
        if field.name in ("word", "version"):
            continue  # These come first in their lines, without a key.
        key = field.name.rstrip("_").replace("_", "-")
        fields[key] = _WireField(
            attribute=field.name,
            format=_FORMAT_OF_NAME.get(field.name) or _FORMAT_OF_TYPE[_without_none(field.type)],
            is_required=field.default is dataclasses.MISSING,
        )
    return fields


def _without_none(annotation: object) -> object:
    """Turn `int | None` into `int`, and leave any other type as it is."""
    if isinstance(annotation, UnionType):
        return get_args(annotation)[0]
    return annotation
