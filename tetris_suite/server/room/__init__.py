"""A room seats clients at one or more boards, runs their games, and tells them what happens.

Start with `room`, which shows how the parts fit together:

    room          takes clients' commands, and owns the next four
      seating       who sits where, and whose seat is kept for them
      pauses        what is pausing the game
      playfield     one board's game and its clock, with a `game_record` for its journal
      audience      who is sent what, through one `broadcast` for each board
    tied_seat     a seat that one program has for a whole game in the arena
    saved         what a room saves, to be restored after a restart
    contest       what a room asks of the next two
    solo          the contest of a room with one board: one game after another
    versus        the contest of a room with several boards: one match after another
      match         the rounds of one match
      match_clock   how long a match waits for its players

Nothing here does any I/O. The time is passed in, in whole microseconds, and bytes go out through
each member's `Peer`. This package may import only `core` and `base`.
"""
