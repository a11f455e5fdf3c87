"""The home screen and the lobby. They hold no game, but run commands that a user could type."""
