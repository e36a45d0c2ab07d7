"""A listing says what a running server offers, for the writer of its system.toml."""

import json
from typing import Any

from submissions.runner.language_server import WAYS
from submissions.transports.base import Transport
from submissions.transports.lsp import LspTransport


def listing_of(transport: Transport) -> list[str]:
    """Return a language server's operations, or an MCP server's tools with their arguments."""
    if isinstance(transport, LspTransport):
        return [_of_operation(operation, transport) for operation in WAYS]
    return [line for tool in json.loads(transport.schemas() or "[]") for line in _of_tool(tool)]


def _of_operation(operation: str, server: LspTransport) -> str:
    for methods in WAYS[operation]:
        if all(map(server.offers, methods)):
            return f"{operation}: {' and '.join(methods)}"
    lacking = [method for method in WAYS[operation][-1] if not server.offers(method)]
    return f"{operation}: unsupported, since the server lacks {' and '.join(lacking)}"


def _of_tool(tool: dict[str, Any]) -> list[str]:
    schema = tool["inputSchema"]
    lines = [_described(tool["name"], tool)]
    for name, argument in (schema.get("properties") or {}).items():
        argument = argument if isinstance(argument, dict) else {}
        facts = [_type_of(argument)]
        facts += ["required"] if name in (schema.get("required") or ()) else []
        facts += [f"default {json.dumps(argument['default'])}"] if "default" in argument else []
        lines.append(_described(f"    {name} ({', '.join(facts)})", argument))
    return lines


def _type_of(schema: Any) -> str:
    match schema:
        case {"enum": list(values)}:
            return " or ".join(map(json.dumps, values))
        case {"anyOf": list(choices)} | {"oneOf": list(choices)}:
            return " or ".join(map(_type_of, choices))
        case {"type": list(types)}:
            return " or ".join(map(str, types))
        case {"type": name}:
            return str(name)
    return "any"


def _described(label: str, schema: dict[str, Any]) -> str:
    first_paragraph = str(schema.get("description") or "").strip().partition("\n\n")[0]
    return f"{label}: {' '.join(first_paragraph.split())}".removesuffix(": ")
