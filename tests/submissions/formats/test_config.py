"""system.toml as people write it."""

import codecs

import pytest

from groundtruth.errors import InputError
from submissions.formats.placeholders import fill
from submissions.registry.folder import open_system

GOOD = """\
format = 1
version = "1.0"
description = "Café"

[settings]
program = "mytool"

[[index]]
command = ["{program}", "index"]

[[index]]
command = ["{program}", "compact"]

[server]
transport = "mcp"
command = ["{program}", "serve"]

[operations.find]
tool = "find"
arguments = { query = "{name}" }
"""


def opened(tmp_path, data, *changes):
    (tmp_path / "system.toml").write_bytes(data if isinstance(data, bytes) else data.encode())
    return open_system(tmp_path, changes).config


@pytest.mark.parametrize(
    "saved",
    [codecs.BOM_UTF8 + GOOD.encode(), GOOD.encode("utf-16"), GOOD.replace("\n", "\r\n").encode()],
    ids=["bom", "utf-16", "crlf"],
)
def test_a_file_saved_on_windows_reads_like_a_clean_one(tmp_path, saved):
    assert opened(tmp_path, saved) == opened(tmp_path, GOOD)


@pytest.mark.parametrize(
    ("right", "wrong", "said"),
    [
        ('tool = "find"', 'tol = "find"', ":19: operations.find.tol is not a key .* mean tool"),
        ('"1.0"', "1.0", ":2: version cannot be 1.0. It should be a valid string"),
        ('"1.0"', '"../1"', ":2: version cannot be '../1'"),
        ("format = 1", "format = 2", ":1: format is 2, but this plumbrank reads 1"),
        ('"mcp"', '"stdio"', ":15: server.transport cannot be 'stdio'. It should be 'mcp'"),
        ('"mcp"', "“mcp”", ":15: not valid TOML"),
        ('"compact"', '"{name}"', r":12: index.command uses \{name\}"),
        ('"{name}"', '"{nmae}"', ":20: operations.find.arguments uses .* mean name"),
        ('tool = "find"', 'tool = "find"\nempty = "("', ":20: .*empty is not a regular expression"),
        ('tool = "find"', 'tool = "find"\nhosted = true', ":20: .*Move it above the first"),
        ('tool = "find"\n', "", ":18: operations.find.tool is missing"),
        ("operations.find", "operations.fnid", ":18: operations.fnid cannot be 'fnid'. Use find"),
        ("[server]", '[install]\npypi = ["mytool"]\n[server]', ":15: .*NAME==VERSION"),
        ("[server]", '[install]\nnpm = ["mytool@latest"]\n[server]', ":15: .*NAME@1.2.3"),
        ("[server]", '[files]\n"../x" = ""\n[server]', ":14: files names ../x"),
    ],
)
def test_a_mistake_is_named_with_its_line_and_remedy(tmp_path, right, wrong, said):
    with pytest.raises(InputError, match=f"system.toml{said}"):
        opened(tmp_path, GOOD.replace(right, wrong))


def test_a_file_in_another_encoding_is_refused_at_its_line(tmp_path):
    with pytest.raises(InputError, match=r"system.toml:3: not UTF-8"):
        opened(tmp_path, GOOD.encode("cp1252"))


def test_every_problem_is_listed_at_once(tmp_path):
    with pytest.raises(InputError) as raised:
        opened(tmp_path, GOOD.replace("version", "verison").replace("transport", "transprot"))
    assert len(raised.value.problems) == 4


def test_set_points_at_a_local_build_from_where_the_user_stands(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "build").touch()
    config = opened(tmp_path, GOOD, "program=./build", "version=1.10", "limits.query_seconds=5")
    assert config.settings == {"program": str(tmp_path / "build")}
    assert (config.version, config.limits.query_seconds) == ("1.10", 5)


@pytest.mark.parametrize(("change", "said"), [("progam=x", "mean program"), ("x", "KEY=VALUE")])
def test_a_mistaken_set_is_refused(tmp_path, change, said):
    with pytest.raises(InputError, match=said):
        opened(tmp_path, GOOD, change)


def test_placeholders_keep_types_drop_what_is_missing_and_never_nest():
    template = {"k": "{limit}", "in": "{scope}", "q": ['{"a": 1} {name}{scope}', "{scope}"]}
    values = {"limit": 10, "scope": None, "name": "{limit}"}
    assert fill(template, values) == {"k": 10, "q": ['{"a": 1} {limit}']}


@pytest.mark.parametrize(
    ("written", "shared"),
    [
        ("true", ["python", "typescript", "rust"]),
        ("false", []),
        ('["pyright"]', ["python"]),
        ('["scip-typescript", "rust-analyzer"]', ["typescript", "rust"]),
    ],
)
def test_an_oracle_is_shared_only_in_its_own_language(tmp_path, written, shared):
    config = opened(tmp_path, f"shares_oracle = {written}\n{GOOD}")
    assert list(filter(config.shares_oracle_in, ["python", "typescript", "rust"])) == shared


def test_an_unknown_oracle_is_one_problem_that_names_the_known_ones(tmp_path):
    with pytest.raises(InputError) as raised:
        opened(tmp_path, f'shares_oracle = ["jedi"]\n{GOOD}')
    (problem,) = raised.value.problems
    assert ":1: shares_oracle cannot be 'jedi'. Use pyright, " in problem
