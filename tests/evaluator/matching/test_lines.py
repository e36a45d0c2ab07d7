"""The lines task. Each value is worked out on paper from toy.py."""

import pytest

from evaluator.explain.runs import failures
from tests.evaluator.toy import CART, EMPTY, FILES, PAY, Toy, at, query, right


@pytest.fixture
def read(tmp_path):
    """Cart.add has a decorator on line 12, runs from 13 to 20, and has a blank line after it."""
    return Toy(tmp_path, [query(right(CART, "Cart.add"))], task="read")


ON_PAPER = {
    "its own lines": ([at(CART, 13, 20)], 1, 1),
    "with its decorator and slack": ([at(CART, 12, 21)], 1, 1),
    "one more line each side": ([at(CART, 11, 22)], 1, 16 / 18),
    "a snippet": ([at(CART, 13, 16)], 4 / 8, 8 / 12),
    "one line": ([at(CART, 13)], 1 / 8, 2 / 9),
    "overlapping spans": ([at(CART, 15, 18), at(CART, 13, 16), at(CART, 14)], 6 / 8, 12 / 14),
    "the same lines of another file too": ([at(CART, 13, 20), at(PAY, 13, 20)], 1, 16 / 24),
    "lines outside the corpus too": ([at(CART, 13, 20), at("x.py", 1, 4)], 1, 16 / 20),
    "a span past the end of the file": ([at(CART, 13, 9999)], 1, 16 / 195),
    "its decorator alone": ([at(CART, 12)], 0, 0),
    "a bare path": ([at(CART)], 0, 0),
    "every name": ([{"symbol_id": f"{CART}::{row[0]}"} for row in FILES[CART]], 0, 0),
    "every file whole": ([at(CART, 1, 200), at(EMPTY, 1, 1), at(PAY, 1, 30)], 1, 16 / 237),
    "nothing": ([], 0, 0),
}


@pytest.mark.parametrize(("hits", "completeness", "f1"), ON_PAPER.values(), ids=list(ON_PAPER))
def test_the_union_of_the_lines_is_scored(read, hits, completeness, f1):
    assert read.values([hits], "completeness", "line_f1") == pytest.approx([completeness, f1])


def test_the_file_form_counts_files_and_needs_no_lines(read):
    hits = [at(CART), at(PAY, 5), at(PAY, 18)]
    assert read.values([hits], "file_completeness", "file_line_f1") == [1, 2 / 3]


def test_a_snippet_is_a_part_of_a_right_reply(read):
    answers = [{"hits": [at(CART, 13, 16)], "tokens": 40}]
    assert read.values(answers, "tokens_per_right", "snr") == pytest.approx([60, 2 / 3])


@pytest.mark.parametrize(
    ("hit", "cause", "reason"),
    [
        (at(CART, 15, 24), "bad_packaging", "it shows 6 of the definition's 8 lines, and 3 others"),
        (
            at(CART) | {"symbol": "Cart.add"},
            "bad_packaging",
            "names the definition, but shows none",
        ),
        (at(PAY, 18, 25), "bad_retrieval", "it gave shop/pay.py::add"),
    ],
)
@pytest.mark.slow
def test_each_failed_reading_has_one_class(read, hit, cause, reason):
    [failure] = failures([read.run([[hit]])], [read.folder])
    assert (failure.cause, reason in failure.reason) == (cause, True)
