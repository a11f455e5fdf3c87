"""Draw the screens that are all text, such as the help and the wait for other players.

A page has no frame, and nothing beside its commands but a QR code, so that they can be copied.
"""

import math
from itertools import zip_longest

from tetris_suite.screens.links import qr_code, qr_lines
from tetris_suite.screens.scene import Page, abbreviated
from tetris_suite.terminal.console.canvas import (
    Canvas,
    Line,
    blanks,
    centred,
    centred_block,
    width_of,
    wrapped,
)
from tetris_suite.terminal.console.panels import hint_line, key_lines
from tetris_suite.terminal.console.pictures import logo
from tetris_suite.terminal.console.style import Style

_TEXT_WIDTH = 64
_WIDEST_BESIDE_CODE = 72
_NARROWEST_BESIDE_CODE = 33
_NARROWEST_KEYS_BESIDE_CODE = 38
_CODE_MARGIN = 1
_NARROW_KEY_COLUMN = 19
_WIDE_KEY_COLUMN = 34
_LOGO_HEIGHT = 5
_LOGO_SHARE = 5
"""In a high window, the logo grows to one part in this many of the height."""
_WHITE_ON_BLACK = "#ffffff bg:#000000"


def draw_page(canvas: Canvas, page: Page, style: Style) -> None:
    """Draw a page. A link that is to be copied has the last rows to itself."""
    if not page.link_heading:
        _draw_text_and_code(canvas, page, style)
        return
    link_top = max(0, canvas.height - math.ceil(len(page.link) / canvas.width))
    heading = wrapped(page.link_heading, canvas.width)
    heading_top = max(0, link_top - len(heading))
    above = Canvas.blank(canvas.width, heading_top)
    _draw_text_and_code(above, page, style)
    canvas.paste(0, 0, above.rows)
    for y, text in enumerate(heading, heading_top):
        canvas.write(0, y, [(style.accent, text)])
    canvas.write_unbroken(link_top, "bold", page.link)


def _draw_text_and_code(canvas: Canvas, page: Page, style: Style) -> None:
    """Draw a page's text, with the QR code of its link on the right if there is room."""
    code = _code_lines(page.link, style) if page.link else []
    if not code:
        _draw_text(canvas, page, style)
        return
    beside_text = width_of(code[0]) + _CODE_MARGIN
    text_width = min(canvas.width - beside_text, _WIDEST_BESIDE_CODE)
    narrowest = _NARROWEST_KEYS_BESIDE_CODE if page.keys else _NARROWEST_BESIDE_CODE
    if text_width < narrowest or len(code) > canvas.height:
        hint = "A larger window shows a QR code."
        _draw_text(canvas, page._replace(lines=(*page.lines, hint)), style)
        return
    text = Canvas.blank(text_width, canvas.height)
    _draw_text(text, page, style)
    left = (canvas.width - text_width - beside_text) // 2
    canvas.paste(left, 0, text.rows)
    top = (canvas.height - len(code)) // 2
    for y, line in enumerate(code, top):
        canvas.write(left + text_width + _CODE_MARGIN, y, line)


def shell_lines(command: str, width: int) -> list[str]:
    """Break a command into lines of this width, continued so that a shell reads them as one."""
    lines = []
    while width > 2 and len(command) > width:
        start = command[: width - 1]  # The backslash takes the last column.
        # Break before an option, or else between words, or else anywhere.
        if " --" in start:
            cut = start.rindex(" --") + 1
        elif " " in start:
            cut = start.rindex(" ") + 1
        else:
            cut = len(start)
        lines.append(command[:cut] + "\\")
        command = command[cut:]
    return [*lines, command]


def _code_lines(link: str, style: Style) -> list[Line]:
    if not style.ascii:
        return [[(_WHITE_ON_BLACK, line)] for line in qr_lines(link)]
    modules = {"0": (f"{_WHITE_ON_BLACK} reverse", "  "), "1": (_WHITE_ON_BLACK, "  ")}
    return [[modules[module] for module in row] for row in qr_code(link)]


def _draw_text(canvas: Canvas, page: Page, style: Style) -> None:
    """Draw the words and the keys, then the invitations that fit, and then a logo in the rest."""
    width = canvas.width
    words = _paragraph(style.text(page.title), style.accent, width)
    for paragraph in page.lines:
        words += _paragraph(style.text(paragraph), "", width)
    keys = _key_table(page, style, width)
    footer = [centred(hint_line(style, page.hints), width)]

    room = canvas.height - len(_spaced(words, keys, footer)) - 1
    invitations = _invitation_lines(page, style, width, room)

    room = canvas.height - len(_spaced(words, keys, invitations, footer)) - 1
    logo_height = min(room, max(_LOGO_HEIGHT, canvas.height // _LOGO_SHARE))
    name = [centred(line, width) for line in logo(style, width, logo_height)]

    lines = _spaced(name, words, keys, invitations, footer)
    top = max(0, (canvas.height - len(lines)) // 2)
    for y, line in enumerate(lines, top):
        canvas.write(0, y, line)


def _paragraph(text: str, look: str, width: int) -> list[Line]:
    lines = wrapped(text, min(width, _TEXT_WIDTH), room=width)
    return [centred([(look, line)], width) for line in lines]


def _key_table(page: Page, style: Style, width: int) -> list[Line]:
    """Set the keys in two columns."""
    column = max(_NARROW_KEY_COLUMN, min(width // 2, _WIDE_KEY_COLUMN))
    keys = page.keys if column == _WIDE_KEY_COLUMN else abbreviated(page.keys)
    lines = key_lines(style, keys, column - 1)
    half = (len(lines) + 1) // 2
    rows: list[Line] = [
        [*left, blanks(column - width_of(left)), *right]
        for left, right in zip_longest(lines[:half], lines[half:], fillvalue=())
    ]
    return centred_block(rows, width)


def _invitation_lines(page: Page, style: Style, width: int, height: int) -> list[Line]:
    """Write each invitation that there is still room for. The most useful ones come first."""
    commands = [style.text(invitation.command) for invitation in page.invitations]
    indent = max(0, (width - max(map(len, commands), default=0)) // 2)
    shown: list[Line] = []
    for invitation, command in zip(page.invitations, commands, strict=True):
        lines: list[Line] = []
        for text in wrapped(invitation.heading, width - indent):
            lines.append([(style.frame, " " * indent + text)])
        for text in shell_lines(command, width):
            lines.append([blanks(indent), ("bold", text)])
        if len(shown) + len(lines) <= height:
            shown += lines
    return shown


def _spaced(*blocks: list[Line]) -> list[Line]:
    """Join the blocks that are not empty, with a blank line between each two."""
    lines: list[Line] = []
    for block in blocks:
        if lines and block:
            lines.append([])
        lines += block
    return lines
