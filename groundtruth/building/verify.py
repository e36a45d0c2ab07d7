"""This module checks a dataset's tables against its manifest, and both against a fresh build."""

from pathlib import Path

from groundtruth.building.build import build_from_folder, build_pinned
from groundtruth.corpora.opening import open_corpus
from groundtruth.dataset.declarations import declared
from groundtruth.dataset.manifest import Manifest
from groundtruth.dataset.storage import read_contents
from groundtruth.dataset.stored import StoredDataset


def differences(dataset: StoredDataset) -> list[str]:
    """Return a line for each digest of the manifest that the tables or a rebuild do not give."""
    manifest = dataset.manifest
    stored = read_contents(dataset)
    for record in manifest.corpora:
        open_corpus(record)  # Changed code is a cause to name, not a digest to puzzle over.
    found = {"its tables give": stored.digests()}
    if rebuilt := _rebuilt(manifest):
        found["a rebuild gives"] = {key: getattr(rebuilt, key) for key in stored.digests()}
    return [
        f"{key} is {getattr(manifest, key)[:12]}, but {source} {digest[:12]}"
        for source, digests in found.items()
        for key, digest in digests.items()
        if digest != getattr(manifest, key)
    ]


def _rebuilt(manifest: Manifest) -> Manifest | None:
    """Build the dataset again. That cannot be done for another seed of a kept version."""
    task, seed = manifest.task, manifest.seed
    cases = Path(manifest.given["cases"]) if "cases" in manifest.given else None
    if repo := manifest.given.get("repo"):
        language = None if cases else manifest.corpora[0].language
        edition = manifest.corpora[0].edition
        return build_from_folder(task, Path(repo), seed, cases, language, edition=edition).manifest
    if seed and not declared(manifest.declared_id).has_builder:
        return None
    return build_pinned(manifest.declared_id, seed, cases, like=manifest).manifest
