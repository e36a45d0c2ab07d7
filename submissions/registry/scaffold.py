"""`submissions new` writes a system folder that runs as it is."""

import shutil
from pathlib import Path

from groundtruth.errors import InputError
from submissions.formats.runfiles import bundled_systems
from submissions.registry.folder import CONFIG_FILE


def write_scaffold(folder: Path) -> None:
    if str(folder) in bundled_systems():
        raise InputError(f"{folder}: a bundled system has that name. Choose another.")
    if folder.is_file() or (folder.exists() and any(folder.iterdir())):
        raise InputError(f"{folder}: already exists. Choose another name, or remove it.")
    folder.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(Path(__file__).with_name("scaffold.toml"), folder / CONFIG_FILE)
