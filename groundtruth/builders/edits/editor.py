"""The editor proposes the seven kinds of edit of the freshness tasks, and applies those chosen."""

import ast
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePosixPath
from typing import NamedTuple

from groundtruth.builders.edits import scripts
from groundtruth.builders.edits.scripts import EditedCorpus, deletion, new_function
from groundtruth.builders.selection import symbol_id
from groundtruth.dataset.steps import Step
from groundtruth.host.sampling import SeededRandom
from groundtruth.languages.source import Definition, Import, Site

_MOST_CALLERS = 8
"""A tool may cut a longer list short, which would say nothing of its freshness."""
_SIMPLE_STATEMENTS = (
    ast.Expr,
    ast.Assign,
    ast.AnnAssign,
    ast.AugAssign,
    ast.Return,
    ast.Raise,
    ast.Assert,
)


class Region(NamedTuple):
    """An edit may be made in this file, provided that its first `kept_lines` lines do not move."""

    path: str
    kept_lines: int = 0


class Effect(NamedTuple):
    """A query for `name` should give these definitions before and after an edit, lines aside."""

    name: str
    before: Sequence[Definition]
    after: Sequence[Definition]


@dataclass(frozen=True)
class Edit:
    steps: list[Step]
    effects: list[Effect]
    callee: Definition | None = None
    """The effects list this function's callers. If it is None, they list definitions."""
    uses_names: Sequence[str] = ()
    """No later edit may use these names, or those of the effects."""


class Editor:
    def __init__(self, code: EditedCorpus, rng: SeededRandom) -> None:
        self.code, self._rng = code, rng
        parsed = code.parsed
        self._functions = {d.name: d for d in scripts.unambiguous(parsed, "function", "method")}
        self.functions = list(self._functions.values())
        self._new_names = list(scripts.new_names(parsed, rng))
        self._calling_files: dict[str, set[str]] = defaultdict(set)
        self._calls: dict[tuple[str, bytes], list[Site]] = {}
        for path in (path for path, file in parsed.files.items() if not file.problem):
            for site in self._plain_calls(path):
                target = self._functions[site.name]
                binding = parsed.files[path].module.bindings.get(site.name, [None])[0]
                is_imported = target.path != path and isinstance(binding, Import)
                if is_imported and parsed.resolver.resolve(site.name, site.owner) is target:
                    self._calling_files[site.name].add(path)
        called = (self._functions[name] for name in sorted(self._calling_files))
        self.called_elsewhere = [d for d in called if len(self.callers(d)) <= _MOST_CALLERS]
        """Another file imports each of these at its top, and calls it by its bare name."""
        self._times_asked: Counter[str] = Counter()
        self.used_names: set[str] = set()
        self._bystanders: set[str] = set()
        self._moves = 0

    def callers(self, target: Definition) -> list[Definition]:
        """Return the target's callers in other files."""
        paths = sorted(self._calling_files[target.name])
        sites = (site for path in paths for site in self._plain_calls(path))
        return list(dict.fromkeys(site.owner for site in sites if site.name == target.name))

    def commit(self, edit: Edit, bystanders: Sequence[Definition]) -> None:
        self.code.apply(edit.steps)
        self._bystanders.update(d.name for d in bystanders)
        self._times_asked.update(effect.name for effect in edit.effects)
        self._moves += any(step.action == "copy" for step in edit.steps)
        self.used_names.update(edit.uses_names, (e.name for e in edit.effects if not edit.callee))
        self._new_names = [name for name in self._new_names if name not in self.used_names]

    def add(self, region: Region) -> Iterator[Edit]:
        path = region.path
        for name in self._new_names[:1]:
            added = Definition(path, name, "function", None, 0, 0, 0, 0)
            step = new_function(name, self.code.data[path], path)
            yield Edit([step], [Effect(name, [], [added])])

    def rename(self, region: Region) -> Iterator[Edit]:
        for name in self._new_names[:1]:
            for old in self._removable(region):
                word = re.compile(rb"\b%b\b" % old.name.encode())
                paths = [path for path, data in self.code.data.items() if word.search(data)]
                steps = [Step(action="rename", path=p, name=old.name, text=name) for p in paths]
                new = replace(old, name=name)
                yield Edit(steps, [Effect(name, [], [new]), Effect(old.name, [old], [])])

    def move(self, region: Region) -> Iterator[Edit]:
        """Move functions to a new file and to a neighbouring one, in turn."""
        folder = PurePosixPath(region.path).parent
        neighbours = [
            path
            for path, file in self.code.parsed.files.items()
            if PurePosixPath(path).parent == folder and path != region.path and not file.problem
        ]
        path = str(folder / f"moved_{self.code.state + 1}.py")
        if self._moves % 2 and neighbours:
            path = self._rng.pick(neighbours, path)
        gap = "\n\n" if path in self.code.data else ""
        for old in (d for d in self._removable(region) if d.kind == "function"):
            copy = deletion(old)._replace(action="copy", path=path, source=old.path, text=gap)
            yield Edit([copy, deletion(old)], [Effect(old.name, [old], [replace(old, path=path)])])

    def delete(self, region: Region) -> Iterator[Edit]:
        for old in self._removable(region):
            yield Edit([deletion(old)], [Effect(old.name, [old], [])])

    def shift(self, region: Region) -> Iterator[Edit]:
        for d in self._removable(region):
            if d.end_line - d.start_line < scripts.LONGEST:
                indent = _indent(self.code.files[d.path].lines[d.start_line - 1])
                text = "".join(f"{indent}# remark {n + 1}\n" for n in range(scripts.SHIFT_LINES))
                step = Step(action="write", path=d.path, line=d.start_line, text=text)
                yield Edit([step], [Effect(d.name, [d], [d])])

    def add_call(self, region: Region) -> Iterator[Edit]:
        """Add a call to a file that has one like it, which shows whether a tool sees such calls."""
        file = self.code.files[region.path]
        for callee, known in self._callees(region):
            for caller in self._functions_in(region):
                last = self.code.node(caller).body[-1]
                is_decorated = getattr(last, "decorator_list", ())
                is_own_line = last.lineno > caller.def_line and not is_decorated
                if is_own_line and not self._mentions(caller, callee.name):
                    text = f"{_indent(file.lines[last.lineno - 1])}{callee.name}()\n"
                    step = Step(action="write", path=caller.path, line=last.lineno, text=text)
                    effect = Effect(callee.name, known, [*known, caller])
                    yield Edit([step], [effect], callee, [caller.name])

    def remove_call(self, region: Region) -> Iterator[Edit]:
        """Replace the call's statement with `pass` on as many lines, so that no call moves."""
        lines = self.code.files[region.path].lines
        for callee, known in self._callees(region):
            for caller in known:
                is_kept = caller.name in self.used_names or caller.end_line == region.kept_lines
                if is_kept or self._mentions(caller, callee.name) != 1:
                    continue
                for node in ast.walk(self.code.node(caller)):
                    if isinstance(node, _SIMPLE_STATEMENTS) and _calls(node, callee.name):
                        first, last = node.lineno, node.end_lineno or node.lineno
                        indent = _indent(lines[first - 1])
                        text = f"{indent}pass" + "\n" * (last - first + 1)
                        step = Step(
                            action="write", path=caller.path, line=first, end_line=last, text=text
                        )
                        if len(indent) == node.col_offset:
                            left = [d for d in known if d is not caller]
                            effect = Effect(callee.name, known, left)
                            yield Edit([step], [effect], callee, [caller.name])

    def _removable(self, region: Region) -> list[Definition]:
        """Return the functions that may be edited away, with those that other files call last."""
        functions = [
            d
            for d in self._functions_in(region)
            if d.name in self._functions and d.name not in self._bystanders
        ]
        return sorted(functions, key=lambda d: d.name in self._calling_files)

    def _functions_in(self, region: Region) -> list[Definition]:
        below = [
            d
            for d in self.code.files[region.path].definitions
            if d.start_line > region.kept_lines and d.name not in self.used_names and _is_plain(d)
        ]
        return self._rng.shuffled(below, symbol_id)

    def _callees(self, region: Region) -> Iterator[tuple[Definition, list[Definition]]]:
        """Yield functions of other files, each with its callers in the region's file."""
        shuffled = self._rng.shuffled(self.called_elsewhere, symbol_id)
        for original in sorted(shuffled, key=lambda d: self._times_asked[d.name]):
            if original.name not in self.used_names:
                known = [d for d in self.callers(original) if d.path == region.path]
                if known:
                    yield self.code.current(original.path, original.qualname), known

    def _plain_calls(self, path: str) -> list[Site]:
        key = path, self.code.data[path]
        if key not in self._calls:
            self._calls[key] = [
                site
                for site in self.code.parsed.reader.read_sites(self.code.files[path], ())
                if site.role == "call"
                and site.receiver is None
                and site.name in self._functions
                and not site.in_header
                and _is_plain(site.owner)
            ]
        return self._calls[key]

    def _mentions(self, d: Definition, name: str) -> int:
        text = "\n".join(self.code.files[d.path].lines[d.start_line - 1 : d.end_line])
        return len(re.findall(rf"\b{name}\b", text))


def _is_plain(d: Definition) -> bool:
    """Say whether it is a function that is not nested, overloaded or special."""
    is_alone = bool(d.parent and len(d.parent.bindings[d.name]) == 1)
    return (
        d.kind != "class" and is_alone and scripts.is_outermost(d) and not d.name.startswith("__")
    )


def _calls(statement: ast.AST, name: str) -> bool:
    calls = (node.func for node in ast.walk(statement) if isinstance(node, ast.Call))
    return any(isinstance(called, ast.Name) and called.id == name for called in calls)


def _indent(line: str) -> str:
    return line[: len(line) - len(line.lstrip())]


KINDS: dict[str, Callable[[Editor, Region], Iterator[Edit]]] = {
    "added": Editor.add,
    "renamed": Editor.rename,
    "moved": Editor.move,
    "deleted": Editor.delete,
    "shifted": Editor.shift,
    "call_added": Editor.add_call,
    "call_removed": Editor.remove_call,
}
"""Each stratum has a method that yields the possible edits of that kind, best first."""
