"""Seats, boards and who is sent what. No I/O: time is an argument."""
