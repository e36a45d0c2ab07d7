"""The seven kinds of edit of the freshness task."""

import ast
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from operator import attrgetter
from pathlib import PurePosixPath
from typing import NamedTuple

from groundtruth.builders.edits.scenes import (
    Draft,
    deletion,
    is_outermost,
    new_function,
    new_names,
    unmistakable,
)
from groundtruth.dataset.steps import Step
from groundtruth.host.sampling import SeededRandom
from groundtruth.languages.python.sites import read_sites
from groundtruth.languages.source import Definition, Import, Site

_SHIFT = 60
_LONGEST = 40
"""Neither the old span of a shifted function nor a window on its def line reaches its new place."""
_parsed = lru_cache(maxsize=1)(ast.parse)
_SIMPLE = (ast.Expr, ast.Assign, ast.AnnAssign, ast.AugAssign, ast.Return, ast.Raise, ast.Assert)


class Room(NamedTuple):
    """Where an edit may be made: in this file, moving no line down to `kept_lines`."""

    path: str
    kept_lines: int = 0


class Effect(NamedTuple):
    """What a question about a name should give before an edit, and after. Lines are not kept."""

    name: str
    was: Sequence[Definition]
    now: Sequence[Definition]


@dataclass(frozen=True)
class Edit:
    steps: list[Step]
    effects: list[Effect]
    callee: Definition | None = None
    """Whose callers the effects are about. Without one, they are about where a name is defined."""
    spends: Sequence[str] = ()
    """Names that no later edit may use, beside those of the effects."""


class Editor:
    def __init__(self, draft: Draft, rng: SeededRandom) -> None:
        self.draft, self._lottery = draft, rng
        parsed = draft.parsed
        self._functions = {d.name: d for d in unmistakable(parsed, "function", "method")}
        self._new_names = list(new_names(parsed, rng))
        self._calling_files: dict[str, set[str]] = defaultdict(set)
        self._calls: dict[tuple[str, bytes], list[Site]] = {}
        for path in (path for path, file in parsed.files.items() if not file.problem):
            for site in self._plain_calls(path):
                target = self._functions[site.name]
                if target.path != path and parsed.resolver.resolve(site.name, site.owner) is target:
                    self._calling_files[site.name].add(path)
        self.called_from_afar = [self._functions[name] for name in sorted(self._calling_files)]
        """The functions that another file imports and calls by their bare name."""
        self.spent: set[str] = set()
        self._standing: set[str] = set()
        self._moves = 0

    def callers(self, target: Definition) -> list[Definition]:
        """Those in other files."""
        paths = sorted(self._calling_files[target.name])
        sites = (site for path in paths for site in self._plain_calls(path))
        return list(dict.fromkeys(site.owner for site in sites if site.name == target.name))

    def commit(self, edit: Edit, bystander: Definition) -> None:
        self.draft.advance(edit.steps)
        self._standing.add(bystander.name)
        self._moves += any(step.action == "copy" for step in edit.steps)
        self.spent.update(edit.spends, (e.name for e in edit.effects if not edit.callee))
        self._new_names = [name for name in self._new_names if name not in self.spent]

    def add(self, room: Room) -> Iterator[Edit]:
        path = room.path
        for name in self._new_names[:1]:
            added = Definition(path, name, "function", None, 0, 0, 0, 0)
            yield Edit(
                [new_function(name, self.draft.data[path], path)], [Effect(name, [], [added])]
            )

    def rename(self, room: Room) -> Iterator[Edit]:
        for name in self._new_names[:1]:
            for old in self._below(room):
                word = re.compile(rb"\b%b\b" % old.name.encode())
                paths = [path for path, data in self.draft.data.items() if word.search(data)]
                steps = [Step(action="rename", path=p, name=old.name, text=name) for p in paths]
                new = replace(old, name=name)
                yield Edit(steps, [Effect(name, [], [new]), Effect(old.name, [old], [])])

    def move(self, room: Room) -> Iterator[Edit]:
        """To a new file and to a neighbouring one, in turn."""
        folder = PurePosixPath(room.path).parent
        neighbours = [
            path
            for path, file in self.draft.parsed.files.items()
            if PurePosixPath(path).parent == folder and path != room.path and not file.problem
        ]
        path = str(folder / f"moved_{self.draft.state + 1}.py")
        if self._moves % 2 and neighbours:
            path = self._lottery.pick(neighbours, path)
        gap = "\n\n" if path in self.draft.data else ""
        for old in (d for d in self._below(room) if d.kind == "function"):
            copy = deletion(old)._replace(action="copy", path=path, source=old.path, text=gap)
            yield Edit([copy, deletion(old)], [Effect(old.name, [old], [replace(old, path=path)])])

    def delete(self, room: Room) -> Iterator[Edit]:
        for old in self._below(room):
            yield Edit([deletion(old)], [Effect(old.name, [old], [])])

    def shift(self, room: Room) -> Iterator[Edit]:
        for d in self._below(room):
            if d.end_line - d.start_line < _LONGEST:
                indent = _indent(self.draft.files[d.path].lines[d.start_line - 1])
                text = "".join(f"{indent}# remark {n}\n" for n in range(1, _SHIFT + 1))
                step = Step(action="write", path=d.path, line=d.start_line, text=text)
                yield Edit([step], [Effect(d.name, [d], [d])])

    def add_call(self, room: Room) -> Iterator[Edit]:
        """Where the file already has such a call, which shows whether a tool can see them."""
        file = self.draft.files[room.path]
        for callee, known in self._callees(room):
            if not isinstance(file.module.bindings.get(callee.name, [None])[0], Import):
                continue
            for caller in self._hosts(room):
                last = self._node(caller).body[-1]
                is_own_line = last.lineno > caller.def_line and not getattr(
                    last, "decorator_list", ()
                )
                if is_own_line and not self._mentions(caller, callee.name):
                    text = f"{_indent(file.lines[last.lineno - 1])}{callee.name}()\n"
                    step = Step(action="write", path=caller.path, line=last.lineno, text=text)
                    effect = Effect(callee.name, known, [*known, caller])
                    yield Edit([step], [effect], callee, [caller.name])

    def remove_call(self, room: Room) -> Iterator[Edit]:
        """Its statement becomes `pass`, on as many lines, so that no other call moves."""
        lines = self.draft.files[room.path].lines
        for callee, known in self._callees(room):
            for caller in (
                d for d in known if d.name not in self.spent and d.end_line != room.kept_lines
            ):
                if self._mentions(caller, callee.name) != 1:
                    continue
                for node in ast.walk(self._node(caller)):
                    if isinstance(node, _SIMPLE) and _calls(node, callee.name):
                        first, last = node.lineno, node.end_lineno or node.lineno
                        indent = _indent(lines[first - 1])
                        text = f"{indent}pass" + "\n" * (last - first + 1)
                        step = Step(
                            action="write", path=caller.path, line=first, end_line=last, text=text
                        )
                        if len(indent) == node.col_offset:
                            effect = Effect(callee.name, [caller], [])
                            yield Edit([step], [effect], callee, [caller.name])

    def _below(self, room: Room) -> list[Definition]:
        """Functions that may be edited away. Those that other files call are spared longest."""
        hosts = [
            d
            for d in self._hosts(room)
            if d.name in self._functions and d.name not in self._standing
        ]
        return sorted(hosts, key=lambda d: d.name in self._calling_files)

    def _hosts(self, room: Room) -> list[Definition]:
        below = [
            d
            for d in self.draft.files[room.path].definitions
            if d.start_line > room.kept_lines and d.name not in self.spent and _is_plain(d)
        ]
        return self._lottery.shuffled(below, attrgetter("symbol_id"))

    def _callees(self, room: Room) -> Iterator[tuple[Definition, list[Definition]]]:
        """Functions of other files, each with those that call it in the room's."""
        for first_seen in self._lottery.shuffled(self.called_from_afar, attrgetter("symbol_id")):
            if first_seen.name not in self.spent:
                known = [d for d in self.callers(first_seen) if d.path == room.path]
                if known:
                    yield self.draft.now(first_seen.path, first_seen.qualname), known

    def _plain_calls(self, path: str) -> list[Site]:
        key = path, self.draft.data[path]
        if key not in self._calls:
            self._calls[key] = [
                site
                for site in read_sites(self.draft.files[path], ())
                if site.role == "call"
                and site.receiver is None
                and site.name in self._functions
                and not site.in_header
                and _is_plain(site.owner)
            ]
        return self._calls[key]

    def _node(self, d: Definition) -> ast.FunctionDef | ast.AsyncFunctionDef:
        nodes = ast.walk(_parsed(self.draft.data[d.path]))
        kinds = (ast.FunctionDef, ast.AsyncFunctionDef)
        return next(node for node in nodes if isinstance(node, kinds) and node.lineno == d.def_line)

    def _mentions(self, d: Definition, name: str) -> int:
        text = "\n".join(self.draft.files[d.path].lines[d.start_line - 1 : d.end_line])
        return len(re.findall(rf"\b{name}\b", text))


def _is_plain(d: Definition) -> bool:
    """A function that every tool knows by one name: not nested, overloaded or special."""
    is_alone = bool(d.parent and len(d.parent.bindings[d.name]) == 1)
    return d.kind != "class" and is_alone and is_outermost(d) and not d.name.startswith("__")


def _calls(statement: ast.AST, name: str) -> bool:
    calls = (node.func for node in ast.walk(statement) if isinstance(node, ast.Call))
    return any(isinstance(called, ast.Name) and called.id == name for called in calls)


def _indent(line: str) -> str:
    return line[: len(line) - len(line.lstrip())]


KINDS: dict[str, Callable[[Editor, Room], Iterator[Edit]]] = {
    "added": Editor.add,
    "renamed": Editor.rename,
    "moved": Editor.move,
    "deleted": Editor.delete,
    "shifted": Editor.shift,
    "call_added": Editor.add_call,
    "call_removed": Editor.remove_call,
}
"""By stratum: the edits of that kind which can be made in a room, best first."""
