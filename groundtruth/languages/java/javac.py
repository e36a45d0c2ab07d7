"""This module asks javac what each site of a corpus means.

It runs Resolve.java, which sees the corpus's text and the JDK's own classes, but no build file and
no dependency. No annotation processor runs, and none of the corpus's code.
"""

import re
import tempfile
from collections import defaultdict
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from groundtruth.errors import InputError
from groundtruth.host.cache import cache_key, cached
from groundtruth.host.console import first_few, progress, warn
from groundtruth.host.programs import real_programs, reply, run_program
from groundtruth.host.text import decode
from groundtruth.host.writing import write_files
from groundtruth.languages.calls.oracle import TIME_LIMIT
from groundtruth.languages.calls.resolutions import Need, Resolution, Resolutions
from groundtruth.languages.parsed import ParsedCorpus
from groundtruth.languages.source import TYPES, Definition, Site, utf16_column

_PROGRAM = Path(__file__).with_name("Resolve.java")
_OLDEST = 17
_JVM = ["-Xss256m", "-Xmx4g", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1"]


class Jdk(NamedTuple):
    java: Path
    version: str


@cache
def installation() -> Jdk:
    """Find the first `java` on PATH that is new enough, and that has the compiler."""
    for java in real_programs("java"):
        found = re.search(r"^jdk\.compiler@((\d+)\S*)", reply(java, "--list-modules"), re.MULTILINE)
        if found and int(found[2]) >= _OLDEST:
            return Jdk(java, found[1])
    raise InputError(
        f"Java's calls are resolved by javac, and no JDK {_OLDEST} or later is on PATH. "
        "Install one with `apt-get install default-jdk-headless` or "
        "`micromamba install -c conda-forge openjdk`."
    )


class JavacResolutions(Resolutions):
    def _resolve(self, sites: list[Site]) -> list[Resolution]:
        rows = _reply(self.parsed)
        _warn_of_gaps(rows)
        ending_at = {self._end(d): self.symbols[d.symbol_id] for d in self.parsed.definitions}
        self._numbered = {number: ending_at.get(place) for number, place in rows["declared"]}
        self._indexed = set(self._numbered.values())
        self._called_from_outside = set(self._named([n for (n,) in rows["overrides_outside"]]))
        for path, line, *numbers in rows["implicit"]:
            if path in self.owners:
                self.implicit += [(self.owners[path][int(line)], d) for d in self._named(numbers)]

        self.dispatched: dict[Site, list[Definition]] = {}
        """The methods that a site may run in place of its target, or that its target overrides."""
        self.generating: dict[Site, list[Definition]] = {}
        """The record or enum for which the compiler writes the method that a site means."""
        meanings = {place: meaning for place, *meaning in rows["name"]}
        found = [self._resolution(s, meanings.get(f"{s.path}:{s.line}:{s.column}")) for s in sites]
        if not self.parsed.corpus.pin:
            _warn_of_unresolved([r for r in found if r.site.role == "call"])
        return found

    def _resolution(self, site: Site, meaning: list[str] | None) -> Resolution:
        if meaning is None:
            return Resolution(site)
        kind, number, *others = meaning
        self.dispatched[site] = self._named(others)
        if kind == "generated":
            self.generating[site] = self._named([number])
        if kind != "declared":
            return Resolution(site, external=[kind])
        targets = self._named([number])
        is_type = all(d.kind in TYPES for d in targets)
        return Resolution(site, targets if is_type or site.name == targets[0].name else [])

    def _named(self, numbers: list[str]) -> list[Definition]:
        return [d for number in numbers if (d := self._numbered.get(number))]

    def _end(self, d: Definition) -> str:
        """javac's API gives no place for a declaration's name, so the two meet at its end."""
        line, offset = d.end_at
        return f"{d.path}:{line}:{utf16_column(self.parsed.files[d.path].lines[line - 1], offset)}"

    def is_indexed(self, definition: Definition) -> bool:
        return self.symbols[definition.symbol_id] in self._indexed

    def covers(self, function: Definition, need: Need = "callers") -> bool:
        """A method of an anonymous class has no name by which a request could point at it."""
        is_reached_unseen = need != "callees" and function in self._called_from_outside
        return self.is_indexed(function) and not (function.is_part_of_parent or is_reached_unseen)


def _reply(parsed: ParsedCorpus) -> dict[str, list[list[str]]]:
    """Return the program's rows by their first word. The head of Resolve.java describes them."""
    corpus = parsed.corpus
    key = cache_key(installation().version, _PROGRAM.read_text("utf-8"), corpus.digest)
    stored = cached(f"javac/{corpus.name}-{key}.tsv", partial(_run, parsed))
    rows = defaultdict(list)
    for row in stored.read_text("utf-8", "replace").split("\n"):
        kind, *fields = row.split("\t")
        rows[kind].append(fields)
    if "end" not in rows:
        raise InputError(f"{stored}: is damaged. Delete it, and build again.")
    return rows


def _run(parsed: ParsedCorpus, target: Path) -> None:
    corpus, jdk = parsed.corpus, installation()
    # All the files are compiled as one module, so a module's own declaration is left out.
    paths = [path for path in parsed.files if Path(path).name != "module-info.java"]
    with (
        tempfile.TemporaryDirectory() as scratch,
        progress(f"Resolving the names in {corpus.name}"),
    ):
        texts = (decode(corpus.files[path], "replace") for path in paths)
        write_files({str(n): text.encode() for n, text in enumerate(texts)}, Path(scratch))
        command = [jdk.java, *_JVM, _PROGRAM]
        done = run_program(command, seconds=TIME_LIMIT, cwd=scratch, env={}, stdin="\n".join(paths))
    if done.returncode:
        cause = done.stderr.strip().partition("\n")[0][:200] or f"exit status {done.returncode}"
        raise InputError(
            f"{corpus.folder}: javac {jdk.version} failed ({cause}). "
            "Check that 4 GB of memory are free, or try a newer JDK."
        )
    target.write_text(done.stdout, "utf-8")


def _warn_of_unresolved(calls: list[Resolution]) -> None:
    if unresolved := sum(r.outcome == "unresolved" for r in calls):
        warn(
            f"{unresolved:,} of {len(calls):,} calls are unresolved, which is neither right nor "
            "wrong. No dependency is downloaded, so a call that needs one is among them."
        )


def _warn_of_gaps(rows: dict[str, list[list[str]]]) -> None:
    for kind, message in [
        ("unparsed", "javac cannot parse these files, so try a newer JDK"),
        ("repeated", "These classes are declared more than once"),
    ]:
        if names := sorted({name for (name,) in rows[kind]}):
            warn(
                f"{message}: {first_few(names)}. "
                "Calls to and from them count as neither right nor wrong."
            )
