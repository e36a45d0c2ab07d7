"""This module turns the files that a transform of derived/ made into a corpus."""

from collections.abc import Mapping
from dataclasses import replace

from groundtruth.dataset.corpus import Corpus, Derivation
from groundtruth.host.cache import cache_dir, cached
from groundtruth.host.writing import write_files


def derived_corpus(
    name: str, language: str, files: Mapping[str, bytes], derivation: Derivation
) -> Corpus:
    """Return a corpus of these files, and write them to the cache for oracles to read."""
    corpus = Corpus(name, language, cache_dir(), dict(sorted(files.items())), None, derivation)
    # The folder has the corpus's name, as a user's does, since it may be a package itself.
    entry = f"corpora/derived-{corpus.digest[:12]}/{name}"
    return replace(corpus, folder=cached(entry, lambda target: write_files(corpus.files, target)))


def transformed(source: Corpus, files: Mapping[str, bytes], *call: str) -> Corpus:
    """Return a changed copy of a corpus, named after the transform that `call` begins with."""
    origin = source.pin or source.derivation
    known = (origin.version, origin.sha256, origin.licence) if origin else ()
    name = f"{source.name}-{call[0]}"
    made = derived_corpus(name, source.language, files, Derivation(call, *known))
    return replace(
        source,
        name=name,
        folder=made.folder,
        files=made.files,
        pin=None,
        derivation=made.derivation,
    )
