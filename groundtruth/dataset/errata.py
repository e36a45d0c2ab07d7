"""This module corrects a dataset's gold after sampling, so that stored predictions stay valid."""

from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Any, cast

from groundtruth.dataset import released, tables
from groundtruth.dataset.erratum import Erratum, read_errata
from groundtruth.dataset.manifest import Manifest
from groundtruth.dataset.storage import Contents
from groundtruth.dataset.tables import MODULE, WITHDRAWN, Gold, LabelName
from groundtruth.errors import InputError, suggest
from groundtruth.tasks import TASKS

ERRATA = Path(__file__).parents[1] / "errata.toml"


def corrected(contents: Contents, like: Manifest | None = None) -> Contents:
    """Apply the errata of errata.toml, or those of the version `like`, to uncorrected tables."""
    manifest = contents.manifest
    if like:
        errata, version = [Erratum(**record) for record in like.errata], like.version
    else:
        errata = [entry for entry in read_errata(ERRATA) if entry.major_id == manifest.major_id]
        # An alternative comes after the answer that it joins; the file's order decides nothing.
        errata.sort(key=lambda e: (e.query_id, bool(e.alternative_to), e.symbol_id or ""))
        version = _version(manifest, [erratum.record() for erratum in errata])
    if errata:
        contents = _applied(contents, errata)
    return replace(contents, manifest=replace(contents.manifest, version=version))


def _version(built: Manifest, errata: list[dict[str, Any]]) -> str:
    """Return the newest release's version if it has these errata, or else the next MINOR."""
    newest = [built, *(d.manifest for d in released.versions(built.major_id))][-1]
    major, minor = newest.version.split(".")
    return newest.version if newest.errata == errata else f"{major}.{int(minor) + 1}"


def _applied(contents: Contents, errata: list[Erratum]) -> Contents:
    queries = {query.query_id: query for query in contents.queries}
    rows: dict[str, list[Gold]] = {query_id: [] for query_id in queries}
    for row in contents.gold:
        rows[row.query_id].append(row)
    problems = []
    for erratum in errata:
        query_id = erratum.query_id
        try:
            if query_id not in queries:
                raise InputError(f"there is no query {query_id}. Copy the id from the dataset.")
            if erratum.action == "withdraw":
                queries[query_id] = queries[query_id]._replace(stratum=WITHDRAWN)
                rows[query_id] = []
            else:
                path = _path_of(erratum, queries[query_id].corpus, contents)
                rows[query_id] = _relabelled(rows[query_id], erratum, path)
        except InputError as error:
            problems.append(f"{erratum.place}: {error}")
    if problems:
        raise InputError(*problems)

    asked = list(queries.values())
    gold = [row for own in rows.values() for row in own]
    sizes = Counter((query.corpus, query.stratum) for query in asked)
    manifest = replace(
        contents.manifest,
        gold_digest=tables.gold_digest(asked, gold, contents.symbols),
        counts={
            corpus: {stratum: sizes[corpus, stratum] for stratum in strata}
            for corpus, strata in contents.manifest.counts.items()
        },
        errata=[erratum.record() for erratum in errata],
    )
    return replace(contents, manifest=manifest, queries=asked, gold=gold)


def _path_of(erratum: Erratum, corpus: str, contents: Contents) -> str:
    """Return the file of the erratum's symbol, provided that the task can score the new label."""
    task, symbol_id = TASKS[contents.manifest.task], str(erratum.symbol_id)
    if task.scored_as not in ("ranked", "set"):
        raise InputError(
            f"a {task.name} query's gold is fixed by its request, so it cannot be relabelled. "
            'Write action = "withdraw".'
        )
    paths = {s.symbol_id: s.path for s in contents.symbols if s.corpus == corpus}
    if symbol_id not in paths:
        near = suggest(symbol_id, paths)
        remedy = near if near.startswith("Did") else "Copy its id from the symbols table."
        raise InputError(f"{corpus} has no symbol {symbol_id!r}. {remedy}")
    if task.answers_are_files and not symbol_id.endswith(MODULE):
        raise InputError(f"the answers here are files. Write {paths[symbol_id]}::{MODULE}.")
    return paths[symbol_id]


def _relabelled(rows: list[Gold], erratum: Erratum, path: str) -> list[Gold]:
    symbol_id = str(erratum.symbol_id)
    old = next((row for row in rows if row.symbol_id == symbol_id), None)
    others = [row for row in rows if row is not old]
    grade, answer = (
        _grade_and_answer(erratum, old, others) if erratum.label == "right" else (0, None)
    )
    before = (old.label, old.grade, old.answer) if old else ("wrong", 0, None)
    if before == (erratum.label, grade, answer):
        raise InputError(f"{symbol_id} is {erratum.label} already. Remove the entry.")
    if erratum.label == "wrong":
        return others
    label, why = cast(LabelName, erratum.label), f"erratum: {erratum.evidence}"
    return [*others, Gold(erratum.query_id, symbol_id, path, label, grade, answer, why)]


def _grade_and_answer(
    erratum: Erratum, old: Gold | None, others: list[Gold]
) -> tuple[int, int | None]:
    """Return the grade and the answer number of a right label."""
    right = {row.symbol_id: row for row in others if row.label == "right"}
    if erratum.alternative_to:
        if not (joined := right.get(erratum.alternative_to)):
            remedy = suggest(erratum.alternative_to, right) if right else "Remove that key."
            raise InputError(f"alternative_to names no other right row of the query. {remedy}")
        return erratum.grade or joined.grade, joined.answer
    if old and old.label == "right":
        return erratum.grade or old.grade, old.answer
    return erratum.grade or 1, 1 + max((row.answer or 0 for row in others), default=0)
