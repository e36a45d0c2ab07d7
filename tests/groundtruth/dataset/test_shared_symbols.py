from dataclasses import replace

import groundtruth
from groundtruth.dataset import released, storage
from groundtruth.dataset.steps import Step
from groundtruth.loading import Dataset


def test_a_script_that_changes_no_symbol_leaves_the_shared_file_as_it_was(tmp_path, monkeypatch):
    plain = storage.read_contents(groundtruth.load("symbol-python-dev@1"))
    manifest = replace(plain.manifest, name="gate-toy", task="gate")
    script = replace(plain, manifest=manifest, steps=[Step(plain.queries[0].query_id)])
    monkeypatch.setattr(released, "FOLDER", tmp_path)

    shared = []
    for contents in [plain, script]:
        folder = tmp_path / f"{contents.manifest.name}@{contents.manifest.version}"
        storage.write_contents(contents, folder)
        shared += [file.read_bytes() for file in (tmp_path / "symbols").iterdir()]
    assert shared == [shared[0]] * 2
    assert set(Dataset(folder, manifest).symbols["state"].to_pylist()) == {0}
