"""The conformance checker: `tetris check engine` and `tetris check client`."""
