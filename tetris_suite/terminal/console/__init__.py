"""The console is a seat at a game, in a terminal. `tetris ui` runs it.

Start reading at `console`, the main loop. A key travels down the first list, and the game that the
engine sends back travels down the second.

    terminal        Sets the terminal up, and waits for it
    keyboard        Turns bytes into keys, with `escape_splitter`
    console         Decides what a key does, with `pausing` and `room_switcher`
    prepared_moves  Shows a move at once, having drawn it while waiting
    move_sender     Sends moves, and repeats held keys; `hold_detector` tells those from taps
    hint_asker      Asks the bot for a hint, without waiting for it

    controls        Makes one person's scene, with `screens` and `invitations`
    layout          Places a scene on a `canvas`; `match_layout` does so for several boards
    well, panels, notices, pages, pictures
                    Draw the parts, out of `tiles`, in a `style` from one of the `themes`
    running_clock   Writes the tenths of a second between two scenes
    painter         Writes the difference between two canvases

`session` takes the seats and starts all that. `preferences`, `bindings`, `themes` and
`capabilities` import no prompt_toolkit, so that a launcher can read them without delay. The menu
and the replay viewer draw with this package too.

This package may import `bots`, `screens`, `client`, `launcher`, `core.rules`, `core.protocol` and
`base`.
"""
