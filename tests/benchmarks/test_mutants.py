import ast

import pytest

from benchmarks.checker.mutants import ENGINES, mutants
from benchmarks.checker.sample import shuffled


@pytest.fixture
def small(tmp_path, monkeypatch):
    path = tmp_path / "small.py"
    path.write_text('def f(x: int = True) -> int:\n    """Kept."""\n    return -x < 2 or "ab"\n')
    monkeypatch.setitem(ENGINES, "small", path)
    return list(mutants("small"))


def test_each_mutant_has_one_change(small):
    assert [mutant.source.splitlines()[-1].strip() for mutant in small[1:]] == [
        "pass",
        "return -x < 2 and 'ab'",
        "return -x <= 2 or 'ab'",
        "return -x >= 2 or 'ab'",
        "return x < 2 or 'ab'",
        "return -x < 3 or 'ab'",
        "return -x < 1 or 'ab'",
        "return -x < 2 or 'Xb'",
    ]
    assert small[0].source.startswith("def f(x: int=False) -> int:")


def test_a_mutant_says_where_and_what_it_is(small):
    mutant = small[6]
    assert (mutant.name, mutant.line, mutant.column) == ("small.f.7", 3, 17)
    assert mutant.change == "`2` to `3`"


def test_the_seed_decides_the_order(small):
    assert shuffled(small, 1) == shuffled(reversed(small), 1) != shuffled(small, 2)


@pytest.mark.slow
@pytest.mark.parametrize("engine", ENGINES)
def test_no_mutant_listens_beyond_loopback(engine):
    lines = enumerate(ENGINES[engine].read_text().splitlines(), 1)
    [line] = [number for number, text in lines if "create_server" in text]
    nearby = [mutant for mutant in mutants(engine) if abs(mutant.line - line) <= 2]
    addresses = {
        ast.unparse(node.args[0])
        for mutant in nearby
        for node in ast.walk(ast.parse(mutant.source))
        if isinstance(node, ast.Call) and ast.unparse(node.func) == "socket.create_server"
    }
    assert addresses == {"('127.0.0.1', arguments.port)"}
