"""This module notices paths and lines in another convention, which would silently score low."""

import shlex
from itertools import groupby

from evaluator.matching.database import MATCHING, Database
from evaluator.matching.loading import Attempt, LoadedRuns
from groundtruth.host.console import warn
from groundtruth.host.escaping import printable
from groundtruth.host.reading.problems import Problems, quoted


def check_conventions(database: Database, loaded: LoadedRuns) -> None:
    attempts = list(loaded.attempts.values())
    paths_outside = database.run(MATCHING["paths_outside"]).fetchall()
    problems = Problems()
    for number, corpus, hits, outside, _ in paths_outside:
        if outside == hits:
            _look_for_extra_folder(database, loaded, attempts[number], corpus, problems)
    problems.raise_any()
    if not any(attempt.run.named for attempt in attempts):
        return

    def caution(attempt: Attempt, message: str) -> None:
        if attempt.repeat == 1 and attempt.run.named:
            attempt.warned_of = True
            warn(printable(f"{attempt.run.label} on {loaded.dataset.id}: {message}"))

    fate = "neutral" if loaded.dataset.task.outside_is_neutral else "wrong"
    for number, rows in groupby(paths_outside, lambda row: row[0]):
        _, _, hits, outside, examples = zip(*rows, strict=True)
        if sum(outside):
            caution(
                attempts[number],
                f"{sum(outside):,} of {sum(hits):,} hits have a path outside the corpus, such as "
                f"{quoted(next(filter(None, examples)))}. They count as {fate}.",
            )
    for number, one_short, with_lines in database.run(MATCHING["zero_based"]).fetchall():
        caution(
            attempts[number],
            f"lines look 0-based: {one_short:,} of {with_lines:,} first hits start one line above "
            "a definition. If so, add 1 in your adapter.",
        )


def _look_for_extra_folder(
    database: Database, loaded: LoadedRuns, attempt: Attempt, corpus: str, problems: Problems
) -> None:
    folders = database.run(MATCHING["extra_folder"], attempt=attempt.number, corpus=corpus)
    for (prefix,) in folders.fetchall():
        first = next(
            reply
            for query, reply in attempt.replies.items()
            if reply.hits and loaded.queries.corpus[query] == corpus
        )
        problems.add(
            str(first.file),
            first.line or None,
            f"the paths for {corpus} carry the extra leading folder {quoted(prefix)}. "
            f"Score with --strip-prefix {shlex.quote(prefix)}",
        )
