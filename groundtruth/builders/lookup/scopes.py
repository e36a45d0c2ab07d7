"""The class and module names that can be a request's `scope` without being misread."""

from collections import Counter, defaultdict

from groundtruth.languages.parsed import ParsedCorpus
from groundtruth.languages.source import Definition


def class_scopes(parsed: ParsedCorpus) -> list[Definition]:
    """The classes whose bare name means nothing else in the corpus."""
    uses = Counter(definition.name for definition in parsed.definitions)
    return [
        d
        for d in parsed.definitions
        if d.kind == "class"
        and uses[d.name] == 1
        and d.name not in parsed.variables
        and d.name not in parsed.doubtful
    ]


def module_scopes(parsed: ParsedCorpus) -> dict[str, str]:
    """The import name of each file, where its parts follow one another in just one place."""
    places: dict[str, set[str]] = defaultdict(set)
    for path in parsed.files:
        parts = path.split("/")
        stems = path.rpartition(".")[0].split("/")
        for end in range(1, len(parts) + 1):
            for start in range(end):
                places[".".join(stems[start:end])].add("/".join(parts[:end]))
    classes = {d.name for d in parsed.definitions if d.kind == "class"}
    return {
        path: name
        for path, file in parsed.files.items()
        if not file.problem
        and len(places[name := parsed.module_name(path)]) == 1
        and name not in classes
    }
