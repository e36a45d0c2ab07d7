"""Every builder reads the syntax of Python 3.12 to 3.14, whichever Python runs it."""

import ast
from itertools import pairwise

import pytest

from groundtruth.builders.structure import importers, returns, subclasses
from groundtruth.building.build import build_from_folder
from groundtruth.languages import LANGUAGES
from groundtruth.languages.python.blanking import blank
from groundtruth.languages.python.new_syntax import lowered
from groundtruth.languages.python.trees import trees_of
from tests.groundtruth.samples import parse_corpus, write_folder

NEW = [
    "class A[T]: ...",
    "class A[T: (int, str) = int, *Ts = *tuple[int], **P = [int]](B, k=1): ...",
    "async def a[\n    É: 'x]',  # why [\n\n    U = dict[str, int],\n](x: É): ...",
    "type A = int",
    "if x: type A[T = int] = (\n    list[T]\n)",
    "type type = int; type = 1; type(x).y = 2",
    'A = f"{x["k"]:{w["a"]}} {{ \\N{DASH} {y != "}"!r} {z = }"',
    "A = f'{'\\n'.join(f'{b['k']}' for b in c)}'",
    'A = ("a"  # one\n  f"{x # why "\n}" "b"\n  f"{y}")',
    'A = t"{x}" Rt"""\\{y}\n""" t""',
    "try: ...\nexcept A, B: x = 1, 2",
    "try: ...\nexcept* A, m.B(1, 2), C,: ...",
]


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize("code", NEW)
def test_both_readers_find_what_follows_new_syntax_on_its_own_line(code, ending):
    source = f"{code}\ndef after(): ...\n".replace("\n", ending)
    parsed = parse_corpus({"a.py": source.encode()})
    assert parsed.files["a.py"].problem is None
    [after] = parsed.by_name["after"]
    assert trees_of(parsed).nodes[after].lineno == code.count("\n") + 2


def test_any_two_forms_are_read_together():
    for one, other in pairwise(NEW):
        assert ast.parse(lowered(f"{one}\n{other}\nend\n")).body[-1].value.id == "end"


def test_old_syntax_is_left_as_it_is():
    source = 'type = {"class A[T]": f"{x!r:>{w}}"}  # type A = 1\nx = type[int]\n'
    source += "try: ...\nexcept (A, B) as e: a, b = e\n"
    assert lowered(source) == source


@pytest.mark.parametrize("code", ["class A[T: ...", 'A = f"{x["k"]', "type A", "def f[T]: ..."])
def test_broken_new_syntax_is_still_a_problem(code):
    assert parse_corpus({"a.py": f"{code}\n"}).files["a.py"].problem


def test_a_docstring_is_removed_beside_type_parameters():
    source = 'def f[É](x): "Say."\nclass A[T]:\n    "Say."\n    x = t"{1}"\n'
    assert blank(source.encode()).decode() == 'def f[É](x): ...\nclass A[T]:\n\n    x = t"{1}"\n'


def test_layout_is_no_change_to_new_syntax_but_a_bound_or_a_field_is():
    same = LANGUAGES["python"].same_code
    code = b'def f[T: int](x): return f"{x["a"]}"\n'
    assert same("a.py", code, code.replace(b": return", b":  # why\n    return"))
    assert not same("a.py", code, code.replace(b"int", b"str"))
    assert not same("a.py", code, code.replace(b'"a"', b'"b"'))


DEPOT = {
    "depot/__init__.py": "",
    "depot/parts.py": "class Part: ...\ndef spare(): ...\ndef a(): spare()\ndef b(): spare()\n",
    "depot/idle.py": "",
    "depot/main.py": "import depot.idle\n",
    "depot/bins.py": '''\
        from depot.parts import Part, spare
        class Bin[T = int](Part):
            """Hold the small things that a workshop keeps in stock."""
            def label(self, row):
                """Write the words that stand on the front of a container."""
                spare()
                return f"{row["id"]}"
        def first[T](things: list[T]) -> Part:
            """Pick the earliest element from among several candidates."""
            return things[0]
        def hidden[Part](thing: Part) -> Part:
            return thing
        class Rack[Part]:
            def take(self) -> Part: ...
        ''',
}


def labels(builder, name):
    [asked] = [q for q in builder.candidates(parse_corpus(DEPOT)) if q.name == name]
    return {label.symbol_id: label.label for label in asked.labels if label.path != asked.path}


def test_a_generic_class_is_a_subclass_and_its_file_imports_only_what_it_names():
    assert labels(subclasses, "Part") == {"depot/bins.py::Bin": "right"}
    assert labels(importers, "depot.parts") == {"depot/bins.py::<module>": "right"}
    assert labels(importers, "depot.idle") == {"depot/main.py::<module>": "right"}


def test_a_type_parameter_hides_a_class_of_its_name():
    assert [q.name for q in returns.candidates(parse_corpus(DEPOT))] == ["first"]


@pytest.mark.slow
@pytest.mark.parametrize("task", ["search", "freshness", "gate", "memory"])
def test_the_builders_that_quote_or_edit_code_ask_about_such_a_file(task, tmp_path):
    built = build_from_folder(task, write_folder(tmp_path / "code", DEPOT))
    assert built.manifest.dropped == []
    assert "depot/bins.py" in {row.path for row in built.gold}
