"""The importers task asks which files import a module. Its quota is `total`."""

from collections.abc import Iterable, Iterator

from groundtruth.builders.labels import answers, decoys, first_labels, neutral
from groundtruth.builders.question import Question, Quotas
from groundtruth.builders.selection import by_stratum, sample_evenly
from groundtruth.host.sampling import SeededRandom
from groundtruth.languages.parsed import ParsedCorpus
from groundtruth.languages.python.imports import Imports, Statement
from groundtruth.languages.python.trees import trees_of
from groundtruth.languages.source import Definition


def questions(parsed: ParsedCorpus, rng: SeededRandom, quotas: Quotas) -> list[Question]:
    return sample_evenly(by_stratum(candidates(parsed), rng).values(), quotas["total"], rng)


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
        gold += neutral(files([path]), "the module itself")
        gold += neutral(files(trees.unread), "could not be read")
        for other, why in imports.disputed[module].items():
            gold += neutral(files([other]), why)
        same_name = files(imports.by_last_name[last_name])
        gold += decoys(same_name, "imports another module of that name")
        yield Question(
            stratum=_stratum(statements),
            cluster=path,
            name=name,
            labels=sorted(first_labels(gold)),
            about_tests=path in parsed.test_paths,
            path=path,
        )


def _stratum(statements: list[Statement]) -> str:
    """Name the rarest form that any of the statements takes."""
    if any(statement.is_aliased for statement in statements):
        return "aliased"
    if any(statement.in_function for statement in statements):
        return "in_function"
    return "relative" if any(statement.is_relative for statement in statements) else "absolute"
