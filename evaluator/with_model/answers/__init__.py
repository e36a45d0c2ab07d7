"""This package scores what a model answered with and without each system's context."""
