"""This module extracts a function's body from a model's reply."""

import ast
import re
import textwrap
from collections.abc import Iterator

from groundtruth.languages.python.bodies import Function, code_of, statements
from groundtruth.languages.python.docstrings import parse

# A block ends at a fence as far in as its first, since a docstring may hold blocks of its own.
_BLOCK = re.compile(r"^([ \t]*```)[^\n]*\n(.*?)(?:^\1|\Z)", re.DOTALL | re.MULTILINE)


def body_in(reply: str, name: str) -> str | None:
    """Take the body of the last function of this name, or else a last block that is a bare body."""
    trees = [_tree(reply)]
    if trees == [None]:
        trees = [_tree(block) for _, block in reversed(_BLOCK.findall(reply))] or trees
    for tree in filter(None, trees):
        if functions := [f for f in _functions(tree) if f.name == name]:
            function = functions[-1]
            return _code([*_needed(tree, function), *(statements(function) or [ast.Pass()])])
    bare = trees[0]
    # A sentence of one word parses too, and so does some other function.
    is_code = bare and not all(map(_does_nothing, bare.body))
    return _code(bare.body) if bare and is_code else None


def _tree(code: str) -> ast.Module | None:
    if tree := parse(textwrap.dedent(code)):
        return tree
    # A method whose docstring has lines at the margin cannot be dedented.
    match parse(f"if 1:\n{code}"):
        case ast.Module(body=[ast.If(body=body)]):
            return ast.Module(body, [])
    return None


def _functions(tree: ast.Module) -> Iterator[Function]:
    for node in tree.body:
        members = node.body if isinstance(node, ast.ClassDef) else [node]
        yield from (member for member in members if isinstance(member, Function))


def _needed(tree: ast.Module, function: Function) -> Iterator[ast.stmt]:
    """List the reply's imports, functions and constants that this one uses, directly or not."""
    used = {
        node.id for part in function.body for node in ast.walk(part) if isinstance(node, ast.Name)
    }
    taken = {node.arg for node in ast.walk(function.args) if isinstance(node, ast.arg)}
    offered = [(s, _bound(s)) for s in _one_import_each(tree.body) if s is not function]
    kept: list[ast.stmt] = []
    while more := [s for s, names in offered if s not in kept and names & (used - taken)]:
        kept += more
        used |= {node.id for s in more for node in ast.walk(s) if isinstance(node, ast.Name)}
    return (statement for statement, _ in offered if statement in kept)


def _one_import_each(body: list[ast.stmt]) -> Iterator[ast.stmt]:
    for statement in body:
        match statement:
            case ast.Import(names=names):
                yield from (ast.Import([alias]) for alias in names)
            case ast.ImportFrom(module=module, names=names, level=level):
                yield from (ast.ImportFrom(module, [alias], level) for alias in names)
            case _:
                yield statement


def _bound(statement: ast.stmt) -> set[str]:
    match statement:
        case ast.Import(names=[alias]) | ast.ImportFrom(names=[alias]):
            return {alias.asname or alias.name.partition(".")[0]}
        case ast.Assign(targets=[ast.Name(id=name)]) | ast.AnnAssign(target=ast.Name(id=name)):
            return {name}
    return {statement.name} if isinstance(statement, Function) else set()


def _does_nothing(statement: ast.stmt) -> bool:
    if isinstance(statement, ast.Expr):
        return not isinstance(statement.value, ast.Call | ast.Await | ast.Yield | ast.YieldFrom)
    return isinstance(statement, Function | ast.ClassDef | ast.Import | ast.ImportFrom)


def _code(body: list[ast.stmt]) -> str | None:
    try:
        return code_of(body)
    except (RecursionError, ValueError):
        return None
