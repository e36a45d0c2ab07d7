"""This module is the command `python -m groundtruth.oracles.routers`."""

from pathlib import Path

import click

from groundtruth.corpora.pins import pinned_corpus, pins
from groundtruth.errors import InputError, suggest
from groundtruth.host.console import run_app
from groundtruth.languages.python.routers import store_handlers


@click.command()
@click.argument("name")
@click.argument("environment", type=Path)
def ask(name: str, environment: Path) -> None:
    """Ask a server's router about its client's calls, and keep the answers.

    NAME is a corpus of routes-python, such as prefect. ENVIRONMENT is a virtual environment that
    holds it, at the version in corpora.toml. That of chromadb also needs fastapi==0.115.6.
    """
    servers = [pin.name for pin in pins().values() if pin.split == "routes"]
    if name not in servers:
        raise InputError(f"{name}: has no server. {suggest(name, servers)}")
    print(store_handlers(pinned_corpus(name), environment))


if __name__ == "__main__":
    run_app(ask)
