"""The routes task: which handler does this HTTP call reach?"""

import ast
from collections import defaultdict

from groundtruth.builders.drawing import answers, first_labels, labels
from groundtruth.builders.question import Question
from groundtruth.host.sampling import SeededRandom
from groundtruth.languages.parsed import ParsedCorpus
from groundtruth.languages.python.http_calls import http_calls
from groundtruth.languages.python.routers import handlers
from groundtruth.languages.python.trees import Trees
from groundtruth.languages.source import Definition


def questions(parsed: ParsedCorpus, rng: SeededRandom) -> list[Question]:
    trees = Trees(parsed)
    symbols = {definition.symbol_id: definition for definition in parsed.definitions}
    registrars = _registrars(trees)
    asked = []
    for call, symbol_id in handlers(parsed.corpus.name, list(http_calls(trees))).items():
        if not symbol_id or not (handler := symbols.get(symbol_id)):
            continue
        client = call.function
        parts = [d for d in parsed.definitions if d.symbol_id.startswith(f"{symbol_id}.")]
        namesakes = parsed.by_name[handler.name] + parsed.by_name[client.name]
        gold = [
            *answers([handler], "the server's router chooses it"),
            *labels([client], "neutral", "the function that makes the call"),
            *labels(parts, "neutral", "defined within the handler"),
            *labels(registrars[handler.path, handler.name], "neutral", "registers the handler"),
            *labels(namesakes, "decoy", "has the name of the handler or of the client's function"),
        ]
        asked.append(
            Question(
                stratum="same_name" if client.name == handler.name else "other_name",
                # A server may keep every handler in one file; the calls of one handler go together.
                aimed_at=symbol_id,
                name=client.name,
                scope=client.qualname,
                labels=first_labels(gold),
                about_tests=client.path in parsed.test_paths,
                text=f"{call.method} {call.path}",
                path=client.path,
                line=call.line,
                scope_line=client.def_line,
            )
        )
    return rng.shuffled(asked, lambda question: f"{question.path} {question.line}")


def _registrars(trees: Trees) -> dict[tuple[str, str], list[Definition]]:
    """By file and name, the definitions that pass a method of that name to `add_api_route`."""
    found: dict[tuple[str, str], list[Definition]] = defaultdict(list)
    for scope in trees.nodes:
        for node in trees.within(scope):
            match node:
                case ast.Call(
                    func=ast.Attribute(attr="add_api_route"), args=[_, ast.Attribute(attr=name), *_]
                ):
                    found[scope.path, name].append(scope)
    return found
