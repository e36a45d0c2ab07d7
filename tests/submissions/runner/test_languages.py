"""What a system.toml says of languages, and what the runner makes of it."""

import pytest

from groundtruth.errors import InputError
from submissions.registry.folder import open_system
from submissions.registry.install import install
from tests.submissions.fakes import fake_system, lines, run

pytestmark = [pytest.mark.slow, pytest.mark.network]


def test_a_language_that_a_system_does_not_list_is_unsupported_and_not_wrong(tmp_path, shop):
    out = run(fake_system(tmp_path, tables="[languages.rust]"), shop, limit=2)
    assert [line["status"] for line in lines(out)] == ["unsupported"] * 2


def test_only_the_corpus_s_language_needs_its_programs_and_gives_its_settings(tmp_path, shop):
    tables = """
        [languages.python.settings]
        misbehaviour = "none"
        [languages.rust.programs.no-such-program]
        get = "Install it."
    """
    folder = fake_system(tmp_path, misbehaviour="crash", tables=tables)
    assert [line.get("status") for line in lines(run(folder, shop, limit=2))] == [None, None]
    rust = open_system(folder).in_language("rust").config
    assert (rust.settings["misbehaviour"], [*rust.install.programs]) == (
        "crash",
        ["no-such-program"],
    )


def test_a_language_s_own_commands_run_last_and_only_in_its_own_environment(tmp_path):
    tables = """
        [install]
        commands = [["sh", "-c", "echo all > log"]]
        [languages]
        python = {}
        go.commands = [["sh", "-c", "echo go >> {environment}/log"]]
    """
    system = open_system(fake_system(tmp_path, tables=tables))
    logs = [install(system.in_language(name)).folder / "log" for name in ("go", "python")]
    assert [log.read_text().split() for log in logs] == [["all", "go"], ["all"]]


@pytest.mark.parametrize(
    ("tables", "said"),
    [
        ('[languages.go]\ncommands = [["make", "{goal}"]]', "uses {goal}, which is no placeholder"),
        ("[languages.pyhton]", "cannot be 'pyhton'. Use python, typescript, rust, go, java, any"),
        (
            '[languages.rust]\n[languages.python.settings]\nkinds = "f"\n[env]\nKINDS = "{kinds}"',
            "uses {kinds}, which is no placeholder",
        ),
    ],
)
def test_a_language_table_that_cannot_be_meant_is_refused(tmp_path, tables, said):
    with pytest.raises(InputError, match=said):
        open_system(fake_system(tmp_path, tables=tables))
