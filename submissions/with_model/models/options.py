"""The options of every command that asks a model."""

from typing import Annotated

import typer

from submissions.with_model.models.option_help import HELP

ModelName = Annotated[str, typer.Option("--model", metavar="NAME", help=HELP["model"])]
BaseUrl = Annotated[str | None, typer.Option("--base-url", metavar="URL", help=HELP["base-url"])]
Budget = Annotated[
    int | None, typer.Option("--budget", metavar="TOKENS", min=0, help=HELP["budget"])
]
DryRun = Annotated[bool, typer.Option("--dry-run", help=HELP["dry-run"])]
