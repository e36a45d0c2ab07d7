"""What a board shows beside its headline, by how its task is scored."""

from typing import NamedTuple

from leaderboard.boards.ranking import Ranking


class Column(NamedTuple):
    title: str
    measure: str
    meaning: str
    low_first: bool = False
    is_time: bool = False


_FILE = Column("file", "file_{}", "the score where the right file is enough")
_COLUMNS = {
    "ranked": [
        _FILE,
        Column("exact", "exact_{}", "the score where a hit must name the definition"),
        Column("first", "success@1", "how often the first hit is right"),
        Column("mrr", "mrr", "1 over the rank of the first right hit"),
    ],
    "set": [
        Column("precision", "precision", "the share of hits that are right, neutral ones aside"),
        Column("strict", "strict_precision", "precision with neutral hits counted wrong"),
        Column("recall", "recall", "the share of the answers that were found"),
        Column("file", "file_recall", "recall where the right file is enough"),
    ],
    "lines": [
        Column("complete", "completeness", "the share of the definition's lines that were shown"),
        _FILE,
    ],
    "script": [
        Column("stale", "stale", "how often it still gives what is gone", low_first=True),
        Column("fresh", "fresh", "how often it finds what is new"),
        Column("stable", "stable", "how often what was not touched is still right"),
        Column(
            "failed before",
            "failed_before",
            "the share that it could not answer before the edit, which the score leaves out",
            low_first=True,
        ),
        Column("in 1 s", "right_in_1s", "the share right within 1 s of the write", is_time=True),
        Column("in 5 s", "right_in_5s", "the same, within 5 s", is_time=True),
        Column("in the end", "right_at_deadline", "the same, by the deadline"),
        Column(
            "p50 ms to right",
            "time_p50",
            "median ms from the write to a right answer, re-index included",
            low_first=True,
            is_time=True,
        ),
        Column("p95 ms to right", "time_p95", "its 95th percentile", low_first=True, is_time=True),
        Column("stopped", "stopped", "the share of breaking edits that it refused"),
        Column("allowed", "allowed", "the share of harmless edits that it made"),
    ],
}


def columns_of(ranking: Ranking) -> list[Column]:
    columns = [
        column._replace(measure=column.measure.format(ranking.headline))
        for column in _COLUMNS[ranking.dataset.task.scored_as]
    ]
    measured = ranking.leaders[0].standing.overall.measures.keys() - {ranking.headline}
    return [column for column in columns if column.measure in measured]
