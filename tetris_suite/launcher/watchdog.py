"""Ends the launcher's children if the launcher is killed before it can."""

import os

# The pipe closes when the launcher dies, however it dies. This is sh, as a second Python would
# cost ten megabytes just to wait. It reads nothing but numbers, from us.
_SCRIPT = """
exec >/dev/null 2>&1
while read -r group; do groups="$groups -$group"; done
send() {
    found=1
    for group in $groups; do kill -s "$1" -- "$group" && found=0; done
    return $found
}
send TERM
send CONT
for try in 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15; do send 0 || exit; sleep 0.1; done
send KILL
"""
COMMAND = ["/bin/sh", "-c", _SCRIPT, "tetris-watchdog"]


def register(pipe: int, group: int) -> None:
    os.write(pipe, b"%d\n" % group)
