"""A trial prints its plan before it starts, and a summary when it ends."""

import textwrap
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path, PurePosixPath

from groundtruth.corpora.access import Checkout, Corpus
from groundtruth.host.escaping import printable
from groundtruth.host.printing import Column, section
from groundtruth.languages import LANGUAGES
from leaderboard.boards.findings import join_names
from leaderboard.boards.leaders import lead_of
from leaderboard.boards.ranking import BoardRow, Ranking
from leaderboard.boards.trial_results import TrialResults, with_language
from leaderboard.trial.datasets import tasks_for
from submissions.registry.folder import SystemFolder

_WIDTH = 100
_MOST_NAMED = 3
_MARKS = {
    "*": "the best score, or tied with it.",
    "?": "too little evidence to say whether it is really behind the best.",
    "\u2020": "built on the analyser that this board's gold comes from.",
    "~": "leaves out over a fifth of the queries, which it could not answer before the edit.",
    "!": "some queries failed, timed out or were refused, and score 0.",
    "#": "timed while other processes kept the machine busy, so it has no rank.",
}


def plan_text(
    checkout: Checkout, corpora: Sequence[Corpus], systems: Sequence[SystemFolder], out: Path
) -> str:
    rows = [("code", str(checkout.folder))]
    for corpus in corpora:
        lines = sum(len(data.splitlines()) for data in corpus.files.values())
        tasks = tasks_for(corpus.language) if corpus.language in LANGUAGES else ["replay"]
        size = f"{len(corpus.files):,} files, {lines:,} lines"
        rows.append((corpus.language, f"{size}: {', '.join(tasks)}"))
    left_out = {reason: sorted(paths) for reason, paths in checkout.left_out.items() if paths}
    rows += [
        ("left out", f"{why}: {join_names(paths, _MOST_NAMED)}") for why, paths in left_out.items()
    ]
    seen = {path for corpus in corpora for path in corpus.files}.union(*left_out.values())
    if others := Counter(PurePosixPath(p).suffix for p in checkout.paths if p not in seen):
        kinds = [
            f"{count:,} {suffix or 'with no ending'}" for suffix, count in others.most_common()
        ]
        rows.append(("left out", f"other kinds of file: {join_names(kinds, _MOST_NAMED)}"))
    rows += [("systems", ", ".join(system.name for system in systems)), ("results", str(out))]
    return "\n".join(_wrapped(f"{label:12}", text) for label, text in rows) + "\n"


def summary_text(results: TrialResults, systems: Sequence[SystemFolder]) -> str:
    scored = [ranking for ranking in results.rankings if ranking.rows]
    scored.sort(key=lambda ranking: ranking.language)
    languages = list({ranking.language for ranking in scored})
    tasks = [with_language(r.dataset.task.name, r.language, languages) for r in scored]
    keys = [
        Column("task", tasks, numeric=False),
        Column("measure", [ranking.headline for ranking in scored], numeric=False),
        Column("queries", [f"{r.dataset.manifest.query_count:,}" for r in scored]),
    ]
    values = [
        Column(system.name, [_cell(r, r.rows.get(system.name)) for r in scored], numeric=False)
        for system in systems
    ]
    cells = "".join(cell for column in values for cell in column.cells)
    notes = ["Each cell is a score from 0 to 1, and the mean tokens of a reply. - not offered."]
    notes += [f"{mark} {meaning}" for mark, meaning in _MARKS.items() if mark in cells]
    if cheapest := [task for task, r in zip(tasks, scored, strict=True) if r.by_tokens.systems]:
        notes.append(
            f"On {', '.join(cheapest)}, the best is the cheapest to show whole definitions."
        )
    table = section(f"On {results.source.name}", keys, values, notes, as_markdown=False)
    gaps = [
        *(_wrapped("No index: ", text) for text in dict.fromkeys(_failed_indexes(scored))),
        *(_wrapped("Skipped ", f"{what}: {reason}") for what, reason in results.skipped()),
    ]
    return "\n\n".join(filter(None, [table, "\n".join(gaps)])) + "\n"


def _cell(ranking: Ranking, row: BoardRow | None) -> str:
    if row is None:
        return "-"
    place = lead_of(ranking).place(row)
    applicable = (
        place == "leader",
        place == "undecided",
        ranking.shares_oracle(row.system),
        row.leaves_out_many,
        ranking.failed_queries(row) > 0,
        not row.standing.rank,
    )
    marks = "".join(mark for mark, applies in zip(_MARKS, applicable, strict=True) if applies)
    tokens = row.value("tokens")
    return f"{row.score:.2f}{marks:2} {'' if tokens is None else f'{tokens:5,.0f}'}"


def _failed_indexes(rankings: Iterable[Ranking]) -> Iterator[str]:
    for row in (row for ranking in rankings for row in ranking.rows.values()):
        for record in row.records:
            for corpus, run in record.corpora.items():
                if run.outcome != "ok":
                    remedy = " Raise --index-timeout." * (run.outcome == "timeout")
                    cause = f"({run.outcome}): {run.reason}.{remedy}"
                    yield f"{row.system.name} on {corpus} {cause}"


def _wrapped(label: str, text: str) -> str:
    return textwrap.fill(
        printable(text),
        _WIDTH,
        initial_indent=label,
        subsequent_indent=" " * len(label),
        break_long_words=False,
        break_on_hyphens=False,
    )
