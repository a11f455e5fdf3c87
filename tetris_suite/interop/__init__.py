"""Tools for working with other teams' programs.

`check` tests one engine or one client, `proxy` translates between two dialects, and `matrix` uses
both on a whole class's programs. They know a program only by its bytes and its screen, so this
package may import `client`, `launcher`, `core.protocol`, `core.rules` and `base`, but no game.
"""
