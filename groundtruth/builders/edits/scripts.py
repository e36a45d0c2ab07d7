"""The edit tasks build scripts. A script is a list of edits, each followed by queries.

Such a query is called a probe. The steps table numbers each edit, with its probes, in the column
`scene`. The files are in state 0 at first, and each change to them adds 1.
"""

import ast
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import product

from groundtruth.builders.question import Label, Question
from groundtruth.builders.selection import has_unique_name, targets
from groundtruth.corpora.edits import changes
from groundtruth.dataset.steps import Step
from groundtruth.dataset.tables import LabelName, Symbol
from groundtruth.host.sampling import SeededRandom
from groundtruth.languages.parsed import ParsedCorpus
from groundtruth.languages.python.docstrings import Function, parse, syntax_tree
from groundtruth.languages.source import Definition, SourceFile

SHIFT_LINES = 60
LONGEST = 40
"""Neither the old span of a shifted function nor a window on its def line reaches its new place."""
_VERBS = ("tally", "winnow", "stitch", "ferry", "braid", "hoist", "knead", "polish", "harvest")
_NOUNS = ("ledger", "parcel", "lantern", "orchard", "voucher", "saddle", "pebble", "quiver")
_parse = lru_cache(maxsize=1)(syntax_tree)

Probe = tuple[str, Question]
"""A probe is an action (`await`, `expect`, `watch` or `ask`) and its question after an edit."""


class EditedCorpus:
    """This holds a corpus's files as the edits so far have left them."""

    def __init__(self, parsed: ParsedCorpus) -> None:
        self.parsed = parsed
        self.state = 0
        self.data = {path: parsed.corpus.files[path] for path in parsed.files}
        self.files = dict(parsed.files)
        self.later_symbols: list[Symbol] = []

    def still_parses(self, steps: Iterable[Step]) -> bool:
        """Say whether every file would parse after the steps."""
        edition = self.parsed.corpus.edition
        return all(parse(data, edition) for data in self._changed(steps).values())

    def apply(self, steps: Iterable[Step]) -> None:
        self.state += 1
        for path, data in self._changed(steps).items():
            self.data[path], self.files[path] = data, self.parsed.reader.read_file(path, data)
            self.later_symbols += self._symbols(self.files[path])

    def current(self, path: str, qualname: str) -> Definition:
        return next(d for d in self.files[path].definitions if d.qualname == qualname)

    def node(self, function: Definition) -> Function:
        nodes = (n for n in ast.walk(_parse(self.data[function.path])) if isinstance(n, Function))
        return next(node for node in nodes if node.lineno == function.def_line)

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


def unambiguous(parsed: ParsedCorpus, *kinds: str) -> list[Definition]:
    """Return the definitions, outside tests and functions, whose name means nothing else."""
    return [
        d
        for d in targets(parsed, *kinds)
        if has_unique_name(parsed, d)
        and d.path not in parsed.test_paths
        and not d.is_conditional
        and is_outermost(d)
        and not {"property", "cached_property"} & {(n or "").split(".")[-1] for n in d.decorators}
    ]


def is_hard_to_find(d: Definition) -> bool:
    """A search may miss a long definition or a one-word name, however fresh its index is."""
    return d.end_line - d.start_line >= LONGEST or not re.search(r"[a-z0-9][_A-Z][a-z]", d.name)


def is_outermost(definition: Definition) -> bool:
    """Say whether the definition stands at the top of its file, or in a class that does."""
    parent = definition.parent
    if parent and parent.kind == "class":
        parent = parent.parent
    return bool(parent and parent.kind == "module")


def new_names(parsed: ParsedCorpus, rng: SeededRandom) -> Iterator[str]:
    """Yield names for new functions, which are no word of the corpus and are unlike any."""
    names = rng.shuffled(map("_".join, product(_VERBS, _NOUNS)))
    return (name for name in names if name not in parsed.words)


def new_function(name: str, data: bytes, path: str) -> Step:
    """Make the step that adds a function to the end of a file."""
    text = f"\n\ndef {name}(amounts):\n    total = 0\n    for amount in amounts:\n"
    text += "        total += amount\n    return total\n"
    return Step(action="write", path=path, line=data.count(b"\n") + 2, text=text)


def deletion(d: Definition) -> Step:
    return Step(action="delete", path=d.path, line=d.start_line, end_line=d.end_line)


def labels_at(
    definitions: Iterable[Definition], state: int, why: str, label: LabelName = "right"
) -> list[Label]:
    return [
        Label(d.symbol_id, d.path, label, number if label == "right" else None, why, state=state)
        for number, d in enumerate(definitions, 1)
    ]


def probe_around(
    number: int,
    steps: Sequence[Step],
    probes: Sequence[Probe],
    rng: SeededRandom,
    ask_before: bool = True,
) -> list[Question]:
    """Ask each probe before an edit's steps, and again after them by its own action.

    Every step is stored with a question, so the first question also holds the edit's.
    """
    shuffled = rng.shuffled(range(len(probes)), lambda place: f"{number} {place}")
    # What should change is polled first, so that its time does not include the others'.
    asked = sorted(shuffled, key=lambda place: probes[place][0] not in ("await", "expect"))
    script = [(place, Step(action="before")) for place in asked if ask_before]
    script += [(shuffled[0], step) for step in steps]
    script += [(place, Step(action=probes[place][0])) for place in asked]
    held: dict[int, list[Step]] = {place: [] for place in shuffled}
    for position, (place, step) in enumerate(script, 1):
        held[place].append(step._replace(scene=number, position=position))
    return [replace(probes[place][1], steps=own) for place, own in held.items()]
