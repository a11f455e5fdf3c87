"""The `tetris` command line. Each command parses its options, builds a spec, calls, and prints.

Start reading at `main`, and then at a short command, such as `commands/proxy`. Then:

    options        single options that several commands have, and the types of their values
    option_groups  options that reach a command as one argument, such as the game's settings
    play_options   the groups of `tetris play`, and the checks that its options agree
    output         lines, errors and warnings; `fitted_table` and `score_formats` for tables
    dialect_file   a user's dialect file; `roster_file` for a class's teams

This package may import any other, and none imports it. Only the command that runs is imported, and
it imports a slow module only when it needs that, as every launch waits for those imports.
"""
