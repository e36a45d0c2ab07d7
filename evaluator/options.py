"""These are the options that several commands share."""

import click

format_option = click.option(
    "--format",
    type=click.Choice(["table", "json", "csv", "md"]),
    default="table",
    help="How to print.",
)
runs_argument = click.argument("runs", nargs=-1, metavar="[PATH|SYSTEM]...")
dataset_option = click.option(
    "--dataset",
    metavar="DIR",
    multiple=True,
    help="Add a dataset that is not released, or pin NAME@1.0.",
)
strip_prefix_option = click.option(
    "--strip-prefix",
    metavar="FOLDER",
    multiple=True,
    help="Remove this from the start of paths. May be repeated.",
)
