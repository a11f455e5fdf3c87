import pytest

from tests.support.processes import Server
from tests.support.scores import SHORT_GAME, play_to_the_end
from tetris_suite.base.paths import data_folder


@pytest.mark.slow
def test_host_fails_if_its_engine_lost_scores(tmp_path):
    data_folder().parent.mkdir(parents=True)
    data_folder().write_text("a file")
    host = Server(tmp_path / "log", "host", "--host", "127.0.0.1", "--web-port", 0, *SHORT_GAME)
    try:
        play_to_the_end(host.port)
    finally:
        host.stop()
    assert host.process.returncode == 1
    assert "scores that could not be saved: 1." in host.log
    assert "the engine exited with status 1" in host.log
    assert "tetris-report" not in host.log
