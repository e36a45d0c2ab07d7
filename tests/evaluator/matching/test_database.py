"""The lock-down of DuckDB."""

import duckdb
import pytest

from evaluator.matching.database import open_database
from groundtruth import InputError


def test_only_admitted_files_can_be_read_and_nothing_outside_written(tmp_path):
    outside = tmp_path / "outside.csv"
    outside.write_text("a\n7\n")
    with open_database() as database:
        run = database.connection.execute
        assert run("FROM read_csv(?)", [database.admit(outside)]).fetchall() == [(7,)]
        with pytest.raises(duckdb.PermissionException):
            run("FROM read_csv(?)", [str(outside)])
        with pytest.raises(duckdb.PermissionException):
            run("COPY (SELECT 1) TO ?", [str(tmp_path / "written.csv")])


def test_outside_access_and_extensions_are_off_and_stay_off():
    with open_database() as database:
        run = database.connection.execute
        for name in (
            "enable_external_access",
            "autoinstall_known_extensions",
            "autoload_known_extensions",
        ):
            assert run("SELECT current_setting(?)", [name]).fetchall() == [(False,)]
            with pytest.raises(duckdb.InvalidInputException, match="locked"):
                run(f"SET {name} = true")


def test_scratch_files_are_removed():
    with open_database() as database:
        scratch = database.scratch_file()
        scratch.touch()
    assert not scratch.parent.exists()


def test_a_mistaken_memory_limit_is_refused(monkeypatch):
    monkeypatch.setenv("PLUMBRANK_MEMORY", "plenty")
    with pytest.raises(InputError, match="PLUMBRANK_MEMORY is 'plenty'"), open_database():
        pass
