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

from tetris_suite.base.paths import state_folder
from tetris_suite.base.sockets import is_loopback


class Purpose(StrEnum):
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
    own = _derived(purpose, host, port) if key else None
    return bool(key and own and hmac.compare_digest(key.encode(), own.encode()))


def _derived(purpose: Purpose, host: str, port: int) -> str | None:
    try:
        secret = _file().read_bytes()
    except OSError:
        return None
    # A machine's engines share its scores, so they get one key. But a port on loopback may be a
    # tunnel to anywhere.
    engine = f"localhost:{port}" if is_loopback(host) else host.lower().removesuffix(".")
    message = f"{purpose} {engine}".encode(errors="replace")
    return hmac.digest(secret, message, "sha256")[:12].hex() if secret else None


def _create() -> None:
    """Linking a finished file makes one key win, when two consoles start at once."""
    path = _file()
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_suffix(f".{os.getpid()}")
    try:
        with open(os.open(draft, os.O_WRONLY | os.O_CREAT, 0o600), "w") as file:
            file.write(os.urandom(32).hex())
            file.flush()
            os.fsync(file.fileno())
        path.hardlink_to(draft)
    finally:
        draft.unlink(missing_ok=True)


def _file() -> Path:
    return state_folder() / "key"
