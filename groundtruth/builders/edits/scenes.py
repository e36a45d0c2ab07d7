"""What the builders of script tasks share: code that changes, and scenes that ask about it."""

import ast
import warnings
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import product

from groundtruth.builders.drawing import targets
from groundtruth.builders.question import Label, Order, Question
from groundtruth.corpora.corpus import pinned_corpus
from groundtruth.dataset.steps import Step, changes
from groundtruth.dataset.tables import LabelName, Symbol
from groundtruth.host.sampling import SeededRandom
from groundtruth.languages.parsed import ParsedCorpus, parse_corpus
from groundtruth.languages.python.reader import read_file
from groundtruth.languages.source import Definition, SourceFile

_CORPORA = ("flask", "httpx", "mempalace")
_VERBS = ("tally", "winnow", "stitch", "ferry", "braid", "hoist", "knead", "polish", "harvest")
_NOUNS = ("ledger", "parcel", "lantern", "orchard", "voucher", "saddle", "pebble", "quiver")


class Draft:
    """A corpus as the scenes so far have left it."""

    def __init__(self, parsed: ParsedCorpus) -> None:
        self.parsed = parsed
        self.state = 0
        self.data = dict(parsed.corpus.files)
        self.files = dict(parsed.files)
        self.later_symbols: list[Symbol] = []

    def allows(self, steps: Iterable[Step]) -> bool:
        """Whether every file would still parse."""
        with warnings.catch_warnings(action="ignore"):
            try:
                for data in self._changed(steps).values():
                    ast.parse(data)
            except (SyntaxError, ValueError):
                return False
        return True

    def advance(self, steps: Iterable[Step]) -> None:
        self.state += 1
        for path, data in self._changed(steps).items():
            self.data[path], self.files[path] = data, read_file(path, data)
            self.later_symbols += self._symbols(self.files[path])

    def now(self, path: str, qualname: str) -> Definition:
        return next(d for d in self.files[path].definitions if d.qualname == qualname)

    def _changed(self, steps: Iterable[Step]) -> dict[str, bytes]:
        changed: dict[str, bytes] = {}
        for step in steps:
            done = changes(step, self.data | changed)
            changed |= {path: data for path, data in done.items() if data is not None}
        return changed

    def _symbols(self, file: SourceFile) -> Iterator[Symbol]:
        corpus, is_test = self.parsed.corpus.name, file.module.path in self.parsed.test_paths
        for d in [file.module, *file.definitions]:
            named = d.symbol_id, d.path, d.name, d.qualname, d.kind
            lines = d.start_line, d.def_line, d.end_line, d.slack_line
            yield Symbol(corpus, *named, *lines, is_test, self.state)


def parsed_corpora(order: Order, names: Sequence[str] = _CORPORA) -> Iterator[ParsedCorpus]:
    if order.repo:
        return iter([parse_corpus(order.repo)])
    return (
        ParsedCorpus(pinned_corpus(name))
        for name in (["requests"] if order.split == "dev" else names)
    )


def unmistakable(parsed: ParsedCorpus, *kinds: str) -> list[Definition]:
    """Definitions outside tests and functions whose name means nothing else in the corpus."""
    return [
        d
        for d in targets(parsed, *kinds)
        if len(parsed.by_name[d.name]) == 1
        and d.name not in parsed.variables
        and d.path not in parsed.test_paths
        and not d.is_conditional
        and is_outermost(d)
        and not {"property", "cached_property"} & {(n or "").split(".")[-1] for n in d.decorators}
    ]


def is_outermost(definition: Definition) -> bool:
    """Whether it stands at the top of its file, or in a class that does."""
    parent = definition.parent
    if parent and parent.kind == "class":
        parent = parent.parent
    return bool(parent and parent.kind == "module")


def new_names(parsed: ParsedCorpus, rng: SeededRandom) -> Iterator[str]:
    """Names for functions, which are no word of the corpus and resemble none by design."""
    names = rng.shuffled(map("_".join, product(_VERBS, _NOUNS)))
    return (name for name in names if name not in parsed.words)


def new_function(name: str, data: bytes, path: str) -> Step:
    """The step that adds a function to the end of a file."""
    text = f"\n\ndef {name}(amounts):\n    total = 0\n    for amount in amounts:\n"
    text += "        total += amount\n    return total\n"
    return Step(action="write", path=path, line=data.count(b"\n") + 2, text=text)


def deletion(d: Definition) -> Step:
    return Step(action="delete", path=d.path, line=d.start_line, end_line=d.end_line)


def gold(
    definitions: Iterable[Definition], state: int, why: str, label: LabelName = "right"
) -> list[Label]:
    return [
        Label(d.symbol_id, d.path, label, number if label == "right" else None, why, state=state)
        for number, d in enumerate(definitions, 1)
    ]


def scene(
    number: int,
    steps: Sequence[Step],
    probes: Sequence[tuple[str, Question]],
    rng: SeededRandom,
    ask_before: bool = True,
) -> list[Question]:
    """Each probe asked before the steps, and again after them by its own action.

    The first of the questions holds the steps that belong to none.
    """
    order = rng.shuffled(range(len(probes)), lambda place: f"{number} {place}")
    # What should change is polled first, so that its time does not include the others'.
    asked = sorted(order, key=lambda place: probes[place][0] != "await")
    script = [(place, Step(action="before")) for place in asked if ask_before]
    script += [(order[0], step) for step in steps]
    script += [(place, Step(action=probes[place][0])) for place in asked]
    held: dict[int, list[Step]] = {place: [] for place in order}
    for position, (place, step) in enumerate(script, 1):
        held[place].append(step._replace(scene=number, position=position))
    return [replace(probes[place][1], steps=own) for place, own in held.items()]
