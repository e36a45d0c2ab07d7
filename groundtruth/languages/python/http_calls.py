"""This module finds the HTTP calls whose method and path are written at the call."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass

from groundtruth.languages.python.trees import Trees, dotted
from groundtruth.languages.source import Definition

_METHODS = {"get", "post", "put", "patch", "delete"}


@dataclass(frozen=True)
class HttpCall:
    function: Definition
    line: int
    method: str
    path: str
    """The path as the client writes it, with each value that it fills in between braces."""


def http_calls(trees: Trees) -> Iterator[HttpCall]:
    """Yield the calls of the forms `client.get(PATH)` and `request("get", PATH)` in functions."""
    for scope in trees.nodes:
        if scope.kind not in ("function", "method"):
            continue
        for node in trees.within(scope):
            match node:
                case ast.Call(args=[ast.Constant(value=str(method)), path, *_]) if (
                    method.lower() in _METHODS
                ):
                    pass
                case ast.Call(func=ast.Attribute(value=owner, attr=method), args=[path, *_]) if (
                    method in _METHODS and (dotted(owner) or "").endswith("client")
                ):
                    pass
                case _:
                    continue
            template = _template(path).partition("?")[0]
            if "/" in template and not template.startswith("{"):
                yield HttpCall(scope, node.lineno, method.upper(), "/" + template.lstrip("/"))


def _template(path: ast.expr) -> str:
    match path:
        case ast.Constant(value=str(text)):
            return text
        case ast.JoinedStr(values=parts):
            return "".join(map(_template, parts))
        case ast.BinOp(left=left, op=ast.Add(), right=right):
            return _template(left) + _template(right)
        case ast.FormattedValue(value=value) | ast.Call(args=[value]):
            return _template(value)
    return f"{{{dotted(path) or 'value'}}}"
