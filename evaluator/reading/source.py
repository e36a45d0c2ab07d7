"""Moved to groundtruth.host.reading."""

from groundtruth.host.reading.source import STANDARD_INPUT, Source, open_source

__all__ = ["STANDARD_INPUT", "Source", "open_source"]
