"""This module keeps what a server's router says of its client's calls, so a build runs no server.

To ask again: python -m groundtruth.oracles.routers CORPUS ENVIRONMENT
"""

import json
import shutil
import tempfile
from pathlib import Path

from groundtruth.dataset.corpus import Corpus
from groundtruth.errors import InputError
from groundtruth.host.programs import run_program
from groundtruth.host.sandbox import Sandbox, strongest
from groundtruth.host.writing import write_whole
from groundtruth.languages.parsed import ParsedCorpus
from groundtruth.languages.python.http_calls import HttpCall, http_calls
from groundtruth.languages.python.trees import Trees

_ANSWERS = Path(__file__).parents[2] / "released" / "routers"
_PROBE = Path(__file__).with_name("router_probe.py")


def handlers(corpus: str, calls: list[HttpCall]) -> dict[HttpCall, str | None]:
    """Return the symbol id of each call's handler, or None where the router names no single one."""
    file = _ANSWERS / f"{corpus}.jsonl"
    lines = file.read_text(encoding="utf-8").splitlines() if file.exists() else []
    known = {(r["method"], r["path"]): r["handler"] for r in map(json.loads, lines)}
    for call in calls:
        if (call.method, call.path) not in known:
            raise InputError(
                f"{file}: has no answer for {call.method} {call.path} ({call.function.path}:"
                f"{call.line}). Run: python -m groundtruth.oracles.routers {corpus} ENVIRONMENT"
            )
    return {call: known[call.method, call.path] for call in calls}


def store_handlers(corpus: Corpus, environment: Path) -> Path:
    """Ask a server's router about its client's calls, and return the file of its answers."""
    assert corpus.pin
    name, version = corpus.name, corpus.pin.version
    remedy = f"Give a virtual environment with {name}=={version} installed."
    calls = http_calls(Trees(ParsedCorpus(corpus)))
    requests = sorted({(call.method, call.path) for call in calls})
    environment = environment.resolve()
    with tempfile.TemporaryDirectory() as scratch:
        exchange = Path(scratch, "routes.json")
        exchange.write_text(json.dumps(requests))
        probe = shutil.copy(_PROBE, scratch)
        sandbox = Sandbox(strongest(), Path(scratch), visible=[environment])
        command = sandbox.wrap([str(environment / "bin/python"), probe, name, str(exchange)])
        failure = f"{environment}: cannot load the server. {remedy}"
        run_program(command, seconds=600, failure=failure, cwd=scratch, env={"HOME": scratch})
        reply = json.loads(exchange.read_bytes())
    if reply["version"] != version:
        raise InputError(f"{environment}: holds {name} {reply['version']}. {remedy}")
    file = _ANSWERS / f"{name}.jsonl"
    write_whole(file, "".join(json.dumps(route) + "\n" for route in reply["routes"]))
    return file
