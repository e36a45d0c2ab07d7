"""This transform takes the Python files of a release that agent-swebench runs on."""

from groundtruth.dataset.corpus import Corpus
from groundtruth.swebench.releases import pristine, releases


def derive(name: str) -> Corpus:
    folder = pristine(next(release for release in releases() if release.name == name))
    paths = sorted(path for path in folder.rglob("*.py") if path.is_file())
    files = {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}
    return Corpus(name, "python", folder, files)
