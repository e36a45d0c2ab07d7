"""The routes task asks which handler an HTTP call reaches. It asks about every call."""

import ast
from collections import defaultdict

from groundtruth.builders.labels import answers, decoys, first_labels, neutral
from groundtruth.builders.question import Question, Quotas
from groundtruth.host.sampling import SeededRandom
from groundtruth.languages.parsed import ParsedCorpus
from groundtruth.languages.python.http_calls import http_calls
from groundtruth.languages.python.routers import handlers
from groundtruth.languages.python.trees import Trees, trees_of
from groundtruth.languages.source import Definition


def questions(parsed: ParsedCorpus, rng: SeededRandom, quotas: Quotas) -> list[Question]:
    trees = trees_of(parsed)
    symbols = {definition.symbol_id: definition for definition in parsed.definitions}
    registrars = _registrars(trees)
    asked = []
    for call, symbol_id in handlers(parsed.corpus.name, list(http_calls(trees))).items():
        if not symbol_id or not (handler := symbols.get(symbol_id)):
            continue
        client = call.function
        inner = [d for d in parsed.definitions if d.symbol_id.startswith(f"{symbol_id}.")]
        same_name = parsed.by_name[handler.name] + parsed.by_name[client.name]
        gold = [
            *answers([handler], "the server's router chooses it"),
            *neutral([client], "the function that makes the call"),
            *neutral(inner, "defined within the handler"),
            *neutral(registrars[handler.path, handler.name], "registers the handler"),
            *decoys(same_name, "has the name of the handler or of the client's function"),
        ]
        asked.append(
            Question(
                stratum="same_name" if client.name == handler.name else "other_name",
                # A server may keep every handler in one file; the calls of one handler go together.
                cluster=symbol_id,
                name=client.name,
                scope=client.qualname,
                labels=sorted(first_labels(gold)),
                about_tests=client.path in parsed.test_paths,
                text=f"{call.method} {call.path}",
                path=client.path,
                line=call.line,
                scope_line=client.def_line,
            )
        )
    return rng.shuffled(asked, lambda question: f"{question.path} {question.line}")


def _registrars(trees: Trees) -> dict[tuple[str, str], list[Definition]]:
    """Find the definitions that pass a method to `add_api_route`, by its file and name."""
    found: dict[tuple[str, str], list[Definition]] = defaultdict(list)
    for scope in trees.nodes:
        for node in trees.within(scope):
            match node:
                case ast.Call(
                    func=ast.Attribute(attr="add_api_route"), args=[_, ast.Attribute(attr=name), *_]
                ):
                    found[scope.path, name].append(scope)
    return found
