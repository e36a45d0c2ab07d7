"""Every command that asks a model takes the same four options, which are declared here."""

from collections.abc import Callable
from typing import Any

import click


def model_options(*, required: bool = True) -> Callable[[Any], Any]:
    """A decorator that gives a command the parameters model, base_url, budget and dry_run."""
    options = [
        click.option(
            "--model",
            metavar="NAME",
            required=required,
            help="anthropic/NAME, openai/NAME or gemini/NAME; with --base-url, the server's own "
            "name.",
        ),
        click.option(
            "--base-url",
            metavar="URL",
            help="An OpenAI-compatible server, such as http://127.0.0.1:8080/v1.",
        ),
        click.option(
            "--budget",
            type=click.IntRange(min=0),
            metavar="TOKENS",
            help="Stop before spending more tokens than this. Run it again to resume.",
        ),
        click.option(
            "--dry-run",
            is_flag=True,
            help="Send nothing and write nothing. Estimate the calls and tokens.",
        ),
    ]

    def decorate(command: Any) -> Any:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate
