"""This module reads pip's settings as pip does, since an environment need not have pip in it."""

import configparser
import os
import sys
from pathlib import Path

from groundtruth.errors import InputError


def pip_setting(key: str) -> str | None:
    """Return the value that `pip install` would use for an option such as `index-url`."""
    if value := os.environ.get("PIP_" + key.upper().replace("-", "_")):
        return value
    values: dict[str, str] = {}
    for path in _config_files():
        parser = configparser.RawConfigParser()
        try:
            parser.read(path, encoding="utf-8-sig")
        except (configparser.Error, UnicodeDecodeError) as error:
            raise InputError(
                f"{path}: not a pip configuration file ({type(error).__name__}). Correct it, or "
                f"set PIP_CONFIG_FILE={os.devnull} to ignore it."
            ) from error
        for section in parser.sections():
            values |= {f"{section}.{k.replace('_', '-')}": v for k, v in parser.items(section)}
    return values.get(f"install.{key}") or values.get(f"global.{key}")


def _config_files() -> list[Path]:
    """Return pip's configuration files, of which a later one overrides an earlier."""
    from platformdirs import site_config_dir, user_config_path

    chosen = os.environ.get("PIP_CONFIG_FILE")
    if chosen == os.devnull:
        return []
    name = "pip.ini" if os.name == "nt" else "pip.conf"
    machine = site_config_dir("pip", appauthor=False, multipath=True).split(os.pathsep)
    folders = [*map(Path, machine), Path("/etc")]
    if not (chosen and Path(chosen).exists()):
        folders.append(Path.home() / ".pip")
        if sys.platform == "darwin":
            folders.append(Path.home() / ".config/pip")
        folders.append(user_config_path("pip", appauthor=False, roaming=True))
    folders.append(Path(sys.prefix))
    return [folder / name for folder in folders] + ([Path(chosen)] if chosen else [])
