import gzip
import hashlib
import json
import shutil
from collections import Counter
from pathlib import Path

import pytest

import groundtruth
from evaluator.vetting.verify.fresh import _build, _pairs, _questions
from evaluator.vetting.verify.reruns import _corpora
from groundtruth.building.build import build_from_folder
from groundtruth.dataset.storage import write_contents
from groundtruth.errors import InputError
from submissions.formats.record import Selection
from submissions.registry.folder import open_system
from submissions.registry.scaffold import write_scaffold
from submissions.runner.loop import run_system
from tests.evaluator.entries import DECLARED, evaluate
from tests.evaluator.toy import write_lines

pytestmark = [pytest.mark.slow, pytest.mark.network]

SERVER = '[server]\ntransport = "jsonl"\ncommand = ["python", "{system}/memoriser.py"]\n'


@pytest.fixture(scope="module")
def code(tmp_path_factory):
    """So many functions that two draws share few."""
    folder = tmp_path_factory.mktemp("code") / "market"
    (folder / "shop").mkdir(parents=True)
    for file in range(30):
        functions = (
            f"def stock_{file}_{n}():\n    def tally_{file}_{n}():\n        return {n}\n\n\n"
            for n in range(20)
        )
        (folder / f"shop/stock_{file}.py").write_text("".join(functions))
    return folder


def built(code, seed):
    write_contents(build_from_folder("symbol", code, seed), code.with_name(f"seed{seed}"))
    return groundtruth.load(code.with_name(f"seed{seed}"))


@pytest.fixture(scope="module")
def public(code):
    return built(code, 0)


def stored(folder, dataset):
    system = open_system(folder)
    run_system(system, [dataset], Selection(), folder / "runs" / system.config.version)
    for trace in folder.glob("runs/*/*.trace.jsonl"):
        trace.unlink()
    return folder


@pytest.fixture(scope="module")
def grep(public, tmp_path_factory):
    folder = tmp_path_factory.mktemp("honest") / "grep"
    write_scaffold(folder)
    return stored(folder, public)


@pytest.fixture(scope="module")
def memoriser(public, tmp_path_factory):
    folder = tmp_path_factory.mktemp("cheat") / "memoriser"
    folder.mkdir()
    lines = {s["symbol_id"]: s["def_line"] for s in public.symbols.to_pylist()}
    gold = {
        row["query_id"]: [{"path": row["path"], "start_line": lines[row["symbol_id"]]}]
        for row in public.gold.to_pylist()
        if row["label"] == "right"
    }
    asked = public.queries.to_pylist()
    memory = {f"{q['scope']}.{q['name']}": gold.get(q["query_id"], []) for q in asked}
    (folder / "memory.json").write_text(json.dumps(memory))
    shutil.copy(Path(__file__).parents[1] / "memoriser.py", folder)
    (folder / "system.toml").write_text(DECLARED + SERVER + "[operations.find]\n")
    return stored(folder, public)


def predictions(folder):
    [file] = folder.glob("runs/*/*@1.jsonl")
    return file


def row(result):
    return next(line for line in result.stdout.splitlines() if "success@1" in line).split()[2:]


def test_an_honest_run_is_reproduced_and_may_be_vouched_for(grep, public):
    before = sorted(grep.rglob("*"))
    result = evaluate("verify", grep, public.folder)
    queries, was, now, same_hits, same_score, *_ = row(result)
    assert (result.exit_code, now, same_hits, same_score) == (0, was, queries, queries)
    digest = hashlib.sha256(predictions(grep).read_bytes()).hexdigest()
    assert f'"{digest}" = "reproduced"' in result.stdout
    assert sorted(grep.rglob("*")) == before


def test_a_small_sample_vouches_for_nothing(memoriser, public):
    result = evaluate("verify", memoriser, public.folder, "--sample", 7)
    assert (result.exit_code, row(result)[:3]) == (0, ["7", "1.000", "1.000"])
    assert "trust.toml" not in result.stdout


def test_answers_that_the_tool_did_not_give_are_not_reproduced(memoriser, public, tmp_path):
    folder = shutil.copytree(memoriser, tmp_path / "memoriser")
    memory = json.loads((folder / "memory.json").read_text())
    (folder / "memory.json").write_text(json.dumps(dict(list(memory.items())[::2])))
    result = evaluate("verify", folder, public.folder)
    assert result.exit_code == 1
    assert "not reproduced: the rerun is really worse" in result.stdout
    assert "trust.toml" not in result.stdout


@pytest.mark.parametrize(("trust", "exit_code"), [("maintainer-run", 0), ("self-reported", 1)])
def test_only_a_vouched_run_is_asked_again_with_the_settings_that_it_records(
    memoriser, public, tmp_path, monkeypatch, trust, exit_code
):
    folder = shutil.copytree(memoriser, tmp_path / "memoriser")
    entry = folder / "system.toml"
    entry.write_text(entry.read_text().replace("memoriser.py", "successor.py"))
    monkeypatch.setattr("submissions.registry.stored_runs.trust_of", lambda files: trust)
    result = evaluate("verify", folder, public.folder, "--sample", 10)
    assert result.exit_code == exit_code
    assert "other settings than system.toml's (server)" in " ".join(result.stderr.split())


def test_a_changed_setting_is_no_drop_on_fresh_queries(grep, public, tmp_path, monkeypatch):
    entry = shutil.copytree(grep, tmp_path / "grep") / "system.toml"
    entry.write_text(f"{entry.read_text()}\n[[index]]\ncommand = ['false']\n")
    monkeypatch.setattr("submissions.registry.stored_runs.trust_of", lambda files: "reproduced")
    result = evaluate("verify", entry.parent, public.folder, "--seed", 7, "--sample", 20)
    assert (result.exit_code, row(result)[3]) == (0, "+0.000")


def test_understated_tokens_are_not_reproduced(memoriser, public, tmp_path):
    folder = shutil.copytree(memoriser, tmp_path / "memoriser")
    file = predictions(folder)
    write_lines(file, [json.loads(line) | {"tokens": 1} for line in file.read_text().splitlines()])
    file.with_suffix(".jsonl.gz").write_bytes(gzip.compress(file.read_bytes()))
    file.unlink()
    result = evaluate("verify", folder, public.folder, "--sample", 20)
    assert result.exit_code == 1
    assert "not reproduced: the stored tokens are too few." in result.stdout


def test_fresh_queries_expose_a_system_that_memorised_the_public_ones(memoriser, public):
    result = evaluate("verify", memoriser, public.folder, "--seed", 7)
    _, was, now, *_ = row(result)
    assert (result.exit_code, was) == (1, "1.000")
    assert float(now) < 0.05
    assert "the drop is real" in result.stdout


def test_queries_that_a_run_left_out_do_not_hide_its_drop(memoriser, public, tmp_path):
    folder = shutil.copytree(memoriser, tmp_path / "memoriser")
    file = predictions(folder)
    file.write_text("\n".join(file.read_text().splitlines()[::2]))
    assert row(evaluate("verify", folder, public.folder, "--seed", 7))[1] == "1.000"


def test_a_tool_that_does_not_start_is_told_from_one_that_is_wrong(memoriser, public, tmp_path):
    folder = shutil.copytree(memoriser, tmp_path / "memoriser")
    (folder / "memory.json").unlink()
    result = evaluate("verify", folder, public.folder, "--sample", 20)
    assert result.exit_code == 1
    assert "20 queries failed here, against 0 stored" in result.stdout


def test_an_honest_system_does_not_drop(grep, public):
    result = evaluate("verify", grep, public.folder, "--seed", 7, "--sample", 50)
    assert (result.exit_code, row(result)[0], row(result)[3]) == (0, "50", "+0.000")


def test_both_sides_have_one_mix_and_no_question_in_common(code, public):
    fresh = built(code, 3)
    queries = {q["query_id"]: q for d in (public, fresh) for q in d.queries.to_pylist()}
    pairs = _pairs(public, fresh, set(public.queries["query_id"].to_pylist()))
    old, new = ([queries[i] for i in ids] for ids in zip(*pairs, strict=True))
    assert Counter(q["stratum"] for q in old) == Counter(q["stratum"] for q in new)
    asked = {(q["name"], q["scope"]) for q in public.queries.to_pylist()}
    assert asked & {(q["name"], q["scope"]) for q in fresh.queries.to_pylist()}
    assert not asked & {(q["name"], q["scope"]) for q in new}


def test_a_corpus_brings_along_those_derived_from_it():
    assert _corpora(groundtruth.load("search-python@1"), ["httpx"]) == ["httpx-blanked"]


def test_what_cannot_be_verified_is_said_before_anything_runs(grep, public, tmp_path):
    (tmp_path / "system.toml").write_text(DECLARED)
    for arguments, said in [
        ([tmp_path], "stays self-reported"),
        ([grep], "has no stored answers"),
        ([grep, "callers-python"], "has no stored run of callers-python@"),
        ([grep, public.folder, "--corpus", "markt"], "Did you mean market?"),
    ]:
        with pytest.raises(InputError, match=said):
            evaluate("verify", *arguments)


@pytest.mark.parametrize(("name", "count"), [("gate-python@1", 64), ("freshness-python@1", 189)])
def test_queries_that_differ_only_in_their_steps_are_different_questions(name, count):
    dataset = groundtruth.load(name)
    assert len(set(_questions(dataset).values())) == count
    assert _pairs(dataset, dataset, set(_questions(dataset))) == []


def test_fresh_queries_are_in_the_language_of_the_public_ones(tmp_path):
    folder = tmp_path / "mixed"
    folder.mkdir()
    for n in range(3):
        (folder / f"stock_{n}.py").write_text(f"def stock_{n}():\n    return {n}\n")
    (folder / "cart.ts").write_text("export function addToCart() {\n  return 1;\n}\n")
    write_contents(build_from_folder("symbol", folder, language="typescript"), tmp_path / "public")
    fresh = _build(groundtruth.load(tmp_path / "public"), 7, tmp_path / "fresh")
    assert fresh.manifest.language == "typescript"
    assert set(fresh.gold["path"].to_pylist()) == {"cart.ts"}
