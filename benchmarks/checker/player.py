"""Plays one piece at a time, well or badly, through a referee."""

from collections.abc import Iterator
from itertools import pairwise
from random import Random

from benchmarks.checker.referee import Cells, Referee, form, shifted
from benchmarks.checker.world import Steps


def steer_well(game: Referee, turn: str) -> Steps[None]:
    """Bring the piece above a good place, by way of open air, where a rotation must work."""
    target = min(placements(game), key=lambda cells: cost(game, cells))
    number = len(game.dealt)
    for word in [turn, *["DOWN"] * 4]:
        if is_falling(game, number):
            yield from game.move(word)
    for _ in range(14):
        if is_falling(game, number) and form(game.piece) != form(target):
            yield from game.move(turn)
        elif is_falling(game, number) and (gap := min(target)[0] - min(game.piece)[0]):
            yield from game.move("RIGHT" if gap > 0 else "LEFT")


def placements(game: Referee) -> Iterator[Cells]:
    heights = column_heights(game, frozenset())
    for cells in dict.fromkeys(form(game.piece, turns) for turns in range(4)):
        for left in range(game.grid.width - max(cells)[0]):
            yield shifted(cells, left + 1, max(heights[left + x] + 1 - y for x, y in cells))


def column_heights(game: Referee, cells: Cells) -> list[int]:
    heights = [game.grid.floor - 1] * game.grid.width
    for x, y in [*game.stack, *cells]:
        if y > heights[x - 1]:
            heights[x - 1] = y
    return heights


def cost(game: Referee, cells: Cells) -> float:
    heights = column_heights(game, cells)
    steps = sum(abs(left - right) for left, right in pairwise(heights))
    return 6 * sum(heights) + steps + 3 * min(y for _, y in cells)


def land(game: Referee, number: int) -> Steps[None]:
    while is_falling(game, number) and not game.landed:
        yield from game.move("DOWN")


def lock(game: Referee, number: int) -> Steps[None]:
    while is_falling(game, number):
        yield from game.tick()


def lose(game: Referee, words: list[str], side: str) -> Steps[None]:
    """Pile the pieces up by a wall, or with DOWN where they spawn, so that one has no room."""
    random = Random(game.world.seed)
    while not game.over:
        yield from play_badly(game, random, [side] if side == "DOWN" else words, side)


def play_badly(game: Referee, random: Random, words: list[str], side: str) -> Steps[None]:
    """Run into a wall, the stack and the floor, with pauses between the keys."""
    number = len(game.dealt)
    for word in ["ROTATE", *[side] * 6, *random.choices(words, k=6)]:
        if is_falling(game, number):
            yield from game.move(word)
        if is_falling(game, number) and random.random() < 0.3:
            yield from game.idle(random.random())
    yield from land(game, number)
    for word in [*random.choices(words, k=4), side, side]:
        if is_falling(game, number):
            yield from game.idle(0.13)
        if is_falling(game, number):
            yield from game.move(word)
    yield from lock(game, number)


def is_falling(game: Referee, number: int) -> bool:
    return len(game.dealt) == number and not game.over
