"""This is the result of checking one system's folder."""

from dataclasses import dataclass, field
from pathlib import Path


@dataclass
class CheckResult:
    folder: Path
    problems: list[str] = field(default_factory=list)
    """Any problem keeps the system off the boards."""
    warnings: list[str] = field(default_factory=list)
    """A warning is for a person to judge."""
    unread: list[str] = field(default_factory=list)
    """The system has runs of these datasets, but they are not built on this machine."""

    @property
    def name(self) -> str:
        return self.folder.resolve().name
