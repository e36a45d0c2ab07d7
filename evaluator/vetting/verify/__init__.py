"""This package runs a system's code again, to see whether it gives what it stored."""
