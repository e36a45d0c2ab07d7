import json
from dataclasses import replace

import pytest

import evaluator
import groundtruth
from evaluator.explain.runs import query_details
from groundtruth import InputError
from groundtruth.dataset import errata, released
from groundtruth.dataset.erratum import read_errata
from groundtruth.dataset.storage import read_contents, write_contents
from submissions.formats.runfiles import stored_run
from tests.groundtruth.examples import clone, examples, run

QUERY = "routes-python@1:chromadb:0001"
HANDLER = "chromadb/server/fastapi/__init__.py::FastAPI.count"
DECOY = "chromadb/api/__init__.py::BaseAPI._count"
UNLISTED = "chromadb/api/__init__.py::BaseAPI.heartbeat"


def entry(query_id=QUERY, action="relabel", evidence="a.py:1", **more):
    keys = {"query_id": query_id, "action": action, "evidence": evidence, **more}
    return "[[erratum]]\n" + "".join(f"{k} = {json.dumps(value)}\n" for k, value in keys.items())


WITHDRAWAL = entry(action="withdraw")


@pytest.fixture(scope="module")
def routes():
    return read_contents(groundtruth.load("routes-python@1.0"))


@pytest.fixture
def correct(routes, tmp_path, monkeypatch):
    monkeypatch.setattr(errata, "ERRATA", tmp_path / "errata.toml")

    def corrected(*entries, contents=routes, encoding="utf-8"):
        errata.ERRATA.write_bytes("".join(entries).encode(encoding))
        return errata.corrected(contents)

    return corrected


def rows(contents):
    return {g.symbol_id: (g.label, g.grade, g.answer) for g in contents.gold if g.query_id == QUERY}


def test_the_newest_releases_have_exactly_the_errata_of_the_file():
    newest = {dataset.major_id: dataset.manifest for dataset in groundtruth.datasets()}
    applied = [record for manifest in newest.values() for record in manifest.errata]
    written = [erratum.record() for erratum in read_errata(errata.ERRATA)]
    assert sorted(applied, key=str) == sorted(written, key=str), "Build the next MINOR version."


def test_errata_of_other_datasets_change_nothing(correct, routes):
    assert correct(entry("symbol-python@1:httpx:0001", "withdraw")) == routes


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ({"symbol_id": DECOY, "label": "right"}, ("right", 1, 2)),
        ({"symbol_id": UNLISTED, "label": "right", "alternative_to": HANDLER}, ("right", 1, 1)),
        ({"symbol_id": HANDLER, "label": "right", "grade": 3}, ("right", 3, 1)),
        ({"symbol_id": HANDLER, "label": "neutral"}, ("neutral", 0, None)),
        ({"symbol_id": UNLISTED, "label": "decoy"}, ("decoy", 0, None)),
        ({"symbol_id": DECOY, "label": "wrong"}, None),
    ],
)
def test_a_relabelling_changes_one_row_and_no_query(correct, routes, keys, expected):
    fixed = correct(entry(**keys))
    assert rows(fixed) == {
        k: v for k, v in (rows(routes) | {keys["symbol_id"]: expected}).items() if v
    }
    assert {g.query_id for g in set(fixed.gold) ^ set(routes.gold)} == {QUERY}
    assert (fixed.queries, fixed.manifest.version) == (routes.queries, "1.1")
    assert fixed.digests() == {
        "queries_digest": routes.manifest.queries_digest,
        "gold_digest": fixed.manifest.gold_digest,
    }
    assert fixed.manifest.gold_digest != routes.manifest.gold_digest


def test_new_entries_make_one_new_version_and_old_versions_can_be_made_again(
    correct, routes, monkeypatch, tmp_path
):
    first = [
        entry(symbol_id=UNLISTED, label="right", alternative_to=DECOY),
        entry(symbol_id=DECOY, label="right"),
    ]
    monkeypatch.setattr(released, "FOLDER", tmp_path / "released")
    fixed = correct(*first)
    write_contents(fixed, released.FOLDER / "routes-python@1.1")
    assert correct(*reversed(first)) == fixed
    assert correct().manifest.version == "1.2"
    assert correct(*first, entry(QUERY[:-1] + "2", "withdraw")).manifest.version == "1.2"
    assert errata.corrected(routes, like=fixed.manifest) == fixed
    assert errata.corrected(routes, like=routes.manifest) == routes


@pytest.mark.slow
def test_a_withdrawn_query_is_not_scored_and_stored_runs_stay_valid(correct, routes, tmp_path):
    fixed = correct(WITHDRAWAL)
    assert [q.query_id for q in fixed.queries] == [q.query_id for q in routes.queries]
    assert fixed.digests()["queries_digest"] == routes.manifest.queries_digest
    assert (rows(fixed), fixed.manifest.query_count) == ({}, 179)
    write_contents(fixed, tmp_path / "fixed")

    stored = stored_run("ripgrep") / "routes-python@1.jsonl.gz"

    def by_query(dataset):
        scores = evaluator.score(stored, dataset=dataset, measures="mrr", by="query")
        return {row["group"]: row for row in scores.to_arrow().drop_columns("dataset").to_pylist()}

    before = by_query("routes-python@1.0")
    del before[QUERY]
    assert by_query(tmp_path / "fixed") == before
    with pytest.raises(InputError, match=r"is withdrawn from routes-python@1\.1"):
        query_details([stored], QUERY, [tmp_path / "fixed"])


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_reads_the_same(correct, encoding):
    text = WITHDRAWAL.replace('"a.py:1"', '"""\nSee\ncafé.py:1\n"""')
    fixed = correct(text.replace("\n", "\r\n"), encoding=encoding)
    assert fixed.manifest.errata[0]["evidence"] == "See café.py:1"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (WITHDRAWAL.replace("[[erratum]]", "[erratum]"), ":2: erratum is not an entry"),
        (WITHDRAWAL.replace("erratum", "errata"), ":2: errata is not an entry"),
        (WITHDRAWAL.replace('"withdraw"', "“withdraw”"), ":4: not valid TOML"),
        (WITHDRAWAL + entry(symbol_id=DECOY, label="right"), ":6: .*:2 corrects the same thing"),
        (entry(action="withdrawn"), "Did you mean withdraw?"),
        (entry(action="withdraw", evidence=" "), ":5: evidence is missing"),
        (entry(action="withdraw", label="right"), "a withdrawal takes no label"),
        (entry(symbol=DECOY, label="right"), "Did you mean symbol_id?"),
        (entry(symbol_id=DECOY, label="Right"), "Did you mean right?"),
        (entry(symbol_id=DECOY, label="neutral", grade=2), "a neutral label takes no grade"),
        (entry(symbol_id=DECOY, label="right", grade=True), "Write a whole number"),
        (entry(symbol_id=DECOY + "s", label="right"), f":2: .*Did you mean {DECOY}"),
        (entry(symbol_id=DECOY, label="decoy"), "is decoy already"),
        (entry(symbol_id=UNLISTED, label="wrong"), "is wrong already"),
        (entry(symbol_id=UNLISTED, label="right", alternative_to=DECOY), "no other right row"),
        (entry(42, "withdraw"), "query_id is 42, not text"),
        (entry("0001", "withdraw"), "Copy the whole id"),
        (entry("route-python@1:chromadb:0001", "withdraw"), "Did you mean routes-python?"),
        (entry("routes-python@9:chromadb:0001", "withdraw"), "has no version 9"),
        (entry("routes-python@1:chromadb:9999", "withdraw"), ":2: there is no query"),
    ],
)
def test_a_faulty_entry_is_named_with_its_line(correct, text, message):
    with pytest.raises(InputError, match=message):
        correct("# Errata\n", text)


@pytest.mark.parametrize(
    ("task", "message"), [("read", "cannot be relabelled"), ("importers", "answers here are files")]
)
def test_a_label_that_the_task_could_not_score_is_refused(correct, routes, task, message):
    contents = replace(routes, manifest=replace(routes.manifest, task=task))
    with pytest.raises(InputError, match=message):
        correct(entry(symbol_id=DECOY, label="right"), contents=contents)


@pytest.mark.slow
@pytest.mark.network
def test_one_corrected_label_gives_1_1_and_every_stored_run_is_rescored_untouched(
    correct, tmp_path
):
    copy = clone(tmp_path / "clone")
    explain, release = examples("errata.md", "sh")
    (written,) = examples("errata.md", "toml")

    def stored_files():
        folders = ["submissions/systems", "groundtruth/released/routes-python@1.0"]
        return {p: p.read_bytes() for f in folders for p in (copy / f).rglob("*") if p.is_file()}

    def scores(options=""):
        runs = "submissions/systems/*/runs/*/routes-python@1.jsonl.gz"
        found = json.loads(
            run(f"evaluator score {runs} -m success@1 --format json {options}", copy)
        )
        return {(s["system"], s["dataset"]): s["measures"]["success@1"]["value"] for s in found}

    untouched = stored_files()
    suggested = "".join(run(explain, copy).partition("[[erratum]]")[1:])
    assert suggested.splitlines()[:-1] == written.splitlines()[:-1]
    with pytest.raises(InputError, match="evidence is still the prompt"):
        correct(suggested)
    with (copy / "groundtruth/errata.toml").open("a") as file:
        file.write(written)
    assert run(release, copy).endswith("routes-python@1.0: ok\n")

    old, new = scores("--dataset routes-python@1.0"), scores()
    systems = [system for system, _ in old]
    assert len(systems) == len(list(copy.glob("submissions/systems/*/runs/*/routes*.gz"))) >= 3
    assert list(new) == [(system, "routes-python@1.1") for system in systems]
    gains = {s: new[s, "routes-python@1.1"] - old[s, "routes-python@1.0"] for s in systems}
    # ripgrep's first hit is now right: one of chromadb's 37 queries, in one of two corpora.
    assert gains["ripgrep"] == pytest.approx(1 / 37 / 2)
    assert {round(gain * 37 * 2, 6) for gain in gains.values()} == {0, 1}
    assert stored_files() == untouched


def test_a_corrected_version_cannot_be_written_over_a_release(correct, tmp_path, monkeypatch):
    monkeypatch.setattr(released, "FOLDER", tmp_path)
    with pytest.raises(InputError, match=r"never changes. Give --out .*routes-python@1\.1"):
        write_contents(correct(WITHDRAWAL), tmp_path / "routes-python@1.0")
    assert not (tmp_path / "routes-python@1.0").exists()
