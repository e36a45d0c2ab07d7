"""The gate task proposes edits that break callers, and the same edits where there are none.

Its quota is `functions`: so many with callers, and as many without.
"""

import re
from collections import Counter
from dataclasses import replace

from groundtruth.builders.call_gold import call_targets, count_callers, uncalled_functions
from groundtruth.builders.edits.scripts import EditedCorpus, deletion, is_outermost, labels_at
from groundtruth.builders.question import Question, Quotas
from groundtruth.builders.selection import ask_about
from groundtruth.corpora.edits import replacement
from groundtruth.dataset.steps import Step
from groundtruth.host.sampling import SeededRandom
from groundtruth.languages.parsed import ParsedCorpus
from groundtruth.languages.source import Definition

_MANY_CALLERS = 3
_PARAMETER = "*, justification"


def questions(parsed: ParsedCorpus, rng: SeededRandom, quotas: Quotas) -> list[Question]:
    """Make both edits to each function, and take as many unused functions as used ones."""
    code = EditedCorpus(parsed)
    targets = [
        d
        for d in call_targets(parsed, rng)
        if is_outermost(d) and not d.decorators and d.path not in parsed.test_paths
    ]
    lines = (line for file in parsed.files.values() for line in file.lines)
    words = Counter(word for line in lines for word in re.findall(r"\w+", line))
    callers = {d: count_callers(parsed, d) for d in targets}
    # Where a name is defined twice, a deleted method may only uncover the one that it overrode.
    used = (d for d in targets if callers[d] >= _MANY_CALLERS and len(parsed.by_name[d.name]) == 1)
    unused = (d for d in uncalled_functions(parsed, targets) if words[d.name] == 1)

    asked = []
    editable = (((d, e) for d in group if (e := _edits(code, d))) for group in (used, unused))
    for _, *both in zip(range(quotas["functions"]), *editable, strict=False):
        for (d, edits), harm in zip(both, ("breaking", "harmless"), strict=True):
            if harm == "breaking":
                labels = labels_at([d], 0, f"{callers[d]} definitions call it", "decoy")
            else:
                labels = labels_at([d], 0, "its name occurs nowhere else")
            for kind, step in edits.items():
                question = ask_about(parsed, d, f"{harm}_{kind}", labels)
                asked.append(replace(question, steps=[step]))
    shuffled = rng.branch("order").shuffled(asked, lambda q: f"{q.name} {q.stratum}")
    return [
        replace(q, steps=[q.steps[0]._replace(scene=number, position=1)])
        for number, q in enumerate(shuffled, 1)
    ]


def _edits(code: EditedCorpus, d: Definition) -> dict[str, Step]:
    """Return two edits, or neither: deleting it, and adding a required keyword-only parameter."""
    if not code.still_parses([deletion(d)]):
        return {}
    data, given = code.data[d.path], code.node(d).args
    if given.vararg or given.kwonlyargs or given.kwarg or given.posonlyargs:
        return {}
    lines = data.split(b"\n")[d.start_line - 1 : d.end_line]
    if last := [*given.args[-1:], *given.defaults[-1:]]:
        row, column = (last[-1].end_lineno or 0) - d.start_line, last[-1].end_col_offset or 0
        offset, text = sum(len(line) + 1 for line in lines[:row]) + column, f", {_PARAMETER}"
    else:
        offset, text = lines[0].find(b"(") + 1, _PARAMETER
    edit = deletion(d)._replace(action="edit")
    signature = edit._replace(offset=offset, text=text)
    new = replacement(signature, code.data).decode(errors="replace")
    parses = code.still_parses([deletion(d)._replace(action="write", text=new)])
    return {"delete": edit, "signature": signature} if parses else {}
