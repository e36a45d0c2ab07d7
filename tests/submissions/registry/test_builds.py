import pytest

from submissions.formats.runfiles import bundled_systems
from submissions.registry.builds import pins_stamp, tool_digest
from submissions.registry.folder import open_system

FILES = [
    *("my tool/package.json", "my tool/bin/cli.js", "my tool/dist/deep/core.js"),
    *("my tool/dist/deep/grammar.bin", "my tool/README.md", "my tool/run.log"),
    *("my tool/runs/a/x@1.run.json", "my tool/build/lib/a.py", "my tool/a.egg-info/PKG-INFO"),
    *("entry/server.js", "entry/lib/more.js", "entry/adapter.py"),
]


def notices(tmp_path, change, file, digest=tool_digest):
    for name in FILES:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text("1")
    (tmp_path / "entry/system.toml").write_text(
        'format = 1\nversion = "1"\n[settings]\nprogram = "x"\n'
        '[server]\ntransport = "mcp"\ncommand = ["node", "{system}/server.js"]\n'
    )
    system = open_system(tmp_path / "entry", [change.format(tmp_path / "my tool")])
    before = digest(system)
    (tmp_path / file).write_text("22")
    return digest(system) != before


@pytest.mark.parametrize(
    ("change", "file", "noticed"),
    [
        ("program={}/bin/cli.js", "my tool/bin/cli.js", True),
        ("program={}/bin/cli.js", "my tool/dist/deep/core.js", True),
        ("program={}/bin/cli.js", "my tool/README.md", False),
        ('server.command=["node", "{}/bin/cli.js"]', "my tool/dist/deep/core.js", True),
        ("program={}", "my tool/dist/deep/grammar.bin", True),
        ("program={}", "my tool/run.log", False),
        ("program={}", "my tool/runs/a/x@1.run.json", False),
        ("program=x", "entry/server.js", True),
        ("program=x", "entry/lib/more.js", True),
        ("program=x", "entry/adapter.py", False),
    ],
)
def test_a_rebuild_is_noticed_and_other_changes_are_not(tmp_path, change, file, noticed):
    assert notices(tmp_path, change, file) == noticed


@pytest.mark.parametrize(
    ("file", "noticed"),
    [("dist/deep/core.js", True), ("build/lib/a.py", False), ("a.egg-info/PKG-INFO", False)],
)
def test_a_local_package_changes_with_its_files_but_not_with_what_pip_leaves(
    tmp_path, file, noticed
):
    for digest in (pins_stamp, tool_digest):
        assert notices(tmp_path, 'install.pypi=["{}"]', f"my tool/{file}", digest) == noticed


@pytest.mark.slow
def test_how_replies_are_read_is_no_part_of_the_tool():
    for name in bundled_systems():
        system = open_system(name)
        assert tool_digest(system) != tool_digest(system.changed(git=not system.config.git))
    read_otherwise = open_system("codegraph", ["operations.find.line_base=0"])
    assert tool_digest(read_otherwise) == tool_digest(open_system("codegraph"))
