"""The TCP server: sockets, timers, the password and limits."""
