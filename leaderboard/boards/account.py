"""What a trial did and what it left undone, as its summary and its site tell it."""

from __future__ import annotations

import shlex
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from groundtruth.dataset.dataset import Dataset
    from leaderboard.boards.ranking import Ranking


class Skip(NamedTuple):
    what: str
    """A system or a task."""
    reason: str


def about(what: str, language: str, languages: Sequence[str]) -> str:
    """A task or a system, with its language where the code has several."""
    return f"{what} ({language})" if len(languages) > 1 else what


@dataclass(frozen=True)
class Account:
    source: Path
    rankings: list[Ranking]
    skips: list[Skip]

    def skipped(self) -> list[Skip]:
        """Those with one reason, as one."""
        by_reason = defaultdict(list)
        for what, reason in self.skips:
            by_reason[reason].append(what)
        return [Skip(", ".join(whats), reason) for reason, whats in by_reason.items()]

    def command(self, verb: str, dataset: Dataset, system: str | None = None) -> str:
        """The evaluator's command for a board's predictions, or for those of one system."""
        files = [
            str(file)
            for ranking in self.rankings
            for name, showing in ranking.showings.items()
            if ranking.dataset == dataset and system in (None, name)
            for file in showing.predictions
        ]
        return shlex.join(["evaluator", verb, *files, "--dataset", str(dataset.folder)])
