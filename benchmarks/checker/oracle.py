"""Decides from an engine's bytes, without the checker, whether it breaks a rule."""

import signal
from collections.abc import Callable
from types import CodeType

from benchmarks.checker import extended_games, quiz_games
from benchmarks.checker.exchanges import EXCHANGES
from benchmarks.checker.world import Broken, Steps, T, World

NO_START = "no first piece"
ALLOWED = "unchanged or allowed"
SIDES = ["LEFT", "RIGHT"] * 2 + ["DOWN"] * 6  # one for each lost game
CPU_SECONDS = 20  # for one game, of which an engine that never sleeps needs a few


def judge(engine: str, source: str) -> str:
    """NO_START, ALLOWED, or the first rule that it was seen to break."""
    code = compile(source, engine, "exec")
    greetings = ["", "HELLO 1 role=player\n"] if engine == "extended" else [""]
    if not any(starts(code, greeting, seed) for greeting in greetings for seed in range(3)):
        return NO_START
    if engine == "extended":
        return broken_rule(lambda: play_extended(code)) or ALLOWED
    rule = broken_rule(lambda: play_quiz(code, chooser_first=False))
    # The quiz does not say which client gets which role.
    return rule if rule and broken_rule(lambda: play_quiz(code, chooser_first=True)) else ALLOWED


def starts(code: CodeType, greeting: str, seed: int) -> bool:
    def first_piece(world: World) -> Steps[None]:
        peer = yield from world.connect()
        yield from peer.send(greeting)
        yield from world.wait(10, lambda: peer.board)
        if not peer.board:
            raise Broken(NO_START)

    return not broken_rule(lambda: play(code, first_piece, seed=seed))


def play_quiz(code: CodeType, chooser_first: bool) -> None:
    grid = play(code, quiz_games.measure, chooser_first)
    play(code, quiz_games.wrong_words, grid)
    for seed, side in enumerate(SIDES):
        play(code, quiz_games.lost_game, grid, side, False, seed=seed)
    play(code, quiz_games.long_game, grid, quiz_games.LONG_GAME)


def play_extended(code: CodeType) -> None:
    grid = play(code, quiz_games.measure, False)
    play(code, quiz_games.wrong_words, grid)
    play(code, quiz_games.lost_game, grid, "LEFT", True)
    play(code, quiz_games.long_game, grid, 12)
    for seed, side in enumerate(SIDES):
        play(code, extended_games.lost_game, grid, side, seed=seed)
    for exchange in EXCHANGES:
        play(code, exchange)
    play(code, extended_games.long_game, grid)


def play(code: CodeType, game: Callable[..., Steps[T]], *arguments: object, seed: int = 0) -> T:
    world = World(seed)
    handler = signal.signal(signal.SIGVTALRM, give_up)
    signal.setitimer(signal.ITIMER_VIRTUAL, CPU_SECONDS)
    try:
        return world.run(code, game(world, *arguments))
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, handler)


def give_up(*_: object) -> None:
    raise Broken("quiz 3: the game goes on (it loops for ever)")


def broken_rule(games: Callable[[], object]) -> str:
    try:
        games()
    except Broken as broken:
        return str(broken)
    return ""
