"""One module for each command of `tetris`, holding it as `command`."""
