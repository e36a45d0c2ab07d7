"""A read is credited with the lines that its text really shows."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from submissions import Hit
from submissions.replies.shown_lines import shown_lines

SOURCE = """\
import os


def describe(status):
    names = {
        200: "everything went well",
    }

    if status not in names:
        pass
    return names[status]


class Later:
    def other(self, argument_with_a_long_name, and_another_one):
        pass
"""
LINES = SOURCE.split("\n")
BODY = LINES[3:11]


def shown(reply, files=None, asked=None):
    hits = shown_lines(reply, files or {"a.py": SOURCE}, asked)
    return [(hit.path, hit.start_line, hit.end_line) for hit in hits]


@pytest.mark.parametrize(
    "reply",
    [
        "\n".join(BODY),
        "\r\n".join(line.strip() for line in BODY),
        " ".join(BODY),
        "\n".join(f"{n}\t{line}" for n, line in enumerate(BODY, 4)),
        "\n".join(f"  > {n:3}: {line}" for n, line in enumerate(BODY, 3)),
        "\n".join(f"{n} │ {line}" for n, line in enumerate(BODY, 900)),
        "\n".join(f"./a.py-{n}-{line}" for n, line in enumerate(BODY, 4)),
        "**describe** a.py:4-99\n```python\n" + "\n".join(BODY) + "\n```\nSee class Later: too",
    ],
    ids=["plain", "dedented", "one-line", "tabs", "from-0", "misnumbered", "grep", "markdown"],
)
def test_layout_and_claimed_numbers_change_nothing(reply):
    assert shown(reply) == [("a.py", 4, 11)]


def test_a_snippet_is_credited_with_its_own_lines_only():
    assert shown("\n".join(BODY[:3]) + "\n... 5 more lines") == [("a.py", 4, 6)]


def test_what_else_came_back_is_counted():
    assert shown("\n".join([*BODY, "-- also --", *LINES[13:16]])) == [
        ("a.py", 4, 11),
        ("a.py", 14, 16),
    ]


def test_of_two_identical_copies_only_the_one_asked_for_is_shown():
    files = {"a.py": SOURCE, "b.py": SOURCE}
    assert shown("\n".join(BODY), files, Hit("b.py", 4)) == [("b.py", 4, 11)]


def test_functions_that_differ_only_in_a_digit_are_told_apart():
    one, other = (f"def redirect_{n}():\n    return follow({n})\n" for n in (301, 303))
    assert shown(other, {"a.py": one + other}) == [("a.py", 3, 4)]


def test_a_signature_quoted_twice_does_not_show_its_twin():
    parameters = "    self, first_long_parameter, second_long_parameter\n):\n"
    one, twin = (f"def {name}(\n{parameters}    return {name}\n" for name in ("read", "aread"))
    assert shown(f"Signature: {parameters}\n{twin}", {"a.py": one + twin}) == [("a.py", 5, 8)]


@pytest.mark.parametrize(
    ("source", "reply", "lines"),
    [
        ("export function add(a) {\n  return a + 1;\n}", "function add(a) { return a + 1; }", 3),
        ("const add = (a) => {\n  return a + 1;\n};", "add = (a) => { return a + 1; }", 3),
        ("  add(first) {\n    return first;\n  },", "add(first) { return first; }", 3),
        ("def add(a):\n    return a  # type: ignore[return]", "def add(a): return a", 2),
        ("const add = (a: N) => a + 1;", "add = (a: N) => a + 1", 1),
        ("const add = (a: N) =>\n  a + 1; // why", "add = (a: N) => a + 1", 2),
    ],
    ids=["export", "const", "comma", "comment", "one-line", "two-lines"],
)
def test_a_definition_cut_out_by_its_syntax_shows_its_first_and_last_lines(source, reply, lines):
    assert shown(reply, {"a": f"before();\n{source}\nafter();\n"}) == [("a", 2, 1 + lines)]


def test_a_line_that_is_cut_short_or_mostly_missing_is_not_shown():
    source = "export const addOneToIt = (a) => {\n  check(a, 'number');\n  return a + 1;\n};\n"
    assert shown("(a) => { check(a, 'number'); return a +", {"a": source}) == [("a", 2, 2)]
    assert shown("addOneToIt", {"a": source}) == []


def test_a_line_is_shown_without_its_emoji():
    source = 'fn done() {\n    say("\U0001f680 uploaded");\n}\n'
    assert shown('fn done() { say(" uploaded"); }', {"a.rs": source}) == [("a.rs", 1, 3)]


def test_other_text_shows_nothing():
    assert shown("describe is defined in a.py, lines 4 to 11; it will pass") == []


@settings(derandomize=True, deadline=None)
@given(st.integers(1, 30), st.integers(0, 30), st.sampled_from(["{1}", "{0}: {1}", "{0}| {1}  "]))
def test_any_stretch_of_distinct_lines_is_found_where_it_is(first, more, margin):
    lines = [f"    call_{chr(97 + n % 26) * (1 + n // 26)}(argument)" for n in range(60)]
    reply = "\n".join(margin.format(n, lines[n - 1]) for n in range(first, first + more + 1))
    assert shown(reply, {"a.py": "\n".join(lines)}) == [("a.py", first, first + more)]
