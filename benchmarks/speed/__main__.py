"""`make bench`: measures the suite's speed beside other terminal Tetrises, in one run.

Name some of the parts to run only those: make bench ARGS="keys rooms".
"""

import compileall
import os
import platform
import sys
import tempfile

import tetris_suite
from benchmarks.speed import (
    bot_match,
    consoles,
    continuing,
    crowds,
    links,
    replays,
    screen_player,
    soak,
    versus,
    web,
)

PARTS = {
    "keys": consoles.key_to_screen,
    "drops": consoles.drop_to_screen,
    "distance": screen_player.distance,
    "launch": consoles.launch,
    "idle": consoles.idle,
    "spectators": crowds.spectators,
    "rooms": crowds.rooms,
    "versus": versus.versus,
    "match": bot_match.bot_match,
    "web": web.web,
    "web-bots": web.beside_bots,
    "link": links.link,
    "soak": soak.soak,
    "replay": replays.an_hour,
    "continue": continuing.continuing,
}


def main():
    if unknown := set(sys.argv[1:]) - PARTS.keys():
        sys.exit(f"{min(unknown)} is not one of {', '.join(PARTS)}")
    print(
        f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores, "
        f"Python {platform.python_version()}, load {os.getloadavg()[0]:.2f}"
    )
    # Where Python may not save bytecode, an edited module would be compiled at every launch.
    compileall.compile_dir(tetris_suite.__path__[0], quiet=1)
    missed = 0
    with tempfile.TemporaryDirectory() as home:
        # Nothing of the user's is read or written. HOME stays, as pyenv and pip need it.
        os.environ.update(TETRIS_NO_RECORD="1", TETRIS_PASSWORD="", BENCH_HOME=home)
        for name in sys.argv[1:] or PARTS:
            print(f"\n{name}", flush=True)
            for text, holds in PARTS[name]():
                verdict = {None: "", True: "holds", False: "MISSED"}[holds]
                print(f"  {verdict:<8}{text}", flush=True)
                missed += holds is False
    sys.exit(1 if missed else 0)


main()
