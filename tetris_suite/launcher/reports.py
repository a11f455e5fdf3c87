"""How one of our programs tells its parent of an error or a warning.

What a child prints is for people, and may be mixed with a log or with a board. So a parent that
wants the facts starts the child with OPTION. The child then follows each error and warning with a
report, which is one line of JSON on its stderr:

    {"tetris-report": "error", "message": "cannot listen on ...", "output": []}

The parent passes the child's stderr through a `Reports`, which takes those lines out.

Reports go by stderr because tmux passes no other descriptor to a program in a pane. They are asked
for by an option because a variable would be inherited by other teams' programs.
"""

from collections.abc import Sequence

from tetris_suite.base.errors import LaunchError

OPTION = "--report-to-parent"
"""This option comes before the name of the command: `tetris --report-to-parent ui`."""

_KIND = "tetris-report"
_ERROR = "error"
_WARNING = "warning"
_OPENING = f'{{"{_KIND}": '.encode()
_MOST_WARNINGS = 100


def error_report(message: str, output: Sequence[str] = ()) -> str:
    """Return the line that reports the error which ends this process."""
    return _report(_ERROR, message, output)


def warning_report(message: str) -> str:
    """Return the line that reports a problem which does not end this process."""
    return _report(_WARNING, message, output=())


def _report(kind: str, message: str, output: Sequence[str]) -> str:
    import json  # Most launches report nothing, and need not wait for this.

    return json.dumps({_KIND: kind, "message": message, "output": list(output)})


class Reports:
    """A Reports collects what one child has reported."""

    def __init__(self) -> None:
        self.error: LaunchError | None = None
        self.warnings: list[str] = []

    def take_from(self, output: bytes) -> bytes:
        """Note the reports among these whole lines of output, and return the other lines."""
        others = []
        for line in output.splitlines(keepends=True):
            if not self._note(line):
                others.append(line)
        return b"".join(others)

    def _note(self, line: bytes) -> bool:
        """Note this line if it is a report, and say whether it was."""
        if not line.startswith(_OPENING):
            return False
        import json

        try:
            report = json.loads(line)
            message, output = report["message"], report["output"]
        except (ValueError, KeyError):  # The child was killed as it wrote.
            return False
        if report[_KIND] == _ERROR:
            self.error = LaunchError(message, output)
        elif len(self.warnings) < _MOST_WARNINGS:
            self.warnings.append(message)
        return True
