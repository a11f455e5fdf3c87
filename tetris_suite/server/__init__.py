"""The engine and its rooms."""
