"""These functions choose the definitions to ask about, and sample from the questions."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from operator import attrgetter

from groundtruth.builders.question import Label, Question, Quotas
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


def within_limits(questions: Sequence[Question]) -> list[Question]:
    """Drop the questions past the share that may be about tests, or that may have no answer."""
    return trim(questions, [_about_tests, attrgetter("has_no_answer")], _MOST_PERCENT)


def _target_key(question: Question) -> str:
    return f"{question.cluster} {question.line} {question.name}"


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
    taken = take(in_turn(groups), quota, _about_tests, _MOST_PERCENT) if quota else []
    return within_limits(rng.branch("order").shuffled(taken, _target_key))


def across_files(
    groups: Mapping[str, Iterable[Question]], quotas: Quotas, rng: SeededRandom
) -> list[Question]:
    """Sample few questions from many files, since it is files that narrow an interval.

    Each group is in seeded order, and is read no further than is needed. The quota of its name is
    the most that it gives. The groups take turns in proportion to those quotas, each from the file
    that has given least, until there are `total` questions. No file gives more than `per_file`,
    nor more than one in `fewest_files`, so a corpus with fewer files than that gives nothing.
    """
    pools = {name: _Pool(group) for name, group in groups.items()}
    sample: list[Question] = []
    given: Counter[str] = Counter()
    files: Counter[str] = Counter()
    while len(sample) < quotas["total"]:
        waiting = [name for name in pools if given[name] < quotas[name]]
        waiting.sort(key=lambda name: (given[name] + 0.5) / quotas[name])
        tests = sum(map(_about_tests, sample))
        may_be_test = 100 * (tests + 1) <= _MOST_PERCENT * (len(sample) + 1)
        for name in waiting:
            if question := pools[name].draw(files, quotas["per_file"], may_be_test):
                sample.append(question)
                given[name] += 1
                files[question.cluster] += 1
                break
        else:
            break
    return rng.branch("order").shuffled(_evened(sample, quotas["fewest_files"]), _target_key)


class _Pool:
    """A pool holds the questions of one group that have not been drawn."""

    def __init__(self, questions: Iterable[Question]) -> None:
        self._unread = iter(questions)
        self._passed_over: list[Question] = []

    def draw(self, files: Counter[str], per_file: int, may_be_test: bool) -> Question | None:
        """Remove and return the first question of the files that have given fewest."""

        def used(question: Question) -> int:
            return files[question.cluster] if may_be_test or not question.about_tests else per_file

        if all(map(used, self._passed_over)):
            for question in self._unread:
                self._passed_over.append(question)
                if not used(question):
                    break
        uses = list(map(used, self._passed_over))
        least = min(uses, default=per_file)
        return self._passed_over.pop(uses.index(least)) if least < per_file else None


def _evened(sample: Sequence[Question], fewest_files: int) -> list[Question]:
    """Drop the last questions of the fullest files, until none has over one in `fewest_files`."""
    while sample := within_limits(sample):
        files = Counter(question.cluster for question in sample)
        most = max(files.values())
        if most * fewest_files <= len(sample):
            break
        del sample[max(place for place, q in enumerate(sample) if files[q.cluster] == most)]
    return sample
