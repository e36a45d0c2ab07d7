"""The manifest, dataset.json, gives a dataset's name, sources and digests."""

import json
import re
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from groundtruth.errors import InputError

FORMAT = 1


@dataclass(frozen=True)
class CorpusRecord:
    """A record describes a corpus as it was when the dataset was built."""

    name: str
    language: str
    files: int
    lines: int
    digest: str
    """The digest covers the paths and bytes of the corpus's files."""
    symbols_digest: str
    version: str | None = None
    sha256: str | None = None
    """This is the pinned archive's hash. A user's folder has none."""
    licence: str | None = None
    folder: str | None = None
    """This is where a user's folder was. A pinned archive has none."""
    derived: tuple[str, ...] | None = None
    """This is the transform that makes the corpus from other files, followed by its arguments."""
    edition: int = 1
    """This is the edition of the rules by which the corpus was read."""

    def __post_init__(self) -> None:
        if self.derived is not None:  # JSON gives a list, which cannot be hashed.
            object.__setattr__(self, "derived", tuple(self.derived))

    @property
    def symbols_file(self) -> str:
        """Released datasets share the corpus's symbols in the file of this name."""
        return f"{self.name}-{self.symbols_digest[:12]}.parquet"


@dataclass(frozen=True)
class Manifest:
    name: str
    version: str
    task: str
    seed: int
    ranked: bool
    """This is false for a dev twin, which never has a board."""
    corpora: list[CorpusRecord]
    queries_digest: str
    gold_digest: str
    builder: dict[str, str] = field(default_factory=dict)
    """These are the versions of plumbrank and of the parsers and oracles that built it."""
    counts: dict[str, dict[str, int]] = field(default_factory=dict)
    """These are the numbers of queries, by corpus and stratum."""
    dropped: list[dict[str, str]] = field(default_factory=list)
    """Each entry gives the `corpus` and `path` of what was kept out of the queries, and `why`."""
    left_out: dict[str, dict[str, int]] = field(default_factory=dict)
    """These are the numbers of a user's files and folders that were skipped, by corpus and why."""
    ignored_suffixes: dict[str, dict[str, int]] = field(default_factory=dict)
    """These are the numbers of a user's files in other languages, by corpus and suffix."""
    call_graph: dict[str, dict[str, int]] = field(default_factory=dict)
    """These figures say, by corpus, where its calls resolve and how far a trace agrees."""
    imported: bool = False
    """If true, the dataset is made of others' data, and a release holds only this manifest."""
    given: dict[str, str] = field(default_factory=dict)
    """These are the paths that were given with --repo and --cases."""
    errata: list[dict[str, Any]] = field(default_factory=list)
    """These are the entries of errata.toml that this version has applied."""
    format: int = FORMAT

    @property
    def id(self) -> str:
        return f"{self.name}@{self.version}"

    @property
    def major_id(self) -> str:
        return self.id.rpartition(".")[0]

    @property
    def declared_id(self) -> str:
        """This is the NAME@MAJOR of the dataset's row in datasets.toml, which names no seed."""
        return self.major_id.replace(f"-seed{self.seed}@", "@")

    @property
    def language(self) -> str:
        """A dataset's language is that of its corpora, which never differ."""
        return next((corpus.language for corpus in self.corpora), "python")

    @property
    def query_count(self) -> int:
        return sum(sum(strata.values()) for strata in self.counts.values())

    def write(self, path: Path) -> None:
        text = json.dumps(asdict(self), indent=2, ensure_ascii=False)
        path.write_text(text + "\n", encoding="utf-8")


def read_manifest(path: Path) -> Manifest:
    # No pydantic here: importing it would be a fifth of the time of scoring a submission.
    try:
        fields = json.loads(path.read_bytes())
        if fields["format"] > FORMAT:
            raise InputError(
                f"{path}: format {fields['format']} is newer than this plumbrank reads "
                f"({FORMAT}). Upgrade plumbrank."
            )
        if not re.fullmatch(r"[0-9]+\.[0-9]+", fields["version"]):
            raise ValueError("its version is not MAJOR.MINOR")
        return Manifest(**fields | {"corpora": [CorpusRecord(**c) for c in fields["corpora"]]})
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(
            f"{path}: not a dataset manifest ({error}). Build or export the dataset again."
        ) from error
