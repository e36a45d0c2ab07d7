"""The baselines that have no parser tell a TypeScript definition by its first line."""

import runpy

import pytest

from submissions.registry.folder import open_system


@pytest.mark.parametrize(
    ("line", "name"),
    [
        ("    enter: (node) => {", "enter"),
        ("  #run() {", "run"),
        ("  find<", "find"),
        ("exports.sweep = function (floor) {", "sweep"),
        ("export const Card = memo(", "Card"),
        ("    colour: shade(base),", None),
        ("    sweep(floor);", None),
    ],
)
def test_a_line_opens_the_definition_that_it_names(monkeypatch, line, name):
    monkeypatch.setenv("CORPUS_LANGUAGE", "typescript")
    syntax = runpy.run_path(str(open_system("ripgrep").path / "syntax.py"))
    assert syntax["opened"](line) == name
