"""This package judges a script task: what the runner saw, against the gold of that state."""
