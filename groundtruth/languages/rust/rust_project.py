"""This module describes a folder's crates to rust-analyzer, so that it needs no Cargo."""

import json
from pathlib import Path
from typing import NamedTuple

from groundtruth.errors import InputError
from groundtruth.host.programs import real_programs, reply
from groundtruth.languages.rust.cargo import crates

_LIBRARY = "lib/rustlib/src/rust/library"
_STANDARD = {"core": [], "alloc": ["core"], "std": ["core", "alloc"]}
_PLATFORM = [
    "unix",
    "debug_assertions",
    'panic="unwind"',
    'target_arch="x86_64"',
    'target_endian="little"',
    'target_env="gnu"',
    'target_family="unix"',
    'target_os="linux"',
    'target_pointer_width="64"',
    *(
        f'target_has_atomic{kind}="{size}"'
        for kind in ("", "_load_store")
        for size in (8, 16, 32, 64, "ptr")
    ),
]


class Installation(NamedTuple):
    program: Path
    version: str
    library: Path
    """The standard library's source, without which no value from a Vec or an Option has a type."""


def installation() -> Installation:
    """Find the first rust-analyzer on PATH that works, and has the standard library's source."""
    for program in real_programs("rust-analyzer"):
        if said := reply(program, "--version").split()[1:]:
            sysroots = [program.resolve().parent.parent]
            sysroots += [
                Path(reply(c, "--print", "sysroot") or "/") for c in real_programs("rustc")
            ]
            for library in (sysroot / _LIBRARY for sysroot in sysroots):
                if (library / "std" / "src" / "lib.rs").is_file():
                    return Installation(program, said[0], library.resolve())
    raise InputError(
        "Rust's calls are resolved by rust-analyzer with the standard library's source, and one of "
        "them is missing. Install both with `rustup component add rust-analyzer rust-src`, or on "
        "Debian 12 with `apt-get install rust-web-analyzer rust-web-src`."
    )


def write_project(folder: Path) -> list[Path]:
    """Write rust-project.json beside the folder's code. rust-analyzer prefers it to Cargo.toml.

    Return the paths outside the folder that it names.
    """
    library = installation().library
    own = crates(folder)
    numbers = {crate: number for number, crate in enumerate(own)}
    standard = [
        {
            "display_name": name,
            "root_module": str(library / name / "src" / "lib.rs"),
            "edition": "2024",
            "cfg": _PLATFORM,
            "deps": [{"crate": number, "name": used} for number, used in enumerate(uses)],
            "is_workspace_member": False,
        }
        for name, uses in _STANDARD.items()
    ]
    project = {
        "sysroot_src": str(library),
        "sysroot_project": {"crates": standard},
        "crates": [
            {
                "display_name": crate.name,
                # A symbol holds its crate's name and version, and names repeat.
                "version": f"0.0.{numbers[crate]}",
                "root_module": crate.root,
                "edition": crate.edition,
                "cfg": [*_PLATFORM, "test", *(f'feature="{name}"' for name in crate.features)],
                "deps": [{"crate": numbers[c], "name": n} for n, c in crate.dependencies.items()],
                "is_workspace_member": True,
                "source": {"include_dirs": ["."], "exclude_dirs": []},
            }
            for crate in own
        ],
    }
    (folder / "rust-project.json").write_text(json.dumps(project))
    return [library]
