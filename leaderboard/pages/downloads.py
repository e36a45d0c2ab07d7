"""Pages link to two kinds of download: each board's figures, and each system's own files."""

from itertools import combinations
from pathlib import Path
from typing import Any

from groundtruth.host.printing import csv_text, json_text
from leaderboard.boards.indexing import board_cost
from leaderboard.boards.profiles import Profile
from leaderboard.boards.ranking import BoardRow, Ranking
from submissions.formats.runfiles import record_of
from submissions.registry.folder import CONFIG_FILE, SystemFolder


def board_files(ranking: Ranking) -> dict[str, str]:
    """A board's figures as `evaluator score` prints them, with facts of each run, and its pairs."""
    rows = ranking.rows.values()
    tables = {
        "": [(row.standing.overall, _run_facts(ranking, row)) for row in rows],
        ".strata": [(s, _origin(row)) for row in rows for s in row.standing.by_stratum.values()],
        ".corpora": [(s, _origin(row)) for row in rows for s in row.standing.by_corpus.values()],
    }
    files = {}
    for part, scores in tables.items():
        stem = f"boards/{ranking.page}{part}"
        flat = [line | more for score, more in scores for line in score.to_rows()]
        files[f"{stem}.csv"] = csv_text(flat) + "\n"
        files[f"{stem}.json"] = json_text([score.to_json() | more for score, more in scores]) + "\n"
    if pairs := [_pair(ranking, a, b) for a, b in combinations(ranking.rows, 2)]:
        files[f"boards/{ranking.page}.pairs.csv"] = csv_text(pairs) + "\n"
        files[f"boards/{ranking.page}.pairs.json"] = json_text(pairs) + "\n"
    return files


def _origin(row: BoardRow) -> dict[str, Any]:
    return {"version": row.version, "trust": row.trust}


def _run_facts(ranking: Ranking, row: BoardRow) -> dict[str, Any]:
    cost = board_cost(ranking, row)
    return _origin(row) | {
        "index_seconds": cost.seconds,
        "index_bytes": cost.size,
        "peak_memory_bytes": cost.memory,
        "peak_allocated_bytes": cost.allocated,
        "peak_mapped_bytes": cost.mapped,
        "shares_oracle": ranking.shares_oracle(row.system),
        "tuned_on_it": ranking.is_tuned(row.system),
        "warnings": " ".join(row.warnings),
    }


def _pair(ranking: Ranking, system: str, other: str) -> dict[str, Any]:
    verdict = ranking.verdict(system, other)
    return {
        "dataset": ranking.dataset.id,
        "measure": ranking.measure_of(verdict),
        "system": system,
        "other": other,
        "verdict": verdict.words,
        "difference": verdict.difference.value,
        "low": verdict.difference.low,
        "high": verdict.difference.high,
        "p_adjusted": verdict.p,
        "trust": ranking.rows[system].trust,
        "other_trust": ranking.rows[other].trust,
    }


def setup_files(system: SystemFolder) -> list[Path]:
    return _inside_folder(system, [system.path / CONFIG_FILE, *sorted(system.path.glob("*.py"))])


def run_files(system: SystemFolder, predictions: list[Path]) -> list[Path]:
    return _inside_folder(system, [*predictions, *map(record_of, predictions)])


def served_files(profile: Profile) -> dict[str, Path]:
    """A system's files by path in the site. Others are not served, since HTML could run scripts."""
    system = profile.system
    runs = [file for _, row in profile.all_results for file in run_files(system, row.predictions)]
    return {served_path(system, file): file for file in [*setup_files(system), *runs]}


def served_path(system: SystemFolder, file: Path) -> str:
    # As .txt, a browser shows a file instead of saving it.
    ending = ".txt" if file.suffix in (".toml", ".py") else ""
    return f"files/{system.name}/{file.relative_to(system.path).as_posix()}{ending}"


def _inside_folder(system: SystemFolder, files: list[Path]) -> list[Path]:
    """Keep the files in a system's folder, since a link could lead to any file of this machine."""
    return [
        file
        for file in dict.fromkeys(files)
        if file.is_file() and file.resolve().is_relative_to(system.path)
    ]
