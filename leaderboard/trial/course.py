"""A trial from start to end: copy the code, build, run, score, and write the site."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from groundtruth.corpora.checkout import ANY_LANGUAGE, Checkout, open_checkout
from groundtruth.corpora.corpus import Corpus
from groundtruth.dataset.dataset import Dataset
from groundtruth.errors import InputError
from groundtruth.host.console import say, warn
from groundtruth.languages import LANGUAGES
from leaderboard.boards.account import Account, Skip, about
from leaderboard.boards.findings import listed
from leaderboard.boards.ranking import rankings_of
from leaderboard.pages.building import build_site
from leaderboard.trial import datasets as building
from leaderboard.trial.folder import TrialFolder, holding, trial_folder
from leaderboard.trial.report import plan_text, summary_text
from leaderboard.trial.systems import Entrant, chosen_systems, entrants, exposures
from submissions.formats.record import Selection
from submissions.registry.folder import SystemFolder
from submissions.runner.loop import run_system
from submissions.runner.plan import can_answer


@dataclass(frozen=True)
class TrialOptions:
    """The options of the command."""

    path: Path
    systems: Sequence[str] = ()
    out: Path | None = None
    include: Sequence[str] = ()
    exclude: Sequence[str] = ()
    index_timeout: int | None = None
    cases: Path | None = None
    run_build_scripts: bool = False


def run_trial(wishes: TrialOptions) -> Path:
    """Prints the summary, and returns the site's folder."""
    systems = chosen_systems(wishes.systems, wishes.index_timeout)
    checkout = open_checkout(wishes.path, wishes.include, wishes.exclude)
    folder = trial_folder(checkout, wishes.out)
    corpora = _corpora(checkout, wishes)
    say(plan_text(checkout, corpora, systems, folder.path))
    for exposure in exposures(systems):
        warn(exposure)

    with holding(folder):
        # A build script may read any file.
        more = [checkout.corpus(ANY_LANGUAGE)] if any(c.may_run for c in corpora) else []
        folder.copy_code({p: data for corpus in corpora + more for p, data in corpus.files.items()})
        parsed = [corpus for corpus in corpora if corpus.language in LANGUAGES]
        # First, so that a slip in the cases is found at once.
        replayed = (
            [building.build(folder, "replay", corpora[-1], wishes.cases)] if wishes.cases else []
        )
        languages = [c.language for c in parsed] + [d.manifest.language for d in replayed]
        field, skips = entrants(systems, [*dict.fromkeys(languages)])
        datasets, unbuilt = building.build_all(folder, parsed)
        if not (datasets := datasets + replayed):
            raise InputError(
                f"{checkout.folder}: no dataset could be built, for the reasons above. "
                "Give a folder with more code, or your own questions with --cases."
            )

        twins, unrun = _run_all(field, datasets, folder)
        if not twins:
            raise InputError("No system has a run.", *(f"{w}: {why}" for w, why in skips + unrun))
        say("Scoring")
        account = Account(checkout.folder, rankings_of(twins, datasets), unbuilt + skips + unrun)
        print(summary_text(account, twins), flush=True)
        return build_site(folder.site, twins, account)


def _corpora(checkout: Checkout, wishes: TrialOptions) -> list[Corpus]:
    """One for each language and, with cases, a last one of every text file."""
    corpora = []
    for language in map(LANGUAGES.__getitem__, checkout.languages()):
        corpus = checkout.corpus(language.name)
        if any(path.endswith(language.suffixes) for path in corpus.files):
            may_run = wishes.run_build_scripts and language.name == "rust"
            corpora.append(replace(corpus, may_run=may_run))
    corpora += [checkout.corpus(ANY_LANGUAGE)] if wishes.cases else []
    if not any(corpus.files for corpus in corpora):
        known = listed([language.title for language in LANGUAGES.values()])
        left_out = (
            f"Left out as {why}: {listed(sorted(p))}." for why, p in checkout.left_out.items()
        )
        raise InputError(
            f"{checkout.folder}: has no code that plumbrank can parse, which is {known}. "
            "For any other language, give your own questions with --cases.",
            *left_out,
        )
    return corpora


def _run_all(
    field: Sequence[Entrant], datasets: Sequence[Dataset], folder: TrialFolder
) -> tuple[list[SystemFolder], list[Skip]]:
    """One system at a time, so that none is timed while another works."""
    twins, skips = [], []
    unasked = list(datasets)
    for number, (system, languages) in enumerate(field, 1):
        own = [
            d for d in datasets if d.manifest.language in languages and can_answer(system.entry, d)
        ]
        unasked = [dataset for dataset in unasked if dataset not in own]
        if not own:
            skips.append(Skip(system.name, "it has no call for any of these tasks."))
            continue
        say(f"Running {system.name}, system {number} of {len(field)}")
        try:
            run_system(system, own, Selection(), folder.runs_of(system))
            twins.append(folder.twin_of(system))
        except InputError as error:
            skips.append(Skip(system.name, " ".join(error.problems)))
    present = list({dataset.manifest.language for dataset in datasets})
    tasks = (about(d.task.name, d.manifest.language, present) for d in unasked)
    return twins, skips + [Skip(task, "not offered by any of these systems.") for task in tasks]
