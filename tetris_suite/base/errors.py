"""The root of the errors that are shown to users, who never see a traceback for one."""

from collections.abc import Sequence


class TetrisError(Exception):
    """Something is wrong that the user can fix. The message gives the cause, then what to do."""

    output: Sequence[str] = ()
    """These lines are shown below the message, such as the last output of a child process."""


class LaunchError(TetrisError):
    """A child process could not be started, or ended when it should not have."""

    def __init__(self, message: str, output: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.output = output
