"""What every package may use: errors, paths, sockets, logging, text and setting types."""
