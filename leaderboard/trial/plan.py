"""A trial prints its plan before it installs or writes anything."""

import shlex
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath

from groundtruth.corpora.access import Checkout, Corpus
from groundtruth.errors import InputError
from groundtruth.host.console import duration
from leaderboard.boards.findings import join_names
from leaderboard.boards.trial_results import with_language
from leaderboard.trial.defaults import Leader, megabytes
from leaderboard.trial.layout import Layout
from leaderboard.trial.public import Question
from leaderboard.trial.timing import Schedule
from submissions.registry.folder import SystemFolder
from submissions.registry.install import installed_folder

_MOST_NAMED = 3


def plan_text(
    checkout: Checkout,
    corpora: Sequence[Corpus],
    stages: Sequence[Sequence[Question]],
    systems: Sequence[SystemFolder],
    others: Sequence[Leader],
    schedule: Schedule,
    out: Path,
) -> str:
    rows = [("code", str(checkout.folder))]
    for corpus in corpora:
        tasks = [q.task for stage in stages for q in stage if q.language == corpus.language]
        size = f"{len(corpus.files):,} files, {corpus.lines:,} lines"
        rows.append((corpus.language, f"{size}: {', '.join(tasks) or 'no task'}"))
    rows += _left_out(checkout, corpora)
    for system in systems:
        about = f"{system.name} {system.config.version} ({system.config.licence or 'no licence'})"
        rows.append(("system", f"{about}: {_to_install(system, corpora)}"))
    rows += leader_rows(others, out)
    first = f"{duration(schedule.first_seconds)} to a first report, and " * (len(stages) > 1)
    rows.append(("time", f"roughly {first}{duration(schedule.seconds)} in all, after installing"))
    return Layout().rows([*rows, ("results", str(out))]) + "\n"


def leader_rows(leaders: Sequence[Leader], out: Path) -> Iterator[tuple[str, str]]:
    """Name the leaders of the public boards that a trial lacks, and say how to add them."""
    languages = list({q.language for leader in leaders for q in leader.questions})
    for system, questions, obstacle in leaders:
        tasks = join_names([with_language(q.task, q.language, languages) for q in questions])
        caution = f"; {obstacle}" if obstacle else ""
        yield "not tried", f"{system.name}, at the top of the public {tasks}{caution}."
    if leaders:
        options = shlex.join(["--systems", leaders[0].system.name, "--out", str(out)])
        yield "to add one", f"Run the trial again with {options}"


def _left_out(checkout: Checkout, corpora: Sequence[Corpus]) -> Iterator[tuple[str, str]]:
    left_out = {reason: sorted(paths) for reason, paths in checkout.left_out.items() if paths}
    for why, paths in left_out.items():
        yield "left out", f"{why}: {join_names(paths, _MOST_NAMED)}"
    seen = {path for corpus in corpora for path in corpus.files}.union(*left_out.values())
    if others := Counter(PurePosixPath(p).suffix for p in checkout.paths if p not in seen):
        kinds = [
            f"{count:,} {suffix or 'with no ending'}" for suffix, count in others.most_common()
        ]
        yield "left out", f"other kinds of file: {join_names(kinds, _MOST_NAMED)}"


def _to_install(system: SystemFolder, corpora: Sequence[Corpus]) -> str:
    usual, system = system.config.install, system.in_language(corpora[0].language)
    pins = system.config.install
    try:
        folder = installed_folder(system)
    except InputError as error:
        return " ".join(error.problems)
    if not (pins.pypi or pins.npm or pins.downloads or pins.models or pins.commands):
        return "nothing to download"
    # The measured size leaves out what a language's own commands install.
    size = megabytes(system) if pins.commands == usual.commands else None
    if folder:
        return "already installed" + (f", {size:,} MB" if size else "")
    return f"to download, {size:,} MB unpacked" if size else "to download, of a size not measured"
