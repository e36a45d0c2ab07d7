"""The locate task gives the text of a SWE-bench issue, and asks what its fix changed.

A dataset lists each project's releases oldest first. They are few: systems index them all.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from groundtruth.builders.imported.fixes import apply_fix, changed_definitions, read_fix
from groundtruth.builders.labels import answer, first_labels, neutral
from groundtruth.builders.question import BuildPlan, CorpusQuestions, Label, Question
from groundtruth.corpora.pins import pinned_corpus, pins
from groundtruth.errors import InputError
from groundtruth.host.records import read_records
from groundtruth.languages.parsed import ParsedCorpus
from groundtruth.languages.source import Definition
from groundtruth.swebench.verified import verified_file


class Instance(NamedTuple):
    instance_id: str
    repo: str
    version: str
    problem_statement: str
    patch: str


def build(plan: BuildPlan) -> Iterator[CorpusQuestions]:
    file = plan.cases or verified_file()
    instances = _read_instances(file)
    found = False
    releases: dict[str, list[str]] = defaultdict(list)
    for name in plan.corpora:
        if not (repo := pins()[name].repository):
            raise InputError(
                f"corpora.toml: [{name}] has no `repository`, which locate needs. Add it."
            )
        releases[repo].append(name)
    for repo, names in releases.items():
        own = [instance for instance in instances if instance.repo == repo]
        parsed_corpora = [plan.parse(pinned_corpus(name)) for name in names] if own else []
        asked: dict[str, dict[str, Question]] = defaultdict(dict)
        for instance in own:
            for parsed in reversed(parsed_corpora):
                if _is_earlier(parsed, instance) and (question := ask(parsed, instance)):
                    asked[parsed.corpus.name][instance.instance_id] = question
                    break
        left_out = len(own) - sum(map(len, asked.values()))
        found |= left_out < len(own)
        why = f"{left_out} of the {len(own)} fixes of {repo} apply to none of its pinned releases"
        for parsed in parsed_corpora:
            name = parsed.corpus.name
            keys = plan.rng(name).shuffled(asked[name])
            is_last = parsed is parsed_corpora[-1]
            dropped = [{"corpus": name, "path": ".", "why": why}] if left_out and is_last else []
            yield CorpusQuestions(parsed, [asked[name][key] for key in keys], dropped)
    if not found:
        raise InputError(
            f"{file}: none of its patches applies to a pinned release of {', '.join(releases)}. "
            "Give a file of SWE-bench instances, or leave out --cases."
        )


def ask(parsed: ParsedCorpus, instance: Instance) -> Question | None:
    """Make the instance a question on this release, if its fix applies and changes some code."""
    changed: list[Definition] = []
    for path, data in (apply_fix(read_fix(instance.patch), parsed.corpus.files) or {}).items():
        before, after = parsed.files[path], parsed.reader.read_file(path, data)
        if before.problem or after.problem:
            return None
        changed += changed_definitions(before, after)
    if not changed:
        return None
    answers = _answers(changed)
    text = instance.problem_statement
    return Question(
        stratum=_stratum(parsed, text, answers),
        cluster=min(place.path for place, *_ in answers),
        labels=_labels(answers, f"changed by the fix of {instance.instance_id}"),
        text=text,
    )


def _read_instances(file: Path) -> list[Instance]:
    records = read_records(file, Instance._fields)
    return [Instance(*map(record.text, Instance._fields)) for record in records]


def _is_earlier(parsed: ParsedCorpus, instance: Instance) -> bool:
    """Say whether the release's series began no later than the one that the fix was made in."""
    assert parsed.corpus.pin
    ours, theirs = (
        [int(number) for number in re.findall(r"\d+", version)[:2]]
        for version in (parsed.corpus.pin.version, instance.version)
    )
    return ours <= theirs


def _answers(changed: list[Definition]) -> list[list[Definition]]:
    """Return each place to find, with its alternatives: the changed functions nested in it.

    A class or a module is a place only if nothing in it is, since the inner one leads to it.
    """
    places: dict[str, list[Definition]] = {}
    for definition in changed:
        chain = [definition, *_enclosing(definition)]
        functions = [n for n, d in enumerate(chain) if d.kind in ("function", "method")]
        *inner, place = chain[: max(functions, default=0) + 1]
        places.setdefault(place.symbol_id, [place]).extend(inner)
    enclosing = {d.symbol_id for place, *_ in places.values() for d in _enclosing(place)}
    return [found for symbol_id, found in places.items() if symbol_id not in enclosing]


def _enclosing(definition: Definition) -> Iterator[Definition]:
    while definition.parent:
        yield (definition := definition.parent)


def _labels(answers: list[list[Definition]], why: str) -> list[Label]:
    gold = [label for n, found in enumerate(answers, 1) for label in answer(found, why, n)]
    classes = [d for place, *_ in answers for d in _enclosing(place) if d.kind == "class"]
    return first_labels(gold + neutral(classes, "holds a changed definition"))


def _stratum(parsed: ParsedCorpus, text: str, answers: list[list[Definition]]) -> str:
    if any(_names_definition(text, d) for found in answers for d in found):
        return "names_function"
    text = text.replace("\\", "/")
    basenames = Counter(path.rpartition("/")[2] for path in parsed.files)
    named = any(_names_file(text, place.path, basenames) for place, *_ in answers)
    return "names_file" if named else "names_neither"


def _names_definition(text: str, definition: Definition) -> bool:
    """A name that is also a plain word, such as `save`, counts only where it is written as code."""
    name = definition.name
    if definition.kind == "module":
        return False
    if name.startswith("__") and definition.parent:
        return _has_word(text, name) and _has_word(text, definition.parent.name)
    if "_" in name or not name.islower():
        return _has_word(text, name)
    return re.search(rf"(?:[.`]|\bdef |\d, in ){name}\b|\b{name}\(", text) is not None


def _names_file(text: str, path: str, basenames: Counter[str]) -> bool:
    """A file is named by its folder and name, by a name that is its alone, or as a module."""
    names = path.removeprefix("src/").split("/")
    spellings = ["/".join(names[-2:]), ".".join(names).removesuffix(".py")]
    spellings += [names[-1]] if basenames[names[-1]] == 1 else []
    return any(_has_word(text, spelling) for spelling in spellings)


def _has_word(text: str, word: str) -> bool:
    return re.search(rf"(?<!\w){re.escape(word)}(?!\w)", text) is not None
