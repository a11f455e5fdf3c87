import psutil

from tests.support.processes import STILL, eventually
from tests.support.wire import Wire
from tetris_suite.core.protocol import messages as m
from tetris_suite.web.wall import _leaderboard


def test_the_wall_costs_one_connection_a_room_and_keeps_none_alive(
    start_engine, start_gateway, visit
):
    engine = start_engine(*STILL, "--room-timeout", 0.1, "--countdown", 0, "--height", 4)
    gateway = start_gateway(engine.port)
    test_wires = 3

    def connections():
        own = psutil.Process().net_connections()
        to_engine = sum(each.raddr[1:] == (engine.port,) for each in own)
        return to_engine - test_wires

    def rooms_on(wall):
        sent = (pair for message in wall.messages for pair in message.get("rooms", ()))
        return {name: room for name, room in dict(sent).items() if room}

    ann = Wire.hello(engine.port, "role=player name=ann room=red")
    ann.send("DROP\n" * 4)
    ann.until(b"RANK")
    match = [Wire.hello(engine.port, f"role=player room=blue boards=2 name={n}") for n in "xy"]
    walls = [visit(gateway, type="wall") for _ in range(4)]
    for wall in walls:
        wall.until(lambda frame, wall=wall: len(rooms_on(wall)) == 2 and frame["tables"])
    assert [board["name"] for board in rooms_on(wall)["blue"]["boards"]] == ["x", "y"]
    assert rooms_on(wall)["red"]["notice"] == "GAME OVER"
    assert wall.frame["tables"][0]["rows"][0]["label"] == "ann"
    assert connections() == 3  # One lists the rooms.
    ann.send("BYE\n")
    ann.close()
    test_wires = 2
    wall.until(lambda _: "red" not in rooms_on(wall))
    eventually(lambda: b"name=red" not in match[0].sync("ROOMS"), "the room to be removed")
    for wall in walls:
        wall.close()
    eventually(lambda: connections() == 0, "the last connection to close")


def test_the_leaderboard_ranks_no_race_that_was_not_finished():
    def game(name, reason):
        return m.Score("", 70, 9, 1, 30, 12_340, reason, "1", name)

    games = [game("ann", "finished"), game("bob", "top-out")]
    dig = m.Table("dig", "classic", "dig", "none")
    marathon = m.Table("marathon", "classic", "marathon", "none")
    tables = _leaderboard([dig, *games, marathon, games[1]])
    assert [[(row["label"], row["figure"]) for row in table["rows"]] for table in tables] == [
        [("ann", "0:12.34")],
        [("bob", "70")],
    ]
