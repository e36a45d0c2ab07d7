"""The read task asks for the text of a function. Its quotas are `by_name` and `by_location`."""

from bisect import bisect_left
from dataclasses import replace

from groundtruth.builders.labels import answers
from groundtruth.builders.question import Question, Quotas
from groundtruth.builders.selection import (
    ask_about,
    has_unique_name,
    sample_evenly,
    symbol_id,
    targets,
)
from groundtruth.host.sampling import SeededRandom
from groundtruth.languages.parsed import ParsedCorpus
from groundtruth.languages.source import Definition

_SHORT = 30
_BANDS = [10, _SHORT, 80]
"""Functions are grouped by length. These are the most lines of each group but the last."""


def questions(parsed: ParsedCorpus, rng: SeededRandom, quotas: Quotas) -> list[Question]:
    functions = rng.shuffled(targets(parsed, "function", "method"), symbol_id)
    by_name: list[list[Question]] = [[] for _ in range(len(_BANDS) + 1)]
    by_location: list[list[Question]] = [[] for _ in by_name]
    for target in functions:
        band = bisect_left(_BANDS, _length(target))
        # Long functions are scarce, so the two ways of asking share each band evenly.
        if has_unique_name(parsed, target) and len(by_name[band]) <= len(by_location[band]):
            question = _ask(parsed, target, "name")
            by_name[band].append(replace(question, scope=None, path=None, line=None))
        else:
            by_location[band].append(_ask(parsed, target, "location"))
    sample = sample_evenly(by_name, quotas["by_name"], rng)
    sample += sample_evenly(by_location, quotas["by_location"], rng)
    return rng.branch("both").shuffled(sample, lambda question: question.labels[0].symbol_id)


def _ask(parsed: ParsedCorpus, target: Definition, way: str) -> Question:
    stratum = f"{way}_{'short' if _length(target) <= _SHORT else 'long'}"
    return ask_about(parsed, target, stratum, answers([target], "the function"))


def _length(definition: Definition) -> int:
    return definition.end_line - definition.start_line + 1
