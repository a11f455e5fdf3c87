"""The cases for a client, in the order in which they run."""

from tetris_suite.interop.check.client.cases import diffs, ending, extended, keys

CASES = [case for module in (keys, diffs, ending, extended) for case in module.CASES]
