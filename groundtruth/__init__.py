"""This package turns pinned code into versioned datasets of queries and gold."""

from groundtruth.errors import InputError
from groundtruth.loading import datasets, load

__all__ = ["InputError", "datasets", "load"]
