"""Checks a client from outside, by playing its engine."""
