"""A trial copies the code, builds datasets, runs the systems, scores them and writes a site."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from groundtruth.corpora.access import ANY_LANGUAGE, Checkout, Corpus, open_checkout
from groundtruth.errors import InputError
from groundtruth.host.console import say, warn
from groundtruth.languages import LANGUAGES
from groundtruth.loading import Dataset
from leaderboard.boards.findings import join_names
from leaderboard.boards.ranking import rankings_of
from leaderboard.boards.trial_results import Skip, TrialResults, with_language
from leaderboard.pages.building import build_site
from leaderboard.trial.datasets import build_dataset, build_datasets
from leaderboard.trial.folder import TrialFolder, locked, trial_folder
from leaderboard.trial.printing import plan_text, summary_text
from leaderboard.trial.systems import (
    InstalledSystem,
    chosen_systems,
    install_systems,
    privacy_warnings,
)
from submissions.formats.record import Selection
from submissions.registry.folder import SystemFolder
from submissions.runner.loop import run_system
from submissions.runner.plan import can_answer


@dataclass(frozen=True)
class TrialOptions:
    """The options of `leaderboard try`."""

    path: Path
    systems: Sequence[str] = ()
    out: Path | None = None
    include: Sequence[str] = ()
    exclude: Sequence[str] = ()
    index_timeout: int | None = None
    cases: Path | None = None
    run_build_scripts: bool = False


def run_trial(options: TrialOptions) -> Path:
    """Run a trial, print its summary, and return the site's folder."""
    systems = chosen_systems(options.systems, options.index_timeout)
    checkout = open_checkout(options.path, options.include, options.exclude)
    folder = trial_folder(checkout, options.out)
    corpora = _corpora(checkout, options)
    say(plan_text(checkout, corpora, systems, folder.path))
    for warning in privacy_warnings(systems):
        warn(warning)

    with locked(folder):
        # A build script may read any file.
        more = [checkout.corpus(ANY_LANGUAGE)] if any(c.may_run for c in corpora) else []
        folder.copy_code({p: data for corpus in corpora + more for p, data in corpus.files.items()})
        parsed = [corpus for corpus in corpora if corpus.language in LANGUAGES]
        # The cases are built first, so that a mistake in them is found at once.
        replayed = (
            [build_dataset(folder, "replay", corpora[-1], options.cases)] if options.cases else []
        )
        languages = [c.language for c in parsed] + [d.manifest.language for d in replayed]
        installed, skips = install_systems(systems, [*dict.fromkeys(languages)])
        datasets, not_built = build_datasets(folder, parsed)
        if not (datasets := datasets + replayed):
            raise InputError(
                f"{checkout.folder}: no dataset could be built, for the reasons above. "
                "Give a folder with more code, or your own questions with --cases."
            )

        copies, not_run = _run_all(installed, datasets, folder)
        if not copies:
            raise InputError("No system has a run.", *(f"{w}: {why}" for w, why in skips + not_run))
        say("Scoring")
        results = TrialResults(
            checkout.folder, rankings_of(copies, datasets), not_built + skips + not_run
        )
        print(summary_text(results, copies), flush=True)
        return build_site(folder.site, copies, results)


def _corpora(checkout: Checkout, options: TrialOptions) -> list[Corpus]:
    """One corpus for each language and, with --cases, a last one that holds every text file."""
    corpora = []
    for language in map(LANGUAGES.__getitem__, checkout.languages()):
        corpus = checkout.corpus(language.name)
        if any(path.endswith(language.suffixes) for path in corpus.files):
            may_run = options.run_build_scripts and language.has_build_scripts
            corpora.append(replace(corpus, may_run=may_run))
    corpora += [checkout.corpus(ANY_LANGUAGE)] if options.cases else []
    if not any(corpus.files for corpus in corpora):
        known = join_names([language.title for language in LANGUAGES.values()])
        left_out = (
            f"Left out as {why}: {join_names(sorted(p))}." for why, p in checkout.left_out.items()
        )
        raise InputError(
            f"{checkout.folder}: has no code that plumbrank can parse, which is {known}. "
            "For any other language, give your own questions with --cases.",
            *left_out,
        )
    return corpora


def _run_all(
    installed: Sequence[InstalledSystem], datasets: Sequence[Dataset], folder: TrialFolder
) -> tuple[list[SystemFolder], list[Skip]]:
    """Run the systems one at a time, so that none is timed while another works."""
    copies, skips = [], []
    unasked = list(datasets)
    for number, (system, languages) in enumerate(installed, 1):
        own = [
            d for d in datasets if d.manifest.language in languages and can_answer(system.config, d)
        ]
        unasked = [dataset for dataset in unasked if dataset not in own]
        if not own:
            skips.append(Skip(system.name, "it has no call for any of these tasks."))
            continue
        say(f"Running {system.name}, system {number} of {len(installed)}")
        try:
            run_system(system, own, Selection(), folder.runs_of(system))
            copies.append(folder.copy_system(system))
        except InputError as error:
            skips.append(Skip(system.name, " ".join(error.problems)))
    present = list({dataset.manifest.language for dataset in datasets})
    tasks = (with_language(d.task.name, d.manifest.language, present) for d in unasked)
    return copies, skips + [Skip(task, "not offered by any of these systems.") for task in tasks]
