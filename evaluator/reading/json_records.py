"""Moved to groundtruth.host.reading."""

from groundtruth.host.reading.json_records import json_lines

__all__ = ["json_lines"]
