"""Scores, boards and comparisons, and how they are printed."""
