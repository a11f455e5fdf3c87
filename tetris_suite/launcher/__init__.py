"""Private. Starting other processes, and ending them. Imports nothing else of the suite."""
