"""How a system takes part in the benchmark, and every system that did."""

from submissions.formats.system import Hit, Request, System, ToolError

__all__ = ["Hit", "Request", "System", "ToolError"]
