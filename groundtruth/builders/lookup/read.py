"""The read task asks for the text of a function, whatever its length.

`by_name` and `by_location` are its groups for `across_files`, each with a quota.
"""

from dataclasses import replace

from groundtruth.builders.labels import answers
from groundtruth.builders.question import Question, Quotas
from groundtruth.builders.selection import (
    across_files,
    ask_about,
    has_unique_name,
    symbol_id,
    targets,
)
from groundtruth.host.sampling import SeededRandom
from groundtruth.languages.parsed import ParsedCorpus
from groundtruth.languages.source import Definition

_SHORT = 30


def questions(parsed: ParsedCorpus, rng: SeededRandom, quotas: Quotas) -> list[Question]:
    by_name: list[Question] = []
    by_location: list[Question] = []
    for target in rng.shuffled(targets(parsed, "function", "method"), symbol_id):
        if has_unique_name(parsed, target) and len(by_name) <= len(by_location):
            by_name.append(replace(_ask(parsed, target, "name"), scope=None, path=None, line=None))
        else:
            by_location.append(_ask(parsed, target, "location"))
    return across_files({"by_name": by_name, "by_location": by_location}, quotas, rng)


def _ask(parsed: ParsedCorpus, target: Definition, way: str) -> Question:
    stratum = f"{way}_{'short' if _length(target) <= _SHORT else 'long'}"
    return ask_about(parsed, target, stratum, answers([target], "the function"))


def _length(definition: Definition) -> int:
    return definition.end_line - definition.start_line + 1
