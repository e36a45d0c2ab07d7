"""This module makes the wide table of scores, which has a column for each measure."""

from collections.abc import Iterable
from typing import Any

from evaluator.scoring.results import Score
from groundtruth.loading import STORED_FIELDS, Dataset

QUERY_COLUMNS = ("corpus", "stratum", *STORED_FIELDS)


def wide_rows(
    scores: Iterable[Score], by: str | None, datasets: dict[str, Dataset]
) -> list[dict[str, Any]]:
    """Make one row of each score. The row of a query also says what was asked."""
    scores = list(scores)
    measures = list(dict.fromkeys(name for score in scores for name in score.measures))
    queries = {
        query["query_id"]: query
        for dataset in (datasets.values() if by == "query" else ())
        for query in dataset.queries.to_pylist()
    }
    rows = []
    for score in scores:
        row: dict[str, Any] = {"system": score.system, "dataset": score.dataset}
        if by == "query":
            query = queries.get(score.group, {})
            row |= {"query_id": score.group} | {name: query.get(name) for name in QUERY_COLUMNS}
            row["status"] = next(status for status, count in score.status.items() if count)
        else:
            row |= ({by: score.group} if by else {}) | {"queries": score.queries}
        values = {name: estimate.value for name, estimate in score.measures.items()}
        rows.append(row | {name: values.get(name) for name in measures})
    return rows
