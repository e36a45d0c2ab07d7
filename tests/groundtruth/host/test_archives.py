import os
import tarfile
import zipfile

import pytest

from groundtruth import InputError
from groundtruth.host.archives import unpack
from tests.groundtruth.samples import files_in, tar_gz, write_folder


def linking(links, kind=tarfile.SYMTYPE, **files):
    entries = dict.fromkeys(links, b"") | files
    return tar_gz(entries, type=dict.fromkeys(links, kind), linkname=links)


def unpacked(tmp_path, data):
    (tmp_path / "archive").write_bytes(data)
    unpack(tmp_path / "archive", tmp_path / "out")
    return tmp_path / "out"


def test_a_tar_keeps_the_executable_bit_and_no_other_privilege(tmp_path):
    out = unpacked(tmp_path, tar_gz({"bin/tool": b"#!", "doc": b"hi"}, mode={"bin/tool": 0o4777}))
    assert (out / "bin/tool").stat().st_mode & 0o7777 == 0o755
    assert (out / "doc").stat().st_mode & 0o7777 == 0o644


def test_a_zip_keeps_the_executable_bit(tmp_path):
    entry = zipfile.ZipInfo("bin/tool")
    entry.external_attr = 0o100755 << 16
    with zipfile.ZipFile(tmp_path / "tool.zip", "w") as zipped:
        zipped.writestr(entry, "#!")
    unpack(tmp_path / "tool.zip", tmp_path / "out")
    assert os.access(tmp_path / "out/bin/tool", os.X_OK)


@pytest.mark.parametrize("target", ["real", "../archive"])
def test_a_link_in_a_zip_is_kept_only_if_it_stays_inside(tmp_path, target):
    link = zipfile.ZipInfo("link")
    link.external_attr = 0o120777 << 16
    with zipfile.ZipFile(tmp_path / "archive", "w") as zipped:
        zipped.writestr(link, target)
        zipped.writestr("real", "text")
    if target == "real":
        unpack(tmp_path / "archive", tmp_path / "out")
        assert (tmp_path / "out/link").readlink().name == "real"
    else:
        with pytest.raises(InputError, match="the link link leads outside"):
            unpack(tmp_path / "archive", tmp_path / "out")


def test_a_link_that_stays_inside_is_kept(tmp_path):
    out = unpacked(tmp_path, linking({"bin/tool": "../real"}, real=b"#!"))
    assert (out / "bin/tool").read_bytes() == b"#!"


@pytest.mark.parametrize(
    "data",
    [
        pytest.param(tar_gz({"ok": b"", "a/../../escaped": b""}), id="parent path"),
        pytest.param(tar_gz({"..\\escaped": b""}), id="parent path with a backslash"),
        pytest.param(linking({"link": "../../archive"}), id="link out"),
        pytest.param(linking({"here": ".", "link": "here/.."}), id="link out through a link"),
        pytest.param(linking({"link": "here/..", "here": "."}), id="link out by a later link"),
        pytest.param(linking({"link": ".."}, **{"link/escaped": b""}), id="file under a link"),
        pytest.param(linking({"link": "../../archive"}, tarfile.LNKTYPE), id="hard link out"),
        pytest.param(tar_gz({"pipe": b""}, type={"pipe": tarfile.FIFOTYPE}), id="pipe"),
    ],
)
def test_an_archive_that_reaches_outside_is_refused_and_leaves_nothing(tmp_path, data):
    with pytest.raises(InputError, match="refused"):
        unpacked(tmp_path, data)
    assert os.listdir(tmp_path) == ["archive"]


def test_an_absolute_path_is_refused(tmp_path):
    with pytest.raises(InputError, match="leads outside"):
        unpacked(tmp_path, tar_gz({str(tmp_path / "escaped"): b""}))
    assert os.listdir(tmp_path) == ["archive"]


@pytest.mark.parametrize("length", [0, 5, 30, 200])
def test_a_cut_archive_is_refused_and_leaves_nothing(tmp_path, length):
    with pytest.raises(InputError, match="not a whole tar or zip archive"):
        unpacked(tmp_path, tar_gz({"a": str(list(range(9000)))})[:length])
    assert os.listdir(tmp_path) == ["archive"]


def test_a_folder_with_files_is_not_unpacked_over(tmp_path):
    write_folder(tmp_path / "out", {"mine": b""})
    with pytest.raises(InputError, match="is not empty"):
        unpacked(tmp_path, tar_gz({"a": b""}))
    assert files_in(tmp_path / "out") == ["mine"]
