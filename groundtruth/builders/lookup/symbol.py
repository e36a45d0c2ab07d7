"""The symbol task asks where a name is defined.

Each method of `Strata` is a group of `across_files`, with a quota. Wherever the source leaves room
for an answer that the gold could not list, the question is not asked.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from groundtruth.builders.labels import answer, decoys, neutral
from groundtruth.builders.lookup.invented_names import inventions, near, restylings, typos
from groundtruth.builders.question import Label, Question, Quotas
from groundtruth.builders.selection import across_files, symbol_id
from groundtruth.host.sampling import SeededRandom, in_turn
from groundtruth.languages.members import member_rules
from groundtruth.languages.parsed import ParsedCorpus
from groundtruth.languages.source import TYPES, Definition

_KINDS = (
    *("unique", "nested", "type", "ambiguous", "qualified", "crowded", "inherited", "reexported"),
    *("typo", "restyled", "absent_name", "absent_method"),
)
_CROWD = 6
"""A name with at least this many definitions is crowded."""
_MOST_OF_A_NAME = 5
"""A name is asked with at most this many of its scopes."""


def questions(parsed: ParsedCorpus, rng: SeededRandom, quotas: Quotas) -> list[Question]:
    strata = Strata(parsed)
    groups = {kind: getattr(strata, kind)(rng.branch(kind)) for kind in _KINDS}
    return across_files(groups, quotas, rng)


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
        self._type_names = {d.name for d in parsed.definitions if d.kind in TYPES}

    def unique(self, rng: SeededRandom) -> Iterator[Question]:
        return self._defined_once("unique", rng)

    def nested(self, rng: SeededRandom) -> Iterator[Question]:
        """Tests are left out, since many stand in a namespace and they would fill the stratum."""
        return (q for q in self._defined_once("nested", rng) if not q.about_tests)

    def type(self, rng: SeededRandom) -> Iterator[Question]:
        return self._defined_once("type", rng)

    def ambiguous(self, rng: SeededRandom) -> Iterator[Question]:
        shared = [found for found in self._needing_no_scope if len(found) > 1]
        for targets in rng.shuffled(shared, lambda found: found[0].name):
            yield self._ask("ambiguous", targets[0].name, targets, "one of the name's definitions")

    def qualified(self, rng: SeededRandom) -> Iterator[Question]:
        shared = [found for found in self.rules.by_name.values() if 1 < len(found) < _CROWD]
        return self._in_own_scope("qualified", shared, rng)

    def crowded(self, rng: SeededRandom) -> Iterator[Question]:
        shared = [found for found in self.rules.by_name.values() if len(found) >= _CROWD]
        return self._in_own_scope("crowded", shared, rng)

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
                # The runner drops a hit outside the package, so no system could score it.
                if target.path.startswith(f"{path.rpartition('/')[0]}/"):
                    packages[target].append(self.parsed.files[path].module)
        return self._ask_each_once(packages, "reexported", "what the scope imports", rng)

    def typo(self, rng: SeededRandom) -> Iterator[Question]:
        for typo, target in typos(self.parsed, rng.shuffled(self._unique, symbol_id), rng):
            yield self._ask("typo", typo, [target], "the only name one edit away")

    def restyled(self, rng: SeededRandom) -> Iterator[Question]:
        for name, target in restylings(self.parsed, rng.shuffled(self._unique, symbol_id)):
            yield self._ask("restyled", name, [target], "the only name with these words")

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

    def _defined_once(self, stratum: str, rng: SeededRandom) -> Iterator[Question]:
        for target in rng.shuffled(self._unique, symbol_id):
            if self._form(target) == stratum:
                yield self._ask(stratum, target.name, [target], "the only definition of the name")

    def _form(self, target: Definition) -> str:
        """Return the stratum of a name that is defined once."""
        around = target.qualname.rpartition(".")[0]
        if around and not (target.kind == "method" and around in self._type_names):
            return "nested"
        return "type" if target.kind in ("interface", "type") else "unique"

    def _in_own_scope(
        self, stratum: str, namesakes: list[list[Definition]], rng: SeededRandom
    ) -> Iterator[Question]:
        """Take the names in turn, so that a much-overridden method does not fill the stratum."""
        names = rng.shuffled(namesakes, lambda found: found[0].name)
        asked: Counter[str] = Counter()
        for target in in_turn(rng.shuffled(found, symbol_id) for found in names):
            if asked[target.name] < _MOST_OF_A_NAME and (scope := self.rules.scope_of(target)):
                asked[target.name] += 1
                yield from self._ask_in(scope, stratum, target, "defined in the scope")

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
