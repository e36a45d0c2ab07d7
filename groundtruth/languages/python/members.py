"""In Python, what a name means in a class or a module follows imports, the MRO and hooks."""

import re
from collections.abc import Iterator
from functools import cached_property

from groundtruth.languages.members import ClosedClass, MemberRules
from groundtruth.languages.names import Ancestor, External, Resolver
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


class PythonMemberRules(MemberRules):
    why_inherited = "first in the scope's MRO"

    @property
    def resolver(self) -> Resolver:
        return self.parsed.resolver

    def scope_of(self, target: Definition) -> Definition | None:
        scope, name = target.parent, target.name
        if scope is None or scope.kind == "module":
            is_meant = self.resolver.member(self.resolver.module_of(target.path), name) is target
            return scope if is_meant and target.path in self.modules else None
        if self._class_named.get(scope.name) is not scope or name in scope.attributes:
            return None
        return scope if all(isinstance(b, Definition) for b in scope.bindings[name]) else None

    def inherited_methods(self, cls: Definition) -> Iterator[Definition]:
        mro = self.resolver.mro(cls) or []
        ancestry = _in_corpus(mro)
        if any(_ATTRIBUTE_HOOKS.intersection(ancestor.bindings) for ancestor in ancestry):
            return
        taken = {name for ancestor in ancestry for name in ancestor.attributes}
        for ancestor in mro:
            if isinstance(ancestor, External):
                return
            for name, bindings in ancestor.bindings.items():
                if (
                    ancestor is not cls
                    and name in self.by_name
                    and name not in taken
                    and name not in self.parsed.patched
                    and isinstance(first := bindings[0], Definition)
                    and all(map(_is_plain_method, bindings))
                ):
                    yield first
                taken.add(name)

    def reexports(self, path: str) -> Iterator[Definition]:
        if path.endswith("/__init__.py"):
            for name in self.resolver.names(self.resolver.module_of(path)) & self.by_name.keys():
                target = self.resolver.member(self.resolver.module_of(path), name)
                if isinstance(target, Definition) and target.name == name and target.path != path:
                    yield target

    def plain_methods(self) -> set[str]:
        return self._methods - self.parsed.patched - _ON_EVERY_CLASS

    def closed_class(self, cls: Definition) -> ClosedClass | None:
        mro = self.resolver.mro(cls) or []
        ancestry = _in_corpus(mro)
        if not mro or ancestry != mro or any(map(self._may_gain_names, ancestry)):
            return None
        # Any mention rules a name out: a slot, an attribute, a call of a subclass's method.
        mentioned = {word for c in ancestry for word in re.findall(r"\w+", self.parsed.source(c))}
        if mentioned & _SETS_ANY_NAME or not self._methods.intersection(cls.bindings):
            return None
        members = [name.lower() for c in ancestry for name in [*c.bindings, *c.attributes]]
        return ClosedClass(members, mentioned)

    def subclass_may_define(self, cls: Definition, name: str) -> bool:
        """A class whose bases cannot be followed may be a subclass."""
        owners = [d.parent for d in self.by_name[name] if d.parent and d.parent.kind == "class"]
        return any(cls in (self.resolver.mro(owner) or [cls]) for owner in owners)

    @cached_property
    def _methods(self) -> set[str]:
        return {
            name
            for name, found in self.by_name.items()
            if any(d.kind == "method" and d.path not in self.parsed.test_paths for d in found)
        }

    def _may_gain_names(self, cls: Definition) -> bool:
        """Say whether a decorator, a metaclass or a hook may give it names that its body lacks."""
        modifiers = cls.decorators + ([cls.metaclass] if cls.metaclass else [])
        found = {self.resolver.resolve(name, cls.parent or cls) for name in modifiers}
        return bool(found - _ADDS_NO_NAME or _ATTRIBUTE_HOOKS.intersection(cls.bindings))


RULES = PythonMemberRules


def _is_plain_method(binding: object) -> bool:
    return (
        isinstance(binding, Definition) and binding.kind == "method" and not binding.is_conditional
    )


def _in_corpus(mro: list[Ancestor]) -> list[Definition]:
    return [ancestor for ancestor in mro if isinstance(ancestor, Definition)]
