"""A corpus without the bodies of some functions, and without the tests that would score them."""

from pathlib import PurePosixPath

from groundtruth.corpora.bodies import STUB, with_body
from groundtruth.corpora.corpus import Corpus, derived_corpus, pinned_corpus

_TEST_FOLDERS = {"test", "tests"}


def derive(name: str, *symbol_ids: str) -> Corpus:
    source = pinned_corpus(name)
    assert source.pin
    files = {
        path: data
        for path, data in source.files.items()
        if PurePosixPath(path).parts[0] not in _TEST_FOLDERS
    }
    for symbol_id in symbol_ids:
        path, _, qualname = symbol_id.partition("::")
        files[path] = with_body(files[path], qualname, STUB)
    return derived_corpus(
        f"{name}-hollowed",
        ("hollowed", name, *symbol_ids),
        files,
        version=source.pin.version,
        sha256=source.pin.sha256,
        licence=source.pin.licence,
    )
