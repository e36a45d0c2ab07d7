"""This package checks a system's folder. It reads the folder as data, and runs nothing in it."""
