"""The watchdog ends the launcher's children if the launcher is killed before it can.

A process that gets SIGKILL runs no more code, but the system still closes its files. So the
watchdog is a second process, which reads a pipe from the launcher. Each line names a process group.
When the pipe closes, the launcher has died, and the watchdog ends every group that was named.

The watchdog is a shell script, as a second Python would cost ten megabytes just to wait.
"""

import os

GRACE = 1.5
"""A child that is told to stop has this many seconds before it is killed."""

SAVING_TIME = 60
"""A child that saves its work as it stops has this many seconds more."""

_SCRIPT = f"""
exec >/dev/null 2>&1

# A minus makes `kill` take the number for a group.
while read -r group saves; do
    if [ "$saves" = 1 ]; then
        saving="$saving -$group"
    else
        others="$others -$group"
    fi
done

# send SIGNAL GROUPS: succeeds if any group is still there. Signal 0 only asks that.
send() {{
    found=1
    for group in $2; do
        kill -s "$1" -- "$group" && found=0
    done
    return $found
}}

# kill_after TENTHS GROUPS: gives the groups this many tenths of a second to end.
kill_after() {{
    tenths=$1
    while [ "$tenths" -gt 0 ]; do
        send 0 "$2" || return
        sleep 0.1
        tenths=$((tenths - 1))
    done
    send KILL "$2"
}}

# A stopped process acts on TERM only once it is continued.
send TERM "$saving $others"
send CONT "$saving $others"
kill_after {round(10 * GRACE)} "$others"
kill_after {round(10 * SAVING_TIME)} "$saving"
"""
COMMAND = ["/bin/sh", "-c", _SCRIPT, "tetris-watchdog"]


def register(pipe: int, group: int, saves: bool = False) -> None:
    """Have the watchdog end this process group. One that `saves` gets SAVING_TIME to do so."""
    os.write(pipe, b"%d %d\n" % (group, saves))
