"""Judging script tasks offline: what the runner saw, against the gold for that state."""
