"""The old address of these names, until their users have moved."""

from groundtruth.dataset.corpus import source_lines

__all__ = ["source_lines"]
