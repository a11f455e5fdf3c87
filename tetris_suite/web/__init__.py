"""The gateway, through which browsers play, and the page that it serves to them.

A browser cannot open a TCP connection, so the page talks to the gateway over a WebSocket, and the
gateway joins the engine on its behalf. To the engine, the gateway is only some TCP clients.

    page/*.js  <-- JSON on /ws -->  gateway  <-- either protocol, over TCP -->  engine
    a program  <-- bytes, on /engine -->  gateway  <-- the same bytes -->  engine

Start with `gateway`, which gives each page the lobby (`directory`), the wall (`wall`, `admin`,
`visits`) or a seat (`seat`). `messages` and `messages.d.ts` define what the two ends say. `server`
is the HTTP side, and `engine` the TCP side. `hosts`, `limits`, `http_connections` and `passwords`
keep strangers from taking more than their share. The page starts at `page/main.js`.

`program_socket` and `program_relay` serve `/engine`. `tunnel` keeps a public link open, with one of
the `tunnel_services`, and `returning` recognises its `known_people` when that link changes.

`hints` gets the bot's advice for those who practise. `records` gives the scores and the replays.
`bot_rooms` seats bots for players, within `bot_limits`; `bot_offer` says which, and `bot_process`
runs one.

This package may import `replays`, `bots`, `screens`, `client`, `launcher`, `core.protocol`,
`core.rules` and `base`.
"""
