"""Noticing paths and lines that follow another convention, which would score low in silence."""

import shlex
from itertools import groupby

from evaluator.matching.database import Database
from evaluator.matching.staging import Asking, Stage
from evaluator.reading.problems import Problems, quoted
from groundtruth.host.console import warn
from groundtruth.host.escaping import printable


def check_conventions(database: Database, stage: Stage) -> None:
    askings = list(stage.askings.values())
    strays = database.run("matching.strays").fetchall()
    problems = Problems()
    for number, corpus, hits, outside, _ in strays:
        if outside == hits:
            _look_for_extra_folder(database, stage, askings[number], corpus, problems)
    problems.raise_any()

    def caution(asking: Asking, message: str) -> None:
        if asking.repeat == 1 and asking.run.named:
            warn(printable(f"{asking.run.label} on {stage.dataset.id}: {message}"))

    fate = "neutral" if stage.dataset.task.outside_is_neutral else "wrong"
    for number, rows in groupby(strays, lambda row: row[0]):
        _, _, hits, outside, examples = zip(*rows, strict=True)
        if sum(outside):
            caution(
                askings[number],
                f"{sum(outside):,} of {sum(hits):,} hits have a path outside the corpus, such as "
                f"{quoted(next(filter(None, examples)))}. They count as {fate}.",
            )
    for number, one_short, with_lines in database.run("matching.zero_based").fetchall():
        caution(
            askings[number],
            f"lines look 0-based: {one_short:,} of {with_lines:,} first hits start one line above "
            "a definition. If so, add 1 in your adapter.",
        )


def _look_for_extra_folder(
    database: Database, stage: Stage, asking: Asking, corpus: str, problems: Problems
) -> None:
    folders = database.run("matching.extra_folder", asking=asking.number, corpus=corpus)
    for (prefix,) in folders.fetchall():
        first = next(
            reply
            for query, reply in asking.replies.items()
            if reply.hits and stage.queries.corpus[query] == corpus
        )
        problems.add(
            str(first.file),
            first.line,
            f"the paths for {corpus} carry the extra leading folder {quoted(prefix)}. "
            f"Score with --strip-prefix {shlex.quote(prefix)}",
        )
