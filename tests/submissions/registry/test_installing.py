import hashlib
import io
import tarfile

import pytest

from groundtruth.errors import InputError
from submissions.registry.folder import open_system
from submissions.registry.install import install


@pytest.fixture
def installed(tmp_path, monkeypatch):
    monkeypatch.setenv("PLUMBRANK_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("PLUMBRANK_SOURCES", str(tmp_path / "sources"))
    (tmp_path / "sources").mkdir()

    def of(tables):
        (tmp_path / "system.toml").write_text(f'format = 1\nversion = "1"\n{tables}')
        return install(open_system(tmp_path)).folder

    return of


def download(tmp_path, data):
    (tmp_path / "sources/file").write_bytes(data)
    sha256 = hashlib.sha256(data).hexdigest()
    return (
        f'[[install.downloads]]\nname = "tool"\nurl = "http://127.0.0.1:1/f"\nsha256 = "{sha256}"'
    )


def test_a_missing_program_is_named_with_how_to_get_it(installed):
    with pytest.raises(InputError, match=r"needs no-such-program, .* Ask a friend"):
        installed('[install.programs.no-such-program]\nget = "Ask a friend."')


def test_a_program_of_another_make_is_refused(installed):
    with pytest.raises(InputError, match=r"cannot use .*git, which is 'git version"):
        installed('[install.programs.git]\nget = "Get another."\nversion = "Mercurial"')


def test_a_pinned_file_becomes_a_program(installed, tmp_path):
    program = installed(download(tmp_path, b"#!/bin/sh\necho hello\n")) / "bin/tool"
    assert program.read_text().endswith("hello\n")
    assert program.stat().st_mode & 0o100


def test_a_pinned_archive_is_unpacked(installed, tmp_path):
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode="w:gz") as archive:
        archive.addfile(tarfile.TarInfo("tool-1/run"), io.BytesIO())
    assert (installed(download(tmp_path, data.getvalue())) / "tool/tool-1/run").is_file()


def test_a_failed_install_is_made_afresh_and_a_good_one_is_kept(installed, tmp_path):
    tables = f'[install]\ncommands = [["sh", "-c", "echo x >> log; cat {tmp_path}/mended"]]'
    with pytest.raises(InputError, match=r"(?s)failed.*No such file"):
        installed(tables)
    (tmp_path / "mended").touch()
    installed(tables)
    assert (installed(tables) / "log").read_text() == "x\n"
