"""This module reads what a TypeScript or JavaScript file defines, binds, calls and mentions.

A function is a definition if it is declared, or is the value of a variable, a field, a key or an
export. Any other, such as a callback, is part of the definition around it. `is_first` marks a
reading by the first edition of the rules.
"""

import re
from collections.abc import Container, Iterator, Mapping
from dataclasses import replace
from functools import partial
from pathlib import PurePosixPath
from typing import NamedTuple

from groundtruth.languages.protocol import Reader
from groundtruth.languages.source import (
    Definition,
    Import,
    Role,
    Site,
    SourceFile,
    Variable,
    line_owners,
)
from groundtruth.languages.syntax import (
    Node,
    ancestors,
    define,
    end,
    field_text,
    outline,
    place,
    scope_of,
    site,
    start,
    text,
)
from groundtruth.languages.typescript.grammars import grammar
from groundtruth.languages.typescript.modules import DEFAULT, default_key, read_renames
from groundtruth.languages.typescript.values import FUNCTIONS, function_in, unwrapped

_KINDS = {
    "function_declaration": "function",
    "generator_function_declaration": "function",
    "function_signature": "function",
    "class_declaration": "class",
    "abstract_class_declaration": "class",
    "enum_declaration": "class",
    "interface_declaration": "interface",
    "type_alias_declaration": "type",
    "method_definition": "method",
    "method_signature": "method",
    "abstract_method_signature": "method",
    "variable_declarator": "function",
    "public_field_definition": "method",
}
_BINDINGS = f"""
    [{" ".join(f"({kind})" for kind in _KINDS)}] @definition
    [(import_specifier) (export_specifier) (namespace_import)] @import
    (import_clause (identifier) @import)
    [(required_parameter pattern: (_) @variable) (optional_parameter pattern: (_) @variable)]
    [(arrow_function parameter: (_) @variable) (for_in_statement left: (_) @variable)]
    [(property_signature name: (_) @variable) (pair key: (_) @variable)]
    [(function_expression name: (_) @variable) (class name: (_) @variable)]
    [(enum_body name: (_) @variable) (enum_assignment name: (_) @variable)]
    [(internal_module name: (_) @variable) (type_parameter name: (_) @variable)]
    (assignment_expression left: (member_expression) @set)
"""
_MORE_BINDINGS = f"""{_BINDINGS}
    [(pair) (export_statement "default" value: (_))] @definition
    (expression_statement (assignment_expression left: (member_expression)) @definition)
"""
_SITES = """
    [(call_expression function: (_) @callee) (new_expression constructor: (_) @callee)]
    [(identifier) (property_identifier) (private_property_identifier) (type_identifier)] @word
    [(shorthand_property_identifier) (shorthand_property_identifier_pattern)] @word
    (subscript_expression index: (string (string_fragment) @word))
    (comment) @comment
"""
_JSX = """
    [(jsx_opening_element name: (_) @tag) (jsx_self_closing_element name: (_) @tag)]
    [(jsx_closing_element name: (_) @markup) (jsx_attribute (property_identifier) @markup)]
"""
_BODIES = {*FUNCTIONS, "statement_block"}
_EXPORTS = ("exports", "module.exports")
_STATEMENTS = {"export_statement", "ambient_declaration"}
_IMPORTS = {"import_specifier", "export_specifier", "import_clause", "export_statement"}
_DOC_LINK = re.compile(r"(?:\{@link\w*|@see)\s+([\w$.#]+)")
_TEST = re.compile(r"(^|/)(tests?|spec|__tests__|__mocks__|e2e)/|[._-](test|spec)(-d)?\.\w+$")


def read_file(path: str, data: bytes, is_first: bool = False) -> SourceFile:
    parser = grammar(path, keeps_every_token=is_first)
    file, root = parser.open(path, data)
    scope = file.module
    for node, role in parser.in_order(_BINDINGS if is_first else _MORE_BINDINGS, root):
        scope = scope_of(node, scope)
        if role in ("set", "variable") and not is_first and _names(node, scope, file):
            continue
        if role == "definition" and (definition := _read_definition(node, scope, file, is_first)):
            scope = definition
        elif role == "import":
            _read_import(node, file, is_first)
        elif role == "set":
            file.patched.add(field_text(node, "property"))
        elif role == "variable" or node.type in _KINDS:
            _bind(node.child_by_field_name("name") or node, scope)
    if not is_first:
        read_renames(file, parser, root)
    return file


def read_sites(file: SourceFile, wanted: Container[str], is_first: bool = False) -> list[Site]:
    parser = grammar(file.module.path, keeps_every_token=is_first)
    parts = parser.captures(_SITES, root := parser.parse(file))
    roles: dict[Node, Role] = {
        word: "import" if word.parent and word.parent.type in _IMPORTS else "reference"
        for word in parts["word"]
        if text(word) in wanted
    }
    for callee in map(unwrapped, parts["callee"]):
        name = callee.child_by_field_name("property") or callee
        if name.type.endswith("identifier"):
            roles[name] = "call"
    if not is_first and file.module.path.endswith(("x", "js")):
        _read_jsx(parser.captures(_JSX, root), roles)
    owners = line_owners(file)
    sites = [site(file, owners, node, role, _receiver(node)) for node, role in roles.items()]
    declared = {definition.name_at for definition in file.definitions}
    sites = [site for site in sites if (site.line, site.column) not in declared]
    sites += _doc_links(file, owners, parts["comment"], wanted)
    return sorted(sites, key=lambda site: (site.line, site.column, site.name))


def is_test(path: PurePosixPath, paths: Container[str]) -> bool:
    return bool(_TEST.search(str(path)))


def normalise(path: str, data: bytes) -> object | None:
    """Outline a file. Semicolons and the choice of quotation marks count as layout."""
    _, root = grammar(path, keeps_every_token=True).open(path, data)
    return outline(root, optional=(";", '"', "'"))


def _names(node: Node, definition: Definition, file: SourceFile) -> bool:
    """Tell whether a node is a definition's own name, or repeats it for the function inside."""
    is_inner = node.parent is not None and node.parent.type in (*FUNCTIONS, "class")
    if is_inner and text(node) == definition.name:
        return True
    name = node.child_by_field_name("property") or next(iter(node.named_children), node)
    return definition.parent is not None and definition.name_at == place(file, name)


def _read_jsx(parts: Mapping[str, list[Node]], roles: dict[Node, Role]) -> None:
    """Make the use of a component a call. HTML's tags and the names of attributes are no sites."""
    for node in parts["markup"]:
        roles.pop(node.child_by_field_name("property") or node, None)
    for tag in parts["tag"]:
        name = tag.child_by_field_name("property") or tag
        if name == tag and re.match(r"[a-z]|.*[-:]", text(tag)):
            roles.pop(name, None)
        else:
            roles[name] = "call"


def _doc_links(
    file: SourceFile, owners: dict[int, Definition], comments: list[Node], wanted: Container[str]
) -> Iterator[Site]:
    """Yield a site for each link in a comment, which the compiler counts as a reference."""
    documented = {d.start_line - d.doc_lines: d for d in file.definitions if d.doc_lines}
    for comment in comments:
        top = start(comment)[0]
        for line, written in enumerate(text(comment).split("\n"), top):
            owner, span = documented.get(top, owners[line]), ((line, 0), (line, 0))
            for name in {n for link in _DOC_LINK.findall(written) for n in re.split("[.#]", link)}:
                if name in wanted:
                    yield Site(owner, "reference", name, None, line, -1, top in documented, span)


class _Named(NamedTuple):
    """This is what a node would define, if it stands where a definition may."""

    kind: str
    name: Node
    body: Node
    is_wrapped: bool = False
    within: str = ""


def _named(node: Node, is_first: bool) -> _Named | None:
    name = node.child_by_field_name("name")
    value = node.child_by_field_name("value") or node.child_by_field_name("right")
    if node.type in _KINDS and node.type not in ("variable_declarator", "public_field_definition"):
        return _Named(_KINDS[node.type], name, node) if name else None
    if not value:
        return None
    is_top = all(n.type not in _BODIES for n in ancestors(node))
    own_name = text(name) if node.type == "variable_declarator" else ""
    body = unwrapped(value) if is_first else function_in(value, may_guess=False)
    if not body and (guessed := function_in(value, may_guess=True)):
        body = guessed if _holds_function(own_name, node, is_top) else None
    is_written_here = body is not None and body.type in (*FUNCTIONS, "class")
    if not body or not (is_written_here or (own_name and not is_first)):
        return None
    kind, within = _KINDS.get(node.type, "method"), ""
    if node.type == "pair":
        name = node.children[0]
        name = name.named_children[0] if name.type == "string" and name.named_children else name
        name = name if name.type in ("property_identifier", "string_fragment") else None
    elif node.type == "export_statement":
        keyword = next(child for child in node.children if child.type == DEFAULT)
        kind, name = "function", body.child_by_field_name("name") or keyword
    elif node.type == "assignment_expression":
        left = node.children[0]
        name, holder = left.child_by_field_name("property"), field_text(left, "object")
        if text(left) == "module.exports":
            kind, name = "function", body.child_by_field_name("name") or name
        elif holder in _EXPORTS:
            kind = "function"
        elif (is_top or holder.endswith(".prototype")) and re.fullmatch(r"[\w$.]+", holder):
            within = holder.removesuffix(".prototype")
        else:
            return None  # It is a callback, such as `button.onclick`.
    if not name or name.type.endswith("pattern"):
        return None
    is_wrapped = unwrapped(value).type == "call_expression"
    return _Named("class" if body.type == "class" else kind, name, body, is_wrapped, within)


def _holds_function(name: str, node: Node, is_top: bool) -> bool:
    """Judge by a variable's uses whether an unknown wrapper gave it a function.

    One that is never called counts only outside functions, and unless it is used as plain data.
    """
    if not name:
        return is_top
    *_, root = ancestors(node)
    word, source = rf"(?<![\w$.]){re.escape(name)}(?![\w$])", text(root)
    if re.search(rf"{word}\(|<{word}", source):
        return True
    as_data = rf"{word}(\.\w+\b(?! =)|\[| [-+*/<>] )|\$\{{{word}| [-+*/] {word}"
    return is_top and not re.search(as_data, source)


def _starts_its_line(first: Node, file: SourceFile) -> bool:
    line, offset = start(first)
    return not file.lines[line - 1].encode()[:offset].strip()


def _is_alone_in_named_object(node: Node, parent: Definition, file: SourceFile) -> bool:
    """Tell whether a member is the only code of its line, as in `const a = { b() {} }`."""
    holder = node.parent
    owner = holder and holder.type == "object" and holder.parent
    if not (holder and owner) or (parent.parent and parent.def_line == start(node)[0]):
        return False
    beside = [n for n in holder.named_children if start(n)[0] <= start(node)[0] <= end(n)[0]]
    return (
        owner.type in ("variable_declarator", "assignment_expression", "export_statement")
        and _starts_its_line(_extent(owner)[0], file)
        and not any("(" in text(n) or "=>" in text(n) for n in beside if n != node)
    )


def _read_definition(
    node: Node, parent: Definition, file: SourceFile, is_first: bool
) -> Definition | None:
    named = _named(node, is_first)
    if not (named and node.parent) or node.parent.type == "object_type":
        return None
    kind, name, body = named.kind, named.name, named.body
    first, last = _extent(node)
    line = start(first)[0]
    # Hits are matched by line, so what starts within a line belongs to that line's owner.
    if not _starts_its_line(first, file) and (
        is_first or not _is_alone_in_named_object(node, parent, file)
    ):
        return None
    definition = define(file, parent, kind, name, first, last)
    if name.type == DEFAULT or text(name.parent) == "module.exports":
        # It has no name of its own, so each tool spells it in its own way, and none is asked.
        file.hidden_calls.add(definition.name)
    if (doc := first.prev_named_sibling) and text(doc).startswith("/**"):
        top = start(doc)[0]
        if end(doc)[0] == line - 1 and file.lines[top - 1].lstrip().startswith("/**"):
            definition.doc_lines = line - top
    words = {child.type for child in node.children}
    definition.within = named.within or ".".join(
        reversed(list(_containers(node, parent, is_first)))
    )
    definition.has_body = not node.type.endswith("_signature")
    definition.is_virtual = kind == "method" and "static" not in words
    definition.is_accessor = not words.isdisjoint(["get", "set"])
    parts = [first, *first.children, *node.children]
    if named.is_wrapped or any(part.type == "decorator" for part in parts):
        definition.decorators.append(None)
    _read_heritage(body, definition)
    if parent.kind == "module" and any(outer.type in FUNCTIONS for outer in ancestors(node)):
        parent.bind(definition.name, Variable())  # It is local to a callback, not the module's.
    return definition


def _extent(node: Node) -> tuple[Node, Node]:
    """Return a definition's first and last node, with `export`, `const` and its decorators."""
    first = last = node
    if node.type == "variable_declarator" and node.parent:
        declarators = [child for child in node.parent.children if child.type == node.type]
        first = node.parent if node == declarators[0] else node
        last = node.parent if node == declarators[-1] else node
    while first.parent and first.parent.type in _STATEMENTS:
        first = first.parent
    earlier = first
    while (earlier := earlier.prev_named_sibling) and earlier.type in ("decorator", "comment"):
        first = earlier if earlier.type == "decorator" else first
    return first, last


def _containers(node: Node, parent: Definition, is_first: bool) -> Iterator[str]:
    """Yield the namespaces and named objects between a node and its parent, innermost first."""
    holders = ["object", "class"]
    if not (is_first or parent.parent):  # Else the member could share the id of a function.
        holders += ["array", "call_expression", "new_expression"]
    outer, inner = node.parent, node
    while outer and outer.parent and (not parent.parent or start(outer)[0] > parent.def_line):
        name = text(outer.child_by_field_name("name") or outer.child_by_field_name("key"))
        holds_it = unwrapped(inner).type in holders and name.isidentifier()
        if outer.type == "internal_module" or holds_it:
            yield name
        outer, inner = outer.parent, outer


def _read_heritage(node: Node, definition: Definition) -> None:
    heritage = next((child for child in node.children if child.type == "class_heritage"), node)
    for clause in heritage.children:
        if clause.type in ("extends_clause", "extends_type_clause", "implements_clause"):
            names = definition.bases if clause.type == "extends_clause" else definition.interfaces
            for base in clause.named_children:
                if base.type not in ("type_arguments", "comment"):
                    written = re.fullmatch(r"(?:[\w$]+\.)*([\w$]+)(<.*)?", text(base), re.DOTALL)
                    names.append(written and written[1])


def _read_import(node: Node, file: SourceFile, is_first: bool) -> None:
    module = file.module
    statement = next((n for n in ancestors(node) if n.type.endswith("_statement")), node)
    origin = field_text(statement, "source")[1:-1]
    default = DEFAULT if is_first else default_key(origin)
    if node.type == "namespace_import":
        name = text(node.named_children[-1])
        module.bind(name, Import(origin))
        module.attributes.add(name)
    elif node.type == "identifier":
        module.bind(text(node), Import(origin, default))
    else:
        member, alias = (field_text(node, field) for field in ("name", "alias"))
        name, member = alias or member, default if member == DEFAULT else member
        if name == DEFAULT and not is_first:
            file.renames.add((member, default_key(module.path)))
        elif origin or alias:
            module.bind(name, Import(origin, member))


def _bind(pattern: Node, scope: Definition) -> None:
    if pattern.type.endswith(("identifier", "identifier_pattern", "string_fragment")):
        scope.bind(text(pattern), Variable())
        if scope.name == "constructor" and scope.parent:  # Its parameters may declare fields.
            scope.parent.attributes.add(text(pattern))
    for part in pattern.named_children:
        if part != pattern.child_by_field_name("right"):
            _bind(part, scope)


def _receiver(name: Node) -> str | None:
    access = name.parent
    if access and access.child_by_field_name("property") == name:
        return field_text(access, "object")
    return None


READER = Reader(
    packages=("tree-sitter", "tree-sitter-typescript"),
    read_file=read_file,
    read_sites=read_sites,
    is_test=is_test,
)
FIRST_READER = replace(
    READER,
    read_file=partial(read_file, is_first=True),
    read_sites=partial(read_sites, is_first=True),
)
