import pytest

from submissions.formats.runfiles import SYSTEMS
from submissions.registry.stored_runs import read_record


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_record_saved_again_by_an_editor_reads_the_same(tmp_path, encoding):
    stored = next(SYSTEMS.glob("ripgrep/runs/*/symbol-python@1.run.json"))
    saved = tmp_path / stored.name
    saved.write_text(stored.read_text(encoding="utf-8"), encoding=encoding, newline="\r\n")
    assert read_record(saved) == read_record(stored)
