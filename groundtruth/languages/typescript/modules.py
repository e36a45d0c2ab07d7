"""This module reads the other names under which a file imports and exports things."""

import re

from groundtruth.languages.source import SourceFile
from groundtruth.languages.syntax import Grammar, Node, field_text, items, text
from groundtruth.languages.typescript.values import function_in, unwrapped

DEFAULT = "default"
_DEFAULT_OF = "the default export of "
_WHOLE_IMPORT = re.compile(r"""\b(?:import\s+\w[^"';]*from|require\(|import\()\s*["']([^"'\n]+)""")
"""It finds the modules whose default export a file may use, even if the file does not parse."""
_TOP = ("program", "export_statement")
_ALIASES = """
    (export_statement "default" declaration: (_) @default)
    (export_statement "default" value: (_) @default)
    (export_statement "=" (_) @default)
    (assignment_expression left: (member_expression)) @assignment
    (variable_declarator value: (_)) @variable
"""


def default_key(module: str) -> str:
    """Return a name for the default export of a path or a specifier, by its last part alone.

    Every module has a `default`, so that word would make each an alias of all the others.
    """
    stem = re.sub(r"(/index)?(\.[mc]?[tj]sx?)?/?$", "", module, count=1)
    return _DEFAULT_OF + stem.rpartition("/")[2]


def is_default_key(name: str) -> bool:
    return name.startswith(_DEFAULT_OF)


def read_renames(file: SourceFile, grammar: Grammar, root: Node) -> None:
    """Fill in `renames`, which keep a call that the compiler cannot follow from being wrong.

    A file that does not parse also gets its `hidden_calls`.
    """
    own = default_key(file.module.path)
    if file.problem:
        imported = _WHOLE_IMPORT.findall("\n".join(file.lines))
        file.hidden_calls.update(map(default_key, imported))
    parts = grammar.captures(_ALIASES, root)
    for node in parts["default"]:
        _export(file, node, own)
    for node in parts["assignment"]:
        left, value = field_text(node, "left"), node.children[-1]
        if left == "module.exports":
            _export(file, value, own)
        elif left.startswith(("exports.", "module.exports.")):
            _export(file, value, left.rpartition(".")[2])
    for node in parts["variable"]:
        _read_variable(file, node)


def _export(file: SourceFile, value: Node, alias: str) -> None:
    value = function_in(value, may_guess=True) or unwrapped(value)
    if value.type == "call_expression":
        for given in (one for one in items(value, "arguments") if one.type == "identifier"):
            _export(file, given, alias)
    elif value.type == "object":
        for pair in (child for child in value.named_children if child.type == "pair"):
            _export(file, pair.children[-1], field_text(pair, "key"))
    elif (name := _name_of(value) or field_text(value, "name")) and name != alias:
        file.renames.add((name, alias))
    elif not name and is_default_key(alias):
        file.renames.add((DEFAULT, alias))


def _read_variable(file: SourceFile, node: Node) -> None:
    pattern, value = node.children[0], unwrapped(node.children[-1])
    is_import = field_text(value, "function") in ("require", "import")
    is_global = node.parent and node.parent.parent and node.parent.parent.type in _TOP
    if pattern.type == "identifier" and is_import and (given := items(value, "arguments")):
        file.renames.add((default_key(text(given[0])[1:-1]), text(pattern)))
        file.module.attributes.add(text(pattern))
    elif pattern.type == "identifier" and is_global and _name_of(value) not in ("", text(pattern)):
        file.renames.add((_name_of(value), text(pattern)))
    elif pattern.type == "object_pattern" and (is_import or is_global):
        for pair in (child for child in pattern.named_children if child.type == "pair_pattern"):
            file.renames.add((field_text(pair, "key"), field_text(pair, "value")))


def _name_of(value: Node) -> str:
    return text(value) if value.type == "identifier" else field_text(value, "property")
