"""`evaluator.to_trec` writes a run as a TREC file, for other evaluators and for fusion."""

from collections.abc import Iterator
from itertools import groupby

from evaluator.matching.database import MATCHING, PIECE_LINES, read_steps
from evaluator.matching.grading import for_each_dataset, with_hits
from evaluator.matching.loading import LoadedRuns
from evaluator.reading.documents import document_id
from evaluator.reading.fields import MAX_HITS
from evaluator.reading.runs import Given, find_runs
from evaluator.scoring.selection import Addresses, Datasets, listed, select
from groundtruth.errors import InputError
from groundtruth.host.console import warn
from groundtruth.host.escaping import printable

_DOCUMENTS = read_steps(__file__, "exporting.sql")


def to_trec(
    run: Given, *, board: Datasets = (), dataset: Datasets = (), strip_prefix: Addresses = ()
) -> str:
    """Return the text of a TREC run, whose documents are the symbols that the hits stand for.

    The keywords are the options of `evaluator export`. The gold plays no part.
    """
    found = find_runs([run])
    if len(found) > 1:
        labels = ", ".join(one.label for one in found)
        raise InputError(printable(f"A TREC file holds one run, but these are {labels}. Name one."))
    chosen = select(dataset, board, found)
    exported = for_each_dataset(
        lambda loaded: (loaded.dataset.major_id, "".join(_lines(loaded, found[0].label))),
        found,
        chosen.added,
        listed(strip_prefix),
        chosen.major_ids,
    )
    kept = {version.major_id for version in chosen.settled({m: found for m, _ in exported})}
    texts = [text for major_id, text in exported if major_id in kept or not kept]
    if not any(texts):
        place = f" on {chosen.names}" if chosen.boards else ""
        raise InputError(
            printable(
                f"{found[0].label}: has no hits{place} to export. Give a run of a task that is "
                "answered with hits."
            )
        )
    return "".join(texts)


def _lines(loaded: LoadedRuns, label: str) -> Iterator[str]:
    place = f"{label} on {loaded.dataset.id}"
    if loaded.dataset.task.scored_as == "script" or (label, 1) not in loaded.attempts:
        warn(printable(f"{place}: leaving it out, since it has no single list of hits a query."))
        return
    database = with_hits(loaded)
    database.run(MATCHING["parts"], piece=PIECE_LINES)
    database.run(_DOCUMENTS["pieces"])
    rows = database.run(
        _DOCUMENTS["documents"],
        attempt=loaded.attempts[label, 1].number,
        is_set=loaded.dataset.task.scored_as == "set",
    ).fetchall()
    if windows := sum(in_window for _, _, in_window in rows):
        warn(
            printable(
                f"{place}: {windows:,} of {len(rows):,} documents come from windows, in which each "
                "definition takes a rank. The file may score lower than the run does on a board."
            )
        )
    tag = document_id(label) or "run"
    for query, own in groupby(rows, lambda row: row[0]):
        documents = [document for _, document, _ in own][:MAX_HITS]
        for rank, document in enumerate(documents, 1):
            # Other evaluators go by the score alone, so it must fall with each rank.
            score = len(documents) + 1 - rank
            yield f"{loaded.queries.ids[query]} Q0 {document_id(document)} {rank} {score} {tag}\n"
