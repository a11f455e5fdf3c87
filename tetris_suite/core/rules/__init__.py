"""Shapes, boards, rotation, scoring and rule sets: pure, and shared with bots."""
