"""This package runs systems on datasets, and keeps every system that has taken part."""

from submissions.formats.system import Hit, Request, System, ToolError

__all__ = ["Hit", "Request", "System", "ToolError"]
