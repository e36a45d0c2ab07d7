"""This module builds an imported set's tables in the cache, and checks them by its manifest."""

from pathlib import Path

from groundtruth.building.build import build_pinned
from groundtruth.dataset.storage import write_contents
from groundtruth.dataset.stored import StoredDataset
from groundtruth.errors import InputError
from groundtruth.host.cache import cache_dir, cached
from groundtruth.host.console import say


def build_imported(dataset: StoredDataset, cases: Path | None = None) -> Path:
    def build(folder: Path) -> None:
        say(f"Building {dataset.id} from its sources, once.")
        contents = build_pinned(dataset.major_id, cases=cases, like=dataset.manifest)
        for digest in ("queries_digest", "gold_digest"):
            if getattr(contents.manifest, digest) != getattr(dataset.manifest, digest):
                raise InputError(
                    f"{cases or dataset.id}: gives another {digest} than the released "
                    f"{dataset.id} has. Use its pinned sources, and the versions under `builder` "
                    f"in {dataset.folder / 'dataset.json'}; or give --out, to keep it apart."
                )
        write_contents(contents, folder)

    return cached(str(dataset.tables_folder.relative_to(cache_dir())), build)
