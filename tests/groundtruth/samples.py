"""Small archives, folders and corpora for the tests to work on."""

import hashlib
import io
import tarfile
from pathlib import Path
from textwrap import dedent

from groundtruth.dataset.corpus import Corpus
from groundtruth.languages.parsed import ParsedCorpus

SHOP = {
    "shop/__init__.py": "from .tills import checkout\n",
    "shop/tills.py": """\
        class Till:
            def checkout(self): ...
            def open_drawer(self): ...
        class ExpressTill(Till):
            def count_items(self): ...
        def checkout(): ...
        def print_receipt(): ...
        """,
    "shop/stock.py": "class Shelf:\n    def restock(self): ...\ndef checkout(): ...\n",
}


def sha256(data):
    return hashlib.sha256(data).hexdigest()


def as_bytes(source):
    return source if isinstance(source, bytes) else dedent(source).encode()


def tar_gz(files, **special):
    """`special` gives TarInfo fields, such as `mode={"bin/tool": 0o755}`."""
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as tar:
        for name, source in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(as_bytes(source))
            for field, values in special.items():
                setattr(entry, field, values.get(name, getattr(entry, field)))
            tar.addfile(entry, io.BytesIO(as_bytes(source)))
    return buffer.getvalue()


def write_folder(folder, files):
    for name, source in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(as_bytes(source))
    return folder


def files_in(folder):
    return sorted(p.relative_to(folder).as_posix() for p in folder.rglob("*") if p.is_file())


def parse_corpus(files, pin=None):
    sources = {path: as_bytes(files[path]) for path in sorted(files)}
    return ParsedCorpus(Corpus("sample", "python", Path("sample"), sources, pin))
