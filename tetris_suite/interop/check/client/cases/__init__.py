"""The cases for a client, in the order in which they run."""

from tetris_suite.interop.check.client.cases import diffs, ending, extended, keys

CASES = [*keys.CASES, *diffs.CASES, *ending.CASES, *extended.CASES]
