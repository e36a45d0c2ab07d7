"""Pages link to two kinds of download: each board's figures, and each system's own files."""

from pathlib import Path

from groundtruth.host.printing import csv_text, json_text
from leaderboard.boards.profiles import Profile
from leaderboard.boards.ranking import Ranking
from submissions.formats.runfiles import record_of
from submissions.registry.folder import CONFIG_FILE, SystemFolder


def board_files(ranking: Ranking) -> dict[str, str]:
    """A board's figures as `evaluator score` prints them: overall, by stratum and by corpus."""
    standings = [row.standing for row in ranking.rows.values()]
    tables = {
        "": [standing.overall for standing in standings],
        ".strata": [score for standing in standings for score in standing.by_stratum.values()],
        ".corpora": [score for standing in standings for score in standing.by_corpus.values()],
    }
    files = {}
    for part, scores in tables.items():
        stem = f"boards/{ranking.page}{part}"
        files[f"{stem}.csv"] = csv_text([row for score in scores for row in score.to_rows()]) + "\n"
        files[f"{stem}.json"] = json_text([score.to_json() for score in scores]) + "\n"
    return files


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
