"""What a system's page says of adopting it comes from its system.toml."""

import json
import subprocess

import pytest

from leaderboard.boards import adoption
from submissions.registry.folder import open_system
from tests.leaderboard import entrants


@pytest.mark.parametrize(
    ("licence", "expected"),
    [
        ("MIT", "permissive"),
        ("Apache-2.0 WITH LLVM-exception", "permissive"),
        ("GPL-3.0-only OR MIT", "permissive"),
        ("MIT AND GPL-2.0-or-later", "copyleft"),
        ("PolyForm-Noncommercial-1.0.0", "other"),
        ("Hosted service; client MIT", "other"),
        (None, "other"),
    ],
)
def test_a_licence_is_open_only_if_it_is_known_to_be(licence, expected):
    assert adoption.licence_class(licence) == expected


def test_an_mcp_servers_lines_have_its_settings_and_no_key(tmp_path, monkeypatch):
    monkeypatch.setenv("TOOL_KEY", "secret")
    system = entrants.enter(
        tmp_path / "tool",
        settings={"program": "tool"},
        keys=["TOOL_KEY"],
        install={"pypi": ["tool[mcp]==2"], "npm": ["helper@1.2.3"]},
        index=[{"command": ["{program}", "index", "{corpus}"]}, {"tool": "warm"}],
        server={"transport": "mcp", "command": ["{program}", "serve", "{corpus}"]},
        operations={"find": {"tool": "find", "arguments": {"name": "{name}"}}},
    )
    config = system.config
    assert adoption.kind_of(config) == "mcp"
    assert adoption.install_lines(config) == [
        "pip install 'tool[mcp]==2'",
        "npm install helper@1.2.3",
    ]
    assert adoption.index_lines(config) == ["tool index '{corpus}'", "# Call its tool warm with {}"]
    entry = {"command": "tool", "args": ["serve", "{corpus}"], "env": {"TOOL_KEY": "YOUR KEY"}}
    assert json.loads(adoption.server_settings(system)) == {"mcpServers": {"tool": entry}}
    assert adoption.placeholders(config) == {"{corpus}": "the folder of your code"}


def test_a_language_servers_settings_hold_its_options(tmp_path):
    options = {"initialization_options": {"check": False}}
    system = entrants.enter(
        tmp_path / "tool", server={"transport": "lsp", "command": ["tool", "--stdio"], **options}
    )
    assert adoption.kind_of(system.config) == "lsp"
    entry = {"command": "tool", "args": ["--stdio"], **options}
    assert json.loads(adoption.server_settings(system)) == entry


@pytest.mark.parametrize(
    ("name", "file", "word"),
    [("codegraph", "requirements.txt", "fastapi"), ("gitnexus", ".gitnexusignore", "!cache/")],
)
def test_a_step_that_a_reader_pastes_keeps_what_their_file_held(tmp_path, name, file, word):
    step = adoption.index_lines(open_system(name).config)[0]
    (tmp_path / "app.py").write_text("from fastapi import FastAPI\n")
    subprocess.run(step, shell=True, cwd=tmp_path, check=True)
    assert (tmp_path / file).read_text().split() == [word]
    (tmp_path / file).write_text("their-own")
    subprocess.run(step, shell=True, cwd=tmp_path, check=True)
    assert (tmp_path / file).read_text().split()[0] == "their-own"


def test_a_language_s_own_install_commands_are_listed_apart(tmp_path):
    languages = {"python": {}, "go": {"commands": [["get", "{program}", "for go"]]}}
    config = entrants.enter(
        tmp_path / "tool", settings={"program": "x"}, languages=languages
    ).config
    assert adoption.install_lines(config) == []
    assert adoption.language_install_lines(config) == {"go": ["get x 'for go'"]}
