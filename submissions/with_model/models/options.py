"""Every command that asks a model takes the same four options, which are declared here."""

from collections.abc import Callable
from typing import Any

import click

_MODEL = "anthropic/NAME, openai/NAME or gemini/NAME; with --base-url, the server's own name."
_BASE_URL = "An OpenAI-compatible server, such as http://127.0.0.1:8080/v1."
_BUDGET = "Stop before spending more tokens than this. Run it again to resume."
_DRY_RUN = "Send nothing and write nothing. Estimate the calls and tokens."


def model_options(*, required: bool = True) -> Callable[[Any], Any]:
    """Return a decorator that gives a command --model, --base-url, --budget and --dry-run."""
    model = click.option("--model", metavar="NAME", required=required, help=_MODEL)
    base_url = click.option("--base-url", metavar="URL", help=_BASE_URL)
    budget = click.option("--budget", type=click.IntRange(min=0), metavar="TOKENS", help=_BUDGET)
    dry_run = click.option("--dry-run", is_flag=True, help=_DRY_RUN)
    return lambda command: model(base_url(budget(dry_run(command))))
