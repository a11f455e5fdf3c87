"""The extended protocol's lines: a verb, then `key=value` fields. One codec serves both ends.

No message has code of its own here. A line is written and read by going through the fields of its
dataclass. Each field has a format, found by its name or else by its type, which is a pattern that
the value must match and a function for each direction.

So that the protocol can grow, an unknown verb or key is ignored, and so is a line with a value that
does not match. HELLO, WELCOME and ROOM are the exceptions: a fault in one of them is reported.

Whole lines seldom recur, but most of their `key=value` pairs do. So the latest pairs that were read
are remembered, which halves the time to read a line.
"""

import dataclasses
import re
from collections.abc import Callable, Iterable
from functools import cache, lru_cache
from itertools import repeat
from types import UnionType
from typing import Any, NamedTuple, TypeVar, get_args
from urllib.parse import quote, unquote

from tetris_suite.base.frozen import from_fields
from tetris_suite.base.text import printable
from tetris_suite.core.protocol import messages as m
from tetris_suite.core.protocol.diffs import cell_name, cell_named, decode_diff, diff_text
from tetris_suite.core.protocol.enums import GLYPHS, ROLES, ErrorCode, Role

T = TypeVar("T")

_NAMED_AFTER_CLASS = (m.Welcome, *get_args(m.GameMessage | m.Answer))
_ENGINE_VERBS: dict[str, type[m.EngineMessage]] = {
    kind.__name__.upper(): kind for kind in _NAMED_AFTER_CLASS
}
_ENGINE_VERBS["ROOM"] = m.RoomInfo
_REQUEST_VERBS: dict[str, type[m.Request]] = {
    "SCORES": m.ScoresRequest,
    "REPLAY": m.ReplayRequest,
    "WHO": m.WhoRequest,
    "KICK": m.KickRequest,
    "CLOSE": m.CloseRequest,
}
_VERB_OF: dict[type, str] = {kind: verb for verb, kind in (_ENGINE_VERBS | _REQUEST_VERBS).items()}
_VERB_OF[m.Hello] = "HELLO"
_WITH_VERSION = (m.Hello, m.Welcome)
_BARE_COMMANDS = {word.encode(): m.Command(word) for word in m.WORDS}

_PAIRS_KEPT = 2048
_LONGEST_KEPT = 200
"""The pairs of a longer line are not remembered, so that the other end cannot fill our memory."""


def encode(messages: Iterable[m.ClientMessage | m.EngineMessage]) -> bytes:
    """Write messages as lines."""
    lines = ""
    for message in messages:
        lines += _line_of(message) + "\n"
    return lines.encode()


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


def _line_of(message: m.ClientMessage | m.EngineMessage) -> str:
    kind: type = type(message)
    if kind in _VERB_OF:
        line = _VERB_OF[kind]
        if isinstance(message, _WITH_VERSION):
            line += f" {message.version}"
    elif isinstance(message, m.Diff):
        return diff_text(message)
    elif isinstance(message, m.Command):
        line = message.word
    else:
        return _free_text_line(message)
    values = vars(message)
    for attribute, label, write in _layout_of(kind).writers:
        value = values[attribute]
        if value is None:
            continue
        if write:
            value = write(value)
        line += f"{label}{value}"
    return line


def _free_text_line(message: m.ClientMessage | m.EngineMessage) -> str:
    if isinstance(message, m.Pong):
        return f"PONG {message.text}".rstrip()
    if isinstance(message, m.Ping):
        return f"PING {message.text}".rstrip()
    assert isinstance(message, m.Error)
    return f"ERROR {message.code} {printable(message.text)}"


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


def _decode_fields(kind: type[T], text: str, **known: Any) -> T:
    """Build a message from the `key=value` pairs in `text`, and any values that are known."""
    layout = _layout_of(kind)  # type: ignore[arg-type]
    read = _read_short_pair if len(text) <= _LONGEST_KEPT else _read_pair
    values = layout.defaults | known
    values.update(filter(None, map(read, repeat(layout), text.split(" "))))
    for field in layout.required:
        if field.attribute not in values:
            raise ValueError(f"no {field.key}")
    return from_fields(kind, values)


def _read_pair(layout: "_Layout", pair: str) -> tuple[str, object] | None:
    """Return the attribute that a pair is for, and its value. Return None to ignore the pair."""
    key, _, value = pair.partition("=")
    field = layout.fields.get(key)
    if not value or not field:
        return None
    if not field.format.pattern.fullmatch(value):
        raise ValueError(f"a wrong {key}")
    return field.attribute, field.format.read(value)


_read_short_pair = lru_cache(_PAIRS_KEPT)(_read_pair)


class _ValueFormat(NamedTuple):
    """A format is how one type of value is written on the wire."""

    pattern: re.Pattern[str]
    read: Callable[[str], Any]
    write: Callable[[Any], str] | None
    """This is None for a value that is written as Python writes it."""


class _WireField:
    """A wire field is how one field of a dataclass is written."""

    def __init__(self, field: dataclasses.Field[Any]) -> None:
        self.attribute = field.name
        self.key = field.name.rstrip("_").replace("_", "-")
        self.format = _FORMAT_OF_NAME.get(field.name) or _FORMAT_OF_TYPE[_without_none(field.type)]


class _Layout:
    """A layout has the `key=value` fields of one kind of message, in their order on the wire."""

    def __init__(self, kind: type) -> None:
        self.fields: dict[str, _WireField] = {}
        """The fields are given by their keys."""
        self.writers: list[tuple[str, str, Callable[[Any], str] | None]] = []
        """Each field has its attribute here, the text before its value, and how that is written."""
        self.required: list[_WireField] = []
        self.defaults: dict[str, object] = {}
        for field in dataclasses.fields(kind):
            if field.name in ("word", "version"):
                continue  # These come first in their lines, without a key.
            wire_field = _WireField(field)
            self.fields[wire_field.key] = wire_field
            self.writers.append((field.name, f" {wire_field.key}=", wire_field.format.write))
            if field.default is dataclasses.MISSING:
                self.required.append(wire_field)
            else:
                self.defaults[field.name] = field.default


_layout_of = cache(_Layout)


def _format(
    pattern: str, read: Callable[[str], Any], write: Callable[[Any], str] | None = None
) -> _ValueFormat:
    return _ValueFormat(re.compile(pattern, re.DOTALL), read, write)


def _list_of(item: _ValueFormat, more: str = "*") -> _ValueFormat:
    """Make the format of values with commas between. `more` is how many follow the first."""

    def read(text: str) -> tuple[Any, ...]:
        return tuple(map(item.read, text.split(",")))

    write_item = item.write or str

    def write(values: Iterable[Any]) -> str:
        return ",".join(map(write_item, values))

    one = f"(?:{item.pattern.pattern})"
    return _format(f"{one}(?:,{one}){more}", read, write)


_UNSEEN_MARKS = str.maketrans("", "", "\u200b\u200e\u200f\ufeff")
"""A phone puts these around a name that is pasted, or typed from right to left."""


def _quote(text: str) -> str:
    if text.isascii() and text.isalnum():  # Nearly all text is such a word, and `quote` is slow.
        return text
    return quote(text, safe="", errors="replace")


def _read_text(text: str) -> str:
    return printable(unquote(text).translate(_UNSEEN_MARKS))


_SHAPE_LETTERS = "".join(GLYPHS)
_WHOLE = _format("[0-9]{1,18}", read=int)
_DECIMAL = _format(r"[0-9]{1,9}(\.[0-9]+)?", read=float, write=lambda number: f"{number:.10g}")
_FLAG = _format("[01]", read=lambda text: text == "1", write=lambda flag: str(int(flag)))
_TEXT = _format(".*", read=_read_text, write=_quote)
_EXACT_TEXT = _format(".*", read=unquote, write=_quote)
_SHAPE = _format(f"[{_SHAPE_LETTERS}]", read=str)
_SHAPES = _list_of(_SHAPE)._replace(write=",".join)
_ROW = _format(f"[.{_SHAPE_LETTERS}]{{1,26}}", read=str)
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
    "password": _EXACT_TEXT,
    "admin": _EXACT_TEXT,
    "text": _EXACT_TEXT,
    "width": _format("[1-9]|1[0-9]|2[0-6]", read=int),
    "height": _format("[1-9][0-9]?", read=int),
    "turn": _format("[0-3]", read=int),
    "pick": _format("[1-3]", read=int),
    "board": _BOARD,
    "boards": _BOARD,
    "shape": _SHAPE,
    "held": _SHAPE,
    "shapes": _SHAPES,
    "next": _SHAPES,
    "stack": _list_of(_ROW)._replace(write=",".join),
    "cells": _list_of(_format("[A-Z][0-9]{2,3}", read=cell_named, write=cell_name)),
    "clears": _list_of(_WHOLE, more="{3}"),
}


def _without_none(annotation: object) -> object:
    """Turn `int | None` into `int`, and leave any other type as it is."""
    if isinstance(annotation, UnionType):
        return get_args(annotation)[0]
    return annotation
