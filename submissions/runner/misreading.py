"""A run whose hits mostly name no definition was probably misread, and the runner says so.

This goes by the dataset's table of symbols, and never by its gold.
"""

import json
from collections import Counter, defaultdict
from functools import cache
from pathlib import Path
from typing import Any

from groundtruth.host.console import warn
from groundtruth.host.escaping import printable
from groundtruth.loading import Dataset
from submissions.formats.runfiles import trace_of
from submissions.runner.rereading import stored_traces

_SHOWN_CHARACTERS = 1200
_REMEDIES = {
    "are bare paths": "A hit needs a line, or an id such as a.py::Client.get. If the replies have "
    "one, give a `pattern` that reads it.",
    "match nothing in the corpus": "Their path is not a file of the corpus, or the file lacks "
    "their line or symbol. Check `pattern` and `results`, or translate them in an adapter.",
}
_BARE, _UNMATCHED = _REMEDIES


class Symbols:
    """These are the files and definitions of one corpus."""

    def __init__(self, dataset: Dataset, corpus: str) -> None:
        import pyarrow.compute as pc

        table = dataset.symbols.filter(pc.field("corpus") == corpus)
        self.names: dict[str, list[str]] = defaultdict(list)
        self.lengths: Counter[str] = Counter()
        for row in table.select(["path", "qualname", "end_line"]).to_pylist():
            self.names[row["path"]].append(f".{row['qualname']}")
            self.lengths[row["path"]] = max(self.lengths[row["path"]], row["end_line"])


def warn_if_misread(dataset: Dataset, predictions: Path) -> None:
    if dataset.task.scored_as == "script" or not predictions.is_file():
        return
    symbols = cache(lambda corpus: Symbols(dataset, corpus))
    flaws: Counter[str | None] = Counter()
    examples: dict[str | None, tuple[str, dict[str, Any]]] = {}
    for line in map(json.loads, predictions.read_bytes().splitlines()):
        for hit in line.get("hits") or ():
            flaw = _flaw(hit, dataset, symbols(line["query_id"].split(":")[-2]))
            flaws[flaw] += 1
            examples.setdefault(flaw, (line["query_id"], hit))
    if 2 * flaws[None] >= flaws.total():
        return
    found = [(flaw, count) for flaw, count in flaws.most_common() if flaw]
    query_id, hit = examples[found[0][0]]
    counts = " and ".join(f"{count:,} {flaw}" for flaw, count in found)
    lines = [
        f"{dataset.major_id}: of {flaws.total():,} hits, {counts}, so the replies may be misread.",
        _REMEDIES[found[0][0]],
        f"For {query_id}, one hit was read as {json.dumps(hit, ensure_ascii=False)}.",
    ]
    if trace := stored_traces([trace_of(predictions)], [query_id]).get(query_id):
        replies = [call["reply"] for call in trace["calls"]]
        name = Path(hit.get("path", "")).name
        reply = next((reply for reply in replies if name in reply), replies[-1])
        shown = reply[:_SHOWN_CHARACTERS] + " ..." * (len(reply) > _SHOWN_CHARACTERS)
        lines += ["The raw reply:", *(f"  {line}" for line in shown.expandtabs(4).splitlines())]
    warn("\n".join(map(printable, lines)))


def _flaw(hit: dict[str, Any], dataset: Dataset, symbols: Symbols) -> str | None:
    task, path = dataset.task, hit.get("path", "")
    if "symbol_id" in hit:
        return None
    if path not in symbols.lengths:
        return None if task.outside_is_neutral and path.startswith("../") else _UNMATCHED
    if "start_line" in hit:
        return _UNMATCHED if hit["start_line"] > symbols.lengths[path] else None
    if task.answers_are_files:
        return None
    if "symbol" not in hit or task.symbol_echoes_question:
        return _BARE
    ending = "." + hit["symbol"].replace("::", ".")
    return None if any(name.endswith(ending) for name in symbols.names[path]) else _UNMATCHED
