"""The messages between an engine and its clients, and their bytes. docs/protocol.md is the spec.

The quiz protocol has words one way and diffs the other. The extended protocol adds lines of
`key=value` fields. Both are read into the same classes, so start with `messages`. An engine reads
with `client_decoder`, and a client with `engine_decoder`. `seat_channel` is apart: it is what the
arena says to its engine. This package is pure, and may import only `base`.
"""
