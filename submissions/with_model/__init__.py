"""Runs in which a language model uses a system."""
