"""This package has the home screen that `tetris` opens, and the lobby of `tetris join`.

The menu holds no game. Each way into one is a command that a user could type, which the menu
shows, runs, and waits for. So nothing can be done here that cannot be done from a shell.

Start with `screen`, which says what a screen is and what keys do on it, and then read `home` for
some small ones. `drawing` lays a screen out, and only `app` touches the terminal, so every screen
can be tested without one.

The package may import the rest of `terminal`, and `screens`, `client`, `launcher`, `records`,
`core` and `base`. The home screen has to appear quickly, so it imports the others as they open.
"""
