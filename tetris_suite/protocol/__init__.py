"""Messages, their bytes in both layers, and dialects: pure."""
