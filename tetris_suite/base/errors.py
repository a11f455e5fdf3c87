"""The root of the errors that are shown to users."""

from collections.abc import Sequence


class TetrisError(Exception):
    """Something the user can fix. The message is one line: the cause, then what to do."""

    output: Sequence[str] = ()
    """Lines to show below the message, such as the last output of a child process."""


class LaunchError(TetrisError):
    """A child process could not be started, or ended when it should not have."""

    def __init__(self, message: str, output: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.output = output
