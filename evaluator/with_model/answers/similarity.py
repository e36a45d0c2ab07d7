"""These measures compare a written body with the original. They never decide a rank."""

import ast
import builtins
import keyword
import math
import re
from collections import Counter
from collections.abc import Collection, Iterator
from difflib import SequenceMatcher

from groundtruth.languages.python.bodies import names_used

_TOKEN = re.compile(r"\w+|[^\w\s]")
_PLAIN_WEIGHT = 0.2
"""This is the weight of a token that is not a keyword."""
_SMOOTHING = 0.1


def codebleu(written: str, original: str) -> float:
    """Average CodeBLEU's four parts, or three if no data flows in the original."""
    mine, theirs = _TOKEN.findall(written), _TOKEN.findall(original)
    trees = ast.parse(written), ast.parse(original)
    parts = [
        _bleu(mine, theirs, 1),
        _bleu(mine, theirs, _PLAIN_WEIGHT),
        _share_found(*(Counter(_subtrees(tree)) for tree in trees)),
        _share_found(*(Counter(_flows(tree)) for tree in trees)),
    ]
    known = [part for part in parts if part is not None]
    return sum(known) / len(known)


def ast_similarity(written: str, original: str) -> float:
    """Give difflib's ratio between the kinds of their nodes, in source order, ignoring names."""
    a, b = (
        [type(n).__name__ for n in _in_order(ast.parse(code))][1:] for code in (written, original)
    )
    return SequenceMatcher(None, a, b, autojunk=False).ratio()


def context_utilisation(
    written: str, original: str, context_names: Collection[str], task_text: str
) -> float | None:
    """Of the original's names that only the context gave, give the share that were used."""
    needed = names_used(ast.parse(original).body) - set(dir(builtins))
    given = needed.intersection(context_names) - set(_TOKEN.findall(task_text))
    return len(given & names_used(ast.parse(written).body)) / len(given) if given else None


def _bleu(written: list[str], original: list[str], plain_weight: float) -> float:
    """Compute BLEU-4. Among single tokens, a keyword weighs 1 and any other `plain_weight`."""
    logs = []
    for n in range(1, min(4, len(original)) + 1):
        mine, theirs = (
            Counter(tuple(tokens[i : i + n]) for i in range(len(tokens) - n + 1))
            for tokens in (written, original)
        )
        weights = {g: 1 if n > 1 or keyword.iskeyword(g[0]) else plain_weight for g in mine}
        shared = sum(count * weights[gram] for gram, count in (mine & theirs).items())
        if n == 1 and not shared:
            return 0.0
        total = sum(count * weights[gram] for gram, count in mine.items())
        logs.append(math.log((shared or _SMOOTHING) / (total or 1)))
    brevity = min(0, 1 - len(original) / len(written))
    return math.exp(brevity + sum(logs) / len(logs))


def _share_found(written: Counter, original: Counter) -> float | None:
    return (written & original).total() / original.total() if original else None


def _children(node: ast.AST) -> list[ast.AST]:
    return [c for c in ast.iter_child_nodes(node) if not isinstance(c, ast.expr_context)]


def _in_order(node: ast.AST) -> Iterator[ast.AST]:
    pending = [node]
    while pending:
        yield (node := pending.pop())
        pending += reversed(_children(node))


def _subtrees(tree: ast.AST) -> Iterator[str]:
    """List the shape of each node that has children, without names and values."""
    shapes: dict[ast.AST, str] = {}
    for node in reversed(list(_in_order(tree))):
        children = _children(node)
        shapes[node] = f"{type(node).__name__}({','.join(shapes[child] for child in children)})"
        if children:
            yield shapes[node]


def _flows(tree: ast.AST) -> Iterator[tuple[int, int]]:
    """Pair each variable with one that its value comes from, numbered in order of appearance."""
    numbers: dict[str, int] = {}
    for node in _in_order(tree):
        match node:
            case ast.Assign(targets=targets, value=value):
                pass
            case (
                ast.AugAssign(target=target, value=value)
                | ast.AnnAssign(target=target, value=ast.expr() as value)
                | ast.NamedExpr(target=target, value=value)
                | ast.For(target=target, iter=value)
                | ast.AsyncFor(target=target, iter=value)
                | ast.comprehension(target=target, iter=value)
                | ast.withitem(optional_vars=ast.expr() as target, context_expr=value)
            ):
                targets = [target]
            case _:
                continue
        for origin in _variables(value):
            for name in (name for target in targets for name in _variables(target)):
                yield (
                    numbers.setdefault(origin, len(numbers)),
                    numbers.setdefault(name, len(numbers)),
                )


def _variables(node: ast.AST) -> list[str]:
    return [part.id for part in _in_order(node) if isinstance(part, ast.Name)]
