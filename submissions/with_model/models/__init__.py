"""Asking a language model: one client for the judge and for every run with a model in the loop."""
