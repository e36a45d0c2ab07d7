"""A cache saves work, and changes nothing else."""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pyarrow.parquet as pq
import pytest

import evaluator
import groundtruth
from evaluator.matching import cache, grading, loading
from evaluator.matching.outcomes import fingerprint_of
from evaluator.reading.runs import bundled_runs
from groundtruth import InputError
from tests.evaluator.toy import CART, GOLD, PAY, at, write_lines, write_record

WRONG = [[at(CART, 12)], *GOLD[1:]]
CODE_IS_AS_IMPORTED = cache._code_is_as_imported


@pytest.fixture
def grades(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "_folder", lambda: tmp_path / "grades")
    monkeypatch.setattr(cache, "_code_is_as_imported", lambda: True)
    return tmp_path / "grades"


@pytest.fixture
def systems(toy, bundle, grades):
    bundle(toy, "good", GOLD)
    bundle(toy, "poor", WRONG)
    return toy.home / "systems"


@pytest.fixture
def read(monkeypatch):
    """Lists the systems whose files are read."""
    found, open_source = [], loading.open_source

    def noted(file, *rest):
        found.append(file.parents[2].name)
        return open_source(file, *rest)

    monkeypatch.setattr(loading, "open_source", noted)
    return found


def headlines(*runs):
    return {s.system: s.measures["success@1"].value for s in evaluator.score(*runs)}


def uncached(monkeypatch, *runs, **options):
    with monkeypatch.context() as patch:
        patch.setattr(cache, "recall", lambda key: None)
        patch.setattr(cache, "keep", lambda values: None)
        return evaluator.score(*runs, **options)


@pytest.mark.slow
@pytest.mark.parametrize(
    "board", ["definition-rust@1", "subclasses-python@1", "read-rust@1", "memory-python@1"]
)
def test_each_kind_of_board_is_the_same_from_the_cache(board, grades, read, monkeypatch):
    computed = evaluator.score(board=board)
    assert read
    read.clear()
    assert evaluator.score(board=board) == computed
    assert not read
    # A run's grades do not depend on the runs that were graded with it.
    min(grades.iterdir()).unlink()
    assert evaluator.score(board=board) == computed
    assert len(read) == 1


def test_only_a_changed_run_is_read_again(toy, bundle, systems, read):
    assert headlines() == {"good": 1, "poor": 0.8}
    bundle(toy, "poor", [[], [], *GOLD[2:]])
    assert headlines() == {"good": 1, "poor": 0.6}
    assert read == ["good", "poor", "poor"]


def test_changed_gold_is_noticed_though_its_manifest_is_the_same(toy, systems):
    headlines()
    gold = pq.read_table(toy.folder / "gold.parquet")
    rows = gold.to_pylist()
    rows[0] |= {"symbol_id": f"{CART}::Cart.add", "path": CART}
    pq.write_table(gold.from_pylist(rows, gold.schema), toy.folder / "gold.parquet")
    assert headlines() == {"good": 0.8, "poor": 1}


def test_changed_code_finds_nothing(systems, read, monkeypatch):
    headlines()
    monkeypatch.setattr(cache, "_code_digest", lambda: "another")
    headlines()
    assert read == ["good", "poor"] * 2


def test_the_digest_of_the_code_covers_its_sql_and_the_other_packages():
    names = {file.name for file in cache._code_files()}
    assert {"matching.sql", "hits.py", "verdicts.py", "tasks.py", "runfiles.py"} <= names


def test_code_that_is_edited_while_it_runs_keeps_nothing(systems, grades, tmp_path, monkeypatch):
    (tmp_path / "edited.py").touch()
    monkeypatch.setattr(cache, "_code_files", lambda: [tmp_path / "edited.py"])
    monkeypatch.setattr(cache, "_code_digest", lambda: "edited")
    monkeypatch.setattr(cache, "_code_is_as_imported", CODE_IS_AS_IMPORTED)
    headlines()
    assert not grades.exists()


def test_a_run_that_changes_while_it_is_scored_is_not_kept(toy, bundle, systems, monkeypatch):
    open_source = loading.open_source
    with monkeypatch.context() as patch:
        patch.setattr(
            loading, "open_source", lambda *a: bundle(toy, "poor", GOLD) or open_source(*a)
        )
        assert headlines("poor") == {"poor": 1}
    bundle(toy, "poor", WRONG)
    assert headlines("poor") == {"poor": 0.8}


def test_a_changed_record_is_used_and_checked(systems):
    headlines()
    write_record(systems / "poor/runs/1.0", "poor", machine="new")
    [graded] = grading.grade_runs(bundled_runs())
    assert [record["machine"] for record in graded.entries[1].records] == ["new"]
    write_record(systems / "poor/runs/1.0", "poor", queries_digest="other")
    with pytest.raises(InputError, match="answered other queries"):
        headlines()


def test_a_repeat_and_a_run_of_ones_own_stand_beside_kept_grades(toy, systems, monkeypatch):
    headlines()
    write_lines(systems / "poor/runs/1.0/toy@1.repeat-2.jsonl", toy.lines(GOLD))
    for run in (toy.run(WRONG), "poor"):
        wanted = uncached(monkeypatch, run, rank=True)
        assert [score.repeats.changed for score in wanted if score.repeats] == [1]
        assert evaluator.score(run, rank=True) == wanted == evaluator.score(run, rank=True)


def test_a_warning_is_given_every_time(toy, bundle, systems, capsys):
    bundle(toy, "poor", [[at(PAY, 5), at("gone.py", 1)], *GOLD[1:]])
    for runs in ([], ["poor"], ["poor"]):
        headlines(*runs)
    assert capsys.readouterr().err.count("outside the corpus") == 2


def test_answers_in_a_file_of_another_name_still_count(toy, bundle, systems):
    bundle(toy, "poor", WRONG[:3])
    assert headlines()["poor"] == 0.4
    write_lines(systems / "poor/runs/1.0/rest.jsonl", toy.lines(GOLD)[3:])
    assert headlines()["poor"] == headlines()["poor"] == 0.8


@pytest.mark.parametrize(
    "damage",
    [
        lambda own, other: b"",
        lambda own, other: own[:-9],
        lambda own, other: own[:900] + bytes([own[900] ^ 1]) + own[901:],
        lambda own, other: other,
    ],
    ids=["emptied", "cut", "one bit", "swapped"],
)
def test_a_damaged_entry_is_made_again(systems, grades, read, damage):
    headlines()
    one, other = grades.iterdir()
    one.write_bytes(damage(one.read_bytes(), other.read_bytes()))
    assert headlines() == headlines() == {"good": 1, "poor": 0.8}
    assert len(read) == 3


def test_a_cache_that_cannot_be_written_is_harmless(systems, grades, capsys):
    grades.write_text("a file, and not a folder")
    assert headlines() == headlines() == {"good": 1, "poor": 0.8}
    assert capsys.readouterr().err == ""


def test_a_reader_beside_writers_finds_a_whole_entry_or_none(grades):
    def turn(number):
        cache.keep({"key": [number % 2] * 50_000})
        return set(cache.recall("key"))

    with ThreadPoolExecutor(4) as pool:
        assert all(found in ({0}, {1}) for found in pool.map(turn, range(40)))


def test_the_oldest_entries_go_when_the_cache_is_full(grades, monkeypatch):
    for age, key in enumerate(["new", "middle", "old"]):
        cache.keep({key: bytes(1000)})
        os.utime(grades / key, (0, 100 - age))
    monkeypatch.setattr(cache, "MOST_BYTES", 2500)
    cache.trim()
    assert {file.name for file in grades.iterdir()} == {"new", "middle"}


@pytest.mark.slow
def test_another_process_makes_the_same_keys_and_fingerprints():
    program = (
        "import json, groundtruth; from evaluator.matching import cache, outcomes;"
        "keys = [cache.Keys().of(d, []) for d in groundtruth.datasets()[::4]];"
        "print(json.dumps([keys, outcomes.fingerprint_of('ok')]))"
    )
    keys = [cache.Keys().of(dataset, []) for dataset in groundtruth.datasets()[::4]]
    theirs = subprocess.check_output([sys.executable, "-c", program])
    assert json.loads(theirs) == [keys, fingerprint_of("ok")]
