"""Ends the launcher's children if the launcher is killed before it can."""

import os

SAVING_TIME = 60
"""Seconds for which a child that saves its work is waited for, once it has been told to stop."""

# The pipe closes when the launcher dies, however it dies. This is sh, as a second Python would
# cost ten megabytes just to wait. It reads nothing but what `register` writes.
_SCRIPT = f"""
exec >/dev/null 2>&1
while read -r group saves; do
    if [ "$saves" = 1 ]; then saving="$saving -$group"; else others="$others -$group"; fi
done
send() {{
    found=1
    for group in $2; do kill -s "$1" -- "$group" && found=0; done
    return $found
}}
kill_after() {{
    tenths=$1
    while [ "$tenths" -gt 0 ]; do send 0 "$2" || return; sleep 0.1; tenths=$((tenths - 1)); done
    send KILL "$2"
}}
send TERM "$saving $others"
send CONT "$saving $others"
kill_after 15 "$others"
kill_after {10 * SAVING_TIME} "$saving"
"""
COMMAND = ["/bin/sh", "-c", _SCRIPT, "tetris-watchdog"]


def register(pipe: int, group: int, saves: bool = False) -> None:
    """Have the watchdog end this process group. One that `saves` gets SAVING_TIME to do so."""
    os.write(pipe, b"%d %d\n" % (group, saves))
