"""The launcher starts other processes, and makes sure that they end.

Start reading at `specs`, which says what to start, and at `supervisor`, which starts it. Then:

    commands    whole command lines, for our programs and for other teams'
    child       one running process, and `reports` for what it tells its parent
    output      keeps what a child writes, through a `stderr_terminal` if the child is on screen
    crashes     shows that output, with the part that `tracebacks` finds, and saves it in a file
    watchdog    ends the children if the launcher itself is killed
    foreground  lends the terminal to one child
    engines     starts an engine or a gateway on a port
    readiness   tells when another team's program has listened or connected
    local_game  runs all the parts of `tetris play`, as `lineup` seats them, perhaps in `panes`
    share_file  tells the gateway and the consoles where a tunnel leads
    jobs        runs many commands, a few at a time

This package may import `core` and `base`. Every `tetris play` waits for it to load, so a slow
module is imported only inside the function that needs it.
"""
