"""This user's random key, and the keys that are derived from it for each engine.

The key itself never leaves this machine. An engine is sent a derived one, which is no use to it on
any other host. An engine that this same user runs can derive them too, and so recognises the
user's own consoles and gateway.
"""

import contextlib
import hmac
import os
from enum import StrEnum
from pathlib import Path

from tetris_suite.base.files import write_secret
from tetris_suite.base.paths import state_folder
from tetris_suite.base.sockets import is_loopback

_DERIVED_BYTES = 12


class Purpose(StrEnum):
    """A key is derived for one purpose, and is no use for the other."""

    PERSON = "person"
    GATEWAY = "gateway"


def key_for(purpose: Purpose, host: str, port: int) -> str | None:
    """Derive the key to send to this engine. There is none if the user's cannot be stored."""
    with contextlib.suppress(OSError):
        if not _file().exists():
            _create()
    return _derived(purpose, host, port)


def is_own_key(key: str | None, purpose: Purpose, host: str, port: int) -> bool:
    """Tell whether this user's programs send this key to the engine at that address."""
    if not key:
        return False
    own = _derived(purpose, host, port)
    return own is not None and hmac.compare_digest(key.encode(), own.encode())


def _derived(purpose: Purpose, host: str, port: int) -> str | None:
    try:
        secret = _file().read_bytes()
    except OSError:
        return None
    if not secret:
        return None
    if is_loopback(host):
        # A port on loopback may be a tunnel to anywhere, so each one gets a key of its own.
        engine = f"localhost:{port}"
    else:
        # The engines of one machine share its scores, so they all get the same key.
        engine = host.lower().removesuffix(".")
    message = f"{purpose} {engine}".encode(errors="replace")
    return hmac.digest(secret, message, "sha256")[:_DERIVED_BYTES].hex()


def _create() -> None:
    """Make the key. It is linked into place, which fails if another console has just made one."""
    path = _file()
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_suffix(f".{os.getpid()}")
    try:
        write_secret(draft, os.urandom(32).hex())
        path.hardlink_to(draft)
    finally:
        draft.unlink(missing_ok=True)


def _file() -> Path:
    return state_folder() / "key"
