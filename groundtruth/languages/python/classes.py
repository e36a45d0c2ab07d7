"""This module finds which classes inherit from which, or may where a base is unresolved."""

import ast
from collections import defaultdict
from collections.abc import Iterable

from groundtruth.languages.graphs import reachable
from groundtruth.languages.names import External
from groundtruth.languages.parsed import ParsedCorpus, shared
from groundtruth.languages.python.trees import Trees, names_in, trees_of
from groundtruth.languages.source import Definition


class Hierarchy:
    def __init__(self, parsed: ParsedCorpus) -> None:
        trees = trees_of(parsed)
        self.children: dict[Definition, list[Definition]] = defaultdict(list)
        self.suspects: dict[str, list[Definition]] = defaultdict(list)
        """This maps a name to the classes whose unresolved base may be a class of that name."""
        aliases, ours = _aliases(trees), _top_names(parsed)
        for cls, node in trees.nodes.items():
            if not isinstance(node, ast.ClassDef):
                continue
            # A last `**keywords` is among the bases as read, since it may hold a metaclass.
            for written, expression in zip(cls.bases, node.bases, strict=False):
                base = parsed.resolver.resolve(written, cls.parent or cls)
                if isinstance(base, Definition) and base.kind == "class":
                    self.children[base].append(cls)
                elif not isinstance(base, External) or base.name.partition(".")[0] in ours:
                    for name in reachable(_base_names(expression), aliases.__getitem__):
                        self.suspects[name].append(cls)

    def possible_descendants(self, cls: Definition) -> list[Definition]:
        """Return every class that inherits from this one at any depth, or that may."""
        return reachable([cls], lambda base: self.children[base] + self.suspects[base.name])[1:]


hierarchy_of = shared(Hierarchy)


def _top_names(parsed: ParsedCorpus) -> set[str]:
    """Return the names by which an import could find a file, with its folder on `sys.path`."""
    return {
        top
        for parts in (path.removesuffix(".py").split("/") for path in parsed.files)
        for top in parts
        if "/".join([*parts[: parts.index(top)], "__init__.py"]) not in parsed.files
    }


def _base_names(expression: ast.expr) -> set[str]:
    """Return the names whose value an expression may pass on, which excludes type arguments."""
    match expression:
        case ast.Name(id=name) | ast.Attribute(attr=name):
            return {name}
        case ast.Subscript(value=value):
            return _base_names(value)
    return names_in(expression)


def _aliases(trees: Trees) -> dict[str, set[str]]:
    """Return what each name is assigned or imported as, anywhere in the corpus."""
    aliases: dict[str, set[str]] = defaultdict(set)

    def note(targets: Iterable[ast.expr], value: ast.expr) -> None:
        for target in targets:
            if isinstance(target, ast.Name | ast.Attribute):
                aliases[_base_names(target).pop()] |= _base_names(value)

    for scope in trees.nodes:
        for node in trees.within(scope):
            match node:
                case ast.Assign(targets=targets, value=value) if _may_be_class(value):
                    note(targets, value)
                case ast.AnnAssign(target=target, value=value) if value and _may_be_class(value):
                    note([target], value)
                case ast.alias(name=name, asname=str(alias)):
                    aliases[alias].add(name)
    return aliases


def _may_be_class(value: ast.expr) -> bool:
    return isinstance(value, ast.Name | ast.Attribute | ast.Subscript | ast.IfExp)
