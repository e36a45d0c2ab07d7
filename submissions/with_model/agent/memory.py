"""A system keeps the agent's notes from a repository's earlier tasks, and recalls them."""

import filecmp
import re
import shutil
import time
from functools import cache
from pathlib import Path

from groundtruth.host.console import warn
from groundtruth.swebench.releases import Release, pristine
from submissions.formats.config import SystemConfig
from submissions.formats.system import Request
from submissions.runner.session import QueryResult, explain
from submissions.with_model.agent.running_system import RunningSystem

NOTE_PROMPT = (
    "The task is over. Write a note of at most 150 words for whoever next fixes a different issue "
    "in this repository: where things are, how to run the tests, and what misled you. Reply with "
    "the note alone, and call no tool."
)

_NOTES_RECALLED = 5
_LONGEST_NOTE = 10_000


def has_memory(config: SystemConfig) -> bool:
    return "remember" in config.operations and "recall" in config.operations


class Memory:
    """The system's copy of the code follows the releases, and never holds an agent's edits."""

    def __init__(self, running: RunningSystem, release: Release) -> None:
        self._system, self._session, self._folder = running.system, running.session, running.folder
        self._release = release
        self._keys: list[str] = []
        self._errors = 0
        self._seconds = 0.0

    def move_to(self, release: Release) -> None:
        """Change the files under the running system, so that it may see a note go stale."""
        if release == self._release:
            return
        before, after, folder = pristine(self._release), pristine(release), self._folder
        old, new = _files(before), _files(after)
        for path in old - new:
            (folder / path).unlink(missing_ok=True)
        for path in sorted(new):
            if path not in old or not filecmp.cmp(before / path, after / path, shallow=False):
                (folder / path).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(after / path, folder / path)
        self._release = release
        self._checked(QueryResult(fault=self._session.refresh()))

    def recall(self, issue: str) -> list[str]:
        """A system that finds notes only by key is asked for the newest."""
        if "question" in self._system.config.operations["recall"].by:
            requests = [Request(operation="recall", text=issue, limit=_NOTES_RECALLED)]
        else:
            requests = [Request(operation="recall", name=key) for key in reversed(self._keys)]
        asked = requests[:_NOTES_RECALLED] if self._keys else []
        notes = [note for request in asked for note in self._ask(request).notes]
        # The folder's path differs in every run, which would spoil the cache of replies.
        folder = str(self._folder)
        return [
            self._system.without_keys(note).replace(folder, ".")[:_LONGEST_NOTE]
            for note in notes[:_NOTES_RECALLED]
        ]

    def remember(self, note: str, patch: str) -> None:
        """The note cites the first file of the release that the patch changes."""
        if not note:
            return
        changed = re.findall(r"^--- a/(\S+)", patch, re.M)
        path = next(filter(_files(pristine(self._release)).__contains__, changed), None)
        self._keys.append(f"task-{len(self._keys) + 1}")
        self._ask(Request(operation="remember", name=self._keys[-1], text=note, path=path))

    def take_costs(self) -> tuple[float, int]:
        """Return the seconds and the errors of the system's calls, and count afresh."""
        spent, self._seconds, self._errors = (self._seconds, self._errors), 0.0, 0
        return spent

    def _ask(self, request: Request) -> QueryResult:
        began = time.monotonic()
        answer = self._checked(self._session.answer(request))
        self._seconds += time.monotonic() - began
        return answer

    def _checked(self, answer: QueryResult) -> QueryResult:
        if answer.fault:
            self._errors += 1
            warn(f"{self._system.name}: {self._system.without_keys(explain(answer.fault))}")
        return answer


def briefing_of(notes: list[str]) -> str:
    heading = "Notes from earlier tasks in this repository. They may be wrong or out of date.\n"
    return heading + "".join(f"<note>\n{note}\n</note>\n" for note in notes) if notes else ""


@cache
def _files(release: Path) -> frozenset[str]:
    paths = (path.relative_to(release) for path in release.rglob("*") if path.is_file())
    return frozenset(p.as_posix() for p in paths if not {".git", "__pycache__"} & set(p.parts))
