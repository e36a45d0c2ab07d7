"""The manual's Commands page is made from the help of the commands themselves."""

from collections.abc import Iterator
from importlib import import_module
from typing import NamedTuple

import click

_PROGRAMS = ("groundtruth", "submissions", "evaluator", "leaderboard")


class CommandHelp(NamedTuple):
    name: str
    usage: str
    help: str
    options: list[tuple[str, str]]


def programs() -> list[list[CommandHelp]]:
    """The help of each of the four programs, followed by the help of its commands."""
    return [list(_with_subcommands(name, import_module(f"{name}.cli").app)) for name in _PROGRAMS]


def _with_subcommands(name: str, command: click.Command) -> Iterator[CommandHelp]:
    context = command.context_class(command, info_name=name)
    options = [record for param in command.params if (record := param.get_help_record(context))]
    usage = " ".join([name, *command.collect_usage_pieces(context)])
    yield CommandHelp(name, usage, command.help or "", options)
    for verb, subcommand in getattr(command, "commands", {}).items():
        if not subcommand.hidden:
            yield from _with_subcommands(f"{name} {verb}", subcommand)
