"""A trace is a second oracle. It lists the calls that were made while a corpus's tests ran."""

import gzip
import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from groundtruth.dataset.corpus import Corpus
from groundtruth.errors import InputError
from groundtruth.host.writing import write_whole

TRACES = Path(__file__).parents[2] / "released" / "traces"


class TracedCall(NamedTuple):
    path: str
    line: int
    column: int
    """The column of the call's site, or IMPLICIT."""
    callee: str
    """The symbol id of the function that was entered."""


IMPLICIT = -1
"""The column of a call that is not written as one: an operator, a property, a `with`."""


@dataclass(frozen=True)
class Trace:
    corpus_digest: str
    python: str = ""
    tests: dict[str, int] = field(default_factory=dict)
    """How many tests passed, failed and were skipped."""
    calls: list[TracedCall] = field(default_factory=list)

    def write(self, path: Path) -> None:
        write_whole(path, gzip.compress(json.dumps(vars(self), sort_keys=True).encode(), mtime=0))


def trace_file(corpus: Corpus) -> Path:
    return TRACES / f"{corpus.name}.json.gz"


def stored_trace(corpus: Corpus) -> Trace:
    """Return the committed trace of a pinned corpus, or an empty trace if there is none."""
    path = trace_file(corpus)
    if corpus.pin is None or not path.exists():
        return Trace(corpus.digest)
    fields = json.loads(gzip.decompress(path.read_bytes()))
    if fields["corpus_digest"] != corpus.digest:
        raise InputError(
            f"{path}: is a trace of other code than {corpus.name} now holds. "
            f"Run: groundtruth trace {corpus.name}"
        )
    return Trace(**fields | {"calls": [TracedCall(*call) for call in fields["calls"]]})
