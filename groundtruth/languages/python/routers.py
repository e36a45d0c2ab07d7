"""This module keeps what a server's router says of its client's calls, so a build runs no server.

To ask again: python -m groundtruth.oracles.routers CORPUS ENVIRONMENT
"""

import json
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Annotated

import typer

from groundtruth.corpora.corpus import pinned_corpus, pins
from groundtruth.errors import InputError, suggest
from groundtruth.host.console import new_app, run_app
from groundtruth.host.sandbox import Sandbox, strongest
from groundtruth.languages.parsed import ParsedCorpus
from groundtruth.languages.python.http_calls import HttpCall, http_calls
from groundtruth.languages.python.trees import Trees

_ANSWERS = Path(__file__).parents[2] / "released" / "routers"
_PROBE = Path(__file__).with_name("router_probe.py")

app = new_app("Ask a server's router about its client's calls.")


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


@app.command()
def ask(
    name: Annotated[str, typer.Argument(help="A corpus of routes-python, such as prefect.")],
    environment: Annotated[Path, typer.Argument(help="A virtual environment that holds it.")],
) -> None:
    """Ask a server's router about its client's calls, and keep the answers."""
    servers = {pin.name: pin.version for pin in pins().values() if pin.split == "routes"}
    if name not in servers:
        raise InputError(f"{name}: has no server. {suggest(name, servers)}")
    remedy = f"Give a virtual environment with {name}=={servers[name]} installed."
    calls = http_calls(Trees(ParsedCorpus(pinned_corpus(name))))
    requests = sorted({(call.method, call.path) for call in calls})
    environment = environment.resolve()
    with tempfile.TemporaryDirectory() as scratch:
        exchange = Path(scratch, "routes.json")
        exchange.write_text(json.dumps(requests))
        probe = shutil.copy(_PROBE, scratch)
        sandbox = Sandbox(strongest(), Path(scratch), visible=[environment])
        command = sandbox.wrap([str(environment / "bin/python"), probe, name, str(exchange)])
        done = subprocess.run(command, cwd=scratch, env={"HOME": scratch}, capture_output=True)
        if done.returncode:
            cause = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
            raise InputError(f"{environment}: cannot load the server ({cause}). {remedy}")
        reply = json.loads(exchange.read_bytes())
    if reply["version"] != servers[name]:
        raise InputError(f"{environment}: holds {name} {reply['version']}. {remedy}")
    file = _ANSWERS / f"{name}.jsonl"
    file.write_text("".join(json.dumps(r) + "\n" for r in reply["routes"]), encoding="utf-8")
    print(file)


if __name__ == "__main__":
    run_app(app)
