import errno
import shutil
import tempfile
from pathlib import Path

import click
import pytest

from groundtruth.host.console import new_group, run_app
from groundtruth.host.writing import sole_writer, write_whole

FULL = (errno.ENOSPC, "No space left on device")


def fail(error):
    raise error


def said(capsys, command):
    with pytest.raises(SystemExit, match="2"):
        run_app(command)
    return capsys.readouterr().err


def test_a_failed_copy_blames_its_target_and_not_its_source(capsys):
    error = OSError(*FULL, "site-packages/gold.parquet", None, "scratch/1")
    message = said(capsys, lambda: fail(error))
    assert message.startswith("scratch/1: no space is left.")
    assert "site-packages" not in message


@pytest.mark.parametrize("error", [OSError(*FULL), shutil.Error([("a", "b", FULL[1])])])
def test_a_write_with_no_name_lists_each_folder_in_use(tmp_path, monkeypatch, capsys, error):
    monkeypatch.setenv("PLUMBRANK_CACHE", str(tmp_path / "cache"))

    def command():
        with sole_writer(tmp_path / "out"):
            raise error

    assert [line.partition(", with ")[0] for line in said(capsys, command).splitlines()[1:]] == [
        f"  {tmp_path / 'out'}: the output (--out)",
        f"  {tempfile.gettempdir()}: the temporary folder (TMPDIR)",
        f"  {tmp_path / 'cache'}: the cache (PLUMBRANK_CACHE)",
    ]


def test_a_file_that_does_not_fit_is_named(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(Path, "write_bytes", lambda *_: fail(OSError(*FULL)))
    file = tmp_path / "run.json"
    assert said(capsys, lambda: write_whole(file, "{}")).startswith(f"{file}: no space is left.")


def test_any_commands_output_folder_is_named(tmp_path, capsys):
    app = new_group("")
    app.command("write")(click.option("--out")(lambda out: fail(OSError(*FULL))))
    message = said(capsys, lambda: app(["write", "--out", str(tmp_path)]))
    assert f"  {tmp_path}: the output (--out), with " in message
