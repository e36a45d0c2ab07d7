"""This module finds the class that a function returns, by its annotation or by its body."""

import ast

from groundtruth.languages.names import External, Referent
from groundtruth.languages.parsed import ParsedCorpus
from groundtruth.languages.python.docstrings import Function, parse
from groundtruth.languages.python.trees import Trees, dotted, names_in
from groundtruth.languages.source import Definition, Variable


def _externals(*names: str) -> set[Referent | None]:
    return {External(name) for name in names}


_KEEP_THE_RESULT = _externals(
    "abc.abstractmethod",
    "builtins.classmethod",
    "builtins.property",
    "builtins.staticmethod",
    "functools.cache",
    "functools.cached_property",
    "functools.lru_cache",
    "typing.final",
    "typing.override",
)
_KEEP_THE_CLASS = _externals(
    "abc.ABCMeta", "dataclasses.dataclass", "functools.total_ordering", "typing.final"
)
_MAKE_A_DICT = _externals("typing.TypedDict", "typing_extensions.TypedDict")
_UNIONS = _externals("typing.Optional", "typing.Union")


class Returns:
    def __init__(self, parsed: ParsedCorpus, trees: Trees) -> None:
        self._resolver = parsed.resolver
        self._trees = trees
        self._proved: dict[Definition, Definition | None] = {}

    def annotation(self, function: Definition) -> ast.expr | None:
        node = self._trees.nodes[function]
        return node.returns if isinstance(node, Function) else None

    def declared(self, function: Definition) -> Definition | None:
        """Return the one class of the corpus that the annotation names, with or without `None`."""
        annotation = self.annotation(function)
        if annotation is None or not self._is_plain(function):
            return None
        found = set(self._alternatives(annotation, function.parent or function))
        cls = _as_class(found.pop()) if len(found) == 1 else None
        return None if cls and cls.name in function.type_parameters else cls

    def proved(self, function: Definition) -> Definition | None:
        """Return the class whose instance the body returns on every path that does not raise."""
        if function not in self._proved:
            self._proved[function] = None  # What a function finds if it calls itself.
            self._proved[function] = self._prove(function)
        return self._proved[function]

    def _alternatives(self, annotation: ast.expr, scope: Definition) -> list[Referent | None]:
        match annotation:
            case ast.Constant(value=None):
                return []
            case ast.Constant(value=str(text)):
                match parse(text.strip()):
                    case ast.Module(body=[ast.Expr(value=inner)]):
                        return self._alternatives(inner, scope)
                return [None]
            case ast.BinOp(left=left, op=ast.BitOr(), right=right):
                return self._alternatives(left, scope) + self._alternatives(right, scope)
            case ast.Subscript(value=value, slice=inner):
                if (generic := self._resolver.resolve(dotted(value), scope)) not in _UNIONS:
                    return [generic]
                parts = inner.elts if isinstance(inner, ast.Tuple) else [inner]
                return [found for part in parts for found in self._alternatives(part, scope)]
        return [self._resolver.resolve(dotted(annotation), scope)]

    def _is_plain(self, function: Definition) -> bool:
        """Tell whether a caller gets what `return` gives: no `yield`, no unknown decorator."""
        yields = (isinstance(n, ast.Yield | ast.YieldFrom) for n in self._trees.within(function))
        return self._modifiers(function) <= _KEEP_THE_RESULT and not any(yields)

    def _modifiers(self, definition: Definition) -> set[Referent | None]:
        """Return what a definition's decorators and metaclass refer to."""
        names = definition.decorators + ([definition.metaclass] if definition.metaclass else [])
        return {self._resolver.resolve(name, definition.parent or definition) for name in names}

    def _prove(self, function: Definition) -> Definition | None:
        node = self._trees.nodes.get(function)
        if not (node and self._is_plain(function) and _always_leaves(node.body)):
            return None
        rebinds = any(isinstance(part, ast.Global | ast.Nonlocal) for part in ast.walk(node))
        if rebinds or "__class__" in names_in(node):
            return None
        returns = [n for n in self._trees.within(function) if isinstance(n, ast.Return)]
        found = {self._class_of(statement.value, function) for statement in returns}
        return found.pop() if len(found) == 1 else None

    def _class_of(self, value: ast.expr | None, function: Definition) -> Definition | None:
        if isinstance(value, ast.Name):
            value = self._only_value(value.id, function)
        if not isinstance(value, ast.Call):
            return None
        callee = self._resolver.resolve(dotted(value.func), function)
        if not isinstance(callee, Definition) or not callee.parent:
            return None
        if callee.kind == "class":
            return callee if self._makes_own_instances(callee) else None
        is_only = callee.parent.bindings[callee.name] == [callee]
        is_sync = isinstance(self._trees.nodes.get(callee), ast.FunctionDef)
        return self.proved(callee) if is_only and is_sync else None

    def _only_value(self, name: str, function: Definition) -> ast.expr | None:
        """Return what a local variable is set to, if it is set in just one place."""
        if function.bindings.get(name) != [Variable()]:
            return None
        for node in self._trees.within(function):
            if isinstance(node, ast.Assign) and name in map(dotted, node.targets):
                return node.value
        return None

    def _makes_own_instances(self, cls: Definition) -> bool:
        mro = self._resolver.mro(cls)
        return mro is not None and all(
            "__new__" not in ancestor.bindings and self._modifiers(ancestor) <= _KEEP_THE_CLASS
            if isinstance(ancestor, Definition)
            else ancestor not in _MAKE_A_DICT
            for ancestor in mro
        )


def _as_class(found: Referent | None) -> Definition | None:
    return found if isinstance(found, Definition) and found.kind == "class" else None


def _always_leaves(block: list[ast.stmt]) -> bool:
    """Tell whether a block cannot run off its end, which would return None."""
    match block[-1:]:
        case [ast.Return() | ast.Raise()]:
            return True
        case [ast.If(body=body, orelse=orelse)]:
            return _always_leaves(body) and _always_leaves(orelse)
        case [ast.Try(body=body, orelse=orelse, handlers=handlers)]:
            return all(map(_always_leaves, [body + orelse, *(h.body for h in handlers)]))
    return False
