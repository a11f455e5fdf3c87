"""Record two bots playing a match, as the README's moving picture: `make picture`.

A spectator's console runs on a pseudo-terminal, and the terminal emulator pyte says what is on its
screen ten times a second. Each such frame is turned into marks: rectangles and pieces of text.
Most marks stay for many frames, so the SVG holds each one once, with the time for which it shows.

The seed fixes the pieces. The bots play in real time, so no two recordings are quite the same.
"""

import contextlib
import itertools
import os
import select
import subprocess
import sys
import tempfile
import termios
import time
from collections import defaultdict
from collections.abc import Iterator
from html import escape
from pathlib import Path
from typing import Any, NamedTuple

import pyte
from pyte.screens import Char

ENGINE = "engine --port 0 --boards 2 --rules modern --seed 7"
BOTS = [
    "bot --board 1 --skill hard --style attack --name attacker",
    "bot --board 2 --skill hard --style survive --name survivor",
]
SPECTATOR = "ui --role spectator --theme modern"
PICTURE = Path(__file__).with_name("play.svg")

COLUMNS = 80
LINES = 24
SECONDS_SKIPPED = 8  # The countdown and the first few pieces are dull.
FRAMES_A_SECOND = 10
FRAME_COUNT = 13 * FRAMES_A_SECOND

CELL_WIDTH = 10
CELL_HEIGHT = 20
BASELINE = 15
MARGIN = 12
BACKGROUND = "#16181a"
FOREGROUND = "#dddddd"


class Box(NamedTuple):
    """A box is a rectangle within one cell of the terminal, in pixels."""

    left: int
    top: int
    width: int
    height: int


WHOLE_CELL = Box(left=0, top=0, width=10, height=20)
STROKE_UP = Box(left=4, top=0, width=1, height=10)
STROKE_DOWN = Box(left=4, top=9, width=1, height=11)
STROKE_LEFT = Box(left=0, top=9, width=5, height=1)
STROKE_RIGHT = Box(left=4, top=9, width=6, height=1)

# These are drawn as boxes, because a browser's font would leave gaps between them.
BOXES = {
    "█": [WHOLE_CELL],
    "▓": [WHOLE_CELL],
    "▒": [WHOLE_CELL],
    "░": [WHOLE_CELL],
    "▀": [Box(left=0, top=0, width=10, height=10)],
    "▄": [Box(left=0, top=10, width=10, height=10)],
    "·": [Box(left=4, top=9, width=2, height=2)],
    "─": [Box(left=0, top=9, width=10, height=1)],
    "│": [Box(left=4, top=0, width=1, height=20)],
    "╷": [STROKE_DOWN],
    "╭": [STROKE_RIGHT, STROKE_DOWN],
    "╮": [STROKE_LEFT, STROKE_DOWN],
    "╰": [STROKE_RIGHT, STROKE_UP],
    "╯": [STROKE_LEFT, STROKE_UP],
}
SHADE_OPACITY = {"▓": "bf", "▒": "80", "░": "40"}


class Mark(NamedTuple):
    """A mark is one thing on the screen: the outline of a rectangle, or a `<text>` element."""

    layer: str
    colour: str
    svg: str


Frame = set[Mark]


def record() -> list[Frame]:
    """Run the match, and return what a spectator's terminal showed."""
    our_end, console_end = os.openpty()
    termios.tcsetwinsize(console_end, (LINES, COLUMNS))
    with tempfile.TemporaryDirectory() as home, contextlib.ExitStack() as processes:
        engine = processes.enter_context(running(ENGINE, home, stdout=subprocess.PIPE, text=True))
        port = int(engine.stdout.readline().rpartition(":")[2])
        for bot in BOTS:
            processes.enter_context(running(f"{bot} --port {port}", home))
        spectator = f"{SPECTATOR} --port {port}"
        console = processes.enter_context(
            running(spectator, home, preexec_fn=lambda: os.login_tty(console_end))
        )
        frames = watch(our_end)
        if console.poll() is not None:
            sys.exit(f"The console ended early. Try it alone: bin/tetris {SPECTATOR}")
    return frames


@contextlib.contextmanager
def running(command: str, home: str, **options: Any) -> Iterator[subprocess.Popen]:
    """Run one of the suite's commands, without the user's settings or scores."""
    environment = {
        "HOME": home,
        "LANG": "C.UTF-8",
        "TERM": "xterm-256color",
        "COLORTERM": "truecolor",
    }
    argv = [sys.executable, "-m", "tetris_suite", *command.split()]
    with subprocess.Popen(argv, env=environment, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


def watch(terminal: int) -> list[Frame]:
    """Take a frame from the terminal at each tick."""
    screen = pyte.Screen(COLUMNS, LINES)
    stream = pyte.ByteStream(screen)
    start = time.monotonic() + SECONDS_SKIPPED
    frames = []
    for number in range(FRAME_COUNT):
        due = start + number / FRAMES_A_SECOND
        while has_output(terminal, until=due):
            stream.feed(os.read(terminal, 65536))
        frames.append(marks_on(screen))
    return frames


def has_output(terminal: int, until: float) -> bool:
    """Wait for the game to write something, but not beyond the time `until`."""
    timeout = max(0, until - time.monotonic())
    readable, _, _ = select.select([terminal], [], [], timeout)
    return bool(readable)


def marks_on(screen: pyte.Screen) -> Frame:
    """Return the marks for all that is on the screen."""
    frame: Frame = set()
    for line in range(LINES):
        cells = [screen.buffer[line][column] for column in range(COLUMNS)]
        column = 0
        for _, group in itertools.groupby(cells, key=appearance):
            run = list(group)
            frame.update(marks_for(run, x=column * CELL_WIDTH, y=line * CELL_HEIGHT))
            column += len(run)
    return frame


def appearance(cell: Char) -> Char:
    """Return what neighbouring cells must share to be drawn as one run."""
    if cell.data in BOXES or cell.data == " ":
        return cell
    return cell._replace(data="any letter")


def marks_for(run: list[Char], x: int, y: int) -> Iterator[Mark]:
    """Draw a run of cells that look alike."""
    first = run[0]
    ink = css_colour(first.fg, default=FOREGROUND)
    paper = css_colour(first.bg, default=BACKGROUND)
    if first.reverse:
        ink, paper = paper, ink

    if paper != BACKGROUND:
        yield Mark("background", paper, outline(WHOLE_CELL, x, y, cells=len(run)))
    if first.data in BOXES:
        shade = ink + SHADE_OPACITY.get(first.data, "")
        for box in BOXES[first.data]:
            yield Mark("boxes", shade, outline(box, x, y, cells=len(run)))
    elif first.data != " ":
        text = escape("".join(cell.data for cell in run))
        place = f'x="{x}" y="{y + BASELINE}" textLength="{len(run) * CELL_WIDTH}"'
        yield Mark("text", ink, f'<text {place} fill="{ink}">{text}</text>')


def css_colour(name: str, default: str) -> str:
    """Translate one of pyte's colours, which is a name or six hexadecimal digits."""
    if name == "default":
        return default
    if name in {*pyte.graphics.FG_ANSI.values(), *pyte.graphics.FG_AIXTERM.values()}:
        return name.removeprefix("bright")
    return f"#{name}"


def outline(box: Box, x: int, y: int, cells: int) -> str:
    """Return the SVG path of a box that is repeated over several cells."""
    width = box.width + (cells - 1) * CELL_WIDTH
    return f"M{x + box.left} {y + box.top}h{width}v{box.height}h-{width}z"


def lifetimes(frames: list[Frame]) -> dict[range, list[Mark]]:
    """Group the marks by the stretch of frames for which they show."""
    groups = defaultdict(list)
    first_frame: dict[Mark, int] = {}
    for number, frame in enumerate([*frames, set()]):
        for mark in sorted(first_frame.keys() - frame):
            groups[range(first_frame.pop(mark), number)].append(mark)
        for mark in frame:
            first_frame.setdefault(mark, number)
    return groups


def animated_group(marks: list[Mark], shown: range) -> str:
    """Return an SVG group that is visible during these frames of each loop."""
    outlines: dict[str, str] = defaultdict(str)
    elements = []
    for mark in marks:
        if mark.layer == "text":
            elements.append(mark.svg)
        else:
            outlines[mark.colour] += mark.svg
    for colour, path in outlines.items():
        elements.append(f'<path fill="{colour}" d="{path}"/>')

    begin = shown.start / FRAMES_A_SECOND
    seconds = len(shown) / FRAMES_A_SECOND
    timing = f'begin="loop.begin+{begin}s" dur="{seconds}s"'
    show = f'<set attributeName="display" to="inline" {timing}/>'
    return f'<g display="none">{show}{"".join(elements)}</g>'


def to_svg(frames: list[Frame]) -> str:
    """Return the frames as an SVG that plays them in a loop."""
    width = COLUMNS * CELL_WIDTH + 2 * MARGIN
    height = LINES * CELL_HEIGHT + 2 * MARGIN
    seconds = len(frames) / FRAMES_A_SECOND
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}"',
        f' viewBox="0 0 {width} {height}" font-family="monospace" font-size="16">',
        f'<rect width="{width}" height="{height}" rx="8" fill="{BACKGROUND}">',
        f'<set id="loop" attributeName="opacity" to="1" begin="0s;loop.end" dur="{seconds}s"/>',
        "</rect>",
        f'<g transform="translate({MARGIN} {MARGIN})" shape-rendering="crispEdges">',
    ]
    backgrounds = []
    foregrounds = []
    for frame in frames:
        behind = {mark for mark in frame if mark.layer == "background"}
        backgrounds.append(behind)
        foregrounds.append(frame - behind)
    for layer in (backgrounds, foregrounds):
        for shown, marks in lifetimes(layer).items():
            lines.append(animated_group(marks, shown))
    lines.append("</g></svg>\n")
    return "\n".join(lines)


if __name__ == "__main__":
    PICTURE.write_text(to_svg(record()), encoding="utf-8")
    print(f"Wrote {PICTURE}, {PICTURE.stat().st_size // 1000} kB.")
