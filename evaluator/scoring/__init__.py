"""This package makes scores, boards and comparisons, and prints them."""
