"""Check the review's judging on games with planted blunders: `python -m benchmarks.review`.

A bot plays, but about one piece in twelve is put in a bad place for it. Nothing here uses the
judge's ratings to say what is bad. Each kind of blunder makes a hole, in a position where the bot's
own move makes none, except for `tower`:

    misdrop    the bot's move, one column to the side
    misturn    another rotation, in about the same columns
    anywhere   any straight drop
    tower      the straight drop that ends highest, and at least four rows above the bot's

The other moves are taken to be sound, so the share of them that is marked counts against the judge.
"""

import time
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from random import Random
from typing import NamedTuple

import click

from benchmarks.bot_games import BotGame
from tetris_suite.bots.bitboard import BitGrid
from tetris_suite.bots.judge import judge
from tetris_suite.bots.situation import Situation
from tetris_suite.bots.strategy import Destination, Strategy
from tetris_suite.bots.styles import AttackStyle, DigStyle, SurviveStyle
from tetris_suite.bots.verdict import MISTAKE, PlayedMove
from tetris_suite.client import View

_KINDS = ("misdrop", "misturn", "anywhere", "tower")
_SHARE_PLANTED = 1 / 12
_TOWER_ROWS = 4
_PIECES = 100


class Course(NamedTuple):
    """A course is one kind of game, and the bot that plays it."""

    name: str
    strategy: Callable[[], Strategy]
    rules: str
    settings: dict[str, object]
    is_match: bool = False


_COURSES = (
    Course("modern sprint", lambda: SurviveStyle("hard", 1), "modern", {"mode": "sprint"}),
    Course(
        "modern match", lambda: AttackStyle("hard", positions=2000), "modern", {}, is_match=True
    ),
    Course("modern marathon", lambda: AttackStyle("normal"), "modern", {}),
    Course("modern dig", lambda: DigStyle("normal"), "modern", {"mode": "dig", "dig": 30}),
    Course("classic marathon", lambda: SurviveStyle("hard", 1), "classic", {}),
    Course("classic tetrises", lambda: AttackStyle("normal"), "classic", {}),
    Course("classic dig", lambda: DigStyle("normal"), "classic", {"mode": "dig", "dig": 20}),
)


class Blunderer(Strategy):
    """A blunderer plays as another strategy does, with blunders. It notes each move."""

    def __init__(self, course: Course, seed: int) -> None:
        self.moves: list[tuple[PlayedMove, str | None]] = []
        """Each move comes with its kind of blunder, if it is one."""
        self._course = course
        self._strategy = course.strategy()
        self._random = Random(seed)

    def choose(self, view: View, situation: Situation) -> Destination:
        move = self._strategy.choose(view, situation)
        planted = None
        if self._random.random() < _SHARE_PLANTED:
            kind = self._random.choice(_KINDS)
            places = _bad_places(kind, situation, move)
            if places:
                move = Destination(move.shape, self._random.choice(places), move.holds)
                planted = kind
        seen = replace(view, mode=self._course.settings.get("mode"))
        cells = situation.grid.cells(move.cells)
        self.moves.append((PlayedMove(seen, move.shape, cells, self._course.is_match), planted))
        return move


def _bad_places(kind: str, situation: Situation, good: Destination) -> list[int]:
    grid = situation.grid
    board = situation.board
    reachable = {place.cells for place in situation.placements_from_spawn(board, good.shape)}
    drops = [place.cells for place in grid.drops(board, good.shape) if place.cells in reachable]
    if kind == "tower":
        tall = grid.stack_height(good.cells) + _TOWER_ROWS
        return [cells for cells in sorted(drops)[-1:] if grid.stack_height(cells) >= tall]
    if _holes(grid, board | good.cells) > _holes(grid, board):
        return []

    good_column, good_outline = _column_and_outline(grid, good.cells)
    places = []
    for cells in drops:
        column, outline = _column_and_outline(grid, cells)
        distance = abs(column - good_column)
        if kind == "misdrop" and not (outline == good_outline and distance == 1):
            continue
        if kind == "misturn" and not (outline != good_outline and distance <= 1):
            continue
        if _holes(grid, board | cells) > _holes(grid, board):
            places.append(cells)
    return places


def _holes(grid: BitGrid, locked: int) -> int:
    board = grid.without_rows(locked, grid.full_rows(locked))
    return (grid.profile(board) ^ board).bit_count()


def _column_and_outline(grid: BitGrid, cells: int) -> tuple[int, int]:
    lowest_bit = cells & -cells
    return min(x for x, _ in grid.cells(cells)), cells // lowest_bit


def moves_of(course: Course, seed: int) -> list[tuple[PlayedMove, str | None]]:
    """Play one game, and return its moves, each with its kind of blunder."""
    blunderer = Blunderer(course, seed)
    bot = BotGame(blunderer, seed, course.rules, **course.settings)
    while bot.game.pieces < _PIECES and not bot.game.ending:
        is_attacked = course.is_match and bot.game.pieces % 12 == 11
        bot.place(garbage=2 if is_attacked else 0)
    return blunderer.moves


def counts_of(moves: list[tuple[PlayedMove, str | None]]) -> Counter[str]:
    """Judge one game's moves, and count how that went."""
    counts: Counter[str] = Counter()
    marked = []
    for move, kind in moves:
        verdict = judge(move)
        counts[kind or "sound"] += 1
        if verdict and verdict.loss >= MISTAKE:
            counts[f"{kind or 'sound'} marked"] += 1
            marked.append((verdict.loss, bool(kind)))
    if any(kind for _, kind in moves):
        counts["games"] += 1
        counts["games marked"] += bool(marked) and max(marked)[1]
    return counts


def report(name: str, counts: Counter[str]) -> str:
    """Put counts into one line."""

    def share(*kinds: str) -> str:
        marked = sum(counts[f"{kind} marked"] for kind in kinds)
        total = sum(counts[kind] for kind in kinds)
        return f"{marked}/{total} ({marked / max(1, total):.1%})"

    found = f"found {share(*_KINDS)}, false {share('sound')}, worst was planted {share('games')}"
    if name == "all":
        found += "".join(f"\n  {kind}: {share(kind)}" for kind in _KINDS)
    return f"{name}: {found}"


@click.command(help=__doc__)
@click.option("--games", default=20, show_default=True, help="Games of each kind.")
@click.option("--seed", default=1000, show_default=True, help="The judge was tuned on 0 to 7.")
def main(games: int, seed: int) -> None:
    """Print the shares for each course, and for all together."""
    total: Counter[str] = Counter()
    seconds = 0.0
    for course in _COURSES:
        counts: Counter[str] = Counter()
        for number in range(games):
            moves = moves_of(course, seed + number)
            started = time.process_time()
            counts += counts_of(moves)
            seconds += time.process_time() - started
        click.echo(report(course.name, counts))
        total += counts
    click.echo(report("all", total))
    pieces = sum(total[kind] for kind in (*_KINDS, "sound"))
    click.echo(f"{1000 * seconds / pieces:.1f} ms of CPU to judge a piece")


if __name__ == "__main__":
    main()
