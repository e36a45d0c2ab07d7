"""The symbol task's strata that follow Python's own rules: its imports, its MRO and its hooks."""

import re
from collections import defaultdict
from collections.abc import Iterator

from groundtruth.builders.drawing import labels
from groundtruth.builders.lookup.invented_names import near
from groundtruth.builders.lookup.symbol_strata import Strata, symbol_id
from groundtruth.builders.question import Question
from groundtruth.host.sampling import SeededRandom
from groundtruth.languages.parsed import ParsedCorpus
from groundtruth.languages.python.names import Ancestor, External, module_of
from groundtruth.languages.source import Definition

_ATTRIBUTE_HOOKS = {"__getattr__", "__getattribute__"}
_SETS_ANY_NAME = {"setattr", "__setattr__", "__dict__", "vars", "locals", "__class__", "__new__"}
_ON_EVERY_CLASS = {"mro", "register"}
_ADDS_NO_NAME = {
    External(name)
    for name in [
        "abc.ABCMeta",
        "dataclasses.dataclass",
        "functools.total_ordering",
        "typing.final",
        "typing.runtime_checkable",
    ]
}


class PythonStrata(Strata):
    def __init__(self, parsed: ParsedCorpus) -> None:
        super().__init__(parsed)
        self.resolver = parsed.resolver

    def qualified(self, rng: SeededRandom) -> Iterator[Question]:
        scopes = {*self.classes, *(self.parsed.files[path].module for path in self.modules)}
        targets = [d for found in self.askable.values() if len(found) > 1 for d in found]
        for target in rng.shuffled(targets, symbol_id):
            scope = target.parent
            if scope in scopes and scope and self._is_only_meaning(target, scope):
                yield from self._ask_in(scope, "qualified", target, "defined in the scope")

    def inherited(self, rng: SeededRandom) -> Iterator[Question]:
        heirs: dict[Definition, list[Definition]] = defaultdict(list)
        for cls in self.classes:
            for method in self._inherited_methods(cls):
                heirs[method].append(cls)
        return self._ask_each_once(heirs, "inherited", "first in the scope's MRO", rng)

    def reexported(self, rng: SeededRandom) -> Iterator[Question]:
        packages: dict[Definition, list[Definition]] = defaultdict(list)
        for path in filter(_is_package, self.modules):
            for name in self.resolver.names(module_of(path)) & self.askable.keys():
                target = self.resolver.member(module_of(path), name)
                if isinstance(target, Definition) and target.name == name and target.path != path:
                    packages[target].append(self.parsed.files[path].module)
        return self._ask_each_once(packages, "reexported", "what the scope imports", rng)

    def absent_method(self, rng: SeededRandom) -> Iterator[Question]:
        methods = {
            name
            for name, found in self.askable.items()
            if any(d.kind == "method" and d.path not in self.parsed.test_paths for d in found)
        }
        unused = methods - self.parsed.patched - _ON_EVERY_CLASS
        for cls in rng.shuffled(self.classes, symbol_id):
            if not (family := self._closed_family(cls)):
                continue
            # Any mention rules a name out: a slot, an attribute, a call of a subclass's method.
            mentioned = {w for c in family for w in re.findall(r"\w+", self.parsed.source(c))}
            members = [name.lower() for c in family for name in [*c.bindings, *c.attributes]]
            if mentioned & _SETS_ANY_NAME or not methods.intersection(cls.bindings):
                continue
            for name in rng.branch(cls.symbol_id).shuffled(unused - mentioned):
                if not near(name.lower(), members, 2) and not self._subclass_defines(cls, name):
                    unused.remove(name)
                    decoys = labels(self.askable[name], "decoy", "not in the scope or its bases")
                    is_test = cls.path in self.parsed.test_paths
                    yield Question("absent", cls.path, name, cls.name, decoys, is_test)
                    break

    def _is_only_meaning(self, target: Definition, scope: Definition) -> bool:
        """Whether nothing but its definitions binds the target's name in its own scope."""
        if scope.kind == "module":
            return self.resolver.member(module_of(scope.path), target.name) is target
        bindings = scope.bindings[target.name]
        return target.name not in scope.attributes and all(
            isinstance(binding, Definition) for binding in bindings
        )

    def _inherited_methods(self, cls: Definition) -> Iterator[Definition]:
        mro = self.resolver.mro(cls) or []
        family = _in_corpus(mro)
        if any(_ATTRIBUTE_HOOKS.intersection(ancestor.bindings) for ancestor in family):
            return
        taken = {name for ancestor in family for name in ancestor.attributes}
        for ancestor in mro:
            if isinstance(ancestor, External):
                return
            for name, bindings in ancestor.bindings.items():
                if (
                    ancestor is not cls
                    and name in self.askable
                    and name not in taken
                    and name not in self.parsed.patched
                    and isinstance(first := bindings[0], Definition)
                    and all(map(_is_plain_method, bindings))
                ):
                    yield first
                taken.add(name)

    def _closed_family(self, cls: Definition) -> list[Definition]:
        """A class and its ancestors, if their bodies are all that gives it names; else none."""
        mro = self.resolver.mro(cls) or []
        family = _in_corpus(mro)
        for member in family:
            shapers = member.decorators + ([member.metaclass] if member.metaclass else [])
            found = {self.resolver.resolve(name, member.parent or member) for name in shapers}
            if found - _ADDS_NO_NAME or _ATTRIBUTE_HOOKS.intersection(member.bindings):
                return []
        return family if family == mro else []

    def _subclass_defines(self, cls: Definition, name: str) -> bool:
        """Also true where a class that defines it has bases that we cannot follow."""
        owners = [d.parent for d in self.askable[name] if d.parent and d.parent.kind == "class"]
        return any(cls in (self.resolver.mro(owner) or [cls]) for owner in owners)


def _is_package(path: str) -> bool:
    return path.endswith("/__init__.py")


def _is_plain_method(binding: object) -> bool:
    return (
        isinstance(binding, Definition) and binding.kind == "method" and not binding.is_conditional
    )


def _in_corpus(mro: list[Ancestor]) -> list[Definition]:
    return [ancestor for ancestor in mro if isinstance(ancestor, Definition)]
