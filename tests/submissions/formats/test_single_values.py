"""One value may stand for a list in system.toml, and one string for a command."""

import tomllib

import jsonschema
import pytest

from groundtruth.errors import InputError
from submissions.formats.placeholders import fill_command
from submissions.formats.schemas import json_schemas
from submissions.registry.folder import open_system

SHORT = """\
format = 1
version = "1"
disclosures = "It is asked once."
shares_oracle = "pyright"
keys = "KEY"
[install]
pypi = "tool==1.0"
npm = "tool@1.0.0"
commands = "make all"
models = { repo = "a/b", revision = "c", files = "model.onnx" }
[index]
command = "tool index"
[server]
transport = "command"
exit_codes = 1
[operations.find]
command = "tool find --in {corpus} '(def|class) {name}'"
results = "hits"
skip_kinds = "variable"
"""
LONG = """\
format = 1
version = "1"
disclosures = ["It is asked once."]
shares_oracle = ["pyright"]
keys = ["KEY"]
[install]
pypi = ["tool==1.0"]
npm = ["tool@1.0.0"]
commands = [["make", "all"]]
models = [{ repo = "a/b", revision = "c", files = ["model.onnx"] }]
[[index]]
command = ["tool", "index"]
[server]
transport = "command"
exit_codes = [1]
[operations.find]
command = ["tool", "find", "--in", "{corpus}", "(def|class) {name}"]
results = ["hits"]
skip_kinds = ["variable"]
"""
LSP = 'format = 1\nversion = "1"\n[server]\ntransport = "lsp"\ncommand = "ty server"\n'


@pytest.fixture
def opened(tmp_path):
    def read(text, *changes):
        (tmp_path / "system.toml").write_text(text)
        return open_system(tmp_path, changes).config

    return read


def test_single_values_read_like_lists(opened):
    assert opened(SHORT) == opened(LONG)


@pytest.mark.parametrize("text", [SHORT, LONG])
def test_the_schema_allows_both(text):
    jsonschema.validate(tomllib.loads(text), json_schemas()["system"])


def test_a_placeholder_stays_one_word(opened):
    command = opened(SHORT).operations["find"].command
    filled = fill_command(command, {"corpus": "/my code", "name": "a b"})
    assert filled == ["tool", "find", "--in", "/my code", "(def|class) a b"]


@pytest.mark.parametrize("value", ['["ty", "lsp"]', "ty lsp"])
def test_set_takes_either_form(opened, value):
    assert opened(LSP, f"server.command={value}").server.command == ["ty", "lsp"]


def test_a_language_server_offers_all_that_is_not_unavailable(opened):
    offered = opened(LSP + '[unavailable]\nimpact = "It takes hours."').operations
    assert list(offered) == ["find", "definition", "callers", "callees", "subclasses", "refresh"]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (LSP.replace("ty server", "cd x && ty"), ":5: server.command holds '&&', but no shell"),
        (LSP.replace("ty server", "LOG=0 ty"), ":5: server.command holds 'LOG='"),
        (LSP.replace("ty server", "$HOME/ty"), ":5: server.command holds '$HOME'"),
        (LSP.replace("ty server", "ty 'server"), ":5: server.command cannot be split"),
        (LSP.replace("ty server", ""), ":5: server.command cannot be"),
        (LSP + '[install]\ncommands = ["make", "all"]', ":7: install.commands could be one"),
        (LSP + "ids = true", ":6: server.ids means something to the jsonl transport only"),
        (LSP + 'open = "../*.py"', ":6: server.open must name files in the corpus"),
        (LSP + "[operations.find]\nempty = 'x'", ":7: operations.find.empty is not used"),
        (LSP + "[operations.search]", ":6: operations.search.tool is missing"),
        (
            f'note = "{"x" * 10_001}"\n{LSP}',
            ":1: note has 10,001 characters, but the limit is 10,000",
        ),
    ],
    ids=lambda value: value[-30:],
)
def test_a_mistake_is_named_with_its_line(opened, text, said):
    with pytest.raises(InputError) as raised:
        opened(text)
    assert said in str(raised.value)
