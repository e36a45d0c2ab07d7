"""These functions apply a fix to a corpus, and find the definitions that it changes."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from groundtruth.errors import needs_extra
from groundtruth.languages.source import Definition, SourceFile, line_owners

with needs_extra("build"):
    from unidiff.errors import UnidiffParseError
    from unidiff.patch import Line, PatchedFile, PatchSet


def read_fix(diff: str) -> list[PatchedFile]:
    """Return the files that a unified diff changes, or none if the text is no diff."""
    try:
        return [file for file in PatchSet(diff) if not file.is_added_file]
    except UnidiffParseError:
        return []


def apply_fix(fix: list[PatchedFile], files: Mapping[str, bytes]) -> dict[str, bytes] | None:
    """Return the changed files, or None unless each hunk fits in exactly one place.

    That is stricter than `git apply`, which takes the nearest of several places. A release is not
    the commit that the fix was written for, so the nearest may lie in another function.
    """
    fixed = {}
    for file in fix:
        path = file.source_file.removeprefix("a/")
        if path not in files:
            return None
        text = b"\n" + files[path]
        hunks = [(_block(hunk.source_lines()), _block(hunk.target_lines())) for hunk in file]
        # A hunk that only appends still fits a release that has the fix already.
        if all(old in new and new in text for old, new in hunks):
            return None
        for old, new in hunks:
            if text.count(old) != 1:
                return None
            text = text.replace(old, new)
        fixed[path] = text[1:]
    return fixed


def changed_definitions(before: SourceFile, after: SourceFile) -> list[Definition]:
    """Return the definitions, or the module, whose own code differs or that gain a definition.

    Comparing definitions, and not the lines of the diff, is blind to how the diff was aligned.
    """
    old, new = _own_code(before), _own_code(after)
    changed = {symbol_id for symbol_id in old if old[symbol_id] != new.get(symbol_id)}
    changed |= {
        d.parent.symbol_id for d in after.definitions if d.parent and d.symbol_id not in old
    }
    firsts = {d.symbol_id: d for d in reversed([before.module, *before.definitions])}
    return sorted(
        (d for symbol_id, d in firsts.items() if symbol_id in changed), key=lambda d: d.def_line
    )


def _block(lines: Iterable[Line]) -> bytes:
    return ("\n" + "".join(line.value for line in lines)).encode()


def _own_code(file: SourceFile) -> dict[str, list[str]]:
    """Return each symbol's lines outside inner definitions, less blank lines and comments."""
    code: dict[str, list[str]] = defaultdict(list, {file.module.symbol_id: []})
    for owner, line in zip(line_owners(file).values(), file.lines, strict=True):
        if line.strip()[:1] not in ("", "#"):
            code[owner.symbol_id].append(line.rstrip())
    return dict(code)
