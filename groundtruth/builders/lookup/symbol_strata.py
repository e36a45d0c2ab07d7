"""The symbol task's strata, each a generator of questions in seeded order.

Wherever the source leaves room for an answer that the gold could not list, the question is not
asked. These rules go by names alone, and suit a language whose types declare all their methods.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from operator import attrgetter

from groundtruth.builders.drawing import labels
from groundtruth.builders.lookup.invented_names import inventions, near, typos
from groundtruth.builders.lookup.scopes import class_scopes, module_scopes
from groundtruth.builders.question import Label, Question
from groundtruth.host.sampling import SeededRandom
from groundtruth.languages.parsed import ParsedCorpus
from groundtruth.languages.source import Definition, Import

_FORWARDS = "deref"
"""The method by which a Rust type takes on all the methods of another."""

symbol_id = attrgetter("symbol_id")


class Strata:
    def __init__(self, parsed: ParsedCorpus) -> None:
        self.parsed = parsed
        self.classes = class_scopes(parsed)
        self._class_named = {cls.name: cls for cls in self.classes}
        self.modules = module_scopes(parsed)
        self.askable = {
            name: symbols
            for name, symbols in parsed.by_name.items()
            if name.strip("_")
            and not name.startswith("__")
            and name not in parsed.doubtful
            and name not in parsed.language.constructors
        }
        self.written = {d.symbol_id for d in parsed.definitions if d.has_body}
        """The symbols that are more than a signature."""
        self.members: dict[str, list[Definition]] = defaultdict(list)
        for definition in parsed.definitions:
            self.members[definition.holder].append(definition)
        bare = [
            found
            for name, found in self.askable.items()
            if name not in parsed.variables and not self.written.isdisjoint(map(symbol_id, found))
        ]
        self.defined_once = [found[0] for found in bare if len(found) == 1]
        self.defined_often = [found for found in bare if len(found) > 1]

    def unique(self, rng: SeededRandom) -> Iterator[Question]:
        for target in rng.shuffled(self.defined_once, symbol_id):
            yield self._ask("unique", target.name, [target], "the only definition of the name")

    def ambiguous(self, rng: SeededRandom) -> Iterator[Question]:
        for targets in rng.shuffled(self.defined_often, lambda found: found[0].name):
            yield self._ask("ambiguous", targets[0].name, targets, "one of the name's definitions")

    def qualified(self, rng: SeededRandom) -> Iterator[Question]:
        targets = [d for found in self.askable.values() if len(found) > 1 for d in found]
        for target in rng.shuffled(targets, symbol_id):
            scope = target.parent
            if target.kind == "method":
                scope = self._class_named.get(target.holder)
            elif target.qualname != target.name or target.path not in self.modules:
                continue
            if scope and self._only_member(scope, target.name) is target:
                yield from self._ask_in(scope, "qualified", target, "defined in the scope")

    def inherited(self, rng: SeededRandom) -> Iterator[Question]:
        heirs: dict[Definition, list[Definition]] = defaultdict(list)
        for cls in self.classes:
            taken = set(self.parsed.patched)
            for ancestor in self._ancestry(cls):
                for name in ancestor.bindings.keys() - taken if ancestor is not cls else []:
                    if name in self.askable and (method := self._only_member(ancestor, name)):
                        heirs[method].append(cls)
                taken |= {*ancestor.bindings, *ancestor.attributes}
        return self._ask_each_once(heirs, "inherited", "in the scope's nearest base", rng)

    def reexported(self, rng: SeededRandom) -> Iterator[Question]:
        """None can be told by names alone."""
        return iter(())

    def typo(self, rng: SeededRandom) -> Iterator[Question]:
        targets = rng.shuffled(self.defined_once, symbol_id)
        for typo, target in typos(self.parsed, targets, rng):
            yield self._ask("typo", typo, [target], "the only name one edit away")

    def absent_name(self, rng: SeededRandom) -> Iterator[Question]:
        for name, model in inventions(self.parsed, rng):
            yield Question("absent", model.path, name, None, [], about_tests=False)

    def absent_method(self, rng: SeededRandom) -> Iterator[Question]:
        families = {cls.name: self._ancestry(cls) for cls in self.classes}
        closed = {name: family for name, family in families.items() if not family[-1].bases}
        # An interface's or a trait's method may come to a type in ways that its own text hides.
        unused = {
            name
            for name, found in self.askable.items()
            if all(d.holder in closed and not d.bases for d in found)
            and not all(map(self.parsed.is_test, found))
        } - self.parsed.variables
        for cls in rng.shuffled(self.classes, symbol_id):
            members = [
                d for ancestor in closed.get(cls.name, []) for d in self.members[ancestor.name]
            ]
            names = [member.name.lower() for member in members]
            if not members or _FORWARDS in names:
                continue
            files = {d.path for d in [*closed[cls.name], *members]}
            lines = (line for path in files for line in self.parsed.files[path].lines)
            mentioned = {word for line in lines for word in re.findall(r"\w+", line)}
            for name in rng.branch(cls.symbol_id).shuffled(unused - mentioned):
                is_an_heirs = any(cls in closed[d.holder] for d in self.askable[name])
                if not is_an_heirs and not near(name.lower(), names, 2):
                    unused.remove(name)
                    decoys = labels(self.askable[name], "decoy", "not in the scope or its bases")
                    is_test = self.parsed.is_test(cls)
                    yield Question("absent", cls.path, name, cls.name, decoys, is_test)
                    break

    def _only_member(self, scope: Definition, name: str) -> Definition | None:
        """What the name means in a class or a module, if that is one definition with a body."""
        holder = scope.name if scope.kind == "class" else ""
        found = [d for d in self.askable[name] if d.holder == holder]
        if not holder:
            found = [d for d in found if d.path == scope.path and d.qualname == name]
        is_plain = all(isinstance(b, Definition) for b in scope.bindings.get(name, []))
        if len(found) == 1 and is_plain and name not in scope.attributes:
            return found[0] if found[0].symbol_id in self.written else None
        return None

    def _ancestry(self, cls: Definition) -> list[Definition]:
        """A class and its bases, nearest first, as far as their names leave no doubt."""
        family = [cls]
        for heir in family:
            bindings = self.parsed.files[heir.path].module.bindings
            base = self._class_named.get(heir.bases[0] or "") if len(heir.bases) == 1 else None
            if base and base not in family:
                origins = bindings.get(base.name, [])
                if any(
                    b is base or (isinstance(b, Import) and b.module[:1] == ".") for b in origins
                ):
                    family.append(base)
        return family

    def _ask(self, stratum: str, name: str, targets: list[Definition], why: str) -> Question:
        is_test = any(map(self.parsed.is_test, targets))
        return Question(stratum, targets[0].path, name, None, self._right(targets, why), is_test)

    def _ask_in(
        self, scope: Definition, stratum: str, target: Definition, why: str
    ) -> Iterator[Question]:
        """The question, unless no other definition of the name could be mistaken for it."""
        others = [d for d in self.askable[target.name] if d.symbol_id != target.symbol_id]
        inside = [d for d in others if self._lies_in(d, scope)]
        outside = [d for d in others if not self._lies_in(d, scope)]
        if outside:
            yield Question(
                stratum=stratum,
                aimed_at=target.path,
                name=target.name,
                scope=scope.name if scope.kind == "class" else self.modules[scope.path],
                labels=[
                    *self._right([target], why),
                    *labels(inside, "neutral", "the same name, deeper in the scope"),
                    *labels(outside, "decoy", "the same name, but not what the scope means"),
                ],
                about_tests=any(map(self.parsed.is_test, [target, scope])),
            )

    def _ask_each_once(
        self, scopes: dict[Definition, list[Definition]], stratum: str, why: str, rng: SeededRandom
    ) -> Iterator[Question]:
        """One scope a target, so that a base class with many heirs does not fill the stratum."""
        for target in rng.shuffled(scopes, symbol_id):
            drawn = rng.branch(target.symbol_id).shuffled(scopes[target], symbol_id)
            scope = min(drawn, key=self.parsed.is_test)
            yield from self._ask_in(scope, stratum, target, why)

    def _right(self, targets: Sequence[Definition], why: str) -> list[Label]:
        """One answer: any of the targets, or the constructor of one that is a class."""
        constructor = next(iter(self.parsed.language.constructors), "")
        constructors = {
            binding.symbol_id: binding
            for target in targets
            if target.kind == "class"
            for binding in target.bindings.get(constructor, [])
            if isinstance(binding, Definition)
        }
        return [Label(d.symbol_id, d.path, "right", 1, why) for d in targets] + [
            Label(d.symbol_id, d.path, "right", 1, f"the class's own {constructor}")
            for d in constructors.values()
        ]

    def _lies_in(self, definition: Definition, scope: Definition) -> bool:
        """Whether someone who read the scope as a place to look could fairly give it."""
        if scope.kind == "class":
            return definition.symbol_id.startswith(f"{scope.symbol_id}.")
        folder = "/".join(self.parsed.module_parts(scope.path))
        return definition.path == scope.path or (
            self.parsed.stands_for_folder(scope.path)
            and definition.path.startswith(f"{folder}/")
            and definition.qualname == definition.name
        )
