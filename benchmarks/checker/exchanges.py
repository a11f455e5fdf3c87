"""The extended protocol's rules for joining, seats, pauses and errors: one exchange for each."""

from urllib.parse import unquote

from benchmarks.checker.extended_games import hello, join
from benchmarks.checker.extended_referee import expect, listed, require_grammar
from benchmarks.checker.world import Peer, Steps, World, require


def refused(peer: Peer, code: str, closes: bool = True) -> None:
    codes = [line.split()[1:2] for line in peer.take("ERROR")]
    require(codes == [[code]] and peer.closed == closes, f"protocol: ERROR {code}, as in Errors")


def moves(peer: Peer, text: str) -> Steps[bool]:
    before = dict(peer.board)
    yield from peer.send(text)
    return peer.board != before


def token(peer: Peer) -> str:
    return peer.latest["WELCOME"]["token"]


def before_a_game(world: World) -> Steps[None]:
    rule = "protocol: before a game, the state is `waiting` with no piece, and PAUSE does nothing"
    chooser = yield from join(world, "chooser")
    if chooser.board:  # An engine may seat it as a player, and start, before its HELLO comes.
        return
    yield from chooser.send("PAUSE\nONE\n")
    yield from world.wait(1)
    require(not chooser.board and not chooser.closed, rule)
    expect(chooser, "PIECE", rule, n=0, cells="")
    expect(chooser, "NEXT", rule)
    expect(chooser, "STATUS", rule, phase="waiting", score=0, rows=0, level=1, pieces=0)
    require_grammar(chooser)
    require(set(listed(chooser, "NEXT", "shapes")) <= set("OSZLJIT"), rule)
    yield from join(world, "player")
    expect(chooser, "STATUS", rule, phase="playing")


def seats(world: World) -> Steps[None]:
    rule = "protocol: SEATS names the player and the chooser, and counts the spectators"
    spectator = yield from join(world, "spectator")
    expect(spectator, "SEATS", rule, player="", chooser="", spectators=1)
    yield from join(world, "player", "name=x name=Zo%C3%AB%20B future=a=b")
    name = spectator.latest["SEATS"].get("player", "")
    require(unquote(name) == "Zoë B", rule)
    chooser = yield from join(world, "chooser", "name= room=main")
    other = yield from join(world, "spectator")
    expect(spectator, "SEATS", rule, chooser="guest", spectators=2)
    yield from chooser.leave()
    yield from other.say("BYE")
    require(other.closed, "protocol: BYE closes the connection")
    expect(spectator, "SEATS", rule, player=name, chooser="", spectators=1)
    expect(spectator, "STATUS", "protocol: only the player's BYE ends the game", phase="playing")
    require_grammar(spectator)


def lines(world: World) -> Steps[None]:
    player = yield from join(world, "player")
    for text in ("LEFT\r\n", "right\n", "LEFT future=1\n", "RIGHT n=1\n", "LEFT n=\n"):
        rule = "protocol: a move counts with CRLF, in lower case, with unknown fields or its own n"
        require((yield from moves(player, text)), rule)
    for text in ("RIGHT n=2\n", "RIGHT n=x\n", "JUMP\n", "HOLD\n", "HELLO 1 role=chooser\n", "\n"):
        rule = "protocol: unknown verbs, HOLD, a second HELLO and another piece's moves are ignored"
        require(not (yield from moves(player, text)) and not player.take("ERROR"), rule)
    for text in ("", " a b", " " + "x" * 1019):
        yield from player.send("PI")
        yield from player.say(f"NG{text}\r")
        require(player.take("PONG") == [f"PONG{text}"], "protocol: PING x is answered by PONG x")
    yield from player.say("x" * 1025)
    refused(player, "too-long")


def refusals(world: World) -> Steps[None]:
    for line in ("HELLO", "HELLO role=player", "HELLO 0 role=player", "HELLO 1", "HELLO 1 role=x"):
        peer = yield from world.connect()
        yield from peer.say(line)
        refused(peer, "bad-hello")
    refused((yield from hello(world, "role=player room=other")), "full")
    for line in (
        "hello 1 role=spectator",
        "HELLO 12 role=spectator",
        "hello there HELLO 1 role=spectator",
    ):
        peer = yield from world.connect()
        yield from peer.say(line)
        require(
            peer.take("WELCOME"), "protocol: HELLO counts in lower case, late, or of version 12"
        )
    wrong = {
        "player": "ONE TWO THREE",
        "chooser": "LEFT RIGHT DOWN ROTATE CCW DROP HOLD RESTART",
        "spectator": "LEFT DROP ONE PAUSE RESUME RESTART",
    }
    for role, verbs in wrong.items():
        peer = yield from join(world, role)
        for verb in verbs.split():
            require(not (yield from moves(peer, f"{verb}\n")), "protocol: only the player moves")
            refused(peer, "wrong-seat", closes=False)
    for fields in ("role=player", "role=chooser", "role=player token=wrong"):
        refused((yield from hello(world, fields)), "seat-taken")


def picks(world: World) -> Steps[None]:
    player, chooser = (yield from join(world, "player")), (yield from join(world, "chooser"))
    rule = "protocol: a pick counts only for the offer that it names, and also in a pause"
    yield from chooser.say("ONE offer=2")
    expect(chooser, "OFFER", rule, pick="")
    yield from player.say("PAUSE")
    yield from chooser.say("THREE offer=1")
    expect(chooser, "OFFER", rule, pick=3)


def pauses(world: World) -> Steps[None]:
    player, chooser = (yield from join(world, "player")), (yield from join(world, "chooser"))
    rule = "protocol: the player's RESUME lifts any pause, and the chooser's only its own"
    for peer, verb, reason in [
        (player, "RESUME", ""),
        (chooser, "PAUSE", "chooser"),
        (chooser, "RESUME", ""),
        (chooser, "PAUSE", "chooser"),
        (player, "PAUSE", "player"),
        (chooser, "RESUME", "player"),
        (player, "RESUME", ""),
        *[(chooser, "PAUSE", "chooser"), (player, "RESUME", "")] * 3,
    ]:
        yield from peer.say(verb)
        expect(player, "STATUS", rule, phase="paused" if reason else "playing", reason=reason)
    rule = "protocol: after three lifted pauses, only the chooser's PAUSE is ignored, for that game"
    for peer, verb, reason in [
        (chooser, "PAUSE", ""),
        (player, "PAUSE", "player"),
        (player, "RESTART", ""),
        (chooser, "PAUSE", "chooser"),
    ]:
        yield from peer.say(verb)
        expect(player, "STATUS", rule, reason=reason)
    yield from chooser.leave()
    expect(player, "STATUS", "protocol: the chooser's pause ends when it leaves", phase="playing")


def reconnecting(world: World) -> Steps[None]:
    rule = "protocol: a token takes its seat back, closes the old connection, and pauses a player"
    old, chooser = (yield from join(world, "player")), (yield from join(world, "chooser"))
    yield from old.send("DROP\n")
    yield from join(world, "chooser", f"token={token(chooser)}")
    require(chooser.closed, rule)
    expect(old, "STATUS", rule, phase="playing")
    new = yield from join(world, "player", f"token={token(old)}")
    require(old.closed and token(new) == token(old) and new.board == old.board, rule)
    expect(new, "STATUS", rule, phase="paused", reason="reconnected", pieces=1)
    yield from new.say("RESUME")
    expect(new, "STATUS", rule, phase="playing")
    yield from new.leave()
    last = yield from join(world, "player", f"token={token(old)}")
    expect(last, "STATUS", rule, phase="paused", reason="reconnected", pieces=1)
    yield from last.say("PAUSE")
    yield from last.leave()
    rule = "protocol: a new player gets a new token, and ends the last one's pause"
    stranger = yield from join(world, "player")
    require(token(stranger) != token(old), rule)
    expect(stranger, "STATUS", rule, phase="playing")
    refused((yield from hello(world, f"role=player token={token(old)}")), "seat-taken")


def leaving(world: World) -> Steps[None]:
    spectator, player = (yield from join(world, "spectator")), (yield from join(world, "player"))
    rule = "protocol: a lost player only pauses the game"
    yield from player.say("DROP")
    yield from player.leave()
    before = dict(spectator.board)
    yield from world.wait(1)
    require(spectator.board == before, rule)
    expect(spectator, "STATUS", rule, phase="paused", reason="no-player")
    player = yield from join(world, "player")
    expect(spectator, "STATUS", rule, phase="playing", pieces=1)
    rule = "protocol: the player's BYE ends the game, erases the piece and ends the token"
    yield from player.say("BYE")
    require(player.closed and len(spectator.board) == 4, rule)
    expect(spectator, "STATUS", rule, phase="over", reason="quit")
    expect(spectator, "PIECE", rule, cells="")
    yield from spectator.say("RESTART")
    refused(spectator, "wrong-seat", closes=False)
    bot = yield from join(world, "player", f"bot=easy token={token(player)}")
    require(token(bot) != token(player), rule)
    rule = "protocol: anyone may RESTART a bot's game, once it is over"
    yield from bot.say("RESTART")
    yield from spectator.say("RESTART")
    refused(spectator, "wrong-seat", closes=False)
    yield from bot.send("DROP\n" * 40)
    expect(spectator, "STATUS", "quiz 11: the game ends when the stack is at the top", phase="over")
    yield from spectator.say("RESTART")
    require(not spectator.take("ERROR"), rule)
    expect(spectator, "STATUS", rule, phase="playing")


def with_quiz_clients(world: World) -> Steps[None]:
    rule = "protocol: HELLO takes a seat only from a quiz-protocol client that has not used it"
    silent = yield from world.connect()
    yield from world.wait(5, lambda: silent.board)
    player = yield from join(world, "player")
    expect(player, "SEATS", rule, player="guest", chooser="classic")
    require(
        listed(player, "NEXT", "shapes"), "rules: a quiz-protocol chooser is active once it picks"
    )
    spectator = yield from join(world, "spectator")
    yield from silent.say("TWO")
    expect(spectator, "OFFER", "quiz 21: a quiz-protocol chooser's pick counts", pick=2)
    refused((yield from hello(world, "role=chooser")), "seat-taken")
    yield from silent.say("HELLO 1 role=spectator")
    expect(player, "SEATS", "protocol: HELLO gives up a quiz-protocol seat", chooser="")
    chooser = yield from join(world, "chooser")
    yield from player.say("DOWN")
    yield from player.leave()
    yield from chooser.say("PAUSE")
    quiz_player = yield from world.connect()
    yield from quiz_player.say("LEFT")
    rule = "protocol: a quiz-protocol player's move ends the chooser's pause"
    expect(chooser, "STATUS", rule, phase="playing")
    refused((yield from hello(world, f"role=player token={token(player)}")), "seat-taken")
    yield from world.wait(60, lambda: quiz_player.closed)
    require(not chooser.closed, "protocol: game over closes no extended connection")


EXCHANGES = [
    before_a_game,
    seats,
    lines,
    refusals,
    picks,
    pauses,
    reconnecting,
    leaving,
    with_quiz_clients,
]
