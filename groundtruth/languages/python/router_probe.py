"""This script asks a server's own router which handler each request reaches. None is run.

This file runs in the server's environment, and so imports nothing of plumbrank. It takes the
project's name, and a file of requests that it overwrites with the answers.
"""

import inspect
import json
import re
import sys
from importlib import import_module
from importlib.metadata import version
from pathlib import Path
from typing import Any

_VALUES = ["3f2b8c1e-5a47-4d09-9e6b-7c1d2a4f8b30", "some-name"]
"""These stand in for the values that a client fills in."""


def _prefect() -> tuple[Any, str]:
    return import_module("prefect.server.api.server").create_app(ephemeral=True), "/api"


def _chromadb() -> tuple[Any, str]:
    settings = import_module("chromadb.config").Settings(anonymized_telemetry=False)
    server = import_module("chromadb.server.fastapi").FastAPI(settings)
    return server.app(), settings.chroma_server_api_default_path.value


_SERVERS = {"chromadb": _chromadb, "prefect": _prefect}
"""Each function gives the application, and what its client puts before every path."""


def handler(app: Any, method: str, path: str, root: Path) -> str | None:
    """Return the handler's symbol id, unless there is none or it depends on the path's values."""
    scopes = (
        {"type": "http", "method": method, "path": re.sub(r"{.*?}", value, path), "root_path": ""}
        for value in _VALUES
    )
    found = {_endpoint(app, scope) for scope in scopes} - {None}
    if len(found) != 1:
        return None
    function = inspect.unwrap(found.pop())
    file = Path(inspect.getfile(function)).relative_to(root).as_posix()
    return f"{file}::{function.__qualname__.replace('.<locals>', '')}"


def _endpoint(app: Any, scope: dict[str, Any]) -> Any:
    for route in app.routes:
        match, inner = route.matches(scope)
        if match.name == "FULL":
            is_mount = hasattr(route, "routes")
            return _endpoint(route, scope | inner) if is_mount else route.endpoint
    return None


def main(project: str, file: Path) -> None:
    app, prefix = _SERVERS[project]()
    root = Path(inspect.getfile(import_module(project))).parent.parent
    routes = [
        {"method": method, "path": path, "handler": handler(app, method, prefix + path, root)}
        for method, path in json.loads(file.read_bytes())
    ]
    file.write_text(json.dumps({"version": version(project), "routes": routes}))


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
