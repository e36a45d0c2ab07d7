"""This module writes the manual's page of measures from their definitions."""

from evaluator.measures.definitions import ALIASES, DEFINITIONS, Definition

_OPENING = """\
# Measures

Ask for any of these with `evaluator score -m NAME`, at any cutoff `k`. A score is the mean over
corpora of each corpus's mean. [Scoring](scoring.md) says how hits are matched and ranked, and
[Statistics](statistics.md) how intervals are made.

Measures of quality and reach have three forms; set and line tasks have no `exact_`:

| Form | Example | What counts |
|---|---|---|
| plain | `success@1` | A hit that names a right definition, or a [window][] that shows one. |
| `file_` | `file_success@1` | Any hit in the right file. |
| `exact_` | `exact_success@1` | Only a hit that names the definition. Windows earn nothing. |

`answerable_` before any measure, as in `answerable_f1` or `answerable_file_recall`, leaves out the
queries that have no answer. A measure that does not fit a task is refused, unless it fits another
dataset of the same command.

Case does not matter, and other libraries' spellings are read too: ir_measures' `nDCG@10`, `RR@10`,
`AP`, `R@100`, `P@5` and `Success@1`; ranx's `hit_rate@5`; and trec_eval's `ndcg_cut_10`,
`recip_rank`, `P_5` and `recall_100`. Results use the names below.

[window]: glossary.md#window
"""

_FAMILIES = {
    "ranked": (
        "Ranked",
        "Ranks are counted after [neutral](glossary.md#neutral) hits are removed and repeats "
        "collapse. A missing, failed "
        "or unsupported query scores 0. A query with no answer scores 1 if its status is `ok` and "
        "no hit is left, else 0. Precision is always reported with recall.",
    ),
    "set": (
        "Set",
        "Each is taken for a query, after repeats and alternatives collapse, and then averaged. "
        "Failed queries and those with no answer score as in a ranking. `precision` and "
        "`strict_precision` are always reported together, and with `recall`.",
    ),
    "lines": (
        "Lines",
        "These count the union of the hits' lines; a hit with no lines shows nothing. A definition "
        "runs from its `def` line to its end. Its decorators, and the blank or comment lines after "
        "it, are neither owed nor penalised. The `file_` form counts files in place of lines.",
    ),
    "script": (
        "Script",
        "These are for [code that changes](changes.md), and have no other form. Each is taken over "
        "the queries where its case can arise. A missing or failed query takes the worst value. "
        "In version 1, the shares in time and the times cover only answers that had to change. "
        "Times pool the corpora, and are comparable only between runs on one machine.",
    ),
    "reach": ("Reach", "These tell a system that answers little from one that answers badly."),
    "cost": (
        "Cost",
        "Cost is taken over the `ok` lines, and is null unless each of them states it. It is "
        "always reported beside a measure of correctness. A ratio divides two scores, so a corpus "
        "with no right reply still adds its tokens. Latency pools the queries of all corpora, and "
        "is comparable only between runs on one machine. A reply's rightness is its "
        "`success@1`, `f1` or `line_f1`, by the task, so half a set is half a right reply.",
    ),
}


def reference_markdown() -> str:
    sections = [_OPENING]
    for family, (title, rules) in _FAMILIES.items():
        sections.append(f"## {title}\n\n{rules}\n")
        sections += [_section(entry) for entry in DEFINITIONS if entry.family == family]
    return "\n".join(sections)


def _section(definition: Definition) -> str:
    """Give a measure a heading of its own, since the site's search finds and shows sections."""
    endings = {"none": [""], "required": ["@k"], "optional": ["", "@k"]}[definition.cutoff]
    names = [definition.name, *(a for a, name in ALIASES.items() if name == definition.name)]
    first, *others = (f"`{name}{ending}`" for name in names for ending in endings)
    better = "Lower" if definition.lower_is_better else "Higher"
    also = f" It is also asked for as {' or '.join(others)}." if others else ""
    return f"### {first}\n\n{definition.meaning} {better} is better.{also}\n"
