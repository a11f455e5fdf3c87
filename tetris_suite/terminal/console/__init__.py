"""The consoles: style, layout, keys and terminal handling."""
