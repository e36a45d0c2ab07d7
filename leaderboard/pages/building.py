"""The site is the manual and the generated pages, built together by MkDocs."""

import logging
import os
import re
import shutil
import tempfile
from pathlib import Path

from groundtruth.errors import InputError, needs_extra
from groundtruth.host.writing import write_whole
from groundtruth.publishing.citation import about_markdown
from leaderboard.boards.profiles import profile_of
from leaderboard.boards.ranking import rankings_of
from leaderboard.boards.run_warnings import with_warnings
from leaderboard.boards.trial_results import TrialResults
from leaderboard.pages.downloads import served_files
from submissions.formats.runfiles import bundled_systems
from submissions.registry.folder import SystemFolder, open_system

_PACKAGE = Path(__file__).parents[1]
# A wheel carries site/ and mkdocs.yml inside the package; a checkout has them beside it.
_SOURCES = _PACKAGE if (_PACKAGE / "mkdocs.yml").exists() else _PACKAGE.parent
_MARK = ".plumbrank"
_PAGE_NAME = re.compile(r"(?!(index|README)$)[A-Za-z0-9][\w.+-]*", re.ASCII)


def build_site(
    out: Path | None = None,
    systems: list[SystemFolder] | None = None,
    trial: TrialResults | None = None,
) -> Path:
    """Build the site and return its folder. A trial's boards take the place of the public ones.

    Without `out`, the Markdown stays in build/docs, where any MkDocs builder finds it.
    """
    site = out or Path("build/site")
    kept = {"site": site} | ({} if out else {"docs": Path("build/docs")})
    for folder in kept.values():
        check_replaceable(folder, _MARK, "leaderboard build")
    if systems is None:
        systems = [open_system(name) for name in bundled_systems()]
    for system in systems:
        check_page_name(system)
    with tempfile.TemporaryDirectory() as scratch:
        write_docs(Path(scratch, "docs"), systems, trial)
        _run_mkdocs(Path(scratch, "docs"), Path(scratch, "site"))
        for name, folder in kept.items():
            _replace(folder, Path(scratch, name))
    return site


def write_docs(docs: Path, systems: list[SystemFolder], trial: TrialResults | None = None) -> None:
    """Write what MkDocs reads: the manual, the generated pages and the files that they link to."""
    with needs_extra("site"):
        import material  # noqa: F401

        from leaderboard.pages.rendering import generated_files

    rankings = trial.rankings if trial else with_warnings(rankings_of(systems))
    shutil.copytree(_SOURCES / "site", docs)
    write_whole(docs / "about.md", about_markdown())
    for name, text in generated_files(rankings, systems, trial).items():
        write_whole(docs / name, text)
    for system in systems:
        for name, file in served_files(profile_of(system, rankings)).items():
            write_whole(docs / name, file.read_bytes())


def check_page_name(system: SystemFolder) -> None:
    if not _PAGE_NAME.fullmatch(system.name):
        raise InputError(
            f"{system.path}: its name cannot be that of a page. Rename the folder, with "
            "letters, digits and . _ + - only, and not to index or README."
        )


def _run_mkdocs(docs: Path, site: Path) -> None:
    os.environ.setdefault("NO_MKDOCS_2_WARNING", "1")
    from mkdocs.commands.build import build
    from mkdocs.config import load_config
    from mkdocs.exceptions import MkDocsException

    logging.basicConfig(format="%(message)s")
    try:
        config = load_config(str(_SOURCES / "mkdocs.yml"), docs_dir=str(docs), site_dir=str(site))
        config.plugins.on_startup(command="build", dirty=False)
        build(config)
    except MkDocsException as error:
        raise InputError(f"The site was not built: {error} Mend the pages named above.") from error


def check_replaceable(folder: Path, mark: str, command: str) -> None:
    """Refuse a folder that holds files, unless it has the file by which `command` marks its own."""
    ours = (folder / mark).is_file()
    if folder.exists() and not ours and (folder.is_file() or any(folder.iterdir())):
        raise InputError(
            f"{folder}: holds files that `{command}` did not write, so it is left as it is. "
            "Give --out a new or empty folder."
        )


def _replace(folder: Path, built: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    (folder / _MARK).touch()
    # Hidden files stay, since a site is often published from a git checkout of its own.
    for old in folder.glob("[!.]*"):
        if old.is_dir() and not old.is_symlink():
            shutil.rmtree(old)
        else:
            old.unlink()
    shutil.copytree(built, folder, dirs_exist_ok=True)
