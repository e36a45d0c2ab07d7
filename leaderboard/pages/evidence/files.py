"""This module gathers the data of the Compare and Queries pages, and wraps it as scripts.

A page that is opened from a folder may not fetch a file, but it may load a script.
"""

import hashlib
import json
from typing import Any

from leaderboard.boards import navigation
from leaderboard.boards.query_results import QueryResults
from leaderboard.boards.ranking import Ranking
from leaderboard.boards.trial_results import TrialResults
from leaderboard.boards.verdicts import WORDS
from leaderboard.pages.evidence import pairs, queries

SCRIPT_START = "document.currentScript.data="


def evidence_files(rankings: list[Ranking], trial: TrialResults | None) -> dict[str, str]:
    boards = [QueryResults(ranking) for ranking in rankings if ranking.rows]
    data = pairs.pair_data(boards)
    downloads = {"compare.csv": pairs.download(boards)}
    for board in boards:
        data |= queries.query_data(board, trial)
        downloads[f"boards/{board.ranking.page}.queries.csv"] = queries.download(board)
    scripts = {f"data/{name}.js": _script(value) for name, value in data.items()}
    # The digest goes into each file's address, so that a browser's cache cannot mix two builds.
    digest = hashlib.sha256("".join(scripts.values()).encode()).hexdigest()[:12]
    index = _index([board.ranking for board in boards]) | {"digest": digest}
    return downloads | scripts | {"data/index.js": _script(index)}


def _index(rankings: list[Ranking]) -> dict[str, Any]:
    systems = {name: row.system for ranking in rankings for name, row in ranking.rows.items()}
    in_order = sorted(systems.values(), key=lambda s: (s.config.baseline, s.title.lower()))
    boards = []
    for language in navigation.boards_by_language(rankings):
        labels = navigation.labels_of([r for r in language.rankings if r.is_current])
        boards += [
            {
                "page": ranking.page,
                "dataset": ranking.dataset.major_id,
                "label": labels.get(ranking.name, ranking.name),
                "question": ranking.dataset.task.question,
                "headline": ranking.headline,
                "language": language.language,
                "languageTitle": language.title,
                "superseded": bool(ranking.superseded_by),
                "systems": list(ranking.rows),
            }
            for ranking in language.rankings
        ]
    return {
        "systems": [
            {"name": system.name, "title": system.title, "baseline": system.config.baseline}
            for system in in_order
        ],
        "boards": sorted(boards, key=lambda board: board["superseded"]),
        "verdicts": WORDS,
    }


def _script(data: Any) -> str:
    return f"{SCRIPT_START}{json.dumps(data, separators=(',', ':'), allow_nan=False)}\n"
