import pytest

from tetris_suite.launcher.tracebacks import GAP, error_line, excerpt, has_traceback

FRAMES = "".join(f'  File "bot.py", line {n}, in step{n}\n    step{n + 1}()\n' for n in range(40))
PYTHON = f"Traceback (most recent call last):\n{FRAMES}KeyError: 'J'\n"
CHAINED = (
    PYTHON
    + "a line of its message\n" * 30
    + "During handling of the above exception, another exception occurred:\n"
    + PYTHON
    + "The above exception was the direct cause of the following exception:\n"
    + PYTHON.replace("KeyError: 'J'", "bot.Stuck: no move")
)
GROUP = f"""\
  + Exception Group Traceback (most recent call last):
  |   File "engine.py", line 9, in <module>
  | ExceptionGroup: unhandled errors in a TaskGroup (1 sub-exception)
  +-+---------------- 1 ----------------
{"".join(f"    | {line}" for line in PYTHON.splitlines(keepends=True))}\
    +------------------------------------
"""
SYNTAX = """\
  File "bot.py", line 3
    if x
        ^
SyntaxError: expected ':'
"""
NODE_FRAMES = "    at step (/team/engine.js:3:9)\n" * 10
NODE = f"""\
/team/engine.js:3
  throw new Error("no move", {{ cause }});
  ^
Error: no move
{NODE_FRAMES}    ... 5 lines matching cause stack trace ...
    at node:internal/main/run_main_module:23:47 {{
  [cause]: TypeError: board is not iterable
{NODE_FRAMES}}}
Node.js v18.19.0
"""
JAVA_FRAMES = "\tat Engine.step(Engine.java:14)\n" * 30
JAVA = f"""\
Exception in thread "main" java.lang.IllegalStateException: no move
{JAVA_FRAMES}Caused by: java.lang.ArrayIndexOutOfBoundsException: Index 20
{JAVA_FRAMES}\t... 3 more
"""
PERL = "no move at engine.pl line 7.\n" + "\tmain::step(3) called at engine.pl line 9\n" * 30
LOG = "".join(f"tick {n}\n" for n in range(1000))


@pytest.mark.parametrize(
    ("traceback", "error"),
    [
        (PYTHON, "KeyError: 'J'"),
        (f"Exception in thread Thread-1:\n{PYTHON}", "KeyError: 'J'"),
        (CHAINED, "bot.Stuck: no move"),
        (GROUP, "KeyError: 'J'"),
        (SYNTAX, "SyntaxError: expected ':'"),
        (NODE, "[cause]: TypeError: board is not iterable"),
        (JAVA, "Caused by: java.lang.ArrayIndexOutOfBoundsException: Index 20"),
        (PERL, "no move at engine.pl line 7."),
    ],
    ids=["python", "thread", "chained", "group", "syntax", "node", "java", "perl"],
)
def test_a_traceback_is_shown_whole_from_the_middle_of_a_log(traceback, error):
    text = LOG + traceback + LOG
    shown = excerpt(text)
    assert traceback.expandtabs(4) in "\n".join(shown)
    assert shown[-1] == "tick 999"
    assert len(shown) < traceback.count("\n") + 50
    assert error_line(text) == error
    assert has_traceback(text)


@pytest.mark.parametrize("traceback", [PYTHON, NODE, JAVA], ids=["python", "node", "java"])
def test_only_the_last_of_many_tracebacks_is_shown(traceback):
    assert len(excerpt(traceback * 50)) <= traceback.count("\n") + 2


def test_a_traceback_may_begin_in_the_middle_of_a_line():
    assert excerpt(f"{LOG}tic{PYTHON}") == f"tic{PYTHON}".splitlines()


def test_a_runaway_recursion_loses_its_middle():
    shown = excerpt(PYTHON.replace(FRAMES, FRAMES * 25))
    assert shown[0] == "Traceback (most recent call last):"
    assert (shown[200], shown[-1], len(shown)) == (GAP, "KeyError: 'J'", 403)


def test_without_a_traceback_the_last_lines_are_shown():
    assert excerpt(LOG) == LOG.splitlines()[-12:]
    assert error_line(LOG) == "tick 999"
    assert not has_traceback(f"{LOG}Use of uninitialized value $x at engine.pl line 7.\n")
