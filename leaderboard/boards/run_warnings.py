"""A self-reported run carries the warnings that `evaluator check` gives it."""

from dataclasses import replace

from evaluator.vetting.check.checking import check
from leaderboard.boards.ranking import BoardRow, Ranking


def with_warnings(rankings: list[Ranking]) -> list[Ranking]:
    """Check each system that has a self-reported run, and give those rows their warnings."""
    rows = [row for ranking in rankings for row in ranking.rows.values() if row.self_reported]
    folders = list(dict.fromkeys(row.system.path for row in rows))
    found = {result.folder: result.warnings for result in check(folders)} if folders else {}

    def warned(row: BoardRow) -> BoardRow:
        if not row.self_reported:
            return row
        # A page may not give away where the site was built.
        folder, public = str(row.system.path), f"submissions/systems/{row.system.name}"
        own = [
            warning.removeprefix(f"{file}: ").replace(folder, public)
            for warning in found[row.system.path]
            for file in row.predictions
            if warning.startswith(f"{file}: ")
        ]
        return replace(row, warnings=own)

    return [replace(r, rows={name: warned(row) for name, row in r.rows.items()}) for r in rankings]
