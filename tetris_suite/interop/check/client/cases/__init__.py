"""The cases for a client, in the order in which they run."""

from tetris_suite.interop.check.client.cases import diffs, ending, extended, keys
from tetris_suite.interop.check.client.causes import minding_crashes

CASES = [
    minding_crashes(case) for case in (*keys.CASES, *diffs.CASES, *ending.CASES, *extended.CASES)
]
