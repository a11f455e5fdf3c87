"""Finds the last traceback in a program's output, and picks the lines that are worth showing.

A traceback is known by its *frames*, the lines that name a place in a source file. Python prints
the error below them. Node.js, Java, Perl and most others print it above. All of them can chain one
error to another, and a program may write much more after its traceback: Python, for one, flushes
its buffered stdout only then.
"""

import re
from collections import deque

from tetris_suite.base.text import printable
from tetris_suite.launcher.output import TAIL_LINES

GAP = "[...]"
"""This stands for lines that are not shown."""

_MOST_TRACEBACK_LINES = 400
"""Only a runaway recursion has more."""
_LONGEST_LINE = 500
_LINES_ABOVE = 8
"""Above the frames, Node.js has the file, the source, a caret and a message of several lines."""
_LINES_BELOW = 24
"""Below the frames, Python has the source, a caret and a message of several lines."""
_SEARCHED_CHARACTERS = 1 << 19

_PYTHON_FRAME = re.compile(r'[ |]{2,99}File ".{1,500}", line \d+')
_PYTHON_OPENING = re.compile(r"(?<!\| )(?<!\| Exception Group )Traceback \(most recent call last\)")
_PYTHON_LINK = re.compile(r"During handling of the above exception|The above exception was the")
_PYTHON_THREAD = re.compile(r"Exception in thread|Exception ignored|Task exception was never")
_OTHER_FRAME = re.compile(
    r"[ \t]{1,99}at .{1,500}(:\d+|\))( \{|,)?\r?$"  # Node.js and Java.
    r"|[ \t]{1,99}\.\.\. \d+ (lines matching cause|more\r?$)"  # Frames that they leave out.
    r"|\t.{1,500} called at .{1,500} line \d+"  # Perl's Carp.
    r"|[ \t]{1,99}from .{1,500}:\d+"  # Ruby.
    r"|\t\S{1,500}\.go:\d+",  # Go.
    re.MULTILINE,
)
_OTHER_LINK = re.compile(r"\s*(Caused by:|Suppressed:|\[cause\]:|\[errors\]:|\S+\(.*\)$)")
_PERL_ERROR = re.compile(r"\S.{0,500} at \S{1,500} line \d+[.,]")
_ANY_FRAME = re.compile(
    f"^(?:{_PYTHON_FRAME.pattern}|{_OTHER_FRAME.pattern}|{_PERL_ERROR.pattern}).*", re.MULTILINE
)
_ERROR = re.compile(r"[\w.$]*(Error|Exception)\b(:| \[|$)|^panic: ")


def has_traceback(text: str) -> bool:
    """Say whether this output holds a traceback. A lone warning of Perl's is none."""
    return any(not _PERL_ERROR.match(frame[0]) for frame in _ANY_FRAME.finditer(text))


def excerpt(text: str) -> list[str]:
    """Return the whole of the last traceback in this output, and the output's last lines."""
    above, below = _split_at_last_frame(text)
    if len(below) > _LINES_BELOW + TAIL_LINES:
        below = [*below[:_LINES_BELOW], GAP, *below[-TAIL_LINES:]]
    if not above:
        return [_shown(line) for line in below[-TAIL_LINES:]]

    start = min(_start_of_traceback(above), len(above) + len(below) - TAIL_LINES)
    above = above[max(0, start) :]
    if len(above) > _MOST_TRACEBACK_LINES:
        half = _MOST_TRACEBACK_LINES // 2
        above = [*above[:half], GAP, *above[-half:]]
    return [_shown(line) for line in above + below]


def error_line(text: str) -> str:
    """Return the line that best says what went wrong, such as `KeyError: 'J'`, or else the last."""
    above, below = _split_at_last_frame(text)
    candidates = below[-1:]
    if above and _PYTHON_FRAME.match(above[-1]):
        # The error is the first line that is left of its frames. A group has them all in a box.
        margin = above[-1].index("File") - len("  ")
        candidates = [line[margin:] for line in below if line[margin:][:1].strip()] + candidates
    elif above:
        lines = above[_start_of_traceback(above) :]
        messages = [line for line in reversed(lines) if not _OTHER_FRAME.match(line)]
        candidates = [line for line in messages if _ERROR.search(line)] + messages
    return _shown(candidates[0]).strip() if candidates else ""


def place(text: str) -> str:
    """Return the frame in which the last error was raised, or nothing if there is no traceback."""
    above, _ = _split_at_last_frame(text)
    if not above:
        return ""
    if _PYTHON_FRAME.match(above[-1]):
        return _shown(above[-1]).strip()
    frames = [line for line in above[_start_of_traceback(above) :] if _ANY_FRAME.match(line)]
    return _shown(frames[0]).strip() if frames else ""


def _split_at_last_frame(text: str) -> tuple[list[str], list[str]]:
    """Return the lines up to the last frame and with it, and the lines after it."""
    last_frames = deque(_ANY_FRAME.finditer(text), maxlen=1)
    end = last_frames[0].end() if last_frames else 0
    above = text[:end][-_SEARCHED_CHARACTERS:]
    below = text[end:]
    if len(below) > 2 * _SEARCHED_CHARACTERS:
        below = f"{below[:_SEARCHED_CHARACTERS]}\n{GAP}\n{below[-_SEARCHED_CHARACTERS:]}"
    return _lines(above), _lines(below)


def _start_of_traceback(lines: list[str]) -> int:
    """Return the index at which the traceback begins whose last frame ends these lines."""
    if _PYTHON_FRAME.match(lines[-1]):
        return _start_of_python_chain(lines)
    return _start_of_other_chain(lines)


def _start_of_python_chain(lines: list[str]) -> int:
    start = len(lines) - 1  # A syntax error has a frame, but no opening.
    for index in reversed(range(len(lines))):
        if not _PYTHON_OPENING.search(lines[index]):
            continue
        previous = lines[index - 1] if index else ""
        if _PYTHON_LINK.match(previous):
            start = index - _LINES_ABOVE  # The first error of a chain may have no frames.
        elif _PYTHON_THREAD.match(previous):
            return index - 1
        else:
            return index
    return max(0, start)


def _start_of_other_chain(lines: list[str]) -> int:
    start = len(lines) - 1
    is_linked = False
    for index in reversed(range(start)):
        if not _OTHER_FRAME.match(lines[index]):
            is_linked = is_linked or bool(_OTHER_LINK.match(lines[index]))
        elif is_linked or index == start - 1:
            start = index
            is_linked = False
        else:  # This frame is an earlier traceback's.
            return max(index + 1, start - _LINES_ABOVE)
    return max(0, start - _LINES_ABOVE)


def _lines(text: str) -> list[str]:
    return [_cut(line.rstrip()) for line in text.splitlines() if line.strip()]


def _cut(line: str) -> str:
    if len(line) <= _LONGEST_LINE:
        return line
    half = _LONGEST_LINE // 2
    return f"{line[:half]} ... {line[-half:]}"


def _shown(line: str) -> str:
    return printable(line.expandtabs(4))
