"""Stored answers are carried over to a new version only where the tool would be asked the same."""

import gzip
import json
import shutil
from dataclasses import replace

import pyarrow as pa
import pytest
from click.testing import CliRunner

import groundtruth
from groundtruth.errors import InputError
from submissions.cli import app
from submissions.formats.record import Selection
from submissions.formats.runfiles import SYSTEMS
from submissions.registry import store
from submissions.registry.folder import open_system
from submissions.registry.stored_runs import stored_runs
from submissions.runner import carrying
from submissions.runner.loop import run_system
from tests.submissions.fakes import fake_system, lines, record, run
from tests.versions import copy_as_version

ASKED = 4


@pytest.fixture(scope="module")
def with_a_stored_run(shop, tmp_path_factory):
    folder = fake_system(tmp_path_factory.mktemp("stored"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(store, "storable_datasets", lambda: {shop.major_id: shop})
        store.store_run(open_system(folder), run(folder, shop, limit=ASKED))
    return folder


@pytest.fixture
def folder(with_a_stored_run, shop, tmp_path, monkeypatch):
    monkeypatch.setattr(carrying, "storable_datasets", lambda: {shop.major_id: shop})
    return shutil.copytree(with_a_stored_run, tmp_path / "fake")


@pytest.fixture
def second(shop, tmp_path):
    copy_as_version(shop.folder, tmp_path / "second", 2)
    return groundtruth.load(tmp_path / "second")


def carry(folder, dataset, changes=(), limit=ASKED):
    system, out = open_system(folder, changes), folder.parent / "out"
    summary = run_system(system, [dataset], Selection(limit=limit), out, carry=True)
    return summary.carried, summary.written.total()


def stored_lines(file):
    return [json.loads(line) for line in gzip.decompress(file.read_bytes()).splitlines()]


def without_version(line):
    return line | {"query_id": line["query_id"].partition(":")[2]}


@pytest.mark.slow
@pytest.mark.network
class TestWithATool:
    def test_the_same_queries_keep_their_answers_and_say_where_from(self, folder, shop, second):
        assert carry(folder, second) == (ASKED, 0)
        assert carry(folder, second) == (0, 0)
        out, (stored,) = folder.parent / "out", folder.glob("runs/*/*.gz")
        made = lines(out, "@2.jsonl")
        assert [line["query_id"] for line in made] == second.queries["query_id"].to_pylist()[:ASKED]
        assert list(map(without_version, made)) == list(map(without_version, stored_lines(stored)))
        assert record(out)["corpora"]["market"]["carried_from"] == shop.major_id

    def test_one_other_request_has_the_whole_corpus_asked(self, folder, second):
        rows = second.queries.to_pylist()
        rows[-1]["name"] = "another"
        vars(second)["queries"] = pa.Table.from_pylist(rows, second.queries.schema)
        assert carry(folder, second) == (0, ASKED)
        assert record(folder.parent / "out")["corpora"]["market"]["carried_from"] is None

    def test_other_code_is_asked_about(self, folder, shop, second, monkeypatch):
        corpora = [replace(corpus, digest="0" * 64) for corpus in shop.manifest.corpora]
        earlier = replace(shop, manifest=replace(shop.manifest, corpora=corpora))
        monkeypatch.setattr(carrying, "storable_datasets", lambda: {shop.major_id: earlier})
        assert carry(folder, second) == (0, ASKED)

    def test_another_setup_is_asked_and_told_why(self, folder, second, capsys):
        assert carry(folder, second, ["victim=nobody"]) == (0, ASKED)
        assert "differs in setup_digest" in capsys.readouterr().err

    def test_a_corpus_with_an_answer_missing_is_asked(self, folder, second):
        assert carry(folder, second, limit=ASKED + 1) == (0, ASKED + 1)

    def test_a_first_version_has_nothing_to_carry_over(self, folder, shop, capsys):
        assert carry(folder, shop) == (0, ASKED)
        assert "no run of a previous version" in capsys.readouterr().err

    def test_a_stored_file_that_is_cut_short_is_named(self, folder, second):
        (stored,) = folder.glob("runs/*/*.gz")
        stored.write_bytes(stored.read_bytes()[:-12])
        with pytest.raises(InputError, match=f"{stored.name}: is not as"):
            carry(folder, second)


@pytest.mark.parametrize("option", ["--fresh", "--repeat=2"])
def test_it_is_refused_beside_an_option_that_asks_again(option):
    result = CliRunner().invoke(app, ["run", "ripgrep", "--carry-over", option])
    assert "leave out --fresh and --repeat" in str(result.exception)


def test_each_of_our_carried_answers_is_that_of_the_run_that_it_names():
    compared = 0
    for stored in (one for system in SYSTEMS.iterdir() for one in stored_runs(system)):
        for file, made in stored.records().items():
            origins = {name: corpus.carried_from for name, corpus in made.corpora.items()}
            for origin in set(origins.values()) - {None}:
                carried, earlier = (
                    [
                        without_version(line)
                        for line in stored_lines(one)
                        if origins.get(line["query_id"].split(":")[1]) == origin
                    ]
                    for one in (file, file.with_name(f"{origin}.jsonl.gz"))
                )
                assert carried == earlier, file
                compared += len(carried)
    assert compared
