import pytest

from groundtruth.corpora.pins import pins
from groundtruth.languages.python.reader import read_file
from groundtruth.languages.python.second_reader import disagreement
from tests.groundtruth.samples import parse_corpus


def rows(source):
    parsed = parse_corpus({"a.py": source})
    assert parsed.files["a.py"].problem is None
    return [
        (s.qualname, s.kind, s.start_line, s.def_line, s.end_line, s.slack_line)
        for s in parsed.symbols()
    ]


def test_a_definition_runs_from_its_first_decorator_to_its_last_code():
    source = """\
        @first
        # between
        @second(
            1)
        async def fetch():
            if ready:
                pass
                # trailing

        # before the next
        done = True
        """
    assert rows(source) == [
        ("<module>", "module", 1, 1, 11, 11),
        ("fetch", "function", 1, 5, 7, 10),
    ]


def test_nested_and_conditional_definitions_are_found_and_strings_are_not():
    source = '''\
        class A:
            """def not_one(): ..."""
            if fast:
                def run(self):
                    def step():
                        class B: ...
        '''
    assert [row[:2] for row in rows(source)[1:]] == [
        ("A", "class"),
        ("A.run", "method"),
        ("A.run.step", "function"),
        ("A.run.step.B", "class"),
    ]


def test_overloads_share_an_id_and_have_a_row_each():
    parsed = parse_corpus({"a.py": "@overload\ndef f(x: int): ...\ndef f(x): ...\n"})
    assert [(s.symbol_id, s.def_line) for s in parsed.symbols()[1:]] == [
        ("a.py::f", 2),
        ("a.py::f", 3),
    ]
    assert len(parsed.by_name["f"]) == 1


@pytest.mark.parametrize(
    "data",
    [
        pytest.param("#\ndef größe():\n    pass\n".encode(), id="UTF-8"),
        pytest.param("#\ndef größe():\n    pass\n".encode("utf-8-sig"), id="BOM"),
        pytest.param("# coding: latin-1\ndef größe():\n    pass\n".encode("latin-1"), id="cookie"),
        pytest.param("#\r\ndef größe():\r\n    pass\r\n".encode(), id="CRLF"),
        pytest.param("\f\ndef größe():\n\tpass".encode(), id="form feed, no last newline"),
        pytest.param("# \u2028\x85\ndef größe():\n    pass\n".encode(), id="Unicode separators"),
    ],
)
def test_how_a_file_was_saved_changes_no_name_or_line(data):
    assert rows(data) == [("<module>", "module", 1, 1, 3, 3), ("größe", "function", 2, 2, 3, 3)]


def test_an_empty_file_has_a_module_of_one_line():
    assert rows(b"") == [("<module>", "module", 1, 1, 1, 1)]


@pytest.mark.parametrize(
    ("data", "problem"),
    [
        (b"x = 1\ndef f(:\n", "line 2: tree-sitter cannot parse it"),
        (b"x = 1\nprint 'old'\n", "line 2: Python cannot parse it"),
        (b"x = 1\n\ny = '\xe9'\n", "it is neither UTF-8 nor in an encoding that it declares"),
        (b"# coding: rot13\n", "it is neither UTF-8 nor in an encoding that it declares"),
        ("x = 1\n".encode("utf-16"), "it is neither UTF-8 nor in an encoding that it declares"),
        (b"x\ny\rz\n", "line 2: it ends a line with a bare CR, which tools count differently"),
    ],
)
def test_a_file_that_cannot_be_read_is_dropped_with_the_reason(data, problem):
    parsed = parse_corpus({"a.py": data})
    assert parsed.files["a.py"].problem == problem
    assert parsed.symbols()[0].symbol_id == "a.py::<module>"


def test_the_second_reader_notices_a_wrong_line():
    data = b"def f():\n    pass\n"
    file = read_file("a.py", data)
    file.definitions[0].end_line = 1
    assert disagreement(file, data) == "line 1: tree-sitter and Python's ast disagree on f"


@pytest.mark.parametrize(
    "line", ["class A[T]: ...", "type A = int", 'A = f"{x["k"]}"', 'A = t"{x}"']
)
def test_recent_syntax_in_a_users_folder_is_no_disagreement(line):
    assert rows(f"{line}\ndef f(): ...\n")[-1] == ("f", "function", 2, 2, 2, 2)


def test_a_pinned_corpus_gets_no_allowance_for_recent_syntax():
    source = {"a.py": 'A = f"{x!z}"\n'}
    problem = parse_corpus(source, pins()["flask"]).files["a.py"].problem
    assert problem == "line 1: Python cannot parse it"


def test_tests_are_told_from_libraries_for_writing_tests():
    tests = {"tests/data.py", "test/data.py", "lib/testsuite/a.py", "lib/test_a.py", "conftest.py"}
    others = {"lib/__init__.py", "lib/test/client.py", "lib/testing.py", "lib/contest.py"}
    assert parse_corpus(dict.fromkeys(tests | others, "")).test_paths == tests
