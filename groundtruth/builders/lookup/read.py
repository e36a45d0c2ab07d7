"""The read task: show me this function."""

from bisect import bisect_left
from dataclasses import replace
from operator import attrgetter

from groundtruth.builders.drawing import answers, ask_about, draw, targets
from groundtruth.builders.question import Question
from groundtruth.host.sampling import SeededRandom
from groundtruth.languages.parsed import ParsedCorpus
from groundtruth.languages.source import Definition

_CEILING_EACH_WAY = 25
_SHORT = 30
_BANDS = [10, _SHORT, 80]
"""The most lines of each band of lengths; a last band has no limit."""


def questions(parsed: ParsedCorpus, rng: SeededRandom) -> list[Question]:
    functions = rng.shuffled(targets(parsed, "function", "method"), attrgetter("symbol_id"))
    by_name: list[list[Question]] = [[] for _ in range(len(_BANDS) + 1)]
    by_location: list[list[Question]] = [[] for _ in by_name]
    for target in functions:
        band = bisect_left(_BANDS, _length(target))
        # Long functions are scarce, so the two ways of asking share each band evenly.
        if _name_is_enough(parsed, target) and len(by_name[band]) <= len(by_location[band]):
            question = _ask(parsed, target, "name")
            by_name[band].append(replace(question, scope=None, path=None, line=None))
        else:
            by_location[band].append(_ask(parsed, target, "location"))
    drawn = [q for pools in (by_name, by_location) for q in draw(pools, _CEILING_EACH_WAY, rng)]
    return rng.branch("both").shuffled(drawn, lambda question: question.labels[0].symbol_id)


def _ask(parsed: ParsedCorpus, target: Definition, way: str) -> Question:
    stratum = f"{way}_{'short' if _length(target) <= _SHORT else 'long'}"
    return ask_about(parsed, target, stratum, answers([target], "the function"))


def _length(definition: Definition) -> int:
    return definition.end_line - definition.start_line + 1


def _name_is_enough(parsed: ParsedCorpus, target: Definition) -> bool:
    return len(parsed.by_name[target.name]) == 1 and target.name not in parsed.variables
