"""This package has everything that the suite shows in a terminal.

- `console` is the client in which a person plays, chooses or watches. Start there.
- `replay` shows a recorded game with the console's own drawing.
- `config` reads and changes config.toml.
- `menu` has the home screen and the lobby, which run commands that a user could type.

Each may import those that come before it in this list, and any of `screens`, `client`, `launcher`,
`core` and `base`. Only `replay` and the menu's lists read this machine's games, through
`core.game` and `records`. The console knows nothing but what an engine sends.
"""
