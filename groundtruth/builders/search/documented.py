"""This module finds the definition that the reference docs mean by a dotted name."""

from groundtruth.languages.names import Module, Referent, Resolver
from groundtruth.languages.parsed import ParsedCorpus
from groundtruth.languages.source import Definition


def documented(parsed: ParsedCorpus, module: str, qualname: str) -> Definition | None:
    """Follow imports and base classes, or else take the only such name below the module."""
    resolver = parsed.resolver
    if found := _imported(resolver, f"{module}.{qualname}") or _imported(resolver, qualname):
        return found
    same_name = [
        d
        for d in parsed.by_name.get(qualname.rpartition(".")[2], [])
        if d.qualname == qualname and resolver.import_name(d.path).startswith(module)
    ]
    return same_name[0] if len(same_name) == 1 else None


def _imported(resolver: Resolver, dotted: str) -> Definition | None:
    package, *names = dotted.split(".")
    found: Referent | None = Module((package,))
    for name in names:
        if isinstance(found, Module):
            found = resolver.member(found, name)
        elif isinstance(found, Definition):
            ancestry = (c for c in resolver.mro(found) or [found] if isinstance(c, Definition))
            owner = next((cls for cls in ancestry if name in cls.bindings), None)
            found = owner and resolver.resolve(name, owner)
    return found if isinstance(found, Definition) else None
