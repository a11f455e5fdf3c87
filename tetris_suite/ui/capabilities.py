"""What kind of terminal we are on. This imports no prompt_toolkit, so the launcher can ask too."""

import os
import sys

from tetris_suite.base.errors import TetrisError

_PYTHONS_OWN_LOCALES = ("C.UTF-8", "C.utf8", "UTF-8")


def require_terminal(otherwise: str = "") -> None:
    if not (os.isatty(0) and os.isatty(1)):
        problem = "its input or output is not one"
    elif os.environ.get("TERM") == "dumb":
        problem = "TERM says that this one is dumb"
    else:
        return
    advice = "Run it in a terminal window, with nothing redirected (over ssh, use ssh -t)"
    raise TetrisError(f"this needs a terminal, but {problem}. {advice}{otherwise}.")


def has_utf8() -> bool:
    # Under the C locale Python sets LC_CTYPE itself, which says nothing of the terminal.
    ctype = os.environ.get("LC_CTYPE")
    if sys.flags.utf8_mode and ctype in _PYTHONS_OWN_LOCALES:
        ctype = None
    locale = os.environ.get("LC_ALL") or ctype or os.environ.get("LANG") or ""
    return all("utf8" in name.lower().replace("-", "") for name in (locale, sys.stdout.encoding))
