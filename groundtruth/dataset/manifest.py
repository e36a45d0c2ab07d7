"""dataset.json: what a dataset is, what it was built from, and its digests."""

import json
import re
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from groundtruth.errors import InputError

FORMAT = 1


@dataclass(frozen=True)
class CorpusRecord:
    """A corpus as a dataset saw it."""

    name: str
    language: str
    files: int
    lines: int
    digest: str
    """Of the paths and bytes of its files."""
    symbols_digest: str
    version: str | None = None
    sha256: str | None = None
    """Of the pinned archive; None for a user's folder."""
    licence: str | None = None
    folder: str | None = None
    """Where a user's folder was; None for a pinned archive."""
    derived: tuple[str, ...] | None = None
    """The transform that makes it from other files, and that transform's arguments."""

    def __post_init__(self) -> None:
        if self.derived is not None:  # JSON gives a list, which cannot be hashed.
            object.__setattr__(self, "derived", tuple(self.derived))

    @property
    def symbols_file(self) -> str:
        """The name under which released datasets share its symbols."""
        return f"{self.name}-{self.symbols_digest[:12]}.parquet"


@dataclass(frozen=True)
class Manifest:
    name: str
    version: str
    task: str
    seed: int
    ranked: bool
    """False for a dev twin, which never has a board."""
    corpora: list[CorpusRecord]
    queries_digest: str
    gold_digest: str
    builder: dict[str, str] = field(default_factory=dict)
    """Versions of the builder and of its parsers and oracles."""
    counts: dict[str, dict[str, int]] = field(default_factory=dict)
    """Queries, by corpus and stratum."""
    dropped: list[dict[str, str]] = field(default_factory=list)
    """What was kept out of the queries: `corpus`, `path` and `why`."""
    call_graph: dict[str, dict[str, int]] = field(default_factory=dict)
    """By corpus: where its calls resolve, and how a trace of its tests bears that out."""
    imported: bool = False
    """Made of others' data. A release holds this manifest alone."""
    given: dict[str, str] = field(default_factory=dict)
    """The paths given with --repo and --cases."""
    errata: list[dict[str, Any]] = field(default_factory=list)
    """The entries of errata.toml that this version has applied."""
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
        """That of its corpora, which never differ."""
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
