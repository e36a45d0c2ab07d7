"""One system's scratch copy of one corpus, with a HOME and an environment of its own."""

import os
import secrets
import socket
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from groundtruth.dataset.manifest import CorpusRecord
from groundtruth.host.cache import cache_dir
from groundtruth.host.sandbox import Kind, Sandbox
from groundtruth.loading import RELEASED
from submissions.formats.placeholders import fill
from submissions.formats.runfiles import SYSTEMS
from submissions.registry.folder import SystemFolder
from submissions.registry.install import Environment, bin_folders
from submissions.runner import warden
from submissions.transports.process import Process

_PACKAGE = SYSTEMS.parent
_KEPT = "kept"
_NETWORK_SETTINGS = (
    *("HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "http_proxy", "https_proxy", "no_proxy"),
    *("SSL_CERT_FILE", "SSL_CERT_DIR", "REQUESTS_CA_BUNDLE", "NODE_EXTRA_CA_CERTS"),
)


class Workspace:
    def __init__(
        self,
        root: Path,
        system: SystemFolder,
        environment: Environment,
        corpus: CorpusRecord,
        sandbox: Sandbox,
        watcher: subprocess.Popen[str],
    ) -> None:
        from groundtruth.corpora.corpus import copy_corpus

        self.root, self.corpus = root, root / "corpus"
        self._sandbox, self._warden = sandbox, watcher
        entry = system.entry.in_language(corpus.language)
        # Twice the cap on a reply, because the protocols around a reply escape its text.
        self._cap = 2 * entry.limits.reply_bytes
        self.files = copy_corpus(corpus, self.corpus)
        for folder in ("home", "tmp", "bin", "cache"):
            (root / folder).mkdir()
        for name, program in environment.programs.items():
            (root / "bin" / name).symlink_to(program)

        keys = {key: os.environ[key] for key in entry.keys}
        self.values: dict[str, object] = {
            "corpus": str(self.corpus),
            "corpus_name": corpus.name,
            "corpus_version": corpus.version,
            "language": corpus.language,
            "home": str(root / "home"),
            "cache": str(_kept_cache(system) or root / "cache"),
            "system": str(system.path),
            "environment": str(environment.folder),
            "port": _free_port(),
            **keys,
        }
        self.values |= fill(entry.settings, self.values)
        path = [*bin_folders(environment.folder), root / "bin", "/usr/bin", "/bin"]
        self._env = {
            "PATH": os.pathsep.join(map(str, path)),
            "HOME": str(root / "home"),
            "TMPDIR": str(root / "tmp"),
            "LANG": "C.UTF-8",
            "NO_COLOR": "1",
            "DO_NOT_TRACK": "1",
            **{k: os.environ[k] for k in _NETWORK_SETTINGS if entry.hosted and k in os.environ},
            **keys,
            **{name: str(value) for name, value in fill(entry.env, self.values).items()},
            warden.MARK: str(root),
        }
        for name, text in fill(entry.files, self.values).items():
            (root / "home" / name).parent.mkdir(parents=True, exist_ok=True)
            (root / "home" / name).write_text(str(text), encoding="utf-8")
        if entry.rust_project and corpus.language == "rust":
            from groundtruth.languages.rust.rust_project import write_project

            write_project(self.corpus)
        if entry.git:
            self._commit_corpus()
        self._bytes_at_start = self._bytes()

    def start(self, command: list[str]) -> Process:
        return Process(self._sandbox.wrap(command), self.corpus, self._env, self._cap)

    def end_processes(self) -> None:
        warden.end_processes(str(self.root))

    def written_bytes(self) -> int:
        return max(0, self._bytes() - self._bytes_at_start)

    def peak_memory(self) -> int | None:
        assert self._warden.stdin and self._warden.stdout
        print(file=self._warden.stdin, flush=True)
        return int(self._warden.stdout.readline()) or None

    def _bytes(self) -> int:
        total = 0
        for folder, _, names in os.walk(self.root):
            for name in names:
                with suppress(OSError):
                    total += os.lstat(os.path.join(folder, name)).st_size
        return total

    def _commit_corpus(self) -> None:
        author = ["-c", "user.name=plumbrank", "-c", "user.email=", "-c", "gc.auto=0"]
        for words in (["init"], ["add", "--all"], [*author, "commit", "-m", "corpus"]):
            git = ["git", *words]
            subprocess.run(git, cwd=self.corpus, env=self._env, capture_output=True, check=True)


@contextmanager
def open_workspace(
    system: SystemFolder,
    environment: Environment,
    corpus: CorpusRecord,
    kind: Kind,
    gold: Sequence[Path],
) -> Iterator[Workspace]:
    # Replies often hold this path. Nine digits are always three tokens, so it costs all the same.
    root = Path("/tmp").resolve() / f"plumbrank-{secrets.randbelow(10**9):09d}"
    root.mkdir(mode=0o700)
    visible = [system.path, environment.folder, _PACKAGE, Path(sys.prefix), Path(sys.base_prefix)]
    visible += [*map(_build_folder, [*system.local_builds, *environment.programs.values()])]
    hidden = [*gold, RELEASED, _PACKAGE.parent / ".git", system.path / "runs"]
    hidden += SYSTEMS.glob("*/runs")
    # The cache holds imported gold, and the docstrings that a corpus was stripped of.
    hidden += [path for path in cache_dir().glob("*") if path.name not in ("environments", _KEPT)]
    if kept := _kept_cache(system):
        kept.mkdir(parents=True, exist_ok=True)
    sandbox = Sandbox(kind, root, visible, hidden, system.entry.hosted, [kept] if kept else [])
    with subprocess.Popen(
        [sys.executable, "-P", warden.__file__, str(root)],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
        start_new_session=True,
    ) as watcher:
        yield Workspace(root, system, environment, corpus, sandbox, watcher)


def _kept_cache(system: SystemFolder) -> Path | None:
    return cache_dir() / _KEPT / system.entry.cache if system.entry.cache else None


def _build_folder(path: Path) -> Path:
    """A program in /tmp needs what lies around it too."""
    return Path(*path.parts[:3]) if path.is_relative_to("/tmp") else path.resolve()


def _free_port() -> int:
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        return listener.getsockname()[1]
