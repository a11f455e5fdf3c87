"""The protocol, the rules and the game, without I/O."""
