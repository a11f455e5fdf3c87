"""What kind of terminal we are on. This imports no prompt_toolkit, so the launcher can ask too."""

import os
import re
import sys

from tetris_suite.base.errors import TetrisError

_FEW_COLOURS = r"linux|ansi|cons25|rxvt|screen(\.(?!.*256).*)?|.*-(8|16|)color"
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


def colour_bits() -> int:
    """1, 4, 8 or 24."""
    env, term = os.environ, os.environ.get("TERM", "")
    if env.get("NO_COLOR") or re.fullmatch(r"vt[0-9]+|.*-(m|mono)", term):
        return 1
    if forced := re.fullmatch("DEPTH_(1|4|8|24)_BIT", env.get("PROMPT_TOOLKIT_COLOR_DEPTH", "")):
        return int(forced[1])
    if re.fullmatch(_FEW_COLOURS, term) and not env.get("TMUX"):
        return 4
    # GNU screen and Apple's Terminal have no true colour, but can inherit a COLORTERM that says so.
    lacks_it = env.get("STY") or term.startswith("screen")
    lacks_it = lacks_it or env.get("TERM_PROGRAM") == "Apple_Terminal"
    return 24 if env.get("COLORTERM") in ("truecolor", "24bit") and not lacks_it else 8


def has_utf8() -> bool:
    ctype = os.environ.get("LC_CTYPE")
    if sys.flags.utf8_mode and ctype in _PYTHONS_OWN_LOCALES:
        import psutil

        # Under the C locale Python sets LC_CTYPE itself. This is the value that we were given.
        ctype = psutil.Process().environ().get("LC_CTYPE")
    locale = os.environ.get("LC_ALL") or ctype or os.environ.get("LANG") or ""
    return all("utf8" in name.lower().replace("-", "") for name in (locale, sys.stdout.encoding))
