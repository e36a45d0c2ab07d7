"""A proof records that a function's tests fail when it is empty, and pass with its own body."""

import gzip
import hashlib
import json
from dataclasses import dataclass
from pathlib import Path

from groundtruth.dataset.corpus import Corpus
from groundtruth.errors import InputError
from groundtruth.host.writing import write_whole
from groundtruth.languages.calls.trace import TRACES


@dataclass(frozen=True)
class Proofs:
    corpus_digest: str
    python: str
    tests: dict[str, dict[str, int]]
    """This maps a symbol id to the tests that call it, each with the number of its cases."""
    refused: dict[str, str]
    """This maps each function that was tried, and is not asked, to the reason."""

    def write(self, path: Path) -> None:
        write_whole(path, gzip.compress(json.dumps(vars(self)).encode(), mtime=0))

    def summary(self, symbol_id: str) -> str:
        """Describe a function's tests for the gold, so that its digest covers the tests."""
        tests = self.tests[symbol_id]
        digest = hashlib.sha256(json.dumps(tests).encode()).hexdigest()[:12]
        return f"scored by {sum(tests.values())} test cases ({digest})"


def proofs_file(corpus: Corpus) -> Path:
    return TRACES / f"{corpus.name}.proofs.json.gz"


def stored_proofs(corpus: Corpus) -> Proofs:
    path = proofs_file(corpus)
    proofs = Proofs(**json.loads(gzip.decompress(path.read_bytes()))) if path.exists() else None
    if proofs is None or proofs.corpus_digest != corpus.digest:
        raise InputError(
            f"{path}: holds no proofs for the code of {corpus.name}. "
            f"Run: groundtruth prove {corpus.name}"
        )
    return proofs
