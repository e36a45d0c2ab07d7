"""Checking a dataset: its tables against its manifest, and both against a fresh build."""

from pathlib import Path

from groundtruth.building.build import build_from_folder, build_pinned
from groundtruth.corpora.opening import open_corpus
from groundtruth.dataset.storage import read_contents
from groundtruth.dataset.stored import StoredDataset


def differences(dataset: StoredDataset) -> list[str]:
    """What does not match the digests in the dataset's manifest; nothing if it is sound."""
    manifest = dataset.manifest
    stored = read_contents(dataset)
    for record in manifest.corpora:
        open_corpus(record)  # Changed code is a cause to name, not a digest to puzzle over.
    cases = Path(manifest.given["cases"]) if "cases" in manifest.given else None
    if repo := manifest.given.get("repo"):
        language = None if cases else manifest.corpora[0].language
        rebuilt = build_from_folder(manifest.task, Path(repo), manifest.seed, cases, language)
    else:
        name = manifest.name.removesuffix(f"-seed{manifest.seed}")
        rebuilt = build_pinned(name, manifest.seed, cases, like=manifest)

    problems = []
    for source, found in [("its tables give", stored), ("a rebuild gives", rebuilt)]:
        problems += [
            f"{key} is {getattr(manifest, key)[:12]}, but {source} {digest[:12]}"
            for key, digest in found.digests().items()
            if digest != getattr(manifest, key)
        ]
    return problems
