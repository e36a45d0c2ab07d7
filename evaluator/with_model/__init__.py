"""Scoring the runs that need a language model."""
