"""Sweeps over every bundled system and stored run."""

import gzip
import hashlib
import json
import shutil
from functools import cache

import pytest
from jsonschema import Draft202012Validator

import groundtruth
from submissions.formats.predictions import Prediction
from submissions.formats.record import RunRecord
from submissions.formats.runfiles import SYSTEMS, bundled_systems, record_of, stored_versions
from submissions.formats.schemas import json_schemas
from submissions.registry.folder import open_system
from submissions.registry.trust import trust_of

MAINTAINERS = open_system("ripgrep").config.submitter
OURS = [name for name in bundled_systems() if open_system(name).config.submitter == MAINTAINERS]
RUNS = sorted(file for name in OURS for file in SYSTEMS.glob(f"{name}/runs/*/*.jsonl.gz"))
loaded = cache(groundtruth.load)


@cache
def validators():
    return {name: Draft202012Validator(schema) for name, schema in json_schemas().items()}


@pytest.mark.parametrize("name", OURS)
def test_a_system_discloses_its_setup_and_has_a_run_or_says_why_not(name):
    system = open_system(name)
    config = system.config
    assert all([config.description, config.licence, config.disclosures])
    assert config.homepage or config.by_maker
    assert bool(stored_versions(system.path)) != bool(config.not_run and config.checked)


@pytest.mark.parametrize("file", RUNS, ids=lambda file: f"{file.parts[-4]}-{file.name}")
@pytest.mark.slow
def test_a_stored_run_answers_its_whole_dataset_in_the_published_format(file):
    record = RunRecord.model_validate_json(record_of(file).read_bytes())
    dataset = loaded(record.dataset)
    if not dataset.is_here:
        pytest.skip(f"{dataset.id} is imported, and has not been built here")
    lines = gzip.decompress(file.read_bytes()).splitlines()
    answered = [Prediction.model_validate_json(line).query_id for line in lines]
    assert record.queries_digest == dataset.manifest.queries_digest
    assert sorted(answered) == sorted(dataset.stored_queries["query_id"].to_pylist())
    assert (record.name, record.version) == (file.parts[-4], file.parts[-2])

    validators()["prediction"].validate(json.loads(lines[0]))
    validators()["run"].validate(json.loads(record_of(file).read_bytes()))
    validators()["system"].validate(record.system)


def test_trust_is_lost_with_one_changed_byte(tmp_path):
    stored = next(SYSTEMS.glob("ctags/runs/*/symbol-python@1.jsonl.gz"))
    (changed := tmp_path / stored.name).write_bytes(stored.read_bytes() + b"\0")
    assert (trust_of([stored]), trust_of([stored, changed])) == ("maintainer-run", "self-reported")


def test_versions_are_ordered_by_number(tmp_path):
    versions = ["0.9", "1.0-rc9", "1.0-rc10", "1.0", "1.0.1", "1.10"]
    for version in versions:
        (tmp_path / "runs" / version).mkdir(parents=True)
    assert [folder.name for folder in stored_versions(tmp_path)] == versions


def test_a_post_release_is_newer_and_any_other_name_still_has_its_place(tmp_path):
    versions = ["nightly", "1.2.0.dev3", "1.2.0-next.9", "1.2.0-next.10", "1.2.0a1", "1.2.0"]
    versions += ["1.2.0.post1", "v1.2.1", "1.3.0-g3f2a", "1.10"]
    for version in versions:
        (tmp_path / "runs" / version).mkdir(parents=True)
    assert [folder.name for folder in stored_versions(tmp_path)] == versions


@pytest.mark.parametrize(
    ("name", "borrowed"),
    [
        ("bm25", "ripgrep/syntax.py"),
        ("chromadb", "ripgrep/syntax.py"),
        ("hybrid", "ripgrep/syntax.py"),
        ("hybrid", "bm25/stems.py"),
    ],
)
def test_the_setup_digest_covers_code_that_a_system_borrows(tmp_path, name, borrowed):
    for system in ("bm25", "chromadb", "hybrid", "ripgrep", "ctags"):
        shutil.copytree(SYSTEMS / system, tmp_path / system, ignore=shutil.ignore_patterns("runs"))
    before = open_system(tmp_path / name).setup_digest()
    (tmp_path / "ctags/tool.py").write_text("unrelated = True")
    assert open_system(tmp_path / name).setup_digest() == before
    (tmp_path / borrowed).write_text("changed = True")
    assert open_system(tmp_path / name).setup_digest() != before


def test_a_system_that_borrows_nothing_keeps_the_digest_that_earlier_runs_hold(tmp_path):
    (tmp_path / "system.toml").write_text('format = 1\nversion = "1"')
    (tmp_path / "tool.py").write_text("pass")
    expected = hashlib.sha256(b'{"format": 1, "version": "1"}pass').hexdigest()
    assert open_system(tmp_path).setup_digest() == expected
