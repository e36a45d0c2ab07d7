"""Prints the names that a workflow loops over, as JSON, so that no workflow lists them itself."""

import json
import sys

import groundtruth
from submissions.formats.runfiles import bundled_systems, stored_versions
from submissions.registry.folder import open_system


def systems() -> list[str]:
    """Those on the boards that can be run again with no secret."""
    return [
        system.name
        for system in map(open_system, bundled_systems())
        if system.config.server and not system.config.keys and stored_versions(system.path)
    ]


def unbuilt() -> list[str]:
    return sorted({d.manifest.name for d in groundtruth.datasets() if not d.is_here})


def datasets() -> list[str]:
    return sorted({dataset.manifest.name for dataset in groundtruth.datasets()})


if __name__ == "__main__":
    print(json.dumps({"systems": systems, "unbuilt": unbuilt, "datasets": datasets}[sys.argv[1]]()))
