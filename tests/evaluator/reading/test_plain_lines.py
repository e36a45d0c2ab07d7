"""The short way through a line gives what the full reader gives, and refuses nothing itself."""

import json
import random
from dataclasses import replace

import pytest

from evaluator.reading import predictions
from evaluator.reading.hits import EncodedHits, HitReader
from evaluator.reading.plain_lines import plain_line
from groundtruth import InputError
from groundtruth.host.reading.problems import Problems
from groundtruth.host.reading.source import Source
from tests.evaluator.reading.test_reading_properties import damaged

FIRST = b'{"query_id": "toy@1:shop:0000", "hits": []}\n'
ODD_NAMES = ["", " a", "a\xa0", "./a", "a//b", "a/../b", "/a", "C:/a", "a\\b", "src/a", 'a"', "é"]
ODD_NAMES += ["\ud800", "a\0", "a" * 2000, "a" * 2001, "}, {", "]", None, 7]
ODD_NUMBERS = [0, -1, -0.0, 7.0, 1.5, 1e-7, 1e31, 10**9, 10**9 + 1, 10**40, True, "7", None]
ODD_NUMBERS += [float("nan"), float("inf")]


def drawn_line(draw):
    def value(usual, odd):
        return draw.choice(odd) if draw.random() < 0.04 else usual

    def some(**members):
        return {key: given for key, given in members.items() if draw.random() < 0.7}

    def hit():
        first = draw.choice([1, 9, 10, 99, 100])
        return {"path": value("shop/a.py", ODD_NAMES), "start_line": value(first, ODD_NUMBERS)} | (
            some(
                end_line=value(first + draw.choice([-1, *range(15)]), ODD_NUMBERS),
                symbol=value("f", ODD_NAMES),
                score=value(draw.random(), ODD_NUMBERS),
            )
        )

    line = {"query_id": value("toy@1:shop:0001", ODD_NAMES)}
    line["hits"] = [hit() for _ in range(draw.randrange(4))]
    line |= some(tokens=value(12, ODD_NUMBERS), latency_ms=value(0.25, ODD_NUMBERS))
    separators = draw.choice([(", ", ": "), (",", ":")])
    text = json.dumps(line, separators=separators, ensure_ascii=draw.random() < 0.5)
    data = text.encode(errors="replace")
    return damaged(draw, data) if draw.random() < 0.3 else data


def outcome(path):
    problems = Problems()
    source = Source("run", path, problems)
    try:
        found = list(predictions.read_predictions(source, HitReader(["src"]), str, path))
    except InputError as error:
        return error.problems, 0
    short = [p for p in found if isinstance(p.hits, EncodedHits)]
    encoded = [p if p in short else replace(p, hits=EncodedHits.of(p.hits)) for p in found]
    return (repr(encoded), problems.found), len(short)


def test_a_line_is_read_or_refused_as_the_full_reader_would(tmp_path, monkeypatch):
    draw, path, taken = random.Random(0), tmp_path / "run", 0
    for _ in range(300):
        path.write_bytes(FIRST + b"\n".join(drawn_line(draw) for _ in range(8)))
        found, short = outcome(path)
        with monkeypatch.context() as patch:
            patch.setattr(predictions, "plain_line", lambda line, reader: None)
            assert outcome(path) == (found, 0)
        taken += short
    assert 500 < taken < 1500


def test_the_runners_form_takes_the_short_way():
    hits = [{"path": "a.py", "start_line": 3, "symbol": "f"}]
    hits += [{"path": "b.py", "start_line": 9, "end_line": 10, "score": -0.5}]
    line = json.dumps({"query_id": "q", "hits": hits, "tokens": 4, "latency_ms": 1.5})
    columns = '"path":["a.py","b.py"],"first_line":[3,9],"last_line":[3,10]'
    assert plain_line(line, HitReader()) == ("q", (2, columns), 4, 1.5)


@pytest.mark.parametrize(
    "hits",
    [
        '{"path": "a", "start_line": 1, "start_line": 2}',
        '{"path": "a", "start_line": 1},',
        '{"path": "a", "start_line": 1}{"path": "a", "start_line": 1}',
        '{"path": "a", "start_line": 1}], "hits": [',
        '{"path": "a", "start_line": 01}',
        ", ".join(['{"path": "a", "start_line": 1}'] * 1001),
    ],
    ids=["key twice", "last comma", "no comma", "hits twice", "leading zero", "too many"],
)
def test_a_bad_list_of_good_hits_is_left_to_the_full_reader(hits):
    assert plain_line(f'{{"query_id": "q", "hits": [{hits}]}}', HitReader()) is None
