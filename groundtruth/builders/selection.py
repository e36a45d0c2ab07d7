"""These functions choose the definitions to ask about, and sample from the questions."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from operator import attrgetter

from groundtruth.builders.question import Label, Question
from groundtruth.host.sampling import SeededRandom, in_turn, take, trim
from groundtruth.languages.parsed import ParsedCorpus
from groundtruth.languages.source import Definition

_MOST_PERCENT = 15
"""At most this share of the questions may be about tests, and at most this have no answer."""
_about_tests = attrgetter("about_tests")

symbol_id = attrgetter("symbol_id")


def defined_once(parsed: ParsedCorpus) -> list[Definition]:
    """Return the definitions that have a body, and whose file has no other of their name."""
    rows = Counter((d.path, d.qualname) for d in parsed.definitions)
    return [d for d in parsed.definitions if d.has_body and rows[d.path, d.qualname] == 1]


def targets(parsed: ParsedCorpus, *kinds: str) -> list[Definition]:
    """Return the definitions that a request can point at, less constructors and dunders."""
    return [
        d
        for d in defined_once(parsed)
        if d.kind in kinds
        and d.name not in parsed.doubtful
        and d.name not in parsed.language.constructors
        and not (d.name.startswith("__") and d.name.endswith("__"))
    ]


def has_unique_name(parsed: ParsedCorpus, target: Definition) -> bool:
    return len(parsed.by_name[target.name]) == 1 and target.name not in parsed.variables


def may_define(parsed: ParsedCorpus, name: str) -> bool:
    """Say whether a definition or a variable has the name, or one in an unread file might."""
    return name in parsed.by_name or name in parsed.variables or name in parsed.doubtful


def ask_about(
    parsed: ParsedCorpus, target: Definition, stratum: str, gold: Sequence[Label]
) -> Question:
    """Make a question that points at the line on which the target is defined."""
    return Question(
        stratum=stratum,
        cluster=target.path,
        labels=gold,
        name=target.name,
        scope=target.qualname.rpartition(".")[0] or None,
        about_tests=parsed.is_test(target),
        path=target.path,
        line=target.def_line,
    )


def first_of(questions: Iterable[Question], quota: int) -> list[Question]:
    """Take up to `quota` questions, passing over those about tests once they have their share."""
    return take(questions, quota, _about_tests, _MOST_PERCENT) if quota else []


def within_limits(questions: Sequence[Question]) -> list[Question]:
    """Drop the questions past the share that may be about tests, or that may have no answer."""
    return trim(questions, [_about_tests, attrgetter("has_no_answer")], _MOST_PERCENT)


def _target_key(question: Question) -> str:
    return f"{question.cluster} {question.line} {question.name}"


def final_order(
    questions: Iterable[Question], rng: SeededRandom, key: Callable[[Question], str] = _target_key
) -> list[Question]:
    """Shuffle the questions, so that their order hides the strata, and apply the limits."""
    return within_limits(rng.branch("order").shuffled(questions, key))


def by_stratum(questions: Iterable[Question], rng: SeededRandom) -> dict[str, list[Question]]:
    """Group the questions by stratum, each group in seeded order."""
    groups: dict[str, list[Question]] = {}
    for question in sorted(rng.shuffled(questions, _target_key), key=attrgetter("stratum")):
        groups.setdefault(question.stratum, []).append(question)
    return groups


def sample_evenly(
    groups: Iterable[list[Question]], quota: int, rng: SeededRandom
) -> list[Question]:
    """Take a question from each group in turn, so that rare kinds are asked as often as can be."""
    return final_order(first_of(in_turn(groups), quota), rng)
