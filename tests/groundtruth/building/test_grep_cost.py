import pytest

from groundtruth.building import grep_cost
from tests.groundtruth.samples import parse_corpus

FILES = {"a.py": "def pay(): ...\nx = 1\n", "b.py": "payment = 1\n"}


@pytest.mark.parametrize(
    ("name", "path", "read"),
    [
        ("pay", None, "a.py:1:def pay(): ...\n" + FILES["a.py"]),
        ("shop.pay", "a.py", "a.py:1:def pay(): ...\n" + FILES["a.py"]),
        ("absent", "b.py", FILES["b.py"]),
    ],
)
def test_the_cost_is_the_matching_lines_and_each_file_once(monkeypatch, name, path, read):
    monkeypatch.setattr(grep_cost, "count_tokens", len)
    assert grep_cost.GrepCost(parse_corpus(FILES)).tokens(name, path) == len(read)
