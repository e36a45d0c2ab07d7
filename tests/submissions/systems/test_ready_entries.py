"""Entries with no run, held against the tool lists of their real MCP clients.

Each client starts in the sandbox with no network and a dummy key, so no service is contacted.
"""

import json
from contextlib import closing
from typing import Any

import pytest
from jsonschema import Draft202012Validator

import groundtruth
from groundtruth.host import sandbox
from submissions.formats.config import SystemConfig
from submissions.formats.placeholders import fill, fill_command, request_values
from submissions.formats.system import Request
from submissions.registry.folder import open_system
from submissions.registry.install import install
from submissions.runner.workspace import open_workspace
from submissions.transports.base import Launch
from submissions.transports.connect import connector

pytestmark = [pytest.mark.heavy, pytest.mark.slow, pytest.mark.network]

CHANGES = {
    "context7": [],
    "nia": [],
    # Listing its tools needs no model.
    "semble": ["install.models=[]"],
    # Its server cannot be installed, but its proxy repeats the schema of the search.
    # The proxy imports a module that mcp 2 no longer has.
    "delphi": [
        'install.pypi=["synsci-delphi-proxy==0.1.0", "mcp==1.30.0"]',
        'server={transport = "mcp", command = ["synsci-delphi-proxy"]}',
    ],
}
NOT_IN_THE_CLIENT = {"delphi": {"index_local_folder"}}

REQUESTS = {
    "plain": Request(operation="find", name="get"),
    "search": Request(operation="search", text="Send a request."),
    "in_class": Request(operation="find", name="get", scope="Client"),
    "in_module": Request(operation="find", name="get", scope="shop.api", scope_path="shop/api.py"),
}


def calls_of(config: SystemConfig, values: dict[str, object]) -> list[tuple[str, dict[str, Any]]]:
    """The tool and arguments of each index step, of `search`, and of `find` with each scope."""
    values = values | {name: "captured" for step in config.index for name in step.capture}
    calls = [(step.tool, fill(step.arguments, values)) for step in config.index if step.tool]
    for kind, request in REQUESTS.items():
        if not (operation := config.operations.get(request.operation)):
            continue
        scoped = getattr(operation, kind, None) or operation
        inherited = {} if scoped.tool else operation.arguments
        arguments = fill(inherited | scoped.arguments, values | request_values(request))
        calls.append((scoped.tool or operation.tool, arguments))
    return calls


@pytest.mark.parametrize("name", CHANGES)
def test_every_call_fits_the_real_input_schema(name: str, monkeypatch: pytest.MonkeyPatch) -> None:
    if (kind := sandbox.strongest()) == "none":
        pytest.skip("no sandbox can keep the client off the network")
    system = open_system(name, ["hosted=false", *CHANGES[name]])
    config = system.config
    for key in config.keys:
        monkeypatch.setenv(key, "dummy")
    corpus = groundtruth.load("symbol-python-dev").manifest.corpora[0]

    with open_workspace(system, install(system), corpus, kind, []) as workspace:
        launch = Launch(
            start=workspace.start,
            command=fill_command(config.server.command, workspace.values),
            url="",
            headers={},
            exit_codes=[0],
            scratch=workspace.root,
            reply_bytes=config.limits.reply_bytes,
            seconds=180,
        )
        with closing(connector("mcp")(launch)) as transport:
            schemas = {t["name"]: t["inputSchema"] for t in json.loads(transport.schemas())}
        calls = calls_of(config, workspace.values)

    assert {tool for tool, _ in calls} - schemas.keys() == NOT_IN_THE_CLIENT.get(name, set())
    for tool, arguments in calls:
        if tool in schemas:
            # Servers often ignore an argument that they do not know, which would hide a typo.
            strict = schemas[tool] | {"additionalProperties": False}
            Draft202012Validator(strict).validate(arguments)
