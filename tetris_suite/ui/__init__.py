"""The consoles: look, layout, keys and care of the terminal."""
