"""A mark is a caution that goes with a run wherever it stands beside others."""

import tomllib
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from evaluator.matching.outcomes import Graded, GradedRun
from evaluator.measures import parse_measure
from evaluator.reading.fields import MISSING
from evaluator.scoring.load import was_busy
from submissions.formats import runfiles
from submissions.registry.trust import trust_of

_MANY_LEFT_OUT = 0.2
_parsed = cache(tomllib.loads)


class Mark(NamedTuple):
    sign: str
    meaning: str


PARTIAL = Mark("*", "A partial run: the queries that it lacks score 0.")
ORACLE = Mark("†", "Built on the analyser that made the gold, so the gold favours it.")
SELF_REPORTED = Mark("‡", "Self-reported: no maintainer has made or reproduced this run.")
LEAVES_OUT = Mark(
    "§", "Leaves out over a fifth of the queries, which it failed before the edit too."
)
TUNED = Mark("¶", "Tuned on this dataset, by its own account, so the score may flatter it.")
BUSY = Mark("~", "Timed while other processes kept the machine busy, so it decides no rank.")


def marks_of(graded: Graded, entry: GradedRun) -> tuple[Mark, ...]:
    failed_before = [verdict.failed_before for verdict in entry.first.verdicts]
    applies = {
        PARTIAL: (entry.first.status == MISSING).any(),
        ORACLE: _shares_oracle(graded, entry),
        SELF_REPORTED: _is_self_reported(graded, entry),
        LEAVES_OUT: failed_before and np.mean(failed_before) > _MANY_LEFT_OUT,
        TUNED: _is_tuned(graded, entry),
        BUSY: is_timed_while_busy(graded, entry),
    }
    return tuple(mark for mark in applies if applies[mark])


def is_timed_while_busy(graded: Graded, entry: GradedRun) -> bool:
    """Say whether the load on the machine may have lowered the run's headline."""
    return parse_measure(graded.headline).definition.is_timed and bool(was_busy(entry.records))


def signs(marks: Iterable[Mark]) -> str:
    return "".join(mark.sign for mark in marks)


def legend(marks: Iterable[Mark]) -> list[str]:
    return [f"{mark.sign} {mark.meaning}" for mark in sorted(set(marks))]


def _declared(entry: GradedRun, key: str) -> Any:
    """Read a key of the run's system.toml, or give None."""
    config: Any = next((record.get("system") for record in entry.records), None)
    if entry.run.bundled:
        # As on the site, today's entry speaks for its stored runs.
        file = runfiles.SYSTEMS / entry.run.system / "system.toml"
        config = _parsed(file.read_text(encoding="utf-8-sig"))
    return config.get(key) if isinstance(config, dict) else None


def _is_tuned(graded: Graded, entry: GradedRun) -> bool:
    if not graded.dataset:
        return False
    names = _declared(entry, "tuned_on_ranked")
    return graded.dataset.manifest.name in (names if isinstance(names, list) else [names])


def _shares_oracle(graded: Graded, entry: GradedRun) -> bool:
    if not (graded.dataset and graded.dataset.task.uses_call_graph):
        return False
    shared = _declared(entry, "shares_oracle")
    if not isinstance(shared, list):
        return shared is True
    from groundtruth.languages import LANGUAGES

    language = LANGUAGES.get(graded.dataset.manifest.language)
    # An oracle may have had another name in the first edition of the gold.
    editions = (language, language.in_edition(1)) if language else ()
    return any(edition.oracle in shared for edition in editions)


def _is_self_reported(graded: Graded, entry: GradedRun) -> bool:
    """Only a bundled run is marked, since a user knows where their own came from."""
    run = entry.run
    if not (run.bundled and graded.dataset) or _is_vouched_for(run.files):
        return False
    return not _is_vouched_for(run.files_of(graded.dataset.major_id))


@cache
def _is_vouched_for(files: tuple[Path, ...]) -> bool:
    return trust_of(files) != "self-reported"
