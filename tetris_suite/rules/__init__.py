"""Shapes, boards, turning, scoring and rule sets: pure, and shared with bots."""
