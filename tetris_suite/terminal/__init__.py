"""The console, the menu and the replay viewer."""
