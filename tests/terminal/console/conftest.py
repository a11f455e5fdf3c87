import pytest

from tests.support.processes import STILL


@pytest.fixture
def game(start_engine, on_terminal):
    def start(*engine_options, options=("--ascii",), **keywords):
        engine = start_engine(*STILL, "--pieces", "T", *engine_options)
        console = on_terminal("ui", "--port", engine.port, *options, **keywords)
        console.wait_for("(Score|small|Waiting).* quit")
        return engine, console

    return start
