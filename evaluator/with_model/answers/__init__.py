"""Scoring what a model answered with and without each system's context."""
