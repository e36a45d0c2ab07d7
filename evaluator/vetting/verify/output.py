"""This module prints the results of `evaluator verify`."""

from evaluator.scoring.figures import figure, interval, p_value
from evaluator.vetting.check.checking import UNVOUCHED
from evaluator.vetting.verify.fresh import Drop
from evaluator.vetting.verify.sample import Reproduction
from groundtruth.host.printing import Column, section
from groundtruth.host.sources import sha256_of
from submissions.registry.trust import trust_of


def render_reproductions(system: str, rows: list[Reproduction], whole: bool) -> str:
    """`whole` says that the sample was of every corpus, and large enough to vouch for a file."""
    values = [
        Column("stored", [figure(r.measure, r.stored) for r in rows]),
        Column("rerun", [figure(r.measure, r.rerun) for r in rows]),
        Column("same hits", [f"{r.same_hits:,}" for r in rows]),
        Column("same score", [f"{r.queries - len(r.scored_otherwise):,}" for r in rows]),
        Column(
            "tokens", ["{:,.0f} / {:,.0f}".format(*r.tokens) if r.tokens else "-" for r in rows]
        ),
    ]
    notes = ["tokens: the mean of a reply, stored / rerun; a proxy."]
    for row in rows:
        verdict = f"not reproduced: {'; '.join(row.faults)}" if row.faults else "reproduced"
        examples = f" See {', '.join(row.scored_otherwise[:3])}" if row.scored_otherwise else ""
        notes.append(f"{row.dataset}: {verdict}.{examples}")
    notes += _failures(rows)
    vouchable = [f for row in rows for f in row.files if trust_of([f]) == UNVOUCHED]
    if vouchable and whole and not any(row.faults for row in rows):
        notes += ["", "A maintainer who ran this may add to submissions/trust.toml:"]
        notes += [
            f'"{sha256_of(file)}" = "reproduced"  # {system} {file.name}' for file in vouchable
        ]
    return section(f"{system}, on a sample asked again", _keys(rows), values, notes, False)


def render_drops(system: str, rows: list[Drop], seed: int) -> str:
    values = [
        Column("public", [figure(r.measure, r.public) for r in rows]),
        Column("fresh", [figure(r.measure, r.fresh) for r in rows]),
        Column("drop", [figure(r.measure, r.drop.value, "+") for r in rows]),
        Column("95% interval", [interval(r.measure, r.drop, "+") for r in rows]),
        Column("p", [p_value(r.p) for r in rows]),
    ]
    notes = ["Both sides have as many queries of each corpus and stratum, and none in common."]
    notes += [
        f"{row.dataset}: the drop is real. The stored score does not hold on unseen queries."
        if row.real
        else f"{row.dataset}: no real drop."
        for row in rows
    ]
    notes += _failures(rows)
    return section(f"{system}, on fresh queries of seed {seed}", _keys(rows), values, notes, False)


def _failures(rows: list[Reproduction] | list[Drop]) -> list[str]:
    return [
        f"{row.dataset}: {row.failures[1]:,} queries failed here, against {row.failures[0]:,} "
        "stored. See first that the cause is not this machine."
        for row in rows
        if row.failures[1] > row.failures[0]
    ]


def _keys(rows: list[Reproduction] | list[Drop]) -> list[Column]:
    return [
        Column("dataset", [row.dataset for row in rows], numeric=False),
        Column("measure", [row.measure for row in rows], numeric=False),
        Column("queries", [f"{row.queries:,}" for row in rows]),
    ]
