"""Input as people make it: the clean file's result, or a refusal with the true line."""

import gzip
import io
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from groundtruth import InputError
from groundtruth.host.reading import source
from tests.evaluator.toy import command

A, B, C, D, E = (f"toy@1:shop:000{n}" for n in range(5))

JSONL = f"""\
{{"query_id": "{A}", "hits": [{{"path": "shop/pay.py", "start_line": 5}}], "latency_ms": 1.5}}
{{"query_id": "{B}", "hits": [{{"path": "shop/cart.py", "start_line": 12, "end_line": 20}}, \
{{"symbol_id": "shop/cart.py::Basket.add"}}], "latency_ms": 2.5}}
{{"query_id": "{C}", "status": "timeout"}}
{{"query_id": "{D}", "hits": [], "latency_ms": 6.5}}
"""
CSV = f"""\
query_id,rank,path,start_line,end_line,symbol_id,status,latency_ms
{B},2,,,,shop/cart.py::Basket.add,,2.5
{A},1,shop/pay.py,5,,,ok,1.5
{B},1,shop/cart.py,12,20,,,2.5
{C},,,,,,timeout,
{D},,,,,,,6.5
"""
OBJECTS = [json.loads(line) for line in JSONL.splitlines()]
HEADER, *CELLS = (line.split(",") for line in CSV.splitlines())
ROWS = [
    {key: float(c) if c[:1].isdigit() else c or None for key, c in zip(HEADER, row, strict=True)}
    for row in CELLS
]


def parquet(table) -> bytes:
    buffer = io.BytesIO()
    pq.write_table(pa.Table.from_pylist(table) if isinstance(table, list) else table, buffer)
    return buffer.getvalue()


def score(toy, content, name="run"):
    path = toy.home / name
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return toy.score(path, measures=["mrr", "latency_p50"])[0]


def assert_is_the_clean_result(found):
    assert found.status == {"ok": 3, "missing": 1, "unsupported": 0, "error": 0, "timeout": 1}
    assert [estimate.value for estimate in found.measures.values()] == [0.5, 2.5]


ACCEPTED = {
    "JSON Lines": JSONL,
    "gzip": gzip.compress(JSONL.encode()),
    "BOM, CRLF and blank lines": ("\n" + JSONL.replace("\n", "\r\n \r\n")).encode("utf-8-sig"),
    "UTF-16": JSONL.replace("\n", "\r\n").encode("utf-16"),
    "UTF-32": JSONL.encode("utf-32"),
    "UTF-16 with no mark": JSONL.encode("utf-16-be"),
    "joined files, each with a BOM": JSONL.replace('{"q', '\ufeff{"q'),
    "lines as text and floats": JSONL.replace(": 12", ': "12"').replace(": 20", ": 20.0"),
    "nulls": JSONL.replace('"timeout"', '"timeout", "hits": null, "tokens": null'),
    "free keys": JSONL.replace('"hits": []', '"hits": [], "meta": {"a": [1]}, "observed": 2'),
    "JSON array": json.dumps(OBJECTS),
    "indented array": json.dumps(OBJECTS, indent=2),
    "indented objects": "\n".join(json.dumps(o, indent=2) for o in OBJECTS),
    "a data frame as JSON": json.dumps(ROWS),
    "Parquet": parquet(ROWS),
    "gzipped Parquet": gzip.compress(parquet(ROWS)),
    "CSV": CSV,
    "TSV": CSV.replace(",", "\t"),
    "a title": "Results, March\n\n" + CSV,
    "header case": CSV.replace("query_id,rank,path,start_line", "Query ID, RANK,Path,Start-Line"),
    "column order": "\n".join(",".join(row[::-1]) for row in [HEADER, *CELLS]),
    "decimal commas": CSV.replace(",", ";").replace(".5", ",5"),
    "quotes": "\n".join('"' + '","'.join(row) + '"' for row in [HEADER, *CELLS]),
    "an extra column": "\n".join(f"{line},remarks" for line in CSV.splitlines()),
    "ir_measures' and ranx's headings": CSV.replace("symbol_id", "doc_id").replace("query_", "q_"),
    "pandas' index": "\n".join(f"{n or ''},{line}" for n, line in enumerate(CSV.splitlines())),
    "R's NA": CSV.replace(",,", ",NA,").replace(",,", ",NA,"),
    "empty rows and mixed endings": CSV.replace("1.5\n", "1.5\r\n,,,,,,,\r"),
}


@pytest.mark.parametrize("form", ACCEPTED)
def test_every_form_gives_the_clean_result(toy, form):
    assert_is_the_clean_result(score(toy, ACCEPTED[form]))


@pytest.mark.parametrize("name", ["run[1].jsonl", "it's a run", "query=7/run.csv"])
def test_a_name_is_only_a_name(toy, name):
    (toy.home / "run1.jsonl").write_text("another file")
    assert_is_the_clean_result(score(toy, JSONL, name))


@pytest.mark.slow
def test_standard_input_is_read_like_a_file(toy):
    result = command("score", "-", "--dataset", toy.folder, "--format", "json", input=CSV)
    assert json.loads(result.stdout)[0]["measures"]["mrr"]["value"] == 0.5


def test_a_trec_run_of_symbol_ids_goes_by_rank_and_warns_if_scores_disagree(toy, capsys):
    run = f"{A} Q0 shop/pay.py::charge 2 9.0 x\n{A} Q0 shop/pay.py::no%20such 1 3.0 x\n"
    assert score(toy, run).measures["mrr"].value == 0.1
    assert "in 1 query a higher score has a later rank" in capsys.readouterr().err


def test_an_extra_column_is_named_in_a_warning(toy, capsys):
    score(toy, ACCEPTED["an extra column"])
    assert "run: ignoring the unknown column 'remarks'." in capsys.readouterr().err


@pytest.mark.parametrize("indent", [None, 2])
def test_ranx_json_goes_by_score(toy, indent):
    run = {A: {"shop/pay.py::charge": 0.5, "shop/pay.py::add": 0.9}, D: {}}
    assert score(toy, json.dumps(run, indent=indent)).measures["mrr"].value == (0.5 + 1) / 5


REFUSED = [
    ("\n\n" + JSONL[:-9], "run:6: the JSON is cut short"),
    (JSONL.replace(": 12", ": 1.7"), "run:2: start_line is 1.7, not a whole number"),
    (JSONL.replace(": 12", ": 0"), "run:2: start_line is 0, but lines start at 1. Add 1"),
    (JSONL.replace(": 12", ": true"), "run:2: start_line is true, not a number"),
    (JSONL.replace(": 12", ': "1_2"'), "run:2: start_line is '1_2', not a number"),
    (JSONL.replace(": 20", ": 9"), "run:2: end_line 9 is before start_line 12"),
    (JSONL.replace("6.5", "NaN"), "run:4: latency_ms is NaN"),
    (JSONL.replace(": 5", ': 5, "score": 1e999'), "run:1: score is infinite"),
    (JSONL.replace('"latency_ms": 6.5', '"tokens": -3'), "run:4: tokens is -3, but cannot be neg"),
    (JSONL.replace(D, A), f"run:4: {A} is repeated: it is also on line 1"),
    (JSONL.replace(D, "toy@1:shop:0099"), "run:4: unknown query 'toy@1:shop:0099'"),
    (JSONL.replace(D, "toy@2:shop:0003"), "run:4: the query is of toy@2. That is another major"),
    (JSONL.replace(D, "gone@1:shop:0003"), "run:4: .*groundtruth build gone"),
    (JSONL.replace("end_line", "endline"), "run:2: unknown key 'endline'. Did you mean end_line"),
    (JSONL.replace('"hits": []', '"Hits": []'), "run:4: unknown key 'Hits'. Did you mean hits"),
    (JSONL.replace('"hits": [], ', ""), "run:4: hits is missing"),
    (JSONL.replace('"hits": []', '"hits": [], "hits": []'), "run:4: the key 'hits' is there twice"),
    (JSONL.replace("[]", '[{"start_line": 3}]'), "run:4: a hit has no path"),
    (JSONL.replace("[]", json.dumps([{"path": "a"}] * 1001)), "run:4: .*more than 1,000 hits"),
    (JSONL.replace("[]", "[" * 100_000), "run:4: the JSON is nested too deeply"),
    (JSONL.replace("timeout", "timout"), "run:3: unknown status 'timout'. Did you mean timeout"),
    (JSONL.replace("pay", "caf\xe9").encode("latin-1"), "run:1: the byte 0xe9 is not UTF-8"),
    (json.dumps(OBJECTS, indent=1).replace("6.5", "-1"), "run:30: latency_ms is -1"),
    (json.dumps(OBJECTS)[:-1], "run:1: the JSON is cut short"),
    (gzip.compress(JSONL.encode())[:-9], "run: the gzip data is cut"),
    (f"```\n{JSONL}```", "run:1: JSON has no comments or code fences"),
    (f"```\n{CSV}```", "run:8: a table has no comments or code fences"),
    ("", "run: the file is empty"),
    ("[]", "run: the file is empty"),
    (CSV.splitlines()[0], "run: the file is empty"),
    ("some notes", "run:1: this is not JSON"),
    (b"PK\x03\x04", "run: it is a zip archive or an Excel workbook"),
    ("Title\n" + CSV.replace(f"{B},2", f"{B},1"), "run:5: rank 1 of this query is also on line 3"),
    (CSV[:-7], "run:6: the row is cut short"),
    (CSV.replace("1.5", "1,5"), "run:3: the row has 9 cells"),
    (CSV.replace("1.5", '"1,500"'), "run:3: .*thousands or a decimal"),
    (CSV.replace("1.5", "nan"), "run:3: latency_ms is NaN"),
    (CSV.replace("2.5", "3", 1), "run:4: latency_ms is 2.5, but 3.0 on an earlier row"),
    (CSV.replace("end_line", "end"), "run:1: unknown column 'end'"),
    (CSV.replace("start_line", "strat_line"), "run:1: unknown column .* Did you mean start_line"),
    (f"query_id,path,note\n{A},a.py,{'x' * 100_001}", "run:2: .*'note' .*limit of 100,000 char"),
    (f"query_id,path,score\n{A},a.py,1\n{A},b.py,", "run:3: .*a rank, or else a score"),
    (json.dumps({A: {"a.py::f": "high"}}), f"run: query '{A}': the score of 'a.py::f' is 'high'"),
    (CSV + f"{A},2,,,,,,", "run:7: .*says that it has no hits"),
    (parquet([ROWS[0], ROWS[1] | {"start_line": 1.7}]), "run:2: start_line is 1.7"),
    (parquet(OBJECTS), "run: a table cannot nest hits"),
    (parquet(ROWS)[:-20], "run: the Parquet file is cut"),
]


@pytest.mark.parametrize(("content", "message"), REFUSED, ids=[m for _, m in REFUSED])
@pytest.mark.slow
def test_bad_input_is_refused_with_its_line_and_cause(toy, content, message):
    with pytest.raises(InputError, match=message):
        score(toy, content)


def test_twenty_problems_are_shown_at_once(toy):
    with pytest.raises(InputError) as refusal:
        score(toy, '{"query_id": 1}\n' * 50)
    *problems, last = refusal.value.problems
    assert [int(problem.split(":")[-2]) for problem in problems] == list(range(1, 21))
    assert last.startswith("Stopped after 20")


@pytest.mark.parametrize(
    ("limit", "content", "message"),
    [
        ("MAX_BYTES", gzip.compress(b"\n" * 1001), "expands past the limit"),
        ("MAX_ROWS", "{}\n" * 1001, "more than the limit"),
        ("MAX_LINE_BYTES", "x" * 1001, "run:1: the line is longer"),
        ("MAX_LINE_BYTES", "[\n" + "{},\n" * 300, "Write JSON Lines instead"),
    ],
    ids=["size", "rows", "line", "array"],
)
def test_past_a_limit_nothing_is_parsed(toy, monkeypatch, limit, content, message):
    monkeypatch.setattr(source, limit, 1000)
    with pytest.raises(InputError, match=message) as refusal:
        score(toy, content)
    assert len(refusal.value.problems) == 1


@pytest.mark.slow
def test_a_small_parquet_file_of_too_many_rows_is_refused_by_its_footer(toy):
    nothing = pa.nulls(50_000_001)
    with pytest.raises(InputError, match="more than the limit of 50,000,000 rows"):
        score(toy, parquet(pa.table({"query_id": nothing, "path": nothing})))
