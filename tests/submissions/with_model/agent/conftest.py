import os
import venv
from types import SimpleNamespace

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from groundtruth.host import confined
from groundtruth.swebench import instances, proving, releases
from groundtruth.swebench.verified import verified_file
from tests.submissions.with_model.agent import toy
from tests.submissions.with_model.models.fixtures import scripted  # noqa: F401


def need_sandbox():
    if not confined.available():
        pytest.skip("bubblewrap does not work here")


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    """Puts the toy repository in place of the pinned ones, and proves its instances."""
    need_sandbox()
    folder = tmp_path_factory.mktemp("shop")
    venv.create(folder / "python", symlinks=True)
    pq.write_table(pa.Table.from_pylist(toy.ROWS), folder / "rows.parquet")
    (folder / "proofs.jsonl").touch()
    for version, files in toy.RELEASES.items():
        toy.write_archive(folder / version, files)
    table = {"project": "shop", "runner": "django", "known_name": "price", "warm_up": "true"}
    table["releases"] = [{"version": v, "archive": v, "sha256": "0"} for v in toy.RELEASES]
    pins = {"python": "3", "requires": "", "repositories": {"toy/shop": table}}

    def cached(entry, make):
        if not (folder / entry).exists():
            (folder / entry).parent.mkdir(exist_ok=True)
            make(folder / entry)
            (folder / entry).with_name("archive").rmdir()
        return folder / entry

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(releases, "_pins", lambda: pins)
        patch.setattr(releases, "cached", cached)
        registry = SimpleNamespace(download=lambda project, version, archive, _: folder / archive)
        patch.setattr(releases, "REGISTRIES", {"pypi": registry})
        patch.setattr(releases, "environment", lambda: folder / "python")
        patch.setattr(instances, "verified_file", lambda: folder / "rows.parquet")
        patch.setattr(instances, "PROOFS", folder / "proofs.jsonl")
        proving.prove_instances([])
        yield folder


@pytest.fixture
def swebench():
    if not os.environ.get("PLUMBRANK_SOURCES"):
        pytest.skip("PLUMBRANK_SOURCES does not name a folder with SWE-bench Verified")
    return verified_file()
