import json
import os
import shutil
import subprocess
import sys
import time

import pytest

from groundtruth import InputError
from groundtruth.host.pip_settings import pip_setting
from groundtruth.host.registries import REGISTRIES
from groundtruth.host.sources import download
from tests.groundtruth.samples import files_in, sha256, tar_gz, write_folder

DATA = tar_gz({"demo-1/a.py": "x = 1\n"})
HASH = sha256(DATA)
NAME = "demo-1.tar.gz"


def kept(cache):
    return [path for path in files_in(cache) if not path.endswith(".lock")]


def test_a_file_is_downloaded_once(index):
    url = index.publish("demo", NAME, DATA)
    assert download(url, HASH).read_bytes() == DATA
    assert download(url, HASH).name == NAME
    assert index.requests == [f"/files/{NAME}"]


def test_a_release_is_found_through_the_index_that_pip_uses(index):
    index.publish("demo", NAME, DATA)
    assert REGISTRIES["pypi"].download("demo", "1", NAME, HASH).read_bytes() == DATA
    assert index.requests == ["/simple/demo/", f"/files/{NAME}"]


@pytest.mark.skipif(not shutil.which("npm"), reason="npm is not installed")
@pytest.mark.slow
def test_an_npm_archive_is_fetched_from_the_registry_that_npm_uses(index, tmp_path, monkeypatch):
    monkeypatch.setenv("npm_config_registry", index.url)
    monkeypatch.setenv("npm_config_cache", str(tmp_path / "npm"))
    release = {"name": "demo", "version": "1.0.0"}
    data = tar_gz({"package/package.json": json.dumps(release)})
    release["dist"] = {"tarball": index.publish("demo", "demo.tgz", data)}
    index.pages["/demo"] = json.dumps({"name": "demo", "versions": {"1.0.0": release}}).encode()
    assert (
        REGISTRIES["npm"].download("demo", "1.0.0", "demo-1.0.0.tgz", sha256(data)).read_bytes()
        == data
    )
    with pytest.raises(InputError, match=r"gone@1.0.0: npm cannot fetch it \(E404\)"):
        REGISTRIES["npm"].download("gone", "1.0.0", "gone-1.0.0.tgz", HASH)


def test_without_npm_the_error_says_how_else_to_give_the_archive(cache, monkeypatch):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(InputError, match=r"not on PATH.*put demo.tgz in a folder"):
        REGISTRIES["npm"].download("demo", "1.0.0", "demo.tgz", HASH)


def test_an_archive_labelled_as_gzip_encoded_keeps_its_bytes(index):
    index.extra_headers = {"Content-Encoding": "gzip"}
    assert download(index.publish("demo", NAME, DATA), HASH).read_bytes() == DATA


def test_a_wrong_hash_is_refused_and_nothing_is_kept(index, cache):
    with pytest.raises(InputError, match=f"but {HASH} is pinned"):
        download(index.publish("demo", NAME, b"something else"), HASH)
    assert kept(cache) == []


def test_a_cut_download_keeps_nothing_and_can_be_tried_again(index, cache, monkeypatch):
    monkeypatch.setattr(time, "sleep", lambda seconds: None)
    url = index.publish("demo", NAME, DATA)
    index.cut_after = 20
    with pytest.raises(InputError, match="Try again"):
        download(url, HASH)
    assert (kept(cache), len(index.requests)) == ([], 3)
    index.cut_after = None
    assert download(url, HASH).read_bytes() == DATA


def test_a_download_that_breaks_off_once_is_tried_again(index, monkeypatch):
    index.cut_after = 20
    monkeypatch.setattr(time, "sleep", lambda seconds: setattr(index, "cut_after", None))
    assert download(index.publish("demo", NAME, DATA), HASH).read_bytes() == DATA


def test_a_missing_file_is_not_asked_for_again(index):
    with pytest.raises(InputError, match=r"the download failed \(HTTP 404\)"):
        download(f"{index.url}/gone", HASH)
    assert index.requests == ["/gone"]


@pytest.mark.slow
def test_processes_that_fetch_at_once_download_once(index):
    url = index.publish("demo", NAME, DATA)
    code = f"from groundtruth.host.sources import download; download({url!r}, {HASH!r})"
    processes = [subprocess.Popen([sys.executable, "-c", code]) for _ in range(3)]
    assert [process.wait() for process in processes] == [0, 0, 0]
    assert index.requests == [f"/files/{NAME}"]


def test_a_file_damaged_in_the_cache_is_fetched_again(index):
    url = index.publish("demo", NAME, DATA)
    download(url, HASH).write_bytes(b"damaged")
    assert download(url, HASH).read_bytes() == DATA


def test_local_sources_are_found_by_hash_at_any_depth(index, tmp_path, monkeypatch):
    folder = write_folder(tmp_path / "sources", {NAME: b"an impostor", "a/b/renamed": DATA})
    monkeypatch.setenv("PLUMBRANK_SOURCES", str(folder))
    assert REGISTRIES["pypi"].download("demo", "1", NAME, HASH).read_bytes() == DATA
    assert index.requests == []


def test_a_sources_setting_that_names_no_folder_is_an_error(index, tmp_path, monkeypatch):
    monkeypatch.setenv("PLUMBRANK_SOURCES", str(tmp_path / "gone"))
    with pytest.raises(InputError, match=r"PLUMBRANK_SOURCES: .*gone is not a folder"):
        REGISTRIES["pypi"].download("demo", "1", NAME, HASH)


def test_a_missing_release_names_the_index_without_its_password(index, monkeypatch):
    monkeypatch.setenv("PIP_INDEX_URL", index.url.replace("//", "//me:secret@") + "/simple")
    with pytest.raises(InputError) as raised:
        REGISTRIES["pypi"].download("demo", "1", NAME, HASH)
    assert str(raised.value).startswith(f"{index.url}/simple: does not list {NAME}.")


def test_pip_settings_rank_the_environment_over_install_over_global(cache, tmp_path, monkeypatch):
    config = tmp_path / "pip.conf"
    config.write_text("[global]\nindex-url = a\ncert = 100%\n[install]\nindex_url = b\n")
    monkeypatch.setenv("PIP_CONFIG_FILE", str(config))
    assert (pip_setting("index-url"), pip_setting("cert")) == ("b", "100%")
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    assert pip_setting("index-url") is None
    monkeypatch.setenv("PIP_INDEX_URL", "c")
    assert pip_setting("index-url") == "c"
