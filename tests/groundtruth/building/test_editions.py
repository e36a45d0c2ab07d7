"""A dataset is opened and verified by the edition of the rules that built it."""

import json

import pytest

from groundtruth.building.build import build_from_folder, write_contents
from groundtruth.building.verify import differences
from groundtruth.corpora.opening import copy_corpus, open_corpus
from groundtruth.dataset.stored import StoredDataset
from tests.groundtruth.samples import write_folder

FOLDER = {
    "src/clock.ts": "export function now() {\n  return 1;\n}\n",
    "src/task.js": "export function tick() {\n  return 2;\n}\n",
    "pyproject.toml": '[tool.pyright]\ninclude = ["other"]\n',
    "box.py": 'class Box[T]:\n    """Hold the small things that a workshop keeps."""\n',
    "tin.py": 'def seal():\n    """Close a container so that no air gets in."""\n    return 1\n',
    "huge.py": "x = 1; " * 2000,
}


@pytest.fixture
def code(tmp_path):
    return write_folder(tmp_path / "code", FOLDER)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("task", "language", "paths"),
    [("symbol", "typescript", ["src/clock.ts"]), ("search", "python", ["box.py", "tin.py"])],
)
def test_a_manifest_with_no_edition_means_the_first(code, tmp_path, task, language, paths):
    write_contents(build_from_folder(task, code, language=language, edition=1), tmp_path / "set")
    manifest = json.loads((tmp_path / "set/dataset.json").read_text())
    del manifest["corpora"][0]["edition"], manifest["left_out"], manifest["ignored_suffixes"]
    (tmp_path / "set/dataset.json").write_text(json.dumps(manifest))
    dataset = StoredDataset.open(tmp_path / "set")
    assert list(open_corpus(dataset.manifest.corpora[0]).files) == paths
    assert differences(dataset) == []


def test_a_new_build_counts_what_it_leaves_out_and_shows_no_system_its_pyproject(code, tmp_path):
    manifest = build_from_folder("symbol", code, language="python").manifest
    [record] = manifest.corpora
    assert record.edition == 2
    assert list(manifest.left_out["code-python"].values()) == [1]
    assert manifest.ignored_suffixes == {"code-python": {".ts": 1, ".js": 1}}
    assert copy_corpus(record, tmp_path / "copy") == ["box.py", "tin.py"]
