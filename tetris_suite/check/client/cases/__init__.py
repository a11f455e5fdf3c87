"""The cases for a client, in the order in which they run."""

from tetris_suite.check.client.cases import diffs, ending, keys

CASES = [case for module in (keys, diffs, ending) for case in module.CASES]
