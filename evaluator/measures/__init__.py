"""This package defines the measures, and finds one by a name such as `file_success@5`."""

import math
import re
from dataclasses import dataclass, replace

import numpy as np

from evaluator.matching.outcomes import FORMS_OF, Graded, Outcomes
from evaluator.measures.definitions import ALIASES, DEFINITIONS, Definition
from evaluator.measures.reference import reference_markdown
from evaluator.measures.sample import Sample
from groundtruth.errors import InputError, suggest

__all__ = ["ANSWERABLE", "Measure", "definition_of", "parse_measure", "reference_markdown"]

ANSWERABLE = "answerable_"
"""This prefix leaves out the queries that have no answer."""

# These are the names that ir_measures, ranx and trec_eval give to our measures.
_SPELLINGS = {
    "rr": "mrr",
    "ap": "map",
    "r": "recall",
    "p": "precision",
    "hit_rate": "success",
    "recip_rank": "mrr",
    "ndcg_cut": "ndcg",
    "map_cut": "map",
}
_TREC_CUTOFF = re.compile(r"^(ndcg_cut|map_cut|p|recall|success)[._](?=\d+$)")


@dataclass(frozen=True)
class Measure:
    definition: Definition
    form: str
    k: int | None
    answerable: bool = False

    @property
    def name(self) -> str:
        prefixes = (ANSWERABLE if self.answerable else "") + self.form
        return prefixes + self.definition.name + (f"@{self.k}" if self.k else "")

    def fits(self, graded: Graded) -> bool:
        definition, scored_as = self.definition, graded.scored_as
        if graded.dataset and scored_as == "script":
            is_own = graded.dataset.task.operation in definition.operations
            is_cost = definition.family == "cost" and not definition.only_for
            return not self.form and (is_own or is_cost)
        return definition.only_for in (None, scored_as) and self.form in FORMS_OF[scored_as]

    def sample(self, outcomes: Outcomes) -> Sample:
        if self.form not in outcomes.rankings:
            raise InputError(f"{self.name}: qrels know no files or lines. Drop its {self.form}.")
        sample = self.definition.compute(outcomes, outcomes.rankings[self.form], self.k or math.inf)
        if self.answerable:
            return replace(sample, values=np.where(outcomes.answerable, sample.values, np.nan))
        return sample


def parse_measure(text: str) -> Measure:
    if "(" in text:
        raise InputError(
            f"{text}: a measure takes no parameters, and a grade of 1 or more is relevant. "
            "Write its name and cutoff alone, as in nDCG@10."
        )
    stem, at, cutoff = _TREC_CUTOFF.sub(r"\1@", text.strip().lower()).partition("@")
    formed = stem.removeprefix(ANSWERABLE)
    form = prefix[0] if (prefix := re.match("file_|exact_", formed)) else ""
    name = formed.removeprefix(form)
    definition = definition_of(ALIASES.get(name) or _SPELLINGS.get(name, name), cut=bool(at))
    if definition is None:
        names = dict.fromkeys(known.name for known in DEFINITIONS)
        raise InputError(f"{text}: no such measure. {suggest(name, names)}")
    if at and definition.cutoff == "none":
        raise InputError(f"{text}: this measure takes no cutoff. Write {stem}.")
    if (at or definition.cutoff == "required") and not re.fullmatch(r"[1-9][0-9]{0,8}", cutoff):
        raise InputError(f"{text}: needs a cutoff of 1 or more. Write, for one, {stem}@10.")
    if form and definition.family == "cost":
        raise InputError(f"{text}: a cost has no {form} form. Write {name}.")
    return Measure(definition, form, int(cutoff) if at else None, answerable=formed != stem)


def definition_of(name: str, cut: bool) -> Definition | None:
    """Find a definition. `precision` and `recall` mean a ranking's if `cut`, else a set's."""
    named = [definition for definition in DEFINITIONS if definition.name == name]
    return min(named, key=lambda definition: (definition.cutoff == "none") == cut, default=None)
