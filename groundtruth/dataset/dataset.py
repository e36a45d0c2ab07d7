"""The old address of these names, until their users have moved."""

from groundtruth.dataset.stored import MANIFEST
from groundtruth.reading.dataset import Dataset

__all__ = ["MANIFEST", "Dataset"]
