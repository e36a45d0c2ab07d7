"""This module recognises what a submitter may not state: a score, or a level of trust."""

import re
from pathlib import Path

from evaluator.measures import parse_measure
from groundtruth.errors import InputError

STORED_SCORE = "stores a score, but scores are always worked out from predictions. Remove it."
OWN_TRUST = "claims a level of trust, which only maintainers give. Remove it."

_OF_SCORES = re.compile(r"scores?|results?|metrics?|measures?|accuracy|rank")
_OF_TRUST = re.compile(r"trust(ed|[_-]level)?|verified|reproduced|maintainer[_-]run")
_DATA = (".json", ".jsonl", ".ndjson", ".csv", ".tsv", ".parquet", ".toml", ".yaml", ".yml", ".txt")


def refusal_of(key: str) -> str | None:
    """Say why an unknown key is forbidden, or give None if it may be a misspelling."""
    if _OF_TRUST.fullmatch(key.lower()):
        return OWN_TRUST
    return STORED_SCORE if _OF_SCORES.fullmatch(key.lower()) or _is_measure(key) else None


def refusal_of_file(file: Path) -> str | None:
    """Say why a data file is forbidden, by its name or by the measures near its start."""
    name = file.name.lower().removesuffix(".gz")
    if not name.endswith((*_DATA, ".md")):
        return None
    for word in re.findall("[a-z]+", name):
        if _OF_TRUST.fullmatch(word):
            return OWN_TRUST
        if _OF_SCORES.fullmatch(word):
            return STORED_SCORE
    with file.open("rb") as stream:
        start = stream.read(4096)
    measures = rb"\b((success|ndcg|recall|precision|all_found)@\d|(line_)?f1\b|mrr\b)"
    scored = re.search(measures, start, re.IGNORECASE) and re.search(rb"\b[01]\.\d", start)
    return STORED_SCORE if scored and name.endswith(_DATA) and b'"hits"' not in start else None


def _is_measure(key: str) -> bool:
    try:
        return parse_measure(key[:100]).definition.family != "cost"
    except InputError:
        return False
