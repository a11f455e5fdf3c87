"""Each module here holds one command of `tetris`, under the name `command`.

`cli.main` lists the commands with their one-line help, and imports only the one that runs.
"""
