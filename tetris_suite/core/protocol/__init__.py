"""Messages, their bytes in both protocols, and dialects: pure."""
