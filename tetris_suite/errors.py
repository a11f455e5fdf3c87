"""Private. The root of the errors that are shown to users."""


class TetrisError(Exception):
    """Something the user can put right. The message is one line: the cause, then what to do."""
