"""Corpora made from other files, one module a transform. Each has `derive(*arguments)`."""
