"""Building a dataset: from corpora, through a task's builder, to numbered rows and a manifest."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from importlib import import_module
from importlib.metadata import version
from pathlib import Path
from weakref import WeakSet

from groundtruth.builders.question import Order, Part, Question
from groundtruth.building.grep_cost import GrepCost, grep_cost
from groundtruth.building.recipes import ON_ANY_CODE, RECIPES, Recipe, tasks_of
from groundtruth.corpora.checkout import ANY_LANGUAGE, folder_corpus, open_checkout
from groundtruth.corpora.corpus import Corpus, pinned_corpus, pins
from groundtruth.dataset import tables
from groundtruth.dataset.errata import corrected
from groundtruth.dataset.manifest import CorpusRecord, Manifest
from groundtruth.dataset.steps import Step
from groundtruth.dataset.storage import Contents
from groundtruth.errors import InputError, suggest
from groundtruth.host.console import warn
from groundtruth.languages import LANGUAGES, Language
from groundtruth.languages.calls.call_graph import call_graph
from groundtruth.languages.calls.scip_index import indexer
from groundtruth.languages.parsed import ParsedCorpus, parse_corpus
from groundtruth.tasks import TASKS, Task

_WARNED_OF: WeakSet[ParsedCorpus] = WeakSet()


class NothingToAsk(InputError):
    """The code has no room for any query of the task."""


def build_pinned(
    name: str, seed: int = 0, cases: Path | None = None, like: Manifest | None = None
) -> Contents:
    """A dataset on pinned sources. Any seed but 0 gives it a name of its own.

    It has the errata of errata.toml or, to make an earlier version again, those of `like`.
    """
    if name in ON_ANY_CODE:
        pinned = f", or build {name}-python" if f"{name}-python" in RECIPES else ""
        raise InputError(f"{name}: is a task. Add --repo PATH{pinned}.")
    if name not in RECIPES:
        raise InputError(f"{name}: no such dataset to build. {suggest(name, RECIPES)}")
    recipe = RECIPES[name]
    order = Order(recipe.task, recipe.split, seed, cases=cases)
    return corrected(_build(name, recipe, order), like)


def build_from_folder(
    task: str,
    folder: Path,
    seed: int = 0,
    cases: Path | None = None,
    language: str | None = None,
    may_run: bool = False,
) -> Contents:
    """A dataset on a user's code, named after the task and the folder.

    Its language is by default the folder's commonest among those that have the task. Only with
    `may_run` may an oracle run the code's build scripts and macros.
    """
    if task not in ON_ANY_CODE:
        if pinned := [name for name, recipe in RECIPES.items() if recipe.task == task]:
            raise InputError(
                f"{task}: is built on its pinned corpora only. Leave out --repo, and build "
                f"{pinned[0]}."
            )
        raise InputError(
            f"{task}: --repo takes a task, and this is none. {suggest(task, ON_ANY_CODE)}"
        )
    recipe = ON_ANY_CODE[task]
    corpus = folder_corpus(folder, language or _language_for(task, folder))
    corpus = replace(corpus, may_run=may_run)
    name = f"{task}-{corpus.name}"
    # Its query ids must not pass for those of a released dataset.
    name += "-local" if name in RECIPES else ""
    return _build(name, recipe, Order(task, recipe.split, seed, corpus, cases))


def _language_for(task: str, folder: Path) -> str | None:
    if ON_ANY_CODE[task].takes_cases:
        return ANY_LANGUAGE
    present = open_checkout(folder).languages()
    able = [language for language in present if task in tasks_of(language)]
    if present and not able:
        raise InputError(
            f"{folder}: is in {LANGUAGES[present[0]].title}, which has no {task} task. "
            f"Build one of these: {', '.join(tasks_of(present[0]))}."
        )
    return next(iter(able), None)


def _versions(task: Task, language: Language | None) -> dict[str, str]:
    """Of the builder, and of the parser and the oracle that its gold rests on."""
    tools = ["plumbrank", *(["tree-sitter", f"tree-sitter-{language.name}"] if language else [])]
    versions = {tool: version(tool) for tool in tools}
    if language and task.uses_call_graph:
        is_python = language.name == "python"
        versions[language.oracle] = version("pyright") if is_python else indexer(language).version()
    return versions


def _build(name: str, recipe: Recipe, order: Order) -> Contents:
    if order.cases and not recipe.takes_cases:
        raise InputError(f"{order.cases}: {name} is not built from a file. Leave out --cases.")
    name += f"-seed{order.seed}" if order.seed else ""
    task = TASKS[recipe.task]
    major = recipe.version.partition(".")[0]
    queries: list[tables.Query] = []
    gold: list[tables.Gold] = []
    symbols: list[tables.Symbol] = []
    steps: list[Step] = []
    records, counts, dropped = [], {}, []
    barren: list[Corpus] = []
    figures: dict[str, dict[str, int]] = {}
    for part in _parts(recipe, order):
        parsed, corpus = part.parsed, part.parsed.corpus
        dropped += [*_unreadable(parsed), *part.dropped]
        if not part.questions:
            barren.append(corpus)
            continue
        if task.uses_call_graph and not corpus.derived:
            figures[corpus.name] = call_graph(parsed).figures()
        grep = grep_cost(parsed) if task.has_grep_tokens else None
        for number, q in enumerate(part.questions, 1):
            query_id = f"{name}@{major}:{corpus.name}:{number:04}"
            queries.append(_query(query_id, corpus.name, q.operation or task.operation, q, grep))
            gold += _gold(query_id, q)
            steps += [step._replace(query_id=query_id) for step in q.steps]
        sizes = Counter(question.stratum for question in part.questions)
        counts[corpus.name] = {stratum: sizes[stratum] for stratum in task.strata} | sizes
        own_symbols = [*parsed.symbols(), *part.later_symbols]
        symbols += own_symbols
        records.append(_record(corpus, own_symbols))
    if not queries:
        places = [order.repo] if order.repo else barren
        raise NothingToAsk(
            f"{', '.join(str(corpus.folder) for corpus in places) or name}: has no function or "
            f"class, outside tests, that the {task.name} task can ask about. "
            "Give a folder with more code."
        )
    why = f"it has nothing that the {task.name} task can ask about"
    dropped += [{"corpus": corpus.name, "path": ".", "why": why} for corpus in barren]

    given = {"repo": order.repo and order.repo.folder, "cases": order.cases}
    manifest = Manifest(
        name=name,
        version=recipe.version,
        task=task.name,
        seed=order.seed,
        ranked=recipe.split != "dev",
        corpora=records,
        queries_digest=tables.queries_digest(queries, records, steps),
        gold_digest=tables.gold_digest(queries, gold, symbols),
        builder=_versions(task, LANGUAGES.get(records[0].language)),
        counts=counts,
        dropped=dropped,
        call_graph=figures,
        imported=recipe.imported,
        given={option: str(path.resolve()) for option, path in given.items() if path},
    )
    return Contents(manifest, queries, gold, symbols, steps)


def _parts(recipe: Recipe, order: Order) -> Iterable[Part]:
    """A builder has `questions`, for each corpus in turn, or else chooses its own `parts`."""
    (file,) = Path(__file__).parents[1].glob(f"builders/*/{recipe.builder or recipe.task}.py")
    builder = import_module(f"groundtruth.builders.{file.parent.name}.{file.stem}")
    if hasattr(builder, "parts"):
        return builder.parts(order)
    wanted = (recipe.language, recipe.split)
    names = [pin.name for pin in pins().values() if (pin.language, pin.split) == wanted]
    parsed_corpora = map(parse_corpus, [order.repo] if order.repo else map(pinned_corpus, names))
    return (Part(s, builder.questions(s, order.rng(s.corpus.name))) for s in parsed_corpora)


def _unreadable(parsed: ParsedCorpus) -> Iterator[dict[str, str]]:
    corpus = parsed.corpus.name
    for path, file in parsed.files.items():
        if file.problem:
            if parsed not in _WARNED_OF:
                warn(f"{corpus}: {path}: {file.problem}. It is kept out of the queries.")
            yield {"corpus": corpus, "path": path, "why": file.problem}
    _WARNED_OF.add(parsed)


def _query(
    query_id: str, corpus: str, operation: str, q: Question, grep: GrepCost | None
) -> tables.Query:
    return tables.Query(
        query_id,
        corpus,
        q.stratum,
        f"{corpus}:{q.aimed_at}",
        operation,
        q.name,
        q.scope,
        q.text,
        q.path,
        q.line,
        q.scope_line,
        q.depth,
        grep.tokens(q.name, q.path) if grep and q.name else None,
        q.quote,
        q.logged_class,
    )


def _gold(query_id: str, question: Question) -> list[tables.Gold]:
    return [
        tables.Gold(
            query_id, symbol_id, path, label, grade * (label == "right"), answer, why, state
        )
        for symbol_id, path, label, answer, why, grade, state in question.labels
    ]


def _record(corpus: Corpus, symbols: list[tables.Symbol]) -> CorpusRecord:
    origin = corpus.pin or corpus.derivation
    return CorpusRecord(
        name=corpus.name,
        language=corpus.language,
        files=len(corpus.files),
        lines=sum(len(data.splitlines()) for data in corpus.files.values()),
        digest=corpus.digest,
        symbols_digest=tables.symbols_digest(symbols),
        version=origin and origin.version,
        sha256=origin and origin.sha256,
        licence=origin and origin.licence,
        folder=None if origin else str(corpus.folder),
        derived=corpus.derived and tuple(corpus.derived),
    )
