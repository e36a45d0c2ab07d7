"""The replay task asks a user's logged cases again, of their own code."""

import re

from groundtruth.builders.imported.mixed_languages import MixedCorpus
from groundtruth.builders.imported.places import definitions_at
from groundtruth.builders.labels import answer, first_labels
from groundtruth.builders.question import BuildPlan, CorpusQuestions, Label, Question
from groundtruth.corpora.checkout import ANY_LANGUAGE, open_checkout
from groundtruth.errors import InputError, suggest
from groundtruth.host.console import warn
from groundtruth.host.records import Record, field_name, read_records
from groundtruth.languages.parsed import ParsedCorpus

CLASSES = (
    "missing_index_coverage",
    "bad_retrieval",
    "bad_ranking",
    "bad_packaging",
    "tool_ergonomics",
    "benchmark_blind_spot",
)
"""`evaluator explain` gives these classes of failure, and compares a logged class with them."""

_QUESTION = ("question", "query")
_EXPECTED = ("expected", "expected_places")
_CLASS = ("class", "failure_class")
_COLUMNS = (*_QUESTION, "name", "scope", *_EXPECTED, *_CLASS)
_EMPTY = {"", "na", "n_a", "nan", "null", "none"}
"""Spreadsheets and data frames spell an empty cell so, once `field_name` has folded it."""
_MOST_PROBLEMS = 20


def build(plan: BuildPlan) -> list[CorpusQuestions]:
    if not plan.cases or not plan.repo:
        raise InputError("replay is built from your logged cases. Add --cases FILE.")
    records = read_records(plan.cases, _COLUMNS)
    if unread := sorted({name for record in records for name in record.fields} - {*_COLUMNS}):
        warn(f"{plan.cases}: these columns are not read: {', '.join(unread)}.")
    parsed = MixedCorpus(open_checkout(plan.repo.folder, edition=plan.edition).corpus(ANY_LANGUAGE))
    questions, problems = [], []
    for number, record in enumerate(records, 1):
        try:
            questions.append(_ask(parsed, record, f"expected in case {number}"))
        except InputError as error:
            problems += error.problems
    if more := problems[_MOST_PROBLEMS:]:
        problems[_MOST_PROBLEMS:] = [f"And {len(more):,} more problems."]
    if problems:
        raise InputError(*problems)
    # Cases about one language are asked of its files alone, which more systems take.
    paths = {label.path for question in questions for label in question.labels}
    own = next((one for one in parsed.by_language if paths and paths <= one.files.keys()), parsed)
    # Nothing is shuffled: the gold is the user's own, and a query's number should lead to its case.
    return [CorpusQuestions(own, questions)]


def _ask(parsed: ParsedCorpus, record: Record, why: str) -> Question:
    text = name = scope = None
    if record.get(*_QUESTION) is None and record.get("name") is not None:
        owner, _, name = record.text("name").strip().replace("::", ".").rpartition(".")
        if not name:
            raise record.refuse(f"{record.get('name')!r} is not a name. Write it as Class.name.")
        scope = record.text("scope").strip() if record.get("scope") else owner or None
    else:
        text = record.text(*_QUESTION).strip()
    labels = _labels(parsed, record, why)
    return Question(
        stratum="question" if text else "name",
        cluster=labels[0].path if labels else why,
        name=name,
        scope=scope,
        labels=labels,
        text=text,
        operation="search" if text else "find",
        logged_class=_logged_class(record),
    )


def _labels(parsed: ParsedCorpus, record: Record, why: str) -> list[Label]:
    """Each place is an answer. A definition in two of them belongs to the narrower."""
    places = _places(record)
    try:
        answers = [definitions_at(parsed, place) for place in places]
    except InputError as error:
        raise record.refuse(str(error)) from error
    numbered = enumerate(sorted(answers, key=len), 1)
    return first_labels(label for number, found in numbered for label in answer(found, why, number))


def _places(record: Record) -> list[str]:
    given = record.get(*_EXPECTED)
    if not isinstance(given, list):
        given = record.text(*_EXPECTED).strip()
        if given.startswith("[") and given.endswith("]"):
            # A data frame writes a list into a cell as Python prints it.
            given = re.findall(r"""["']([^"']+)["']""", given) or re.findall(r"[^\s[\],]+", given)
        elif not (given := [place for place in re.split(r"[;,|\n]", given) if place.strip()]):
            raise record.refuse("it expects no place. Give one, or [] if nothing is to be found.")
    if not all(isinstance(place, str) for place in given):
        raise record.refuse("an expected place is not text. Write each as path.py::Class.name.")
    return [place.strip() for place in given]


def _logged_class(record: Record) -> str | None:
    given = str(record.get(*_CLASS) or "")
    if (name := field_name(given)) in _EMPTY:
        return None
    if name not in CLASSES:
        raise record.refuse(f"{given!r} is not a class of failure. {suggest(name, CLASSES)}")
    return name
