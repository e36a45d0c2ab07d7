"""Turning a pin or a user's folder into a tree of files."""
