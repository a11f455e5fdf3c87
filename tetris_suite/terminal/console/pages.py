"""Draws the screens that are all text."""

from tetris_suite.screens.links import qr_code, qr_lines
from tetris_suite.screens.scene import Page, abbreviated
from tetris_suite.terminal.console.canvas import Canvas, Line, centred, width_of, wrapped
from tetris_suite.terminal.console.panels import hint_line, key_lines
from tetris_suite.terminal.console.pictures import logo
from tetris_suite.terminal.console.style import Style

_TEXT_WIDTH = 64
_NARROW_COLUMN, _WIDE_COLUMN = 19, 34
_LOGO_HEIGHT = 5
_LEAST_TEXT_WIDTH = 39
_WHITE_ON_BLACK = "#ffffff bg:#000000"


def draw_page(canvas: Canvas, page: Page, style: Style) -> None:
    code = _code_lines(page.link, style) if page.link else []
    if not code:
        _draw_text(canvas, page, style)
        return
    width = width_of(code[0])
    text_width = min(canvas.width - width - 2, _TEXT_WIDTH + 8)
    if text_width < _LEAST_TEXT_WIDTH or len(code) > canvas.height:
        hint = "A larger window shows a QR code."
        _draw_text(canvas, page._replace(lines=(*page.lines, hint)), style)
        return
    left = (canvas.width - text_width - width - 2) // 2
    _draw_text(text := Canvas.blank(text_width, canvas.height), page, style)
    canvas.paste(left, 0, text.rows)
    for y, line in enumerate(code, (canvas.height - len(code)) // 2):
        canvas.write(left + text_width + 1, y, line)


def _code_lines(link: str, style: Style) -> list[Line]:
    if not style.ascii:
        return [[(_WHITE_ON_BLACK, line)] for line in qr_lines(link)]
    looks = {"0": f"{_WHITE_ON_BLACK} reverse", "1": _WHITE_ON_BLACK}
    return [[(looks[module], "  ") for module in row] for row in qr_code(link)]


def _draw_text(canvas: Canvas, page: Page, style: Style) -> None:
    width = min(canvas.width, _TEXT_WIDTH)
    title = [
        centred([(style.accent, line)], canvas.width)
        for line in wrapped(style.text(page.title), width)
    ]
    text = [
        centred([("", line)], canvas.width)
        for paragraph in page.lines
        for line in wrapped(style.text(paragraph), width)
    ]
    blocks = [title + text, _key_table(page, style, canvas.width)]
    footer = [centred(hint_line(style, page.hints), canvas.width)]

    # The most useful invitations come first, and the rest are shown if there is room.
    commands = [style.text(invitation.command) for invitation in page.invitations]
    margin = " " * max(0, (canvas.width - max(map(len, commands), default=0)) // 2)
    invitations: list[Line] = []
    for invitation, command in zip(page.invitations, commands, strict=True):
        heading = wrapped(invitation.heading, canvas.width - len(margin))
        lines: list[Line] = [[(style.frame, margin + line)] for line in heading]
        lines += [[("", margin), ("bold", line)] for line in shell_lines(command, canvas.width)]
        if len(_spaced([*blocks, invitations + lines, footer])) <= canvas.height:
            invitations += lines
    blocks += [invitations, footer]
    room = canvas.height - len(_spaced(blocks)) - 1
    name = logo(style, canvas.width, min(room, max(_LOGO_HEIGHT, canvas.height // 5)))
    blocks.insert(0, [centred(line, canvas.width) for line in name])

    body = _spaced(blocks)
    for y, line in enumerate(body, max(0, (canvas.height - len(body)) // 2)):
        canvas.write(0, y, line)


def shell_lines(command: str, width: int) -> list[str]:
    """The command on lines of this width, continued so that a shell reads them as one."""
    lines = []
    while len(command) > width > 2:
        room = command[: width - 1]
        cut = room.rfind(" --") + 1 or room.rfind(" ") + 1 or len(room)
        lines.append(command[:cut] + "\\")
        command = command[cut:]
    return [*lines, command]


def _key_table(page: Page, style: Style, width: int) -> list[Line]:
    column = max(_NARROW_COLUMN, min(width // 2, _WIDE_COLUMN))
    keys = page.keys if column == _WIDE_COLUMN else abbreviated(page.keys)
    lines = key_lines(style, keys, column - 1)
    half = (len(lines) + 1) // 2
    rows: list[Line] = [
        [*left, ("", " " * (column - width_of(left))), *right]
        for left, right in zip(lines[:half], [*lines[half:], []], strict=False)
    ]
    margin = " " * ((width - max(map(width_of, rows), default=0)) // 2)
    return [[("", margin), *row] for row in rows]


def _spaced(blocks: list[list[Line]]) -> list[Line]:
    return [line for block in blocks if block for line in ([], *block)][1:]
