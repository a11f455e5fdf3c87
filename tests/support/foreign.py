"""Real games, sent as other teams' honest engines would send them."""

from random import Random
from typing import NamedTuple

from tests.support.pictures import new_game, press


class Frame(NamedTuple):
    """The truth at one moment. `hidden` says that part of the piece is above the grid."""

    locked: dict
    falling: dict
    rows: int
    hidden: bool = False


class Style(NamedTuple):
    eol: str = "\n"
    floor: int = 1
    glyphs: str = "#@%*&+$"
    blank: str = " "
    between: str = ""
    strips: bool = False
    whole: str = ""
    """`grid` sends every cell each time, and `fills` every filled one."""
    line_per_record: bool = False
    shuffles: bool = False
    lingers: bool = False
    """Complete rows go in one diff, and the next piece comes in another."""
    chatter: tuple = ()
    width: int = 10
    height: int = 20
    rules: str = "classic"


def frames(style, seed, pieces):
    """A game played well enough to clear rows, with a slip now and then."""
    random = Random(seed)
    game = new_game(seed=seed, width=style.width, height=style.height, rules=style.rules)

    def frame():
        cells = game.piece.cells if game.piece else ()
        falling = {cell: game.piece.shape for cell in cells if cell[1] < style.height}
        return Frame(game.board.visible_cells(), falling, game.lines, len(falling) < len(cells))

    while not game.ending and game.pieces < pieces:
        yield frame()
        turns, x = _place(game, random)
        for key in ["DOWN"] * random.randrange(3) + ["ROTATE"] * turns:
            press(game, key)
            yield frame()
        for key in ["LEFT"] * (game.piece.x - x) + ["RIGHT"] * (x - game.piece.x):
            press(game, key)
            yield frame()
        while game.piece != game.board.dropped(game.piece):
            press(game, "DOWN")
            yield frame()
        rows = game.lines
        press(game, "DROP")
        if style.lingers and game.lines > rows:
            yield frame()._replace(falling={})


def _place(game, random):
    def cost(choice):
        turns, x = choice
        piece = game.piece._replace(
            rotation=(game.piece.rotation + turns) % 4, x=x, y=game.piece.y - 2
        )
        if not game.board.fits(piece):
            return 1000
        cells = game.board.dropped(piece).cells
        holes = sum((x, y - 1) not in cells and not game.board.is_solid(x, y - 1) for x, y in cells)
        return sum(y for _, y in cells) + 6 * holes + random.random() * 3

    return min(((turns, x) for turns in range(4) for x in range(-2, game.board.width)), key=cost)


def lines(style, before, after, random):
    """The lines that take a client from one frame to the next. `before` may be None."""
    old = before.locked | before.falling if before else {}
    new = after.locked | after.falling
    cells = [cell for cell in old | new if old.get(cell) != new.get(cell)]
    if cells and style.whole == "grid":
        cells = [(x, y) for x in range(style.width) for y in range(style.height)]
    elif cells and style.whole == "fills":
        cells = list(new)
    cells.sort(key=lambda cell: (cell in new and not style.whole, -cell[1], cell[0]))
    if style.shuffles:
        random.shuffle(cells)
    glyphs = dict(zip("OSZLJIT", style.glyphs, strict=True))
    records = [
        f"{chr(65 + x)}{y + style.floor:02}{glyphs.get(new.get((x, y)), style.blank)}"
        for x, y in cells
    ]
    texts = records if style.line_per_record or not records else [style.between.join(records)]
    texts = [text.rstrip() if style.strips else text for text in texts]
    if style.chatter:
        texts.append(random.choice(style.chatter))
    return [(text + style.eol).encode() for text in texts]
