"""Checks every team's programs, and plays each client on each engine."""
