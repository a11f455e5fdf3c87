"""The engine is the TCP server around the rooms. It runs on one asyncio event loop.

Start with `server`, and then follow a client inwards:

    acceptor         accepts its socket
    connection       reads and writes its bytes, within its rate
    session          acts on its messages, with the help of
      password         which checks a password, and slows down guessing
      identity         which works out who the client is
      score_requests   which answers SCORES and REPLAY
      playing_on       which rebuilds a game for a HELLO that names a replay
      moderation       which answers the admin's requests
    arena_sessions   take the session's place in an engine that plays one game for the arena
    lobby            finds or makes its room
    restoring        or brings it back from before a restart, out of `room_files`
    live_room        runs that room against the real clock

`limits` and `addresses` say how much one client or one address may take. `hosting` remembers the
people whom the engine has met, and `hosting_file` keeps that across a restart.

This package may import `server.room`, `records`, `core` and `base`.
"""
