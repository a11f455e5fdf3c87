"""What can go wrong for a client. Each message is one line, and names no command-line option."""

from tetris_suite.base.errors import TetrisError


class ClientError(TetrisError):
    """The root of the client library's errors."""

    code = ""
    """A name for the cause, from which the commands choose their advice."""


class UnreachableError(ClientError):
    """No connection could be made."""

    code = "unreachable"


class RefusedError(ClientError):
    """The engine said no. `code` is that of its ERROR line, such as `seat-taken`."""

    def __init__(self, code: str, text: str) -> None:
        super().__init__(f"the engine {'says' if code == 'removed' else 'refused'}: {text or code}")
        self.code = code
        self.text = text or code


class ConnectionLostError(ClientError):
    """The connection broke and could not be made again, or the engine sent nonsense."""


def no_game(message: str) -> ConnectionLostError:
    error = ConnectionLostError(message)
    error.code = "no-game"
    return error
