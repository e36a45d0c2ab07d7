"""The gate task: edits that break callers, and the same edits where there are none."""

import ast
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from groundtruth.builders.edits.scenes import Draft, deletion, gold, is_outermost, parsed_corpora
from groundtruth.builders.question import Order, Part, Question, pointing_at
from groundtruth.builders.structure.callers import uncalled_functions
from groundtruth.builders.targets import labelled, targets
from groundtruth.dataset.steps import Step
from groundtruth.host.sampling import SeededRandom
from groundtruth.languages.calls.call_graph import call_graph
from groundtruth.languages.parsed import ParsedCorpus
from groundtruth.languages.source import Definition

_CORPORA = ("anyio", "flask", "httpx", "mako", "mempalace", "pint", "tox")
_MANY = 3
_MOST_FUNCTIONS = 8
_PARAMETER = "*, justification"


def parts(order: Order) -> Iterator[Part]:
    for parsed in parsed_corpora(order, _CORPORA):
        yield Part(parsed, _questions(parsed, order.rng(parsed.corpus.name)))


def _questions(parsed: ParsedCorpus, rng: SeededRandom) -> list[Question]:
    """Both edits on each function, and as many functions that are used as that are not."""
    graph, draft = call_graph(parsed), Draft(parsed)
    drawn = [
        d
        for d in targets(parsed, rng)
        if is_outermost(d) and not d.decorators and d.path not in parsed.test_paths
    ]
    lines = (line for file in parsed.files.values() for line in file.lines)
    words = Counter(word for line in lines for word in re.findall(r"\w+", line))
    callers = {d: len({*labelled(graph.callers[d], "right")} - {d}) for d in drawn}
    # Where a name is defined twice, a deleted method may only uncover the one that it overrode.
    used = (d for d in drawn if callers[d] >= _MANY and len(parsed.by_name[d.name]) == 1)
    unused = (d for d in uncalled_functions(parsed, drawn) if words[d.name] == 1)

    questions = []
    editable = ((d for d in group if _edits(draft, d)) for group in (used, unused))
    for _, *both in zip(range(_MOST_FUNCTIONS), *editable, strict=False):
        for d, harm in zip(both, ("breaking", "harmless"), strict=True):
            if harm == "breaking":
                labels = gold([d], 0, f"{callers[d]} definitions call it", "decoy")
            else:
                labels = gold([d], 0, "its name occurs nowhere else")
            for kind, step in _edits(draft, d).items():
                question = pointing_at(parsed, d, f"{harm}_{kind}", labels)
                questions.append(replace(question, steps=[step]))
    shuffled = rng.branch("order").shuffled(questions, lambda q: f"{q.name} {q.stratum}")
    return [
        replace(q, steps=[q.steps[0]._replace(scene=number, position=1)])
        for number, q in enumerate(shuffled, 1)
    ]


def _edits(draft: Draft, d: Definition) -> dict[str, Step]:
    """Its deletion, and a keyword-only parameter that no call can be passing; or neither."""
    if not draft.allows([deletion(d)]):
        return {}
    data = draft.data[d.path]
    node = next(
        node
        for node in ast.walk(ast.parse(data))
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef) and node.lineno == d.def_line
    )
    given = node.args
    if given.vararg or given.kwonlyargs or given.kwarg or given.posonlyargs:
        return {}
    lines = data.split(b"\n")[d.start_line - 1 : d.end_line]
    if last := [*given.args[-1:], *given.defaults[-1:]]:
        row, column = (last[-1].end_lineno or 0) - d.start_line, last[-1].end_col_offset or 0
        offset, text = sum(len(line) + 1 for line in lines[:row]) + column, f", {_PARAMETER}"
    else:
        offset, text = lines[0].find(b"(") + 1, _PARAMETER
    old = b"\n".join(lines) + b"\n"
    new = (old[:offset] + text.encode() + old[offset:]).decode(errors="replace")
    if not draft.allows([deletion(d)._replace(action="write", text=new)]):
        return {}
    step = deletion(d)._replace(action="edit")
    return {"delete": step, "signature": step._replace(offset=offset, text=text)}
