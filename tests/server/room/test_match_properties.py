"""What holds for any match, however it is played."""

from collections import Counter
from random import Random
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.games import seeds
from tests.support.matches import DOUBLE, Picture, match_server
from tetris_suite.core.game.replay_format import parse, round_header_lines
from tetris_suite.records.journals import RoundReplayJournal
from tetris_suite.replays.playback import Playback
from tetris_suite.replays.timeline import verify_round

pytestmark = pytest.mark.slow

matches = st.fixed_dictionaries(
    {
        "rules": st.sampled_from(["classic", "modern"]),
        "pieces": st.sampled_from(["O", "I", "OOI", "OTJ"]),
        "height": st.sampled_from([6, 12]),
        "gravity": st.sampled_from([0.05, 1, 3600]),
        "countdown": st.sampled_from([0, 0.3]),
        "garbage_delay": st.sampled_from([0, 0.5]),
        "mode": st.sampled_from(["marathon", "marathon", "ultra"]),
        "max_pps": st.sampled_from([1000, 8]),
    }
)
KINDS = [{"boards": 2}, {"boards": 3}, {"boards": 8}, {"duel": "live"}, {"duel": "turns"}]
KEYS = [DOUBLE] * 8 + [
    f"{w}\n" for w in ("LEFT", "RIGHT", "ROTATE", "DOWN", "HOLD", "DROP", "DROP")
]


def play(values, seed, recorder=None):
    """After each event, yields the server, its clients' pictures, and new attacks and results."""
    server, random = match_server(**values, first_to=3, seed=seed, recorder=recorder), Random(seed)
    boards = range(1, len(server.room.playfields) + 1)
    players = {board: Picture(server.hello("player", name=f"p{board}")) for board in boards}
    choosers = [server.hello("chooser", token=f"token{b}") for b in boards if "duel" in values]
    watchers, referee = [], server.hello("spectator")
    for _ in range(120):
        board, luck = random.choice(boards), random.random()
        client = players[board].client
        if luck < 0.2:
            server.wait(random.choice([0.01, 0.06, 0.5, 1]))
        elif luck < 0.23:
            watchers.append(Picture(server.hello("spectator", board=board)))
        elif luck < 0.25 and not client.closed:
            client.vanish()
            players[board] = Picture(server.hello("player", token=f"token{board}").say("RESUME\n"))
        elif luck < 0.3 and choosers:
            random.choice(choosers).say("TWO\n")
        elif luck > 0.995:
            client.say("BYE\n")
        else:
            client.say(random.choice(["PAUSE\n", "RESUME\n", "RESUME\n"] if luck < 0.35 else KEYS))
        pictures = [p for p in (*players.values(), *watchers) if not p.client.closed]
        yield server, pictures, referee.heard(("ATTACK", "ROUND"))


class RoundRecorder:
    """Keeps each round's replay as text, with the games that were really played."""

    is_behind = False

    def __init__(self):
        self.rounds = []

    def open_round(self, room, match_id, header, people, announcer):
        text, games = [], {}
        journal = RoundReplayJournal(round_header_lines(header), text.append, lambda *result: None)
        self.rounds.append((text, games))
        return SimpleNamespace(
            add_board=lambda board, game: journal.add_board(board, games.setdefault(board, game)),
            close=journal.close,
        )


def check_garbage_is_conserved(server, sent):
    for board, playfield in server.room.playfields.items():
        if game := playfield.game:
            queue = game.garbage
            assert sent[playfield.number, board] == queue.cancelled + queue.entered + queue.waiting
            assert queue.attack == queue.cancelled + sum(rows for _, rows in queue.sent)
            cells = sum(4 - row.count(".") for row in game.board.rows)
            assert game.ending or cells == 4 * (game.pieces - game.lines) + 3 * queue.entered


def check_replay_gives_the_same_cells(text, games):
    replay = parse("".join(text))
    played, mismatch = verify_round(replay)
    assert mismatch is None
    assert {b: g.board for b, g in played.items()} == {b: g.board for b, g in games.items()}
    playback = Playback(replay)
    playback.play_to(playback.length)
    shown = {b: r.locked for b, r in playback.view.rivals.items() if b in games}
    shown[playback.view.board_number] = playback.view.board
    assert shown == {board: game.board.visible_cells() for board, game in games.items()}


def check_each_client_sees_every_board_as_it_is(server, pictures):
    for _ in range(1000):
        if server.room.audience.rivals_due is not None:
            server.wait(0.001)
    truth = {}
    for board, playfield in server.room.playfields.items():
        truth[board] = {}, (), 0, 0, 0
        if game := playfield.game:
            piece = tuple(game.piece.cells) if game.piece else ()
            counts = game.score, game.garbage.waiting, game.garbage_rows
            truth[board] = game.board.visible_cells(), piece, *counts
    for view in (picture.view for picture in pictures):
        seen = {
            b: (r.locked, r.cells or (), r.score, r.incoming, r.garbage)
            for b, r in view.rivals.items()
        }
        counts = view.status.score, view.incoming, view.garbage
        seen[view.board_number] = view.board, view.cells, *counts
        assert seen == truth


def play_and_check(values, seed):
    """Returns how many garbage rows, clients and replays were checked."""
    recorder, sent, finished = RoundRecorder(), Counter(), 0
    for server, pictures, news in play(values, seed, recorder):  # noqa: B007
        for line in news:
            fields = dict(pair.split("=") for pair in line.split()[1:])
            if line.startswith("ROUND"):
                finished = int(fields["n"])
            else:
                sent[finished + 1, int(fields["to"])] += int(fields["rows"])
        check_garbage_is_conserved(server, sent)
    check_each_client_sees_every_board_as_it_is(server, pictures)
    server.room.close()
    replays = [(text, games) for text, games in recorder.rounds if text]
    for text, games in replays:
        check_replay_gives_the_same_cells(text, games)
    return sent.total(), len(pictures), len(replays)


@pytest.mark.parametrize("kind", KINDS, ids=str)
@settings(max_examples=settings().max_examples // 10)
@given(values=matches, seed=seeds)
def test_garbage_is_conserved_and_clients_and_replays_agree_with_the_engine(values, kind, seed):
    play_and_check(values | kind, seed)


def test_random_play_gives_those_checks_something_to_check():
    assert min(play_and_check({"boards": 2}, seed=1)) > 1
