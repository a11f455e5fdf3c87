"""The conformance checker, which tells another team whether its program keeps to the protocol.

Start with `case`, which says what a case is and how it gets its verdict. `engine` and `client` hold
the cases of `tetris check engine` and `tetris check client`. Both keep their bytes in a
`logged_socket`, show a failure with `evidence`, and end in a `report`, which `report_text` prints.

The checker never imports our own game or server: a mistake in those would then be a mistake in
the checker too. It uses `client` only to see that our console can play on an engine.
"""
