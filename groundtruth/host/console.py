"""The four commands share these exit codes, warnings and progress bars."""

from __future__ import annotations

import io
import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from functools import wraps
from pathlib import Path
from threading import Event, Thread
from typing import TYPE_CHECKING, Any

from groundtruth.errors import InputError
from groundtruth.host.full_disk import is_full, where_full, writing_in

if TYPE_CHECKING:
    import click

FAILED_CHECK = 1
BAD_INPUT = 2

_SECONDS_BETWEEN_LINES = 20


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


def duration(seconds: float) -> str:
    """Write a time no more exactly than an estimate deserves."""
    if seconds < 90:
        return f"{max(5, 5 * round(seconds / 5))} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"


@contextmanager
def progress(label: str, total: int | None = None) -> Iterator[Callable[[], None]]:
    """Show a bar on standard error, or lines in a log. Yield the function that advances it."""
    if not sys.stderr.isatty():
        with _logged_progress(label, total) as advance:
            yield advance
        return

    from rich import progress as bars
    from rich.console import Console

    columns = [bars.TextColumn("{task.description}", markup=False), bars.BarColumn()]
    columns += [bars.MofNCompleteColumn()] if total else []
    columns += [bars.TimeElapsedColumn()]
    columns += [bars.TextColumn("left"), bars.TimeRemainingColumn()] if total else []
    with bars.Progress(*columns, console=Console(stderr=True), refresh_per_second=2) as bar:
        task = bar.add_task(label, total=total)
        yield lambda: bar.advance(task)


@contextmanager
def _logged_progress(label: str, total: int | None) -> Iterator[Callable[[], None]]:
    """Write the label, and then a line now and then for as long as the step lasts."""
    began, done, ended = time.monotonic(), 0, Event()

    def advance() -> None:
        nonlocal done
        done += 1

    def report() -> None:
        while not ended.wait(_SECONDS_BETWEEN_LINES):
            spent = time.monotonic() - began
            # The first few of a step's items may carry all the cost of starting it.
            if total and 10 * done >= total:
                left = duration(spent * (total - done) / done)
                say(f"{label}: {done:,} of {total:,}, about {left} left")
            else:
                say(f"{label}: {duration(spent)} so far")

    say(label)
    reporter = Thread(target=report, daemon=True)
    reporter.start()
    try:
        yield advance
    finally:
        ended.set()
        reporter.join()


def first_few(names: list[str], most: int = 5) -> str:
    """List names for a message, as in "a, b and 3 more"."""
    return ", ".join(names[:most]) + f" and {len(names) - most:,} more" * (len(names) > most)


def query_count(count: int) -> str:
    return "1 query" if count == 1 else f"{count:,} queries"
