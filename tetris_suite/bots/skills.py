"""The bots' skills, in a module that costs nothing to import."""

EASY, NORMAL, HARD = SKILLS = ("easy", "normal", "hard")
