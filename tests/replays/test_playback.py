from tetris_suite.client import Result
from tetris_suite.core.game import replay_format
from tetris_suite.replays.playback import Playback


def test_playback_ends_with_the_result_and_forgets_it_on_seeking_back():
    keys = "1000 LEFT\n1000 DROP\n2000 RIGHT\n2000 DROP\n3000 QUIT\n"
    text = f"tetris-replay 3\npieces=O\nwidth=4\nseed=1\n0 START\n{keys}"
    playback = Playback(replay_format.parse(text))
    playback.play_to(playback.length)
    assert playback.view.result == Result((0, 1, 0, 0), keys=4, faults=0)
    playback.seek(2500)
    assert playback.view.result is None
    playback.seek(playback.length)
    assert playback.view.result == Result((0, 1, 0, 0), keys=4, faults=0)
