"""This package reads, changes and writes the user's config.toml.

Start with `settings_file`, which reads it and lays the command line's options over it.
`settings_writer` changes a value for the menu, and `template` writes a first file, in which every
setting is a comment. `base.toml_file` has what the suite's other TOML files share with this one.

The package may import `core`, `base`, and those modules of the console that list its settings.
Nearly every command imports `settings_file` as it starts, so that module must stay quick to import.
"""
