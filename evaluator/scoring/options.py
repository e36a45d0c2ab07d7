"""The option that most commands share."""

import click

format_option = click.option(
    "--format",
    type=click.Choice(["table", "json", "csv", "md"]),
    default="table",
    help="How to print.",
)
