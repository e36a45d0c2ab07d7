"""The manual's page of commands, read from the commands themselves."""

from importlib import import_module
from typing import Any, NamedTuple

import typer.main

_PROGRAMS = ("groundtruth", "submissions", "evaluator", "leaderboard")


class Command(NamedTuple):
    name: str
    usage: str
    help: str
    options: list[tuple[str, str]]


def programs() -> list[tuple[Command, list[Command]]]:
    found = []
    for name in _PROGRAMS:
        app = import_module(f"{name}.cli").app
        group: Any = typer.main.get_command(app) if isinstance(app, typer.Typer) else app
        commands = [
            _described(f"{name} {verb}", command)
            for verb, command in group.commands.items()
            if not command.hidden
        ]
        found.append((_described(name, group), commands))
    return found


def _described(name: str, command: Any) -> Command:
    context = command.context_class(command, info_name=name)
    options = [record for one in command.params if (record := one.get_help_record(context))]
    usage = " ".join([name, *command.collect_usage_pieces(context)])
    return Command(name, usage, command.help or "", options)
