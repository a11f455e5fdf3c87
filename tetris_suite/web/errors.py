"""Failures, in words for a visitor: what happened, and what to do."""

from tetris_suite.client import ClientError, RefusedError

_ADVICE = {
    "seat-taken": "Choose another seat or room, or watch.",
    "bad-password": "Ask the host for it.",
    "bad-admin": "Open the newest link in the host's terminal, or give the admin password.",
    "bad-hello": "Go back to the rooms, and change that.",
    "too-long": "Shorten your name or the room's.",
    "no-versus": "Make a solo room.",
    "no-rooms": "Go back to the rooms, and join that one.",
}
_GONE = "The game server does not answer. Ask the host whether it is running."


class RefusalError(Exception):
    """It ends a page's connection. The page acts on `code`, and shows the text."""

    def __init__(self, code: str, text: str) -> None:
        super().__init__(text)
        self.code = code


def for_visitor(error: ClientError) -> RefusalError:
    if isinstance(error, RefusedError):
        return RefusalError(error.code, f"{error.text} {_ADVICE.get(error.code, '')}".strip())
    if error.code == "unreachable":
        return RefusalError("unreachable", _GONE)
    text = str(error)
    return RefusalError("engine-failed", f"{text[:1].upper()}{text[1:]} Tell the host.")
