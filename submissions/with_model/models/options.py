"""Every command that asks a model takes the same five options, which are declared here."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import click

from submissions.with_model.models.temperature import Temperature

_MODEL = "anthropic/NAME, openai/NAME or gemini/NAME; with --base-url, the server's own name."
_BASE_URL = "An OpenAI-compatible server, such as http://127.0.0.1:8080/v1."
_TEMPERATURE = "From 0 to 2, or own. By default 0, unless the model's maker warns against it."
_BUDGET = "Stop before spending more tokens than this. Run it again to resume."
_DRY_RUN = "Send nothing and write nothing. Estimate the calls and tokens."


def model_options(*, required: bool = True) -> Callable[[Any], Any]:
    """Return a decorator that gives a command --model and the options that go with it."""
    model = click.option("--model", metavar="NAME", required=required, help=_MODEL)
    base_url = click.option("--base-url", metavar="URL", help=_BASE_URL)
    temperature = click.option(
        "--temperature", metavar="T", callback=_temperature, help=_TEMPERATURE
    )
    budget = click.option("--budget", type=click.IntRange(min=0), metavar="TOKENS", help=_BUDGET)
    dry_run = click.option("--dry-run", is_flag=True, help=_DRY_RUN)
    return lambda command: model(base_url(temperature(budget(dry_run(command)))))


def _temperature(_: click.Context, __: click.Parameter, text: str | None) -> Temperature | None:
    if text is None or text == "own":
        return text
    with suppress(ValueError):
        if 0 <= float(text) <= 2:
            return float(text)
    raise click.BadParameter(f"{text} is no temperature. Give a number from 0 to 2, or own.")
