"""This transform joins pinned packages: two that work together, or two releases of one."""

from groundtruth.corpora.deriving import derived_corpus
from groundtruth.corpora.pins import pinned_corpus, pins
from groundtruth.dataset.corpus import Corpus, Derivation, Pin


def derive(*names: str) -> Corpus:
    corpora = [pinned_corpus(name) for name in names]
    sources = [pins()[name] for name in names]
    projects = dict.fromkeys(pin.project or pin.name for pin in sources)
    are_releases = len(projects) == 1
    files = {
        f"{release_folder(pin)}/{path}" if are_releases else path: data
        for pin, corpus in zip(sources, corpora, strict=True)
        for path, data in corpus.files.items()
    }
    derivation = Derivation(
        ("side_by_side", *names),
        version=", ".join(pin.version for pin in sources),
        licence=" AND ".join(dict.fromkeys(pin.licence for pin in sources)),
    )
    name = "-".join([*projects, "releases"] if are_releases else projects)
    return derived_corpus(name, corpora[0].language, files, derivation)


def release_folder(pin: Pin) -> str:
    """Return the name of a release's folder, such as `click-8.1.8`."""
    return f"{pin.project or pin.name}-{pin.version}"
