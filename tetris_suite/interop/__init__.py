"""Private. Tools for working with other teams' engines and clients."""
