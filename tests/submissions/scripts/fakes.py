"""Tools whose behaviour is known, played on a clock that only they and the runner's waits move."""

import ast
import json
import math

import evaluator
from groundtruth.corpora.access import copy_corpus
from submissions.formats.config import SystemConfig
from submissions.formats.system import Hit, ToolError
from submissions.replies.places import CorpusPaths
from submissions.runner.loop import Job, record_answer
from submissions.runner.scripts import ScriptRunner
from submissions.runner.session import QueryResult


class Clock:
    now = 100.0

    def monotonic(self):
        return self.now

    def sleep(self, seconds):
        self.now = round(self.now + seconds, 6)


class Fake:
    """Stands in for the runner's session with a tool."""

    operations = ("find", "callers", "refresh")

    def begin(self, root, clock):
        self.root, self.clock, self.paths = root, clock, CorpusPaths(str(root), [])

    def refresh(self):
        return None

    def restart(self):
        return None

    def report(self, changes):
        pass

    def functions(self):
        return [
            (file.relative_to(self.root).as_posix(), node)
            for file in sorted(self.root.rglob("*.py"))
            for node in ast.parse(file.read_bytes()).body
            if isinstance(node, ast.FunctionDef)
        ]


class Indexer(Fake):
    """Its refresh blocks for `takes` seconds, and shows its work `delay` seconds after that."""

    def __init__(self, delay=0.0, takes=0.0):
        self.delay, self.takes = delay, takes

    def begin(self, root, clock):
        super().begin(root, clock)
        self.index, self.due = self.functions(), math.inf

    def refresh(self):
        self.clock.sleep(self.takes)
        self.due = round(self.clock.now + self.delay, 6)

    def answer(self, request):
        if self.clock.now >= self.due:
            self.index, self.due = self.functions(), math.inf
        fits = getattr(self, request.operation)
        return QueryResult(
            [Hit(p, node.lineno) for p, node in self.index if fits(node, request.name)]
        )

    def find(self, node, name):
        return node.name == name

    def callers(self, node, name):
        return any(getattr(getattr(n, "func", 0), "id", 0) == name for n in ast.walk(node))


class Amnesiac(Indexer):
    """Finds nothing at all once it has been refreshed."""

    def refresh(self):
        self.index = []


class Gate(Fake):
    """`decide` is given how often the name occurs, and says "write", "refuse" or "error"."""

    operations = ("edit",)

    def __init__(self, decide):
        self.decide = decide

    def answer(self, request):
        code = "".join(file.read_text() for file in self.root.rglob("*.py"))
        decision = self.decide(code.count(f"{request.name}("))
        if decision in ("write", "mangle"):
            lines = (self.root / request.path).read_text().splitlines(keepends=True)
            lines[request.line - 1 : request.end_line] = [
                request.text,
                "x = 1\n" * (decision == "mangle"),
            ]
            (self.root / request.path).write_text("".join(lines))
        calls = [{"request": {}, "reply": "Refused: nothing was changed."}]
        return QueryResult(fault=ToolError("no") if decision == "error" else None, calls=calls)


class Memory(Fake):
    """Recalls by key. `doubts` is given whether the cited function still exists."""

    operations = ("remember", "recall")

    def __init__(self, forgets=False, doubts=lambda exists: False, flags=False):
        self.notes, self.forgets, self.doubts, self.flags = {}, forgets, doubts, flags

    def restart(self):
        if self.forgets:
            self.notes.clear()

    def answer(self, request):
        if request.operation == "remember":
            self.notes[request.name] = request
            return QueryResult()
        if not (note := self.notes.get(request.name)):
            return QueryResult()
        if self.doubts(f"def {note.scope}(" in (self.root / note.path).read_text()):
            return QueryResult(notes=[f"OUTDATED {note.text}"] * self.flags)
        return QueryResult(notes=[note.text])


class Lines(list):
    def add(self, repeat, line, trace):
        self.append(line)


def played(tool, dataset, clock, folder):
    """The lines of a run, with `unsupported` for what the tool was not asked."""
    [corpus], root, lines = dataset.manifest.corpora, folder / "corpus", Lines()
    paths = copy_corpus(corpus, root)
    tool.begin(root, clock)
    tables = {name: {"stale": "OUTDATED"} if name == "recall" else {} for name in tool.operations}
    config = SystemConfig.model_validate({"format": 1, "version": "1", "operations": tables})
    answers = dict(ScriptRunner(tool, config, root, paths).play(dataset, corpus.name))
    for query in dataset.queries.to_pylist():
        if answer := answers.get(query["query_id"]):
            record_answer(Job(dataset, lines, query, 1), answer)
        else:
            lines.append({"query_id": query["query_id"], "status": "unsupported"})
    return lines


def saved(lines, folder, name="fake"):
    file = folder / f"{name}.jsonl"
    file.write_text("".join(json.dumps(line) + "\n" for line in lines))
    return file


def figures(file, dataset, **options):
    """Each measure but those of cost; by group, if asked."""
    scores = {
        score.group: {
            name: estimate.value
            for name, estimate in score.measures.items()
            if name not in ("tokens", "latency_p50")
        }
        for score in evaluator.score(file, dataset=dataset.folder, **options)
    }
    return scores.get(None, scores)
