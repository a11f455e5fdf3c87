"""A script that plays a distant game through the console, knowing only what its screen shows."""

from time import perf_counter

from benchmarks.speed.common import NO_CONFIG, TETRIS, engine
from benchmarks.speed.pty_game import Game, Run
from benchmarks.speed.relay import relay
from tetris_suite.bots.key_planner import KeyPlanner
from tetris_suite.bots.styles import SurviveStyle
from tetris_suite.client import Piece, View, connect
from tetris_suite.client.view import landed
from tetris_suite.core.protocol.enums import GLYPHS

_PIECES, _PIECES_A_SECOND, _ROUND_TRIP = 300, 3, 0.15
# The pieces make just under 120 lines, and so five levels.
_GAME = ("--rows-per-level", "24", "--seed", "1")
_KEYS = {"LEFT": b"z", "RIGHT": b"x", "DOWN": b"/", "ROTATE": b"'", "CCW": b";", "DROP": b" "}
_SHAPE_OF = {glyph: shape for shape, glyph in GLYPHS.items()}
_WIDTH, _HEIGHT, _GLANCE, _FLASH = 10, 20, 0.02, "="


def distance():
    with (
        engine(*_GAME) as (_, port),
        relay(port, _ROUND_TRIP) as far,
        connect(port=port, role="spectator") as spectator,
    ):
        command = (*TETRIS, "ui", "--port", str(far), "--ascii", *NO_CONFIG)
        with Run(Game("tetris ui", command, "Score"), rows=24) as run:
            run.watch(0.5)
            shown, locked, started = {}, {}, perf_counter()
            for number in range(1, _PIECES + 1):
                shown[number] = _play_piece(run, number, started + number / _PIECES_A_SECOND)
                locked |= _boards(spectator)
            pace = _PIECES / (perf_counter() - started)
            run.watch(2 * _ROUND_TRIP)
            locked |= _boards(spectator)
            level = spectator.view.status.level
    text = f"{pace:.2f} pieces a second at {_ROUND_TRIP * 1000:.0f} ms, levels 1 to {level}"
    yield text, pace > _PIECES_A_SECOND * 0.95 and level == 5
    right = sum(board == locked.get(number) for number, board in shown.items())
    yield f"{right} of {_PIECES} locked where they were shown (99%)", right >= 0.99 * _PIECES


def _play_piece(run, number, ends_at):
    """Returns the board that the screen promised when the piece was dropped."""
    while _FLASH in (marks := _well(run)).values():
        run.watch(_GLANCE)
    blocks = _blocks(marks)
    cells = tuple(sorted(blocks, key=lambda cell: cell[1])[-4:])
    board = {cell: shape for cell, shape in blocks.items() if cell not in cells}
    piece = Piece(number, blocks[cells[0]], cells, 0)
    view = View(role="player", extended=True, rules="classic", board=board, piece=piece)
    *moves, _ = KeyPlanner(SurviveStyle("normal", 1)).keys(view) or ["DROP"]
    gap = max(0, ends_at - 2 * _GLANCE - perf_counter()) / (len(moves) + 1)
    for word in moves:
        run.watch(gap)
        run.press(_KEYS[word])
    run.watch(gap + _GLANCE)
    cells = tuple(_blocks(_well(run)).keys() - board.keys())
    run.press(_KEYS["DROP"])
    run.watch(_GLANCE)
    return _without_full_rows({*board, *landed(cells, board)})


def _well(run):
    """The character in each cell."""
    lines = run.lines()
    top = next(y for y, line in enumerate(lines) if " TETRIS " in line)
    left = lines[top].rindex(".", 0, lines[top].index(" TETRIS ")) + 1
    return {
        (x, y): lines[top + _HEIGHT - y][left + 2 * x]
        for x in range(_WIDTH)
        for y in range(_HEIGHT)
    }


def _blocks(marks):
    return {cell: _SHAPE_OF[mark] for cell, mark in marks.items() if mark in _SHAPE_OF}


def _without_full_rows(cells):
    full = [y for y in range(_HEIGHT) if all((x, y) in cells for x in range(_WIDTH))]
    return {(x, y - sum(row < y for row in full)) for x, y in cells if y not in full}


def _boards(spectator):
    """The engine's board, by the number of pieces locked."""
    view = spectator.sync()
    return {view.status.pieces: {*view.board}}
