"""The extended protocol's lines: a verb, then `key=value` fields. One codec serves both ends."""

import dataclasses
import re
from collections.abc import Callable, Iterable
from functools import cache
from typing import Any, NamedTuple, TypeVar, get_args
from urllib.parse import quote, unquote

from tetris_suite.base.text import printable
from tetris_suite.core.protocol import messages as m
from tetris_suite.core.protocol.diffs import cell_name, decode_diff, encode_diff
from tetris_suite.core.protocol.enums import ROLES, Role

T = TypeVar("T")

_ENGINE_VERBS: dict[str, type[m.EngineMessage]] = {
    kind.__name__.upper(): kind for kind in (m.Welcome, *get_args(m.GameMessage | m.Answer))
} | {"ROOM": m.RoomInfo}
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
    return b"".join([_encode(message) + b"\n" for message in messages])


def decode_client_line(line: bytes) -> m.ClientMessage | None:
    """None for a line that is to be ignored."""
    if command := _BARE_COMMANDS.get(line):
        return command
    verb, rest = _split(line)
    if verb == "PING":
        return m.Ping(printable(rest))
    if verb == "HELLO":
        return _decode_hello(rest)
    try:
        if verb in _REQUEST_VERBS:
            return _decode_fields(_REQUEST_VERBS[verb], rest)
        return _decode_fields(m.Command, rest, word=verb) if verb in m.WORDS else None
    except ValueError:
        return None


def decode_engine_line(line: bytes) -> m.EngineMessage | None:
    """None for a line that is to be ignored."""
    if diff := decode_diff(line):
        return diff
    verb, rest = _split(line)
    if verb == "PONG":
        return m.Pong(printable(rest))
    if verb == "ERROR":
        code, _, text = printable(rest).partition(" ")
        return m.Error(code, text)
    try:
        if verb == "WELCOME":
            return decode_welcome(line)
        return _decode_fields(_ENGINE_VERBS[verb], rest) if verb in _ENGINE_VERBS else None
    except ValueError as error:
        # Ignoring a room would make the list look whole.
        return m.Error("bad-room", f"A ROOM line has {error}.") if verb == "ROOM" else None


def decode_welcome(line: bytes) -> m.Welcome:
    """Raises ValueError, with words that follow "it has"."""
    return _decode_versioned(m.Welcome, _split(line)[1])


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
        if (value := getattr(message, field.attribute)) is not None:
            words.append(f"{key}={field.form.write(value)}")
    return " ".join(words).encode()


def _split(line: bytes) -> tuple[str, str]:
    verb, _, rest = line.decode(errors="replace").strip().partition(" ")
    return verb.upper(), rest.strip()


def _decode_hello(rest: str) -> m.Hello | m.Error:
    try:
        return _decode_versioned(m.Hello, rest)
    except ValueError as error:
        return m.Error("bad-hello", f"HELLO has {error}. Send, for example: HELLO 1 role=player")


def _decode_versioned(kind: type[T], rest: str) -> T:
    version, _, fields = rest.partition(" ")
    if not re.fullmatch(r"[1-9][0-9]{0,8}", version):
        raise ValueError("no version of 1 or more")
    return _decode_fields(kind, fields, version=int(version))


def _decode_fields(kind: type[T], text: str, **values: Any) -> T:
    fields = _fields_of(kind)  # type: ignore[arg-type]
    for pair in text.split(" "):
        key, _, value = pair.partition("=")
        if value and (field := fields.get(key)):
            if not field.form.pattern.fullmatch(value):
                raise ValueError(f"a wrong {key}")
            values[field.attribute] = field.form.read(value)
    for key, field in fields.items():
        if field.required and field.attribute not in values:
            raise ValueError(f"no {key}")
    return kind(**values)


class _FieldFormat(NamedTuple):
    """How one type of value is written."""

    pattern: re.Pattern[str]
    read: Callable[[str], Any]
    write: Callable[[Any], str] = str


class _Field(NamedTuple):
    attribute: str
    form: _FieldFormat
    required: bool


def _list_of(form: _FieldFormat) -> _FieldFormat:
    one = f"(?:{form.pattern.pattern})"
    return _FieldFormat(
        re.compile(f"{one}(?:,{one})*"),
        lambda text: tuple(map(form.read, text.split(","))),
        lambda values: ",".join(map(form.write, values)),
    )


_UNSEEN_MARKS = str.maketrans("", "", "\u200b\u200e\u200f\ufeff")
"""A phone puts these around a name that is pasted, or typed from right to left."""


def _quote(text: str) -> str:
    return quote(text, safe="", errors="replace")


def _read_text(text: str) -> str:
    return printable(unquote(text).translate(_UNSEEN_MARKS))


def _if_decimal(text: str) -> float | None:
    return float(text) if _DECIMAL.pattern.fullmatch(text) else None


_ANY = re.compile(".*", re.DOTALL)
_WHOLE = _FieldFormat(re.compile("[0-9]{1,18}"), int)
_DECIMAL = _FieldFormat(re.compile(r"[0-9]{1,9}(\.[0-9]+)?"), float, lambda n: f"{n:.10g}")
_FLAG = _FieldFormat(re.compile("[01]"), lambda text: text == "1", lambda flag: str(int(flag)))
_TEXT = _FieldFormat(_ANY, _read_text, _quote)
_SHAPE = _FieldFormat(re.compile(f"[{''.join(m.GLYPHS)}]"), str)
_CELL = _FieldFormat(
    re.compile("[A-Z][0-9]{2,3}"), lambda t: (ord(t[0]) - 65, int(t[1:]) - 1), cell_name
)

_FORM_OF_TYPE: dict[object, _FieldFormat] = {
    annotation: form
    for kind, form in [
        (int, _WHOLE),
        (float, _DECIMAL),
        (bool, _FLAG),
        (str, _TEXT),
        (tuple[int, ...], _list_of(_WHOLE)),
        (tuple[str, ...], _list_of(_TEXT)),
    ]
    for annotation in (kind, kind | None)
}
_FORM_OF_NAME = {
    "role": _FieldFormat(
        re.compile("|".join(ROLES), re.IGNORECASE | re.ASCII), lambda t: Role(t.lower())
    ),
    **dict.fromkeys(("password", "admin"), _FieldFormat(_ANY, unquote, _quote)),
    "width": _FieldFormat(re.compile("[1-9]|1[0-9]|2[0-6]"), int),
    "height": _FieldFormat(re.compile("[1-9][0-9]?"), int),
    "turn": _FieldFormat(re.compile("[0-3]"), int),
    # An older engine may have its own use for these names, which must not spoil its WELCOME.
    **dict.fromkeys(("lock_delay", "max_pps"), _DECIMAL._replace(pattern=_ANY, read=_if_decimal)),
    "pick": _FieldFormat(re.compile("[1-3]"), int),
    **dict.fromkeys(("board", "boards"), _FieldFormat(re.compile("[1-9][0-9]?"), int)),
    **dict.fromkeys(("shape", "held"), _SHAPE),
    **dict.fromkeys(("shapes", "next"), _list_of(_SHAPE)),
    "stack": _list_of(_FieldFormat(re.compile(f"[.{''.join(m.GLYPHS)}]{{1,26}}"), str)),
    "cells": _list_of(_CELL),
    "clears": _list_of(_WHOLE)._replace(pattern=re.compile("[0-9]{1,18}(,[0-9]{1,18}){3}")),
}


@cache
def _fields_of(kind: type) -> dict[str, _Field]:
    return {
        field.name.rstrip("_").replace("_", "-"): _Field(
            field.name,
            _FORM_OF_NAME.get(field.name) or _FORM_OF_TYPE[field.type],
            field.default is dataclasses.MISSING,
        )
        for field in dataclasses.fields(kind)
        if field.name not in ("word", "version")
    }
