"""The four commands share these exit codes, warnings and progress bars."""

from __future__ import annotations

import io
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

from groundtruth.errors import InputError
from groundtruth.host.full_disk import is_full, where_full, writing_in

if TYPE_CHECKING:
    import click

FAILED_CHECK = 1
BAD_INPUT = 2


def new_group(summary: str) -> click.Group:
    """Return a group whose help lists its commands in the order added, and shows defaults."""
    import click

    class OrderedGroup(click.Group):
        def list_commands(self, ctx: click.Context) -> list[str]:
            return list(self.commands)

        def add_command(self, cmd: click.Command, name: str | None = None) -> None:
            cmd.callback = cmd.callback and _noting_output(cmd.callback)
            super().add_command(cmd, name)

    return OrderedGroup(help=summary, context_settings={"show_default": True})


def _noting_output(command: Callable[..., object]) -> Callable[..., object]:
    """Let the message about a full disk name the command's --out."""

    @wraps(command)
    def run(**options: Any) -> object:
        with writing_in(Path(options["out"])) if options.get("out") else nullcontext():
            return command(**options)

    return run


def run_app(app: Callable[[], object]) -> None:
    """Run a command, turning what the user can put right into a message and exit code 2."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        app()
    except InputError as error:
        say(str(error))
        sys.exit(BAD_INPUT)
    except BrokenPipeError:
        # Python flushes standard output again on exit, and would complain a second time.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        if is_full(error):
            say(where_full(error))
            sys.exit(BAD_INPUT)
        place = f"{error.filename}: " if error.filename else ""
        say(f"{place}{error.strerror or error}. Check the path, its permissions and free space.")
        sys.exit(BAD_INPUT)


def say(message: str) -> None:
    """Tell the user something that is not a result."""
    print(message, file=sys.stderr)


def warn(message: str) -> None:
    say(f"warning: {message}")


@contextmanager
def progress(label: str, total: int | None = None) -> Iterator[Callable[[], None]]:
    """Show a bar on standard error, or one line in a log. Yield the function that advances it."""
    if not sys.stderr.isatty():
        say(label)
        yield lambda: None
        return

    from rich import progress as bars
    from rich.console import Console

    columns = [bars.TextColumn("{task.description}", markup=False), bars.BarColumn()]
    columns += [bars.MofNCompleteColumn()] if total else []
    with bars.Progress(
        *columns, bars.TimeElapsedColumn(), console=Console(stderr=True), refresh_per_second=2
    ) as bar:
        task = bar.add_task(label, total=total)
        yield lambda: bar.advance(task)
