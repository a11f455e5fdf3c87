"""One board's game, its dealing and its replay format: pure, with time as an argument."""
