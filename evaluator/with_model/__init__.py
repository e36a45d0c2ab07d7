"""This package scores the runs that need a language model."""
