"""Moved to groundtruth.host.reading."""

from groundtruth.host.reading.problems import Fault, Problems, quoted

__all__ = ["Fault", "Problems", "quoted"]
