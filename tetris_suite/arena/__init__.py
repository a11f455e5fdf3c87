"""Series of games between programs, and their report."""
