"""The readers under damaged input, and beside the reference statement of the format."""

import gzip
import random
import typing

import pydantic
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import evaluator
from evaluator.reading import fields
from evaluator.reading.hits import HitReader
from evaluator.reading.predictions import read_predictions
from groundtruth import InputError
from groundtruth.host.reading.problems import Problems
from groundtruth.host.reading.source import Source
from submissions.formats import predictions as reference
from tests.evaluator.matching.test_qrels import QRELS, RUN
from tests.evaluator.reading.test_reading import ACCEPTED, JSONL, A
from tests.evaluator.toy import write_lines

SPLINTERS = [
    *(bytes([byte]) for byte in b'\0\n\r\t ",;:[]{}\\#-.\xff'),
    *b"null NaN 1e999 true \\ud800 \\u0000 :: ../ \xef\xbb\xbf \xc2\x85 \xd9\xa3 \xc2\xb2".split(),
    b"9" * 400,
]
SAMPLES = {
    name: ACCEPTED[name]
    for name in ("JSON Lines", "gzip", "UTF-16", "indented array", "Parquet", "CSV", "quotes")
} | {"TREC": f"{A} Q0 shop/pay.py::charge 1 9.0 x\n{A} Q0 shop/pay.py::add 2 3.0 x\n"}


def damaged(draw, content):
    data = content if isinstance(content, bytes) else content.encode()
    for _ in range(draw.randint(1, 3)):
        start = draw.randrange(len(data) + 1)
        end = start + draw.choice([0, 0, 1, 1, 4, 30, len(data)])
        splinter = draw.choice(
            [b"", draw.randbytes(1), draw.choice(SPLINTERS), data[start:end] * 2]
        )
        data = data[:start] + splinter + data[end:]
    return gzip.compress(data) if draw.random() < 0.05 else data


def read(path):
    problems = Problems()
    source = Source("run", path, problems)
    found = list(read_predictions(source, HitReader(), str, path.with_name("spool")))
    problems.raise_any()
    return found


def refusals(attempt, path, contents):
    """Anything but a result or a refusal ends the test."""
    found = []
    for content in contents:
        path.write_bytes(content)
        try:
            attempt(path)
        except InputError as error:
            found += error.problems
    return found


@pytest.mark.parametrize("form", SAMPLES)
@pytest.mark.slow
def test_a_damaged_file_is_read_or_refused_by_name(tmp_path, form):
    draw = random.Random(form)
    found = refusals(read, tmp_path / "run", (damaged(draw, SAMPLES[form]) for _ in range(400)))
    assert found
    assert all(p.startswith(("run:", "Stopped")) and p.isprintable() for p in found)


def test_odd_text_that_the_reader_accepts_is_only_data_to_the_database(toy):
    paths = ["a\0.py", "\ud800.py", "'; DROP TABLE gold; --", "*", "/".join("x" * 900), "\n=1"]
    hits = [{"path": path, "symbol": path} for path in paths]
    assert toy.values([[*hits, {"path": "shop/pay.py", "start_line": 5}]], "mrr") == [1 / 7 / 5]


@pytest.mark.slow
def test_a_damaged_file_is_scored_or_refused(toy):
    draw = random.Random(0)
    assert refusals(toy.score, toy.home / "run", (damaged(draw, JSONL) for _ in range(25)))


@pytest.mark.parametrize("broken", ["run", "qrels"])
@pytest.mark.slow
def test_a_damaged_trec_file_is_scored_or_refused(tmp_path, broken):
    draw, contents = random.Random(0), {"run": RUN, "qrels": QRELS}
    for name, content in contents.items():
        (tmp_path / name).write_text(content)
    assert refusals(
        lambda _: evaluator.score(tmp_path / "run", qrels=tmp_path / "qrels"),
        tmp_path / broken,
        (damaged(draw, contents[broken]) for _ in range(25)),
    )


def test_the_reader_knows_the_keys_statuses_and_limit_of_the_reference():
    assert reference.PredictedHit.model_fields.keys() == fields.HIT_KEYS
    keys = fields.QUERY_KEYS | fields.FREE_KEYS | {"hits"}
    assert reference.Prediction.model_fields.keys() == keys
    statuses = typing.get_args(reference.Status)
    assert tuple(map(fields.status, statuses)) == statuses
    assert reference.MAX_HITS == fields.MAX_HITS


NUMBERS = st.sampled_from([None, 1, 7, 7.0, "7", 0, -1, 1.5, float("nan"), "seven", [7]])
HITS = st.fixed_dictionaries(
    {"path": st.sampled_from(["a.py", "b/c.py", 7])},
    optional={"start_line": NUMBERS, "score": NUMBERS, "symbol": st.sampled_from([None, "f", 7])},
)
LINES = st.fixed_dictionaries(
    {"query_id": st.just(A), "hits": st.lists(HITS, max_size=2)},
    optional={
        "status": st.sampled_from(["ok", "error", "missing"]),
        "message": st.sampled_from([None, "why", 7]),
        "tokens": NUMBERS,
        "latency_ms": NUMBERS,
        "meta": st.just({"free": [1]}),
    },
)


@pytest.mark.slow
@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(LINES)
def test_the_reader_accepts_and_reads_a_line_as_the_reference_does(tmp_path_factory, line):
    path = write_lines(tmp_path_factory.getbasetemp() / "line.jsonl", [line])
    try:
        wanted = reference.Prediction.model_validate(line)
    except pydantic.ValidationError:
        with pytest.raises(InputError):
            read(path)
        return
    [found] = read(path)
    for key in fields.QUERY_KEYS:
        assert getattr(found, key) == getattr(wanted, key)
    assert [hit[:2] for hit in found.hits] == [(hit.path, hit.start_line) for hit in wanted.hits]
