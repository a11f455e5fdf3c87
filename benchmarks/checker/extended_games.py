"""Whole games in the extended protocol, under the referee."""

import re
from random import Random

from benchmarks.checker import player
from benchmarks.checker.extended_referee import WAITS, ExtendedReferee, expect
from benchmarks.checker.quiz_games import LONG_GAME, PICKS, WORDS, require_every_shape
from benchmarks.checker.referee import Grid
from benchmarks.checker.world import Peer, Steps, World, require

WELCOME = "protocol: HELLO gets WELCOME with the role, room, grid, rules and a token"


def hello(world: World, fields: str) -> Steps[Peer]:
    peer = yield from world.connect()
    require(re.match(rb"C10 A10 F10 E10 \r?\n", peer.received), "protocol: the marker comes first")
    yield from peer.say(f"HELLO 1 {fields}")
    return peer


def join(world: World, role: str, fields: str = "") -> Steps[Peer]:
    peer = yield from hello(world, f"role={role} {fields}".strip())
    expect(peer, "WELCOME", WELCOME, role=role, room="main", rules="classic")
    require({"token", "width", "height"} <= peer.latest["WELCOME"].keys(), WELCOME)
    require(not peer.closed, WELCOME)
    return peer


def start(world: World, grid: Grid) -> Steps[ExtendedReferee]:
    spectator = yield from join(world, "spectator")
    game = ExtendedReferee(world, grid, (yield from join(world, "player")), spectator)
    expect(game.player, "WELCOME", WELCOME, width=grid.width)
    height = game.player.latest["WELCOME"]["height"]
    require(height.isdigit(), WELCOME)
    require(grid.floor == 1, "protocol: the bottom row is 01")
    game.top = int(height)
    yield from game.begin()
    return game


def long_game(world: World, grid: Grid) -> Steps[None]:
    game, random = (yield from start(world, grid)), Random(world.seed)
    while (number := len(game.dealt)) < LONG_GAME and not game.over:
        if number % 20 == 10:
            game.chooser = yield from join(world, "chooser")
            game.watchers.append(game.chooser)
        if game.chooser and random.random() < 0.4:
            for place in random.sample(range(3), 2):
                yield from game.choose(PICKS[place], place + 1)
        yield from player.steer_well(game, random.choice(["ROTATE", "CCW"]))
        if number % 7 == 0 and player.is_falling(game, number):
            yield from pause(game)
        if number % 4 == 0:
            yield from player.land(game, number)
            yield from player.lock(game, number)
        elif player.is_falling(game, number):
            yield from game.hard_drop()
        if game.chooser and number % 20 == 19:
            game.chooser = None
            yield from game.watchers.pop().leave()
            if not game.piece and not game.over:
                game.end_wait()
        if not game.piece and not game.over:
            yield from wait_for_piece(game, random)
    require_every_shape(game)


def pause(game: ExtendedReferee) -> Steps[None]:
    rule = "protocol: a pause stops the game's clock, and moves are ignored"
    yield from game.player.say("PAUSE")
    game.pause, before = "player", game.world.now
    yield from game.world.wait(3.4 * game.period)
    yield from game.player.send("LEFT\nDOWN\nDROP\n")
    game.compare(rule)
    game.pause = ""
    game.paused_for += game.world.now - before
    yield from game.player.say("RESUME")
    game.compare(rule)


def wait_for_piece(game: ExtendedReferee, random: Random) -> Steps[None]:
    yield from game.world.wait(game.period / 2)
    yield from game.player.say("DROP")
    game.compare(WAITS)
    if random.random() < 0.5:
        yield from game.choose("TWO", 2)
    else:
        yield from game.player.changes(game.period / 2 + game.slack)
        game.end_wait()


def lost_game(world: World, grid: Grid, side: str) -> Steps[None]:
    game = yield from start(world, grid)
    yield from player.lose(game, [*WORDS, "CCW"], side)
    yield from game.player.send("LEFT\nDROP\nPAUSE\n")
    yield from world.wait(5 * game.period)
    game.compare("quiz 11: nothing moves after the end of the game")
    require(not game.player.closed, "protocol: game over closes no extended connection")
    yield from game.player.say("RESTART")
    yield from ExtendedReferee(world, grid, game.player, game.watchers[0]).begin()
