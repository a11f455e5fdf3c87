"""Tournaments between teams' bots: their games, standings and report."""
