"""The manual's Keys page is made from the JSON Schemas of a submission's three files."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from submissions.formats.schemas import json_schemas

Schema = dict[str, Any]

_FILES = {"system": "system.toml", "prediction": "A prediction", "run": "run.json"}
_NULL, _EMPTY_TEXT = {"type": "null"}, {"const": "", "type": "string"}
_TYPES = {
    "string": "text",
    "integer": "a whole number",
    "number": "a number",
    "boolean": "`true` or `false`",
    "object": "a table",
    "array": "a list",
}


class Key(NamedTuple):
    name: str
    takes: str
    meaning: str


def key_tables() -> dict[str, dict[str, list[Key]]]:
    """Return each file's tables by their dotted paths. The top level has the path ""."""
    schemas = json_schemas()
    return {
        title: dict(_tables("", schemas[name], schemas[name]["$defs"]))
        for name, title in _FILES.items()
    }


def _tables(path: str, table: Schema, known: dict[str, Schema]) -> Iterator[tuple[str, list[Key]]]:
    """Yield a table, and then those that its keys hold."""
    keys, required = table["properties"], table.get("required", [])
    yield path, [_key(name, schema, name in required) for name, schema in keys.items()]
    for name, schema in keys.items():
        if held := re.search(r'"#/\$defs/(\w+)"', json.dumps(schema)):
            inner = f"{path}.{name}".lstrip(".") + ".NAME" * (schema.get("type") == "object")
            yield from _tables(inner, known[held[1]], known)


def _key(name: str, schema: Schema, is_required: bool) -> Key:
    default = schema.get("default")
    has_default = default and not isinstance(default, dict)
    ending = f" The default is `{json.dumps(default)}`." if has_default else ""
    return Key(name, _takes(schema), schema["description"] + ending + " Required." * is_required)


def _takes(schema: Schema) -> str:
    if "anyOf" in schema:
        # An optional value may be null or empty, and one item may stand in place of a list.
        implied = [_NULL, _EMPTY_TEXT, *(one.get("items") for one in schema["anyOf"])]
        return ", or ".join(_takes(one) for one in schema["anyOf"] if one not in implied)
    if choices := schema.get("enum") or ([schema["const"]] if "const" in schema else []):
        return ", ".join(f"`{choice}`" for choice in choices)
    return _TYPES["object"] if "$ref" in schema else _TYPES.get(schema.get("type", ""), "anything")
