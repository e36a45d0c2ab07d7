"""This module makes a document of each definition, with the text that the systems saw."""

from collections import defaultdict
from typing import Any

import pyarrow as pa

from groundtruth.corpora.opening import open_corpus
from groundtruth.dataset.corpus import source_lines
from groundtruth.dataset.stored import StoredDataset

_SCHEMA = pa.schema(dict.fromkeys(["corpus", "symbol_id", "text"], pa.string()))


def documents(dataset: StoredDataset) -> pa.Table:
    """A function is its whole text. A class or module is its lines outside inner definitions."""
    by_file: dict[tuple[str, str], list[dict[str, Any]]] = defaultdict(list)
    for symbol in dataset.symbols.to_pylist():
        if not symbol.get("state"):
            by_file[symbol["corpus"], symbol["path"]].append(symbol)
    rows = [
        {"corpus": record.name, "symbol_id": symbol_id, "text": text}
        for record in dataset.manifest.corpora
        for path, data in open_corpus(record).files.items()
        for symbol_id, text in _texts(source_lines(data), by_file[record.name, path]).items()
    ]
    return pa.Table.from_pylist(rows, _SCHEMA)


def _texts(lines: list[str], symbols: list[dict[str, Any]]) -> dict[str, str]:
    """Overloads and the like share an id, and so a document. A module with no text has none."""
    outermost_first = sorted(
        symbols, key=lambda s: (s["kind"] != "module", s["start_line"], -s["end_line"])
    )
    owners = {n: s["symbol_id"] for s in outermost_first for n in _span(s)}
    shown: dict[str, list[str]] = defaultdict(list)
    for symbol in outermost_first:
        is_whole = symbol["kind"] not in ("module", "class")
        own = [n for n in _span(symbol) if is_whole or owners[n] == symbol["symbol_id"]]
        # The blank lines between inner definitions would pile up.
        shown[symbol["symbol_id"]] += [lines[n] for n in own if is_whole or lines[n].strip()]
    return {symbol_id: "\n".join(own) for symbol_id, own in shown.items() if own}


def _span(symbol: dict[str, Any]) -> range:
    return range(symbol["start_line"] - 1, symbol["end_line"])
