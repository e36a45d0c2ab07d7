"""Pinned code in, versioned datasets of queries and gold out."""

from groundtruth.errors import InputError
from groundtruth.loading import datasets, load

__all__ = ["InputError", "datasets", "load"]
