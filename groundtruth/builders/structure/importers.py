"""The importers task: which files import this module?"""

from collections.abc import Iterable, Iterator

from groundtruth.builders.drawing import answers, by_stratum, draw, first_labels, labels
from groundtruth.builders.question import Question
from groundtruth.host.sampling import SeededRandom
from groundtruth.languages.parsed import ParsedCorpus
from groundtruth.languages.python.imports import Imports, Statement
from groundtruth.languages.python.trees import trees_of
from groundtruth.languages.source import Definition

_CEILING = 30


def questions(parsed: ParsedCorpus, rng: SeededRandom) -> list[Question]:
    return draw(by_stratum(candidates(parsed), rng).values(), _CEILING, rng)


def candidates(parsed: ParsedCorpus) -> Iterator[Question]:
    def files(paths: Iterable[str]) -> list[Definition]:
        return [parsed.files[path].module for path in paths]

    trees = trees_of(parsed)
    imports = Imports(parsed, trees)
    for module, path in imports.paths.items():
        statements = [s for s in imports.statements[module] if s.path != path]
        if not statements or path in trees.unread or not imports.is_unambiguous(module):
            continue
        name = imports.names[module]
        last_name = name.rpartition(".")[2]
        gold = answers(files(s.path for s in statements), "has a statement that imports it")
        gold += labels(files([path]), "neutral", "the module itself")
        gold += labels(files(trees.unread), "neutral", "could not be read")
        for other, why in imports.disputed[module].items():
            gold += labels(files([other]), "neutral", why)
        namesakes = files(imports.by_last_name[last_name])
        gold += labels(namesakes, "decoy", "imports another module of that name")
        yield Question(
            stratum=_stratum(statements),
            aimed_at=path,
            name=name,
            scope=None,
            labels=first_labels(gold),
            about_tests=path in parsed.test_paths,
            path=path,
        )


def _stratum(statements: list[Statement]) -> str:
    """The rarest form that any of the statements takes."""
    if any(statement.is_aliased for statement in statements):
        return "aliased"
    if any(statement.in_function for statement in statements):
        return "in_function"
    return "relative" if any(statement.is_relative for statement in statements) else "absolute"
