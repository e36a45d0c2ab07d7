"""This module says which dotted names a corpus offers its users, and their parameters.

Nothing is run. Where only running could tell, the answer is UNSURE, never ABSENT.
"""

import builtins
import re
from collections.abc import Iterator
from enum import Enum
from typing import NamedTuple

from groundtruth.languages.names import External, Module
from groundtruth.languages.parsed import ParsedCorpus
from groundtruth.languages.python.docstrings import Function
from groundtruth.languages.python.layout import module_of
from groundtruth.languages.python.trees import Trees
from groundtruth.languages.source import Definition

_KEEP_THE_SIGNATURE = {
    "abstractmethod",
    "asynccontextmanager",
    "classmethod",
    "contextmanager",
    "final",
    "setupmethod",
    "staticmethod",
    "total_ordering",
}


class Lack(Enum):
    ABSENT = "absent"
    UNSURE = "unsure"


Found = Definition | Module | Lack


class Signature(NamedTuple):
    names: tuple[str, ...]
    """The parameters' names, without `self`, `cls` and starred parameters."""
    takes_any: bool
    """Whether the function has `**kwargs`, so that no other name is known to be false."""
    starred: frozenset[str]


class Api:
    def __init__(self, parsed: ParsedCorpus, trees: Trees | None = None) -> None:
        self.parsed = parsed
        self._nodes = (trees or Trees(parsed)).nodes
        self._resolver = parsed.resolver
        self._paths = {
            name: path
            for path in parsed.files
            if path not in parsed.test_paths and (name := self._resolver.import_name(path))
        }
        self._files = {module_of(path): parsed.files[path] for path in self._paths.values()}

    def look_up(self, dotted: str) -> Found:
        """Find a name that begins with the package, or with something that is defined only once."""
        first, *rest = dotted.split(".")
        found: Found = Lack.UNSURE
        if first in self._paths:
            found = module_of(self._paths[first])
        elif first not in self.parsed.words and not hasattr(builtins, first):
            return Lack.ABSENT if not rest or first[0].isupper() else Lack.UNSURE
        elif first not in self.parsed.variables:
            named = [d for d in self.parsed.by_name.get(first, []) if d.qualname == first]
            found = named[0] if len(named) == 1 else Lack.UNSURE
        for name in rest:
            if isinstance(found, Module):
                found = self._in_module(found, name)
            elif isinstance(found, Definition):
                found = self._in_class(found, name) if found.kind == "class" else Lack.UNSURE
        return found

    def signature(self, target: Definition) -> Signature | None:
        """Return a function's or class's parameters, or None if they may not be as written."""
        node, parent = self._nodes.get(target), target.parent
        decorators = {(name or "").rpartition(".")[2] for name in target.decorators}
        if not parent or len(parent.bindings[target.name]) > 1 or decorators - _KEEP_THE_SIGNATURE:
            return None
        if isinstance(node, Function):
            return _signature_of(
                node, is_bound=target.kind == "method" and "staticmethod" not in decorators
            )
        ancestors = [a for a in self._resolver.mro(target) or [] if isinstance(a, Definition)]
        if any(a.metaclass or a.decorators or "__new__" in a.bindings for a in ancestors):
            return None
        constructor = self._in_class(target, "__init__")
        return self.signature(constructor) if isinstance(constructor, Definition) else None

    def public(self) -> dict[str, Definition]:
        """Return each public function, class and method, under the shortest of its public names."""
        named = sorted(self._named(), key=lambda pair: (pair[0].count("."), len(pair[0]), pair[0]))
        shortest: dict[Definition, str] = {}
        for name, target in named:
            shortest.setdefault(target, name)
        return {name: target for target, name in shortest.items()}

    def _named(self) -> Iterator[tuple[str, Definition]]:
        for prefix, path in self._paths.items():
            module = module_of(path)
            for name in self._resolver.names(module) if "._" not in prefix else []:
                target = None if name.startswith("_") else self._resolver.member(module, name)
                # A package offers what it imports from within itself. A module only borrows it.
                if isinstance(target, Definition) and _is_within(target.path, module):
                    yield f"{prefix}.{name}", target
                    yield from self._methods(f"{prefix}.{name}", target)

    def _methods(self, prefix: str, cls: Definition) -> Iterator[tuple[str, Definition]]:
        ancestors = self._resolver.mro(cls) if cls.kind == "class" else None
        names = {n for a in ancestors or [] if isinstance(a, Definition) for n in a.bindings}
        for name in names:
            if not name.startswith("_") and isinstance(d := self._in_class(cls, name), Definition):
                yield f"{prefix}.{name}", d

    def _in_module(self, module: Module, name: str) -> Found:
        if isinstance(found := self._resolver.member(module, name), Definition | Module):
            return found
        file, bound = self._files.get(module), self._resolver.names(module)
        text = "\n".join(file.lines) if file else ""
        if name in bound or name.startswith("__") or f"from __future__ import {name}\n" in text:
            return Lack.UNSURE
        is_dynamic = "__getattr__" in bound or re.search(r"\b(globals|locals)\(\)", text)
        return Lack.UNSURE if is_dynamic and name in self.parsed.words else Lack.ABSENT

    def _in_class(self, cls: Definition, name: str) -> Found:
        ancestors = self._resolver.mro(cls)
        is_open = ancestors is None or name in self.parsed.patched or hasattr(type, name)
        for ancestor in ancestors or [cls]:
            if isinstance(ancestor, External):
                base = getattr(builtins, ancestor.name.removeprefix("builtins."), None)
                if base is None or hasattr(base, name):
                    return Lack.UNSURE
            elif bindings := ancestor.bindings.get(name):
                own = [binding for binding in bindings if isinstance(binding, Definition)]
                return own[0] if len(own) == len(bindings) else Lack.UNSURE
            else:
                is_built = ancestor.metaclass or ancestor.decorators
                is_open |= name in ancestor.attributes or "__getattr__" in ancestor.bindings
                is_open |= bool(is_built) and name in self.parsed.words
        return Lack.UNSURE if is_open else Lack.ABSENT


def _signature_of(node: Function, is_bound: bool) -> Signature:
    arguments = node.args
    positional = [*arguments.posonlyargs, *arguments.args][is_bound:]
    names = tuple(argument.arg for argument in [*positional, *arguments.kwonlyargs])
    starred = frozenset(
        argument.arg for argument in (arguments.vararg, arguments.kwarg) if argument
    )
    return Signature(names, arguments.kwarg is not None, starred)


def _is_within(path: str, module: Module) -> bool:
    return module_of(path).parts[: len(module.parts)] == module.parts
