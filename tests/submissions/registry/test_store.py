import gzip
import json

import evaluator
import groundtruth
from submissions.formats import runfiles
from submissions.registry.folder import open_system
from submissions.registry.listing import describe_systems
from submissions.registry.store import store_run
from tests.evaluator.entries import DECLARED
from tests.evaluator.toy import write_lines

RECORD = json.loads(next(runfiles.SYSTEMS.glob("ripgrep/runs/*/symbol*.run.json")).read_text())


def test_a_run_of_a_dev_twin_is_stored_and_scored_but_never_ranked(tmp_path, monkeypatch):
    twin, folder = groundtruth.load("symbol-python-dev@1"), tmp_path / "systems/mine"
    folder.mkdir(parents=True)
    (folder / "system.toml").write_text(DECLARED)
    monkeypatch.setattr(runfiles, "SYSTEMS", folder.parent)
    monkeypatch.setattr("submissions.registry.folder.SYSTEMS", folder.parent)
    system = open_system(folder)
    ids = twin.stored_queries["query_id"].to_pylist()
    file = tmp_path / "run/symbol-python-dev@1.jsonl"
    write_lines(file, [{"query_id": query_id, "hits": []} for query_id in ids])
    made_as = {"name": "mine", "setup_digest": system.setup_digest(), "dataset": twin.major_id}
    record = RECORD | made_as | {"queries_digest": twin.manifest.queries_digest}
    runfiles.record_of(file).write_text(json.dumps(record))

    _, stored = store_run(system, file.parent)
    assert gzip.decompress(stored.read_bytes()) == file.read_bytes()
    [score] = evaluator.score()
    assert (score.system, score.dataset, score.rank) == ("mine", twin.id, None)
    assert "symbol" not in describe_systems()
