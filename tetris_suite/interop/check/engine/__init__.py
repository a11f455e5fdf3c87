"""Checks an engine from outside, by playing on it."""
