"""This transform writes each snippet of CoSQA's code search corpus to a file of its own."""

import json
from pathlib import Path

from groundtruth.corpora.deriving import derived_corpus
from groundtruth.dataset.corpus import Corpus, Derivation
from groundtruth.host.sources import download

_COMMIT = "14ebcacf9e9bc3e7109102632bc63047876f27d2"
_UPSTREAM = f"https://raw.githubusercontent.com/Jun-jie-Huang/CoCLR/{_COMMIT}/data/search"
_SNIPPETS = "be8a910ca03cb9f1b38a0eba6dc8109eeb8040a40aaba1a467a7b8426d261f3f"
_QUERIES = "27d3552b2e7dd86cf9f9a0b3c135e6777d4faafa9c29fb1b9b01ece945974ad6"


def derive() -> Corpus:
    numbers = json.loads(download(f"{_UPSTREAM}/code_idx_map.txt", _SNIPPETS).read_bytes())
    files = {path_of(number): f"{code.rstrip()}\n".encode() for code, number in numbers.items()}
    derivation = Derivation(("cosqa",), _COMMIT[:8], _SNIPPETS, "C-UDA-1.0")
    return derived_corpus("cosqa", "python", files, derivation)


def queries_file() -> Path:
    return download(f"{_UPSTREAM}/cosqa-retrieval-test-500.json", _QUERIES)


def path_of(number: int | str) -> str:
    """Return the file of the snippet to which CoSQA gives this number."""
    return f"snippets/{number!s:0>4}.py"
