"""This transform removes the bodies of some functions, and the tests that would score them."""

from pathlib import PurePosixPath

from groundtruth.corpora.deriving import transformed
from groundtruth.corpora.pins import pinned_corpus
from groundtruth.dataset.corpus import Corpus
from groundtruth.languages.python.bodies import STUB, with_body

_TEST_FOLDERS = {"test", "tests"}


def derive(name: str, *symbol_ids: str) -> Corpus:
    source = pinned_corpus(name)
    files = {
        path: data
        for path, data in source.files.items()
        if PurePosixPath(path).parts[0] not in _TEST_FOLDERS
    }
    for symbol_id in symbol_ids:
        path, _, qualname = symbol_id.partition("::")
        files[path] = with_body(files[path], qualname, STUB)
    return transformed(source, files, "hollowed", name, *symbol_ids)
