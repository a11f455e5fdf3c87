"""What can go wrong in starting and running other programs."""


class LaunchError(Exception):
    """The message is one line: the cause, then what to do. `output` is a part's last lines."""

    def __init__(self, message: str, output: list[str] | None = None) -> None:
        super().__init__(message)
        self.output = output or []
