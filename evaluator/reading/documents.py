"""This module reads answers in the shape that ranx and pytrec_eval use: documents by query.

A document is a symbol. Its id is the symbol id, percent-encoded where a TREC line needs that.
"""

import re
from collections.abc import Mapping, Sequence
from typing import Any
from urllib.parse import quote, unquote

from evaluator.reading import fields
from evaluator.reading.fields import LINE_KEYS, Record
from groundtruth.host.reading.problems import Fault, quoted


def document_id(symbol_id: str) -> str:
    """Spell an id as the BEIR export does, so that it is one word of a TREC line."""
    if symbol_id.isprintable() and not re.search('[ %"]', symbol_id):
        return symbol_id
    return "".join(
        c if c.isprintable() and c not in ' %"' else quote(c, errors="replace") for c in symbol_id
    )


def symbol_id_of(document: Any) -> Any:
    """Decode a document id. A plain symbol id stays as it is, even with `%5F` in its path."""
    if isinstance(document, str) and "%" in document:
        decoded = unquote(document)
        return decoded if document_id(decoded) == document else document
    return document


def is_by_query(record: Any) -> bool:
    """Say whether a JSON value maps queries to their answers, as a run that ranx saved does."""
    if not isinstance(record, dict) or not record or record.keys() & LINE_KEYS:
        return False
    key, answer = next(iter(record.items()))
    return isinstance(answer, dict | list) or bool(fields.QUERY_ID.match(key))


def plain(value: Any) -> Any:
    """Turn NumPy's arrays and numbers, and named tuples, into the values that JSON has."""
    if hasattr(value, "tolist"):
        return value.tolist()
    if hasattr(value, "_asdict"):
        value = value._asdict()
    if isinstance(value, Mapping):
        return {plain(k): v.tolist() if hasattr(v, "tolist") else v for k, v in value.items()}
    return value


def scored_documents(answer: Mapping[Any, Any]) -> list[tuple[Any, float]]:
    """List `{document: score}` best first. As in trec_eval, a tie goes to the greater id."""
    scored = []
    for document, given in answer.items():
        try:
            score = fields.number("score", given)
        except Fault:
            score = None
        if score is None:
            raise Fault(
                f"the score of {quoted(document)} is {quoted(given)}. Give a finite number, "
                "or give the hits as a list, best first."
            )
        scored.append((document, score))
    return sorted(scored, key=lambda pair: (pair[1], str(symbol_id_of(pair[0]))), reverse=True)


def listed_hits(answer: Any) -> list[Any]:
    if isinstance(answer, str | bytes) or not isinstance(answer, Sequence):
        raise Fault(
            f"the answer is {quoted(answer)}. Give a list of symbol ids, best first, or "
            "{symbol_id: score}; for no answer, []."
        )
    hits = [hit if type(hit) is str else plain(hit) for hit in answer]
    if any(isinstance(hit, list | tuple) for hit in hits):
        raise Fault("a hit is a list or a pair. Give one id a hit, or {symbol_id: score}.")
    return hits


def as_line(query_id: Any, answer: Any) -> Record:
    """Write one query's answer as the object that a line of a predictions file holds."""
    answer = plain(answer)
    if not isinstance(answer, dict):
        answer = {"hits": answer}
    elif not answer.keys() & LINE_KEYS:
        answer = {"hits": [document for document, _ in scored_documents(answer)]}
    elif answer.get("hits") is None:
        return answer | {"query_id": query_id}
    hits = [
        hit if isinstance(hit, dict) else {"symbol_id": symbol_id_of(hit)}
        for hit in listed_hits(answer["hits"])
    ]
    return answer | {"query_id": query_id, "hits": hits}
