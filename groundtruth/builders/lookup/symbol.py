"""The symbol task asks where a name is defined.

Each method of `Strata` that `questions` names has a quota. Wherever the source leaves room for an
answer that the gold could not list, the question is not asked.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from groundtruth.builders.labels import answer, decoys, neutral
from groundtruth.builders.lookup.invented_names import inventions, near, typos
from groundtruth.builders.question import Label, Question, Quotas
from groundtruth.builders.selection import first_of, symbol_id, within_limits
from groundtruth.host.sampling import SeededRandom
from groundtruth.languages.members import member_rules
from groundtruth.languages.parsed import ParsedCorpus
from groundtruth.languages.source import Definition

_WITH_ANSWER = ("unique", "ambiguous", "qualified", "inherited", "reexported", "typo")


def questions(parsed: ParsedCorpus, rng: SeededRandom, quotas: Quotas) -> list[Question]:
    strata, sample = Strata(parsed), []
    for kind in (*_WITH_ANSWER, "absent_name", "absent_method"):
        candidates = getattr(strata, kind)(rng.branch(kind.replace("_", " ")))
        sample += first_of(candidates, quotas[kind])
    return within_limits(rng.shuffled(sample, lambda q: f"{q.scope} {q.name}"))


class Strata:
    """Each public method yields all the questions of one kind, in seeded order."""

    def __init__(self, parsed: ParsedCorpus) -> None:
        self.parsed = parsed
        self.rules = member_rules(parsed)
        self._needing_no_scope = [
            found
            for name, found in self.rules.by_name.items()
            if name not in parsed.variables
            and not self.rules.with_body.isdisjoint(map(symbol_id, found))
        ]
        self._unique = [found[0] for found in self._needing_no_scope if len(found) == 1]

    def unique(self, rng: SeededRandom) -> Iterator[Question]:
        for target in rng.shuffled(self._unique, symbol_id):
            yield self._ask("unique", target.name, [target], "the only definition of the name")

    def ambiguous(self, rng: SeededRandom) -> Iterator[Question]:
        shared = [found for found in self._needing_no_scope if len(found) > 1]
        for targets in rng.shuffled(shared, lambda found: found[0].name):
            yield self._ask("ambiguous", targets[0].name, targets, "one of the name's definitions")

    def qualified(self, rng: SeededRandom) -> Iterator[Question]:
        targets = [d for found in self.rules.by_name.values() if len(found) > 1 for d in found]
        for target in rng.shuffled(targets, symbol_id):
            if scope := self.rules.scope_of(target):
                yield from self._ask_in(scope, "qualified", target, "defined in the scope")

    def inherited(self, rng: SeededRandom) -> Iterator[Question]:
        subclasses: dict[Definition, list[Definition]] = defaultdict(list)
        for cls in self.rules.classes:
            for method in self.rules.inherited_methods(cls):
                subclasses[method].append(cls)
        return self._ask_each_once(subclasses, "inherited", self.rules.why_inherited, rng)

    def reexported(self, rng: SeededRandom) -> Iterator[Question]:
        packages: dict[Definition, list[Definition]] = defaultdict(list)
        for path in self.rules.modules:
            for target in self.rules.reexports(path):
                packages[target].append(self.parsed.files[path].module)
        return self._ask_each_once(packages, "reexported", "what the scope imports", rng)

    def typo(self, rng: SeededRandom) -> Iterator[Question]:
        for typo, target in typos(self.parsed, rng.shuffled(self._unique, symbol_id), rng):
            yield self._ask("typo", typo, [target], "the only name one edit away")

    def absent_name(self, rng: SeededRandom) -> Iterator[Question]:
        for name, original in inventions(self.parsed, rng):
            yield Question("absent", original.path, [], name)

    def absent_method(self, rng: SeededRandom) -> Iterator[Question]:
        rules, unused = self.rules, self.rules.plain_methods()
        for cls in rng.shuffled(rules.classes, symbol_id):
            if not (closed := rules.closed_class(cls)):
                continue
            for name in rng.branch(cls.symbol_id).shuffled(unused - closed.mentioned):
                if near(name.lower(), closed.members, 2) or rules.subclass_may_define(cls, name):
                    continue
                unused.remove(name)
                gold = decoys(rules.by_name[name], "not in the scope or its bases")
                yield Question("absent", cls.path, gold, name, cls.name, self.parsed.is_test(cls))
                break

    def _ask(self, stratum: str, name: str, targets: list[Definition], why: str) -> Question:
        gold, is_test = self._answer(targets, why), any(map(self.parsed.is_test, targets))
        return Question(stratum, targets[0].path, gold, name, about_tests=is_test)

    def _ask_in(
        self, scope: Definition, stratum: str, target: Definition, why: str
    ) -> Iterator[Question]:
        """Yield the question, unless no other definition could be mistaken for its answer."""
        others = [d for d in self.rules.by_name[target.name] if d.symbol_id != target.symbol_id]
        inside = [d for d in others if self._lies_in(d, scope)]
        outside = [d for d in others if not self._lies_in(d, scope)]
        if outside:
            yield Question(
                stratum=stratum,
                cluster=target.path,
                name=target.name,
                scope=scope.name if scope.kind == "class" else self.rules.modules[scope.path],
                labels=[
                    *self._answer([target], why),
                    *neutral(inside, "the same name, deeper in the scope"),
                    *decoys(outside, "the same name, but not what the scope means"),
                ],
                about_tests=any(map(self.parsed.is_test, [target, scope])),
            )

    def _ask_each_once(
        self, scopes: dict[Definition, list[Definition]], stratum: str, why: str, rng: SeededRandom
    ) -> Iterator[Question]:
        """Ask of each target in one scope, so that a much-used base does not fill the stratum."""
        for target in rng.shuffled(scopes, symbol_id):
            shuffled = rng.branch(target.symbol_id).shuffled(scopes[target], symbol_id)
            yield from self._ask_in(min(shuffled, key=self.parsed.is_test), stratum, target, why)

    def _answer(self, targets: Sequence[Definition], why: str) -> list[Label]:
        """Make one answer of the targets, and of the constructor of each that is a class."""
        name = next(iter(self.parsed.language.constructors), "")
        constructors = {
            binding.symbol_id: binding
            for target in targets
            if target.kind == "class"
            for binding in target.bindings.get(name, [])
            if isinstance(binding, Definition)
        }
        return answer(targets, why) + answer(constructors.values(), f"the class's own {name}")

    def _lies_in(self, definition: Definition, scope: Definition) -> bool:
        """Say whether a tool that reads the scope as a place to look could fairly give it."""
        if scope.kind == "class":
            return definition.symbol_id.startswith(f"{scope.symbol_id}.")
        folder = "/".join(self.parsed.module_parts(scope.path))
        return definition.path == scope.path or (
            self.parsed.stands_for_folder(scope.path)
            and definition.path.startswith(f"{folder}/")
            and definition.qualname == definition.name
        )
