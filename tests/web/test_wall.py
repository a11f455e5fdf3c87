import psutil

from tests.support.processes import STILL, eventually
from tests.support.wire import Wire
from tetris_suite.core.protocol import messages as m
from tetris_suite.web.wall_tables import LiveScore, leaderboard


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


def game(name, score=70, reason="top-out"):
    return m.Score("", score, 9, 1, 30, 12_340, reason, "1", name)


def table(mode):
    return m.Table(mode, "classic", mode, "none")


def lines_of(tables):
    return [[(row["rank"], row["label"], row["figure"]) for row in each["rows"]] for each in tables]


def test_equal_results_share_a_rank_and_an_unfinished_race_has_none():
    stored = [table("dig"), game("ann", reason="finished"), game("bob")]
    stored += [table("marathon"), game("bob"), game("cat"), game("dan", score=9)]
    live = [LiveScore(name, score=5) for name in ("eve", "", "fay")]
    assert lines_of(leaderboard(stored, live, hosts_room=None)) == [
        [(1, "bob", "70"), (1, "cat", "70"), (3, "dan", "9")],
        [(1, "eve", "5"), (1, "fay", "5")],
        [(1, "ann", "0:12.34")],
    ]


def test_the_hosts_own_game_has_the_first_table():
    stored = [table("marathon"), game("bob"), game("cat"), table("ultra"), game("ann")]
    stored.append(m.Standing(1, 0, 1, 0, 0, name="dan"))

    def first_title(**settings):
        hosts_room = m.RoomInfo("main", rules="classic", **settings)
        return leaderboard(stored, [], hosts_room)[0]["title"]

    assert first_title(mode="ultra") == "Today: ultra"
    assert first_title(mode="sprint") == "Today: marathon"
    assert first_title(mode="ultra", boards=4) == "Today: matches won and lost"
