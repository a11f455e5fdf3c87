"""What quiz-protocol clients do to an engine, and what they must see."""

from random import Random

from benchmarks.checker import player
from benchmarks.checker.referee import DEALS, FALLS, MOVES, PICTURES, Grid, Referee
from benchmarks.checker.world import Peer, Steps, World, require

WORDS = ["LEFT", "RIGHT", "DOWN", "ROTATE"]
PICKS = ["ONE", "TWO", "THREE"]
LONG_GAME = 80  # pieces: an honest dealer leaves out a shape once in 30,000 such games


def join(world: World, chooser_first: bool) -> Steps[Peer]:
    if chooser_first:
        yield from world.connect()
    return (yield from world.connect())


def measure(world: World, chooser_first: bool) -> Steps[Grid]:
    peer = yield from join(world, chooser_first)
    yield from world.wait(10, lambda: peer.board)
    require(peer.board, DEALS)
    times = []
    for _ in range(2):
        require((yield from peer.changes(10)) and peer.board, FALLS)
        times.append(world.now)
    require(times[1] - times[0] > 0.01, FALLS)
    for word in ("RIGHT", "DOWN"):
        before = dict(peer.board)
        for _ in range(30):
            yield from peer.say(word)
        require(peer.board and peer.board != before, MOVES)
    floor = min(y for _, y in peer.board)
    require(floor <= 2, MOVES)
    return Grid(chooser_first, max(peer.board)[0], floor, times[1] - times[0])


def start(world: World, grid: Grid) -> Steps[Referee]:
    game = Referee(world, grid, (yield from join(world, grid.chooser_first)))
    yield from game.begin()
    return game


def long_game(world: World, grid: Grid, pieces: int) -> Steps[None]:
    game, random = (yield from start(world, grid)), Random(world.seed)
    chooser = world.peers[0]
    while (number := len(game.dealt)) < pieces and not game.over:
        if number == 3:
            chooser = chooser if grid.chooser_first else (yield from world.connect())
            game.watchers.append(chooser)
        if number == 4:
            spectator = yield from world.connect()
            if spectator.received and not spectator.closed:  # An engine need not take a third.
                game.watchers.append(spectator)
        if number == 9:
            game.watchers = [chooser]
            yield from spectator.leave()
        if number >= 3 and random.random() < 0.5:
            yield from chooser.say(random.choice(PICKS))
            game.compare("quiz 15, 21: a pick does not change the grid")
        yield from player.steer_well(game, "ROTATE")
        yield from player.land(game, number)
        yield from player.lock(game, number)
    require_every_shape(game)


def require_every_shape(game: Referee) -> None:
    if len(game.dealt) >= LONG_GAME:
        require(set(game.dealt) == set(PICTURES), "quiz 2: all seven shapes are dealt")


def lost_game(world: World, grid: Grid, side: str, must_close: bool) -> Steps[None]:
    game = yield from start(world, grid)
    yield from player.lose(game, WORDS, side)
    yield from world.wait(5 * game.period)
    yield from game.player.say("LEFT")
    game.compare("quiz 11: nothing moves after the end of the game")
    if must_close:
        require(game.player.closed, "protocol: a quiz-protocol player is closed at game over")


def wrong_words(world: World, grid: Grid) -> Steps[None]:
    """An engine may disconnect whoever sends these, but may not obey them."""
    game = yield from start(world, grid)
    others = [(yield from world.connect()), (yield from world.connect())]
    game.compare(FALLS)
    for peer in others:
        for word in WORDS:
            yield from peer.say(word)
            game.compare("quiz 19, 20: only the player moves the piece")
    yield from game.tick()
    for word in [*PICKS, "JUMP"]:
        yield from game.player.say(word)
        game.compare("quiz 20: only the four moves move the piece")
