import pytest

from benchmarks.checker.mutants import ENGINES
from benchmarks.checker.oracle import ALLOWED, NO_START, judge


def verdict(engine, changes):
    source = ENGINES[engine].read_text()
    for old, new in changes.items():
        assert old in source
        source = source.replace(old, new)
    return judge(engine, source)


@pytest.mark.slow
def test_other_readings_of_the_quiz_break_no_rule():
    readings = {
        "[(5, 20), (6, 20), (5, 19), (6, 19)]": "[(2, 20), (3, 20), (2, 19), (3, 19)]",
        "self.piece[0]": "self.piece[1]",
        '"@": [': '"%":  [',
        '"%": [': '"@":  [',
        "{records}\\n": "{records}\\r\\n",
        "cleared * (cleared * WIDTH)": "cleared * WIDTH",
        '("player", "chooser")': '("chooser", "player")',
        "any(y == HEIGHT for _, y in self.stack)": "False",
        'if word == "DOWN":': "if False:",
        "def tick(self) -> None:": "def tick(self):\n        self.until_tick = self.period",
    }
    assert verdict("quiz", readings) == ALLOWED


@pytest.mark.slow
def test_an_extended_engine_may_have_another_pivot_and_lock_on_its_next_fixed_tick():
    readings = {
        "(4, 19)], (5, 20))": "(4, 19)], (4, 20))",
        "min(self.fall_at, self.lock_at)": "self.fall_at",
        "self.fall_at += self.period": "self.fall_at += self.period; rests = self.landed",
        "def tick(self) -> None:": "def tick(self):\n        rests = False",
        "self.piece and self.landed and self.clock >= self.lock_at": "rests",
    }
    assert verdict("extended", readings) == ALLOWED


@pytest.mark.slow
@pytest.mark.parametrize(
    ("engine", "old", "new", "rule"),
    [
        ("quiz", "    main()", "    pass", NO_START),
        ("quiz", "(x0 + y - y0, y0 - x + x0)", "(x0 - y + y0, y0 + x - x0)", "quiz 4: a rotation"),
        ("quiz", "LINES_A_LEVEL = 10", "LINES_A_LEVEL = 11", "quiz 8:"),
        ("quiz", "y == HEIGHT", "y == 10", "quiz 11:"),
        ("quiz", "send(connection, diff({}, self.shown))", "pass", "quiz 19, 22:"),
        ("quiz", '"$": [', '"X": [', "quiz 22:"),
        ("extended", "self.score += points", "pass", "quiz 9, 10:"),
        ("extended", "level={game.level}", "level=0", "protocol: STATUS"),
    ],
)
def test_a_fault_is_named_by_its_rule(engine, old, new, rule):
    assert verdict(engine, {old: new}).startswith(rule)
