"""The server is the one process that runs games, and every client connects to it.

`room` has all the rules of seats, pauses and matches, and does no I/O. `engine` gives it sockets
and a clock, and guards it with passwords and limits. Read `room` first.

The server may import `records`, `core` and `base`. It shares nothing with its clients but the wire.
"""
