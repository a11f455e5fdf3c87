"""This module draws the review of a move.

The move that was played and the bot's each have a well, in which the stack is grey and only the
piece stands out. A window that is too narrow for two wells has both pieces in one.
"""

from collections.abc import Mapping, Sequence

from prompt_toolkit.data_structures import Size

from tetris_suite.core.protocol.messages import Cell
from tetris_suite.replays.review import Grade
from tetris_suite.replays.review_scene import MovePicture, ReviewScene
from tetris_suite.screens.scene import Scene
from tetris_suite.terminal.console.canvas import (
    EMPTY,
    Canvas,
    Line,
    Row,
    blanks,
    centred,
    clipped,
    width_of,
    wrapped,
)
from tetris_suite.terminal.console.panels import body_height, hint_line
from tetris_suite.terminal.console.style import PICTURE_WIDTH, Style
from tetris_suite.terminal.console.tiles import SMALL, USUAL, Tile, TileForm
from tetris_suite.terminal.console.well import Well, sizes_for, well_width

# These are widths.
_PANEL = 34
_LEAST_PANEL_BESIDE_TWO = 24
_SHAPE = PICTURE_WIDTH + 1

_FIGURES_FROM = 18
"""The figures start on this line of the panel if they can, so that they stay still."""
_HOLE = "><"
_BOTS_PIECE = "[]"


def draw_review(scene: ReviewScene, style: Style, screen: Size) -> Canvas:
    """Draw a move's review, on a screen that is large enough to play its game."""
    view = scene.view
    sizes_for_two = [
        size
        for size in sizes_for(view, style, screen.rows)
        if 2 * (well_width(view, size) + 1) + _least_panel(size) <= screen.columns
    ]
    size = sizes_for_two[0] if sizes_for_two else USUAL
    step = well_width(view, size) + 1
    wells_width = 2 * step if sizes_for_two else step
    panel_width = min(_PANEL, screen.columns - wells_width)
    height = body_height(view, screen.rows, size)
    left = (screen.columns - wells_width - panel_width) // 2
    top = (screen.rows - height) // 2

    canvas = Canvas.blank(screen.columns, screen.rows)
    well = Well(style, left, top, size)
    if sizes_for_two:
        _draw_well(canvas, well, scene, scene.played)
        _draw_well(canvas, well._replace(left=left + step), scene, scene.best)
    else:
        _draw_well_with_both(canvas, well, scene)
    for y, line in enumerate(_panel(scene, style, panel_width, height), top):
        canvas.put(left + wells_width, y, clipped(line, panel_width))
    canvas.write(0, top + height, centred(_bottom_line(scene, style, canvas.width), canvas.width))
    return canvas


def _least_panel(cell_size: int) -> int:
    return _LEAST_PANEL_BESIDE_TWO if cell_size == USUAL else _PANEL


# The wells.


def _draw_well(
    canvas: Canvas,
    well: Well,
    scene: ReviewScene,
    picture: MovePicture,
    others: Mapping[Cell, Tile] | None = None,
) -> None:
    style = well.style
    view = scene.view
    if style.garbage.form == TileForm.BLOCK:
        stack = style.garbage
        hole = Tile(style.meter.colour, _HOLE, TileForm.CHEQUERED)
    else:
        stack = Tile(style.frame, style.symbols.ghost)  # A lighter pattern stands in for grey.
        hole = Tile(style.alert, _HOLE)

    tiles = dict.fromkeys(view.board, stack) | dict.fromkeys(picture.holes, hole)
    tiles.update(others or {})
    if picture.shape:
        tiles |= dict.fromkeys(picture.cells, _piece_tile(style, scene, picture.shape))
    board = Scene(view, label="")
    well.draw(canvas, board)
    canvas.patch(well.patches(board, tiles))
    well.draw_bottom_label(canvas, view, [(style.accent, style.text(picture.label))])


def _draw_well_with_both(canvas: Canvas, well: Well, scene: ReviewScene) -> None:
    """Draw the bot's piece as brackets. Where the two pieces overlap, those are reversed."""
    played = scene.played
    best = scene.best
    if best.cells == played.cells or not best.cells:
        _draw_well(canvas, well, scene, played)
        return
    accent = well.style.accent
    bots_tiles = {
        cell: Tile(f"{accent} reverse" if cell in played.cells else accent, _BOTS_PIECE)
        for cell in best.cells
    }
    own_cells = tuple(cell for cell in played.cells if cell not in best.cells)
    picture = played._replace(cells=own_cells, label=f"{_BOTS_PIECE} {best.label}")
    _draw_well(canvas, well, scene, picture, others=bots_tiles)


def _piece_tile(style: Style, scene: ReviewScene, shape: str) -> Tile:
    """Return a solid tile. Some shapes' own patterns would not stand out from the stack."""
    tile = style.block(shape, scene.view.glyphs)
    if tile.form == TileForm.BLOCK:
        return tile
    return Tile(tile.colour, "##" if style.ascii else "██")


# The words.


def _panel(scene: ReviewScene, style: Style, width: int, height: int) -> list[Line]:
    """Stack the blocks of text. To fit, they give up their gaps, and then the pieces' pictures."""
    time = scene.time if len(scene.title) + len(scene.time) < width else ""
    title = [_spread(scene.title, time, width, look=style.accent)]
    pieces = _pieces(scene, style, width)
    verdict = _grade(scene, style, width) + _paragraphs(scene.reasons, width)
    finesse = _paragraphs(scene.finesse, width)
    figures = [_spread(label, value, width) for label, value in scene.figures]

    room = height - len(figures)
    versions = (
        [*title, [], *pieces, [], *verdict, [], *finesse],
        [*title, *pieces, *verdict, *finesse],
        [*title, *verdict, *finesse][:room],
    )
    lines = next(version for version in versions if len(version) <= room)
    gap: list[Line] = [[]] * min(room - len(lines), max(0, _FIGURES_FROM - len(lines)))
    return [*lines, *gap, *figures]


def _spread(label: str, value: str, width: int, look: str = "") -> Line:
    """Write a label at the left and a value at the right. The label is cut if they do not fit."""
    room = width - len(value)
    return [(look, label[: room - 1].ljust(room)), ("bold", value)]


def _paragraphs(texts: Sequence[str], width: int) -> list[Line]:
    return [[("", line)] for text in texts for line in wrapped(text, width)]


def _grade(scene: ReviewScene, style: Style, width: int) -> list[Line]:
    if scene.grade is None:
        return _paragraphs([scene.rank], width)
    if scene.grade == Grade.SOUND:
        return [[("bold", "Sound")]]
    badge = (f"{style.alert} reverse", f" {scene.grade.upper()} ")
    line = [badge, EMPTY, ("bold", scene.rank)]
    if width_of(line) <= width:
        return [line]
    return [[badge], *_paragraphs([scene.rank], width)]


def _pieces(scene: ReviewScene, style: Style, width: int) -> list[Line]:
    """Draw the pieces that the player could see, in a row under their labels."""
    view = scene.view
    assert view.piece
    shapes = [("Now", view.piece.shape)]
    if view.held:
        shapes.append(("Hold", view.held.shape))
    for number, coming in enumerate(view.next or ()):
        shapes.append(("" if number else "Next", coming))

    labels: Row = []
    rows: list[Row] = [[] for _ in style.picture("O", view.glyphs, view.rules, SMALL)]
    for label, shape in shapes[: (width + 1) // _SHAPE]:
        labels.append((style.frame, label.ljust(_SHAPE)))
        for y, row in enumerate(rows):
            if shape:
                row += [*style.picture(shape, view.glyphs, view.rules, SMALL)[y], EMPTY]
            else:
                row.append(blanks(_SHAPE))
    return [labels, *rows]


def _bottom_line(scene: ReviewScene, style: Style, width: int) -> Line:
    """Write the note, and as many of the hints as fit beside it."""
    note: Line = [("bold", scene.note)]
    for count in range(len(scene.hints), 0, -1):
        line = [*hint_line(style, scene.hints[:count]), ("", style.dot), *note]
        if width_of(line) <= width:
            return line
    return note
