"""What checking one system's folder found."""

from dataclasses import dataclass, field
from pathlib import Path


@dataclass
class CheckResult:
    folder: Path
    problems: list[str] = field(default_factory=list)
    """Each keeps the system off the boards."""
    warnings: list[str] = field(default_factory=list)
    """Each is for a person to judge."""
    unread: list[str] = field(default_factory=list)
    """The datasets that it has runs of, but that are not built on this machine."""

    @property
    def name(self) -> str:
        return self.folder.resolve().name
